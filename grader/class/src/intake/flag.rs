//! What becomes of an upload: a submission, or a reason to look at it.

use derive_more::From;
use derive_more::with_trait::Display;
use grader::Submission;
use serde::{Deserialize, Serialize};
use support::Problem;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Intake {
    pub submission: Submission,
    /// What was renamed or left out on the way.
    pub notes: Vec<String>,
    /// Why its sources may be two versions of one. Those never link, so a build settles it.
    pub doubt: Option<Flag>,
}

/// Why an upload needs a person's eye before it can have a grade.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Display)]
#[display("{fault}: {reason}")]
pub struct Flag {
    pub fault: Fault,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[display(rename_all = "lowercase")]
pub enum Fault {
    Empty,
    Damaged,
    Ambiguous,
    /// Past a limit, or reaching outside its own folder.
    Refused,
}

#[derive(Debug, Clone, PartialEq, Eq, From)]
pub enum Refusal {
    Flagged(Flag),
    /// The machine could not read the upload, which says nothing about it.
    Failed(Problem),
}

impl Fault {
    pub(crate) fn because(self, reason: impl Display) -> Flag {
        Flag { fault: self, reason: reason.to_string() }
    }
}

pub(super) fn versions(one: &str, other: &str) -> Flag {
    Fault::Ambiguous.because(format_args!("{one} and {other} may be two versions of one file"))
}

/// The first few of `names`, for a sentence.
pub(super) fn some_of(names: impl IntoIterator<Item = impl Display>) -> String {
    support::text::some_of(names, 4)
}
