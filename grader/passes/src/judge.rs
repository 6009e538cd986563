//! Compares a module with what was made of it, and counts the cost of both.

use std::collections::BTreeMap;

use refine::{Counterexample, Effort, Pair, Program, Verdict};
use serde::{Deserialize, Serialize};
use support::parallel;

use crate::meter::{Metered, Weights};
use crate::module::{Module, variant_of};

/// On how many inputs each function's cost is counted.
const COUNTED_INPUTS: u64 = 8;
/// How many functions are compared before we see whether one was wrong.
const BATCH: usize = 100;
const MOST_THREADS: usize = 4;

#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub before: String,
    pub after: String,
    pub seed: u64,
    pub weights: Weights,
    /// Whether `after` was made from `before`, and not from the same source by another compiler.
    pub is_rewrite: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Finding {
    /// What is the matter with the module as a whole.
    Invalid(String),
    Wrong(Box<Wrong>),
    /// No counterexample was found. A whole program has still to run, before and after.
    Sound {
        functions: Vec<Followed>,
        programs: Option<[Metered; 2]>,
    },
}

/// The shortest function that has a counterexample.
#[derive(Debug, Serialize, Deserialize)]
pub struct Wrong {
    pub name: String,
    pub texts: [String; 2],
    pub counterexample: Counterexample,
}

/// A function with no counterexample.
#[derive(Debug, Serialize, Deserialize)]
pub struct Followed {
    pub name: String,
    pub is_variant: bool,
    /// Why the judge cannot vouch for it.
    pub doubt: Option<String>,
    /// Its cost before, which is 0 if that cannot be counted.
    pub was: u64,
    /// Its cost now, which is `None` if only the one before can be counted.
    pub is: Option<u64>,
}

impl Request {
    pub fn judge(&self) -> Finding {
        self.try_to_judge().unwrap_or_else(Finding::Invalid)
    }

    fn try_to_judge(&self) -> Result<Finding, String> {
        let before = Program::parse("input", &self.before)?;
        let output = self.output();
        let after = before.parse_rewritten("output", &output)?;
        let programs = self.programs(&output)?;
        let is_program = programs.is_some();
        // Another compiler's program may be divided into functions in any way.
        let names = before.definitions().filter(|_| self.is_rewrite || !is_program);
        let mut names: Vec<_> = names.enumerate().collect();
        names.sort_by_key(|(_, name)| before.text_of(name).map(str::len));
        names.retain(|(_, name)| !Pair::across(&before, &after, name).is_helper());
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        let mut functions = BTreeMap::new();
        for batch in names.chunks(BATCH) {
            let follow = |&(at, name): &_| self.follow([&before, &after], at, name, is_program);
            for ((place, _), followed) in batch.iter().zip(parallel::map(threads, batch, follow)) {
                match followed {
                    Ok(followed) => functions.insert(place, followed),
                    Err(finding) => return Ok(finding),
                };
            }
        }
        Ok(Finding::Sound { functions: functions.into_values().collect(), programs })
    }

    /// Both sides made to count their cost, if the input is a whole program.
    fn programs(&self, output: &str) -> Result<Option<[Metered; 2]>, String> {
        let meter = |text: &str| Metered::of(Module::new(text), &self.weights);
        let Some(old) = meter(&self.before) else { return Ok(None) };
        let new = meter(&refine::plain_text("output", output)?).ok_or("it has no `main`")?;
        Ok(Some([old, new]))
    }

    /// A compiler need not name its target, and is taken to mean the lab's.
    fn output(&self) -> String {
        if self.is_rewrite {
            return self.after.clone();
        }
        let names_target = |line: &&str| line.trim_start().starts_with("target ");
        let ours = self.before.lines().filter(names_target);
        let theirs = self.after.lines().filter(|line| !names_target(line));
        ours.chain(theirs).flat_map(|line| [line, "\n"]).collect()
    }

    fn follow(
        &self,
        [before, after]: [&Program; 2],
        place: usize,
        name: &str,
        is_program: bool,
    ) -> Result<Followed, Finding> {
        let pair = Pair::across(before, after, name);
        if !pair.is_discarded() && !pair.has_one_type() {
            return Err(Finding::Invalid(format!("@{name} is missing, or has another type")));
        }
        let texts = [before, after].map(|it| it.text_of(name).unwrap_or_default());
        // Each function meets other inputs, so that variants do not share their blind spots.
        let seed = self.seed.wrapping_add((place as u64) << 32);
        let is_variant = variant_of(name).is_some();
        let is_untouched = is_variant && texts[0] == texts[1] && stands_alone(texts[0]);
        let mut doubt = None;
        if !is_untouched && !pair.is_discarded() {
            let effort = if is_variant || is_program { Effort::BRIEF } else { Effort::THOROUGH };
            match pair.compare(seed, effort) {
                Verdict::Differs(counterexample) => {
                    let (name, texts) = (name.into(), texts.map(without_comments));
                    return Err(Finding::Wrong(Box::new(Wrong { name, texts, counterexample })));
                }
                Verdict::Untried(_) if is_variant => {}
                Verdict::Unknown(why) | Verdict::Untried(why) => doubt = Some(why),
                Verdict::Refines(_) => {}
            }
        }
        let was = if is_program { None } else { self.cost(Pair::within(before, name, name), seed) };
        let is = match was {
            Some(was) if is_untouched => Some(was),
            Some(_) if !pair.is_discarded() => self.cost(pair, seed),
            _ => Some(0),
        };
        if is.is_none() {
            doubt.get_or_insert_with(|| "its cost cannot be counted".into());
        }
        Ok(Followed { name: name.into(), is_variant, doubt, was: was.unwrap_or(0), is })
    }

    fn cost(&self, pair: Pair<'_>, seed: u64) -> Option<u64> {
        if self.weights.0.is_empty() {
            return None;
        }
        let counts = pair.count(seed, COUNTED_INPUTS)?;
        Some(counts.iter().map(|(opcode, count)| self.weights.of(opcode) * count).sum())
    }
}

/// Whether a function's meaning rests on no other symbol, attribute or metadata of its module.
fn stands_alone(function: &str) -> bool {
    function.matches(['@', '#', '!']).count() == 1
}

fn without_comments(function: &str) -> String {
    Module::new(function).functions.first().map_or_else(|| function.into(), ToString::to_string)
}
