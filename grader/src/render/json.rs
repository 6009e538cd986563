//! What `course test --format json` prints.

use serde::Serialize;

use crate::manifest::Item;
use crate::report::{Goal, Report};

/// The report as it is stored, with its notes, its goals and what is marked by hand.
pub fn json(report: &Report) -> impl Serialize {
    #[derive(Serialize)]
    struct Whole<'a> {
        #[serde(flatten)]
        report: &'a Report,
        notes: &'a [String],
        #[serde(skip_serializing_if = "<[Goal]>::is_empty")]
        goals: &'a [Goal],
        #[serde(skip_serializing_if = "<[Item]>::is_empty")]
        by_hand: &'a [Item],
    }
    Whole { report, notes: &report.notes, goals: &report.goals, by_hand: &report.by_hand }
}
