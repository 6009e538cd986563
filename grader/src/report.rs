//! The result of grading one submission. Every output format renders this and nothing else.

use std::collections::BTreeMap;

use contain::Protections;
use serde::{Deserialize, Serialize};

use crate::Goal;
pub use crate::judge::Difference;
use crate::lab::manifest::Wording;

/// Reports are stored, so a later release must read every earlier version.
pub const VERSION: u32 = 1;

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
}

/// A report, and what goes with it that has no part in the grade.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Assessment {
    #[serde(flatten)]
    pub report: Report,
    /// Leaks, dropped errors and the compiler's warnings, a line each.
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub goals: Vec<Goal>,
    /// Whether the report is that of the goals' own tests.
    #[serde(skip)]
    pub(crate) is_of_goals: bool,
    /// Whether a debugger that starts `replay` arrives in the student's code.
    #[serde(skip)]
    pub(crate) is_debuggable: bool,
    /// What makes `replay` run a case as it is shown, by the case's id.
    #[serde(skip)]
    pub(crate) replay_flags: BTreeMap<String, Vec<String>>,
}

impl From<Report> for Assessment {
    fn from(report: Report) -> Self {
        let (notes, goals, replay_flags) = Default::default();
        Self { report, notes, goals, is_of_goals: false, is_debuggable: true, replay_flags }
    }
}

impl Assessment {
    /// For the report of a [stretch](crate::Lab::stretch) lab.
    #[must_use]
    pub fn of_goals(self) -> Self {
        Self { goals: Goal::all_in(&self.report), is_of_goals: true, ..self }
    }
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
    pub command: String,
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

    /// The names of the tests that have cases with no accepted transcript.
    pub fn uncounted(&self) -> impl Iterator<Item = &str> {
        let waiting = self.tests.iter().filter(|test| test.cases.iter().any(|case| !case.counted));
        waiting.map(|test| test.name.as_str())
    }

    /// Whether the requirement `id` only stands for a test's own points.
    pub(crate) fn is_a_tests(&self, id: &str) -> bool {
        self.tests.iter().any(|test| crate::lab::document::is_own(&test.name, id))
    }

    pub fn case(&self, id: &str) -> Option<(&TestResult, &CaseResult)> {
        let mut cases = self.tests.iter().flat_map(|t| t.cases.iter().map(move |case| (t, case)));
        cases.find(|(_, case)| case.id == id)
    }

    /// The cause that the failure of the case `id` belongs to.
    pub fn cause_of(&self, id: &str) -> Option<&Cause> {
        self.causes.iter().find(|cause| cause.cases.iter().any(|case| case == id))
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
