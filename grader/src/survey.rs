//! Measures a lab's tests with mistakes that nobody chose: every small change to a right solution.

use std::collections::BTreeMap;

use cxx::mutate::{Mutation, mutations};
use serde::{Deserialize, Serialize};
use support::style::{ERROR, FAINT, GOOD, HEADING};
use support::{Context, Problem, Result, parallel, text, version};

use crate::case::Attempt;
use crate::lab::{Role, Specimen, specimens};
use crate::manifest::Part;
use crate::{Grader, Lab, Selection, Submission};

const EQUIVALENT: &str = "equivalent.yaml";

/// A mutant is run on this many cases at a time, until one fails.
const CASES_AT_A_TIME: usize = 12;

#[derive(Debug)]
pub struct Mutant {
    /// Has no line number, so that it outlasts an edit elsewhere.
    name: String,
    line: usize,
    submission: Submission,
}

#[derive(Debug, Serialize)]
pub struct Survey {
    mutants: Vec<Entry>,
}

#[derive(Debug, Serialize)]
struct Entry {
    name: String,
    line: usize,
    #[serde(flatten)]
    fate: Fate,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "fate", rename_all = "lowercase")]
enum Fate {
    Unbuilt,
    /// With what a student would be told of the first cases that fail.
    Caught {
        cause: String,
    },
    Equivalent {
        why: String,
    },
    Survives,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Equivalents {
    #[serde(rename = "version")]
    _version: u32,
    equivalent: Vec<Reason>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Reason {
    why: String,
    mutants: Vec<String>,
}

/// Those of the mutants of every right solution that have one of `filters` in their name.
pub fn mutants(lab: &Lab, filters: &[String]) -> Result<Vec<Mutant>> {
    let mut mutants = Vec::new();
    // Most of a solution to the stretch goals is switched off in the lab's own tests.
    let is_plain_solution = |it: &Specimen| {
        it.role == Role::Solution
            && !(lab.manifest.parts().contains(&Part::Bonus) && it.name.starts_with(Part::STRETCH))
    };
    for solution in specimens(lab, Part::Score)?.into_iter().filter(is_plain_solution) {
        let files = solution.submission.files();
        let mut namesakes = BTreeMap::<String, usize>::new();
        for (file, content) in files.iter().filter(|(file, _)| cxx::sources::is_code(file)) {
            for mutation in mutations(&text::decode(content)) {
                let Mutation { kind, original, .. } = &mutation;
                let name = format!("{}/{file}: {kind}: {original}", solution.name);
                let count = *namesakes.entry(name.clone()).and_modify(|n| *n += 1).or_insert(1);
                let name = if count == 1 { name } else { format!("{name} ({count})") };
                if filters.is_empty() || filters.iter().any(|filter| name.contains(filter)) {
                    let mut mutated = files.clone();
                    mutated.insert(file.clone(), mutation.mutated.into());
                    let submission = Submission::new(mutated, lab.layout())?;
                    mutants.push(Mutant { name, line: mutation.line, submission });
                }
            }
        }
    }
    if mutants.is_empty() {
        return Err(Problem::input("there is no such mutant")
            .help("a name starts with its solution's, as in `--mutate reference/`"));
    }
    Ok(mutants)
}

/// Tries each of `mutants`, and calls `done` after each.
pub fn run(grader: &Grader<'_>, mutants: &[Mutant], done: impl Fn() + Sync) -> Result<Survey> {
    let reasons = equivalents(grader.lab)?;
    let entries = parallel::map(grader.settings().jobs + 1, mutants, |mutant| {
        let reason = reasons.iter().find(|reason| reason.mutants.contains(&mutant.name));
        let fate = match (fate(grader, &mutant.submission)?, reason) {
            (Fate::Survives, Some(reason)) => Fate::Equivalent { why: reason.why.clone() },
            (fate, _) => fate,
        };
        done();
        Ok(Entry { name: mutant.name.clone(), line: mutant.line, fate })
    });
    Ok(Survey { mutants: entries.into_iter().collect::<Result<_>>()? })
}

fn fate(grader: &Grader<'_>, submission: &Submission) -> Result<Fate> {
    let Ok(artifact) = grader.build(submission, &drop)? else { return Ok(Fate::Unbuilt) };
    for cases in grader.plan(Part::Score).selected(&Selection::default()).chunks(CASES_AT_A_TIME) {
        let attempts = grader.rig().attempt(&artifact, cases)?;
        if attempts.iter().any(Attempt::failed) {
            let mut causes = grader.report(Part::Score, &attempts).causes;
            return Ok(Fate::Caught { cause: causes.remove(0).label });
        }
    }
    Ok(Fate::Survives)
}

fn equivalents(lab: &Lab) -> Result<Vec<Reason>> {
    let path = lab.private_folder("mutants").map(|folder| folder.join(EQUIVALENT));
    let Some(path) = path.ok().filter(|path| path.exists()) else { return Ok(Vec::new()) };
    let document = text::read(&path, 1)?;
    version::check(&document, 1, path.display())?;
    let read = serde_yaml::from_str::<Equivalents>(&document);
    Ok(read.or_input(format_args!("read {}", path.display()))?.equivalent)
}

impl Survey {
    pub fn survivors(&self) -> impl Iterator<Item = &str> {
        self.mutants.iter().filter(|it| it.fate == Fate::Survives).map(|it| &*it.name)
    }

    /// The caught mutants below the cause that they are told, the survivors, and the totals.
    pub fn styled(&self) -> String {
        let line = |it: &Entry| {
            format!("  {} {FAINT}(line {}){FAINT:#}\n", text::printable(&it.name), it.line)
        };
        let mut by_cause = BTreeMap::<&str, String>::new();
        let (mut caught, mut equivalent, mut unbuilt, mut survivors) = (0, 0, 0, String::new());
        for entry in &self.mutants {
            match &entry.fate {
                Fate::Caught { cause } => {
                    caught += 1;
                    by_cause.entry(cause).or_default().push_str(&line(entry));
                }
                Fate::Equivalent { .. } => equivalent += 1,
                Fate::Unbuilt => unbuilt += 1,
                Fate::Survives => survivors += &line(entry),
            }
        }
        let told = |(cause, lines)| {
            format!("{HEADING}Told: {}{HEADING:#}\n{lines}\n", text::printable(cause))
        };
        let mut out: String = by_cause.into_iter().map(told).collect();
        let (count, mut mark) = (self.survivors().count(), format!("{GOOD}✓{GOOD:#}"));
        if count > 0 {
            mark = format!("{ERROR}✗{ERROR:#}");
            out += &format!(
                "{ERROR}Survive{ERROR:#}: test each, or say why not in mutants/{EQUIVALENT}\n{survivors}\n"
            );
        }
        out + &format!(
            "{mark} Caught: {caught}. Equivalent: {equivalent}. Survive: {count}. Do not build: {unbuilt}.\n"
        )
    }
}
