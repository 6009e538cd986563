//! A test and its cases, as they are written.

use std::collections::BTreeMap;

use itertools::chain;
use serde::Deserialize;

use super::syntax::{Command, Pattern, Step};

/// A row of the matrix.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Test {
    pub name: String,
    /// What the test checks, as one sentence for students.
    pub about: String,
    pub requirements: Vec<String>,
    /// Short for a requirement of its own.
    pub points: Option<u16>,
    pub labels: Vec<String>,
    pub milestone: usize,
    pub hidden: bool,
    /// It counts for nobody, since the reference does not pass it.
    pub waived: bool,
    /// Short for a test of each input that matches.
    pub each: Option<String>,
    pub cases: Vec<Recipe>,
    /// The generator, in the lab's code, that adds cases for each seed.
    pub generate: Option<String>,
    /// Short for one case, which must succeed.
    pub run: Option<Command>,
    /// Its index in the document, which the tests of one `each` share.
    #[serde(skip)]
    pub(crate) place: usize,
    /// The name that those were written under.
    #[serde(skip)]
    pub(crate) family: Option<String>,
}

impl Test {
    pub fn has_cost(&self) -> bool {
        self.cases.iter().flat_map(|case| &case.expect).any(|expect| expect.cost.is_some())
    }

    pub fn judges_ir(&self) -> bool {
        self.cases.iter().flat_map(|case| &case.expect).any(Expect::judges_ir)
    }

    pub fn needs_transcript(&self) -> bool {
        self.cases.iter().any(Recipe::needs_transcript)
    }
}

/// The names of the tests whose own points, or whose case's, the requirement `id` could stand for.
pub(crate) fn possible_owners(id: &str) -> impl Iterator<Item = &str> {
    let of_a_case = id.rsplit_once('/').filter(|(_, number)| number.parse::<u32>().is_ok());
    [id].into_iter().chain(of_a_case.map(|(test, _)| test))
}

/// One command and what it must do, in each of some modes.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    pub run: Command,
    /// The input whose IR the command reads. With `build.plugin`, it needs no `run`.
    pub transform: Option<String>,
    /// How many variants of its functions join them.
    pub variants: Option<usize>,
    /// Passes of LLVM's own that the input goes through first.
    pub prepare: Option<String>,
    /// Selectors. None selects every mode.
    pub modes: Vec<String>,
    pub milestone: usize,
    /// Those of the test's requirements that this case earns points for. None stands for all.
    pub requirements: Vec<String>,
    /// Short for a requirement of its own.
    pub points: Option<u16>,
    /// The input that the command reads.
    pub stdin: Option<String>,
    /// Lines for the command to read, each with the answer that it must give on descriptor 3.
    pub steps: Vec<Step>,
    pub expect: Option<Expect>,
    /// Whether the accepted transcript must hold too, beside `expect`.
    pub transcript: bool,
}

impl Recipe {
    /// Runs `program`, with no arguments, through `steps`.
    pub fn of_steps(program: &str, modes: &[&str], steps: Vec<Step>) -> Self {
        Self {
            run: Command { program: program.to_owned(), arguments: Vec::new() },
            modes: modes.iter().copied().map(str::to_owned).collect(),
            steps,
            ..Self::default()
        }
    }

    /// A recipe that says nothing of its outcome leaves all of it to the transcript.
    pub(crate) fn needs_transcript(&self) -> bool {
        self.transcript || (self.expect.is_none() && self.steps.is_empty())
    }

    /// Its command without a mode's flags.
    pub(crate) fn name_in_transcript(&self) -> String {
        Command::spell(&self.run.words(&[]), self.stdin.as_deref())
    }

    /// Every word that might name an input of its process.
    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        let in_steps = self.steps.iter().flat_map(|step| step.action.split_whitespace());
        self.run.arguments.iter().chain(&self.stdin).map(String::as_str).chain(in_steps)
    }

    /// The inputs that it is judged by, which its process never has.
    pub(crate) fn expected_files(&self) -> impl Iterator<Item = &str> {
        let expect = self.expect.iter();
        let expected = expect.flat_map(|it| chain!(&it.file, &it.check, it.refines.file()));
        let transformed = self.transform.iter().filter(|name| *name != passes::GENERATED);
        expected.chain(transformed).map(String::as_str)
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
    /// The input that has the lines of stdout.
    pub file: Option<String>,
    /// The input that has FileCheck's directives.
    pub check: Option<String>,
    pub pattern: Option<Pattern>,
    /// Whether trailing spaces are ignored.
    pub trim: bool,
    pub refines: Refines,
    /// It implies `refines`.
    pub cost: Option<passes::Weights>,
}

/// The IR that stdout must refine.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(untagged, expecting = "`refines` is `true`, or the name of an input")]
pub enum Refines {
    /// That of the case's `transform`.
    Given(bool),
    File(String),
}

impl Default for Refines {
    fn default() -> Self {
        Self::Given(false)
    }
}

impl Refines {
    fn file(&self) -> Option<&String> {
        if let Self::File(name) = self { Some(name) } else { None }
    }
}

impl Expect {
    /// Whether stdout is judged as IR.
    pub(crate) fn judges_ir(&self) -> bool {
        self.refines != Refines::default() || self.cost.is_some()
    }

    /// Whether it asks for more than that the command succeeds.
    pub(crate) fn is_particular(&self) -> bool {
        self.status.is_some_and(|status| status != 0)
            || self.stdout.is_some()
            || !self.stderr.is_empty()
            || self.file.is_some()
            || self.check.is_some()
            || self.pattern.is_some()
            || self.judges_ir()
    }
}
