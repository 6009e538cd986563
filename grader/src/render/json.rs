//! What `course test --format json` prints.

use serde::Serialize;

use crate::report::{Goal, Report};

/// The report as it is stored, with its notes and goals.
pub fn json(report: &Report) -> impl Serialize {
    #[derive(Serialize)]
    struct Whole<'a> {
        #[serde(flatten)]
        report: &'a Report,
        notes: &'a [String],
        #[serde(skip_serializing_if = "<[Goal]>::is_empty")]
        goals: &'a [Goal],
    }
    Whole { report, notes: &report.notes, goals: &report.goals }
}
