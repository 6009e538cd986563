//! What `lab.yaml` says, with its short forms written out. `docs/writing-a-lab.md` describes each key.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::syntax::{Command, Pattern, Step};

pub const VERSION: u32 = 1;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub version: u32,
    pub id: String,
    #[serde(default)]
    pub aliases: Vec<String>,
    pub title: String,
    /// The built-in code that hosts the lab's programs and generates its cases.
    pub code: Option<String>,
    /// Labels that every test has.
    #[serde(default)]
    pub labels: Vec<String>,
    pub seed: u64,
    pub build: Build,
    #[serde(default)]
    pub limits: Limits,
    pub requirements: Vec<Requirement>,
    #[serde(default)]
    pub milestones: Vec<String>,
    pub modes: Vec<Mode>,
    #[serde(default)]
    pub stderr: Vec<Channel>,
    /// Lines that are left out where stderr is shown.
    pub noise: Option<Pattern>,
    pub tests: Vec<Test>,
    #[serde(default)]
    pub hints: Vec<Hint>,
}

impl Manifest {
    pub fn is_called(&self, name: &str) -> bool {
        self.aliases.iter().chain([&self.id]).any(|own| own.eq_ignore_ascii_case(name))
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Build {
    /// One of LLVM's own tools, or else a program on the `PATH`.
    pub compiler: String,
    #[serde(default)]
    pub flags: Vec<String>,
    /// The most useful first.
    #[serde(default)]
    pub precompile: Vec<Precompile>,
    /// The executables that a build leaves for the student.
    #[serde(default)]
    pub programs: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Precompile {
    /// A source must include all of these to use it.
    pub headers: Vec<String>,
    /// Files of the lab that use the headers' templates, and include nothing else.
    #[serde(default)]
    pub warm_up: Vec<String>,
}

/// The limits on one case.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    cpu_ms: u64,
    wall_ms: u64,
    memory_mib: u64,
    processes: u64,
    file_mib: u64,
    output_kib: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            cpu_ms: 2000,
            wall_ms: 3000,
            memory_mib: 1024,
            processes: 256,
            file_mib: 16,
            output_kib: 1024,
        }
    }
}

impl From<Limits> for contain::Limits {
    fn from(limits: Limits) -> Self {
        Self {
            cpu: Duration::from_millis(limits.cpu_ms),
            wall: Duration::from_millis(limits.wall_ms),
            memory: limits.memory_mib.saturating_mul(1 << 20),
            processes: limits.processes,
            file_size: limits.file_mib.saturating_mul(1 << 20),
            output: limits.output_kib.saturating_mul(1 << 10),
        }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Requirement {
    pub id: String,
    pub title: String,
    pub points: u16,
}

/// A column of the matrix.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mode {
    pub name: String,
    #[serde(default)]
    pub flags: Vec<String>,
    /// No case in this mode belongs to an earlier milestone.
    #[serde(default)]
    pub milestone: usize,
}

impl Mode {
    /// Whether every word of `selector` is in this mode's name: `lazy` selects `lazy -O2`.
    pub fn is_selected_by(&self, selector: &str) -> bool {
        selector.split_whitespace().all(|word| self.name.split_whitespace().any(|own| own == word))
    }
}

/// A kind of line on stderr that is graded. Lines of no kind are the student's own affair.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Channel {
    pub name: String,
    /// Matches a whole line. The first group that took part is what gets compared.
    pub line: Pattern,
    pub except: Option<Pattern>,
    /// For a channel of names, how to introduce those that are too many and too few.
    pub wording: Option<Wording>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    pub extra: String,
    pub missing: String,
}

/// A row of the matrix.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Test {
    pub name: String,
    /// What the test checks, as one sentence for students.
    #[serde(default)]
    pub about: String,
    pub requirements: Vec<String>,
    #[serde(default)]
    pub labels: Vec<String>,
    #[serde(default)]
    pub milestone: usize,
    #[serde(default)]
    pub hidden: bool,
    #[serde(default)]
    pub cases: Vec<Recipe>,
    /// The generator, in the lab's code, that adds cases for each seed.
    pub generate: Option<String>,
}

impl Test {
    pub fn needs_transcript(&self) -> bool {
        self.cases.iter().any(Recipe::needs_transcript)
    }
}

/// One command and what it must do, in each of some modes.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    pub run: Command,
    /// Selectors. None selects every mode.
    #[serde(default)]
    pub modes: Vec<String>,
    #[serde(default)]
    pub milestone: usize,
    /// Those of the test's requirements that this case earns points for. None stands for all.
    #[serde(default)]
    pub requirements: Vec<String>,
    /// The input that the command reads.
    pub stdin: Option<String>,
    /// Lines for the command to read, each with the answer that it must give on descriptor 3.
    #[serde(default)]
    pub steps: Vec<Step>,
    pub expect: Option<Expect>,
    /// Whether the accepted transcript must hold too, beside `expect`.
    #[serde(default)]
    pub transcript: bool,
}

impl Recipe {
    /// Runs `program`, with no arguments, through `steps`.
    pub fn of_steps(program: &str, modes: &[&str], steps: Vec<Step>) -> Self {
        Self {
            run: Command { program: program.to_owned(), arguments: Vec::new() },
            modes: modes.iter().copied().map(str::to_owned).collect(),
            milestone: 0,
            requirements: Vec::new(),
            stdin: None,
            steps,
            expect: None,
            transcript: false,
        }
    }

    /// A recipe that says nothing of its outcome leaves all of it to the transcript.
    pub fn needs_transcript(&self) -> bool {
        self.transcript || (self.expect.is_none() && self.steps.is_empty())
    }

    pub fn runs_in(&self, mode: &Mode) -> bool {
        self.modes.is_empty() || self.modes.iter().any(|selector| mode.is_selected_by(selector))
    }

    /// Every word that might name an input.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let in_steps = self.steps.iter().flat_map(|step| step.action.split_whitespace());
        self.run.arguments.iter().chain(&self.stdin).map(String::as_str).chain(in_steps)
    }
}

/// A stream that is left out is not graded. Without a transcript, the status is 0 unless given.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    pub status: Option<u8>,
    pub stdout: Option<Vec<String>>,
    /// Lines by channel.
    pub stderr: BTreeMap<String, Vec<String>>,
    /// The channels whose order LLVM does not fix.
    pub any_order: Vec<String>,
}

/// A known mistake. The first hint that fits a failure names its cause.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hint {
    pub cause: String,
    /// Alternatives, in each of which every pattern must find its clue.
    pub when: Vec<BTreeMap<Clue, Pattern>>,
    pub help: String,
    /// Causes that are only consequences when this one is present.
    #[serde(default)]
    pub explains: Vec<String>,
    /// Whether any other cause that is present explains this one.
    #[serde(default)]
    pub follows_others: bool,
    /// Whether the help says it all, so that no case is shown.
    #[serde(default)]
    pub brief: bool,
}

/// A fact about a failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Clue {
    /// What the compiler or the linker said.
    Build,
    Test,
    Mode,
    /// How the process ended, if that was wrong.
    Ending,
    /// The first step that went wrong.
    Step,
    /// The first stream that differs: `stdout`, or a channel.
    Stream,
    Expected,
    Actual,
    /// `more` or `fewer`, if a number or a count of lines is wrong.
    Amount,
    /// The answers to the steps, and all of stderr.
    Said,
}
