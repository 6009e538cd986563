//! The IR that a case's output must refine, and the jobs that look into whether it does.

use std::sync::OnceLock;
use std::time::Duration;

use contain::{End, Input, Job, Limits, MachineFault, Outcome, Program, Runner};
use itertools::Itertools;
use passes::{Finding, Followed, Metered, Request, Weights, Wrong};
use support::cache::{Cache, Key};
use support::{Context, Problem, Result, text};
use toolchain::Llvm;

use crate::costs::Baseline;
use crate::hosting::JUDGE;
use crate::manifest::{Recipe, Refines};
use crate::report::Rewrite;

const JUDGE_LIMITS: Limits = Limits {
    cpu: Duration::from_mins(5),
    wall: Duration::from_mins(10),
    memory: 2 << 30,
    processes: 64,
    file_size: 1 << 20,
    output: 64 << 20,
};

#[derive(Debug)]
pub(crate) struct Transformation {
    pub before: String,
    pub weights: Weights,
    /// Whether the case is given `before`, or else the source of it.
    pub is_rewrite: bool,
    /// What the reference solution makes of it, once that is known.
    pub baseline: OnceLock<Baseline>,
    seed: u64,
    /// These two are for a whole program.
    stdin: Vec<u8>,
    limits: Limits,
}

/// Why an output is wrong, as the label of its cause and the evidence.
pub(crate) type Objection = (&'static str, Rewrite);

impl Transformation {
    /// `None` if `recipe` has no IR judged. `input` reads one of the lab's inputs.
    pub(crate) fn of(
        recipe: &Recipe,
        seed: u64,
        limits: Limits,
        input: impl Fn(&str) -> Option<Vec<u8>>,
    ) -> Result<Option<Self>> {
        let expect = recipe.expect.clone().unwrap_or_default();
        let (name, is_rewrite) = match (&expect.refines, &recipe.transform) {
            (Refines::File(name), _) => (name, false),
            (_, Some(name)) => (name, true),
            (_, None) => return Ok(None),
        };
        let variants = if is_rewrite { recipe.variants } else { Some(0) };
        let (content, prepare) = (input(name), recipe.prepare.as_deref());
        let exe = std::env::current_exe().or_machine("find this program")?;
        let key = Key::default().with(format!("{name} {seed} {variants:?} {prepare:?}"));
        let key = key.with(&Llvm::find()?.version).stamp(&exe).all(&content);
        let before = Cache::open()?.text_or_make::<Problem>(&key, |_| {
            let examples = passes::to_ir(name, content.as_deref(), prepare, seed)?;
            Ok(passes::with_variants(&examples, variants, seed))
        })?;
        let stdin = recipe.stdin.as_deref().filter(|_| is_rewrite).and_then(input);
        let (stdin, weights) = (stdin.unwrap_or_default(), expect.cost.unwrap_or_default());
        let baseline = OnceLock::new();
        Ok(Some(Self { before, weights, is_rewrite, baseline, seed, stdin, limits }))
    }

    /// The same for some other functions, at no cost.
    pub(crate) fn of_part(&self, before: String) -> Self {
        let (weights, baseline, stdin) = (Weights::default(), OnceLock::new(), self.stdin.clone());
        Self { before, weights, baseline, stdin, ..*self }
    }

    pub(crate) fn has_cost(&self) -> bool {
        !self.weights.0.is_empty()
    }

    pub(crate) fn function_count(&self) -> usize {
        refine::listing::definitions(&self.before).count()
    }

    /// Of all that a baseline depends on, but the reference. It names nothing of this machine.
    pub(crate) fn key(&self, command: &str) -> String {
        let is_the_machines = |line: &&str| {
            ["target ", "attributes ", "!", ";"].iter().any(|it| line.starts_with(it))
        };
        let key = Key::default().all(self.before.lines().filter(|line| !is_the_machines(line)));
        let key =
            key.with(format!("{command} {} {:?}", self.seed, self.weights.0)).with(&self.stdin);
        format!("{:.16}", key.to_string())
    }

    /// Each function of `after` as far as it was followed, or else a whole program as one.
    pub(crate) fn examine(
        &self,
        after: &[u8],
        tools: &dyn Runner,
    ) -> Result<Result<Vec<Followed>, Objection>, MachineFault> {
        Ok(match self.ask_judge(after, tools)? {
            Finding::Invalid(why) => Err(invalid(&why)),
            Finding::Wrong(wrong) => Err(objection(*wrong)),
            Finding::Sound { functions, programs: None } => Ok(functions),
            Finding::Sound { programs: Some(programs), .. } => {
                self.run_both(&programs, tools)?.map(|it| vec![it])
            }
        })
    }

    /// In a job of its own, since LLVM's parser is not made for hostile text.
    fn ask_judge(&self, after: &[u8], tools: &dyn Runner) -> Result<Finding, MachineFault> {
        let Self { seed, is_rewrite, .. } = *self;
        let (before, weights) = (self.before.clone(), self.weights.clone());
        let request = Request { before, after: text::decode(after), seed, weights, is_rewrite };
        let job = Job {
            args: JUDGE.map(Into::into).into(),
            stdin: serde_json::to_vec(&request).or_machine("write JSON")?,
            ..Job::new(Program::Course, JUDGE_LIMITS)
        };
        let judged = tools.run_or_retry(&job, &|it| it.end == End::Exited(0))?;
        serde_json::from_slice(&judged.stdout).map_err(|_| {
            let (end, said) = (judged.end, complaint(&judged));
            Problem::machine(format!("the judge of IR {end}, so nothing was scored. {said}")).into()
        })
    }

    fn run_both(
        &self,
        [before, after]: &[Metered; 2],
        tools: &dyn Runner,
    ) -> Result<Result<Followed, Objection>, MachineFault> {
        let cost = |ran: &Outcome| text::decode(&ran.report).lines().last()?.parse::<u64>().ok();
        let old = self.run(before, tools)?;
        let (End::Exited(_), Some(was)) = (old.end, cost(&old)) else {
            let (end, said) = (old.end, complaint(&old));
            let problem =
                Problem::input(format!("a program of the lab's {end} before any pass. {said}"));
            return Err(problem.help("correct that input, or raise `limits` in lab.yaml").into());
        };
        let new = self.run(after, tools)?;
        if (old.end, &old.stdout) == (new.end, &new.stdout) {
            let (name, is) = (after.entry.clone(), cost(&new));
            let doubt = Some("its cost cannot be counted".into()).filter(|_| is.is_none());
            return Ok(Ok(Followed { name, is_variant: false, doubt, was, is }));
        }
        let printed = [&old, &new].map(|ran| String::from_utf8_lossy(&ran.stdout));
        let [old_lines, new_lines] = printed.each_ref().map(|it| it.split_inclusive('\n'));
        let same = old_lines.zip(new_lines).take_while(|(a, b)| a == b).count();
        let deed = |ran: &Outcome, printed: &str| match printed.lines().nth(same) {
            Some(line) => format!("prints `{}` as line {}", text::clip(line), same + 1),
            None => format!("{} after {}", ran.end, text::count(same, "line")),
        };
        let (expected, actual) = (deed(&old, &printed[0]), deed(&new, &printed[1]));
        let rewrite = Rewrite { expected, actual, ..Rewrite::default() };
        Ok(Err(("the program behaves differently", rewrite)))
    }

    fn run(&self, program: &Metered, tools: &dyn Runner) -> Result<Outcome, MachineFault> {
        let llvm = Llvm::find()?;
        let entry = format!("-entry-function={}", program.entry);
        let job = Job {
            args: ["-O0", "-extra-archive=pebble.a", &entry, "program.ll"].map(Into::into).into(),
            inputs: vec![
                Input::bytes("program.ll", &*program.text),
                Input::bytes("pebble.a", pebble_runtime::LIBRARY),
            ],
            stdin: self.stdin.clone(),
            readable: vec![llvm.prefix.clone()],
            ..Job::new(Program::Executable(llvm.tool("lli")?), self.limits)
        };
        let ran = tools.run_or_retry(&job, &|it| matches!(it.end, End::Exited(_)))?;
        match ran.end {
            End::Signalled(signal) if signal.is_termination() => Err(MachineFault::Killed(signal)),
            _ => Ok(ran),
        }
    }
}

fn complaint(ran: &Outcome) -> String {
    text::clip(&text::one_line(&text::decode(&ran.stderr)))
}

pub(crate) fn invalid(why: &str) -> Objection {
    let rule = why.lines().take(6).map(text::clip).join("\n");
    ("the output is not valid IR", Rewrite { rule, ..Rewrite::default() })
}

fn objection(Wrong { name, texts: [before, after], counterexample }: Wrong) -> Objection {
    let input = counterexample.rows().into_iter().take_while(|(label, _)| *label != "before");
    let input = input.map(|(_, line)| text::clip(&line)).collect();
    let refine::Counterexample { before: expected, after: actual, rule, .. } = counterexample;
    let label = match &*actual {
        "has undefined behaviour" => "the output has new undefined behaviour",
        "never ends" => "the output never ends",
        _ if actual.contains("poison") => "the output has new poison",
        _ => "the output does something else",
    };
    (label, Rewrite { name, before, after, input, expected, actual, rule })
}
