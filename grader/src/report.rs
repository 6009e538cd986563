//! The result of grading one submission. Every output format renders this and nothing else.

use std::collections::{BTreeMap, BTreeSet};

use contain::Protections;
use serde::{Deserialize, Serialize};

use crate::manifest::{Item, Part, Wording};

/// Reports are stored, so a later release must read every earlier version.
pub const VERSION: u32 = 1;

/// The flag with which `replay` gives a pass the function that a report shows.
pub(crate) const SHRUNK: &str = "--shrunk";

/// What a test that counts gives in place of a result.
pub(crate) const WAS_SKIPPED: &str = "the test was skipped";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub version: u32,
    pub lab: String,
    pub title: String,
    pub seed: u64,
    pub built: bool,
    pub score: u32,
    pub max_score: u32,
    pub protections: Protections,
    pub modes: Vec<String>,
    pub requirements: Vec<RequirementScore>,
    pub milestones: Vec<Milestone>,
    pub tests: Vec<TestResult>,
    /// The root cause first. Each failed case belongs to exactly one.
    pub causes: Vec<Cause>,
    /// Of all the visible cases that have one, unless any IR was wrong or could not be judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost: Option<u64>,
    /// Which of the lab's tests these are.
    #[serde(skip)]
    pub part: Part,
    /// Leaks, dropped errors and the compiler's warnings, a line each. They cost nothing.
    #[serde(skip)]
    pub notes: Vec<String>,
    #[serde(skip)]
    pub goals: Vec<Goal>,
    /// What the staff have still to mark, which is in neither the score nor its maximum.
    #[serde(skip)]
    pub by_hand: Vec<Item>,
}

/// A bonus requirement that was attempted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Goal {
    pub id: String,
    pub met: bool,
    /// What it adds to the score.
    pub bonus: u32,
    /// The label of the first cause for which it is not met.
    pub cause: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Difference {
    /// The first step that went wrong. With no `actual`, the process ended during it.
    Step {
        number: usize,
        action: String,
        expected: String,
        actual: Option<String>,
    },
    Ending {
        expected: Option<u8>,
        actual: String,
    },
    Lines {
        stream: String,
        expected: Vec<String>,
        actual: Vec<String>,
    },
    Rewrite(Rewrite),
}

/// What is wrong with some IR. Any part may be empty.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rewrite {
    /// Of the function that has a counterexample.
    pub name: String,
    /// A function as it was given, and as it came back.
    pub before: String,
    pub after: String,
    /// The arguments, and then the memory and the calls.
    pub input: Vec<String>,
    pub expected: String,
    pub actual: String,
    pub rule: String,
}

/// The weighted count of the instructions that ran.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cost {
    pub before: u64,
    pub after: u64,
    /// Without it, the cost is not scored.
    pub reference: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    Skipped,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequirementScore {
    pub id: String,
    pub title: String,
    pub score: u32,
    pub max_score: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Milestone {
    pub title: String,
    pub passed: usize,
    pub cases: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestResult {
    pub name: String,
    pub status: Status,
    pub about: String,
    pub requirements: Vec<String>,
    pub labels: Vec<String>,
    pub hidden: bool,
    pub cases: Vec<CaseResult>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CaseResult {
    pub id: String,
    pub mode: String,
    pub status: Status,
    pub requirements: Vec<String>,
    /// False while the case lacks an accepted transcript, which keeps it out of the score.
    pub counted: bool,
    /// Whether it counts for nobody.
    #[serde(default, rename = "waived", skip_serializing_if = "std::ops::Not::not")]
    pub is_waived: bool,
    pub command: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    /// What could not be judged, and has earned its points all the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<Difference>,
    /// What a failed case wrote there, without the middle if that is long.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stderr: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    /// The same for every submission with this mistake.
    pub label: String,
    pub help: String,
    /// What the compiler or the linker said, or where the example crashed or was stopped.
    pub errors: Option<String>,
    /// The cases that failed for this reason.
    pub cases: Vec<String>,
    /// The one of them that shows it best, unless the help says it all.
    pub example: Option<String>,
    /// The example's steps before the one that went wrong, each with its answer.
    pub steps: Vec<String>,
    /// The example's files.
    pub inputs: BTreeMap<String, String>,
    /// How to speak of the example's streams that are lists of names.
    pub wording: BTreeMap<String, Wording>,
    /// What makes `replay` run the example as it is shown.
    #[serde(skip)]
    pub(crate) replay_flags: Vec<String>,
}

impl Report {
    /// Whether something ran and nothing failed.
    pub fn passed(&self) -> bool {
        self.count(Status::Failed) == 0 && self.count(Status::Passed) > 0
    }

    pub fn count(&self, status: Status) -> usize {
        self.tests.iter().filter(|test| test.status == status).count()
    }

    pub fn failed_tests(&self) -> impl Iterator<Item = &TestResult> {
        self.tests.iter().filter(|test| test.status == Status::Failed)
    }

    /// Those of them that cost points.
    pub fn costly_failures(&self) -> impl Iterator<Item = &TestResult> {
        let valuable = self.requirements.iter().filter(|it| it.max_score > 0);
        let valuable: BTreeSet<_> = valuable.map(|it| &it.id).collect();
        self.failed_tests().filter(move |it| it.requirements.iter().any(|id| valuable.contains(id)))
    }

    /// Each case of which something could not be judged, with its test and the reason.
    pub fn doubts(&self) -> impl Iterator<Item = (&TestResult, &str)> {
        let cases = self.tests.iter().flat_map(|test| test.cases.iter().map(move |it| (test, it)));
        cases.filter_map(|(test, case)| Some((test, case.doubt.as_deref()?)))
    }

    /// The names of the tests that cost points because their runner skipped them.
    pub fn costly_skips(&self) -> impl Iterator<Item = &str> {
        let is_skip = |it: &Difference| matches!(it, Difference::Step { actual: Some(it), .. } if it == WAS_SKIPPED);
        let is_skipped = move |case: &CaseResult| case.differences.iter().any(is_skip);
        let skipped = self.costly_failures().filter(move |test| test.cases.iter().any(is_skipped));
        skipped.map(|test| &*test.name)
    }

    /// The names of the tests that have cases with no accepted transcript.
    pub fn uncounted(&self) -> impl Iterator<Item = &str> {
        let waiting = self.tests.iter().filter(|test| test.cases.iter().any(|case| !case.counted));
        waiting.map(|test| test.name.as_str())
    }
}

impl TestResult {
    /// Whether a case of the requirement `id` failed.
    pub fn fails(&self, id: &str) -> bool {
        let mut failed = self.cases.iter().filter(|case| case.status == Status::Failed);
        failed.any(|case| case.requirements.iter().any(|own| own == id))
    }
}

impl Status {
    /// The status of a whole, from those of its parts.
    pub fn of(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self::Skipped, |whole, part| match (whole, part) {
            (Self::Failed, _) | (_, Self::Skipped) => whole,
            _ => part,
        })
    }
}
