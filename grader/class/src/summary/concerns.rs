//! What the instructor must look into.

use std::collections::BTreeMap;

use support::text;

use super::Summary;
use crate::Rules;
use crate::download::{Platform, may_be_one_person};
use crate::gradebook::Person;
use crate::record::{Grading, Record, Stored};
use crate::store::{FEEDBACK, FEEDBACK_ZIP, GRADES};

/// A trouble that more students share is told once.
const MOST_NAMED: usize = 10;

impl Summary<'_> {
    /// Each is a subject and what is the matter.
    pub(crate) fn concerns(&self) -> Vec<(String, String)> {
        let remark = |subject: &str, names: Vec<&String>| {
            (!names.is_empty()).then(|| (subject.to_owned(), text::list(names)))
        };
        let waiting =
            format!("{}; a plain run grades the rest", text::count(self.waiting, "upload"));
        let untimed =
            format!("{}; decisions.csv can record when", text::count(self.untimed, "upload"));
        let unreached = self.rows.iter().filter(|row| row.address.is_none() && row.is_ready());
        let unreached = text::some_of(unreached.map(|row| row.student.title()), MOST_NAMED);
        let by_hand =
            format!("With no safe place in {FEEDBACK_ZIP}, so send theirs from {FEEDBACK}");
        let general = [
            remark(
                "Not in the scores until `course snapshots` accepts a transcript",
                self.uncounted.iter().collect(),
            ),
            (self.waiting > 0).then(|| ("Not graded yet".to_owned(), waiting)),
            remark("No longer in the download, so left out", self.gone.iter().collect()),
            remark("Nobody's upload, so ignored", self.ignored.iter().collect()),
            (self.untimed > 0).then(|| ("With no time, so taken as on time".to_owned(), untimed)),
            (!unreached.is_empty()).then_some((by_hand, unreached)),
        ];
        let mut concerns: Vec<_> = general.into_iter().flatten().collect();
        let mut students_by_trouble = BTreeMap::<_, Vec<_>>::new();
        for row in &self.rows {
            for trouble in &row.troubles {
                students_by_trouble.entry(trouble).or_default().push(row.student.title());
            }
        }
        for (trouble, mut students) in students_by_trouble {
            if students.len() > MOST_NAMED {
                students = vec![format!("{} students, named in {GRADES}", students.len())];
            }
            concerns.extend(students.into_iter().map(|student| (student, trouble.clone())));
        }
        concerns
    }
}

pub(super) fn trouble(record: &Record, fingerprint: &str) -> Option<String> {
    let stale = record.basis.as_ref().is_some_and(|basis| basis.grader != fingerprint);
    match (&record.outcome, &record.failed_regrade) {
        (_, Some(reason)) => Some(format!("the earlier result stands, after an error: {reason}")),
        (Grading::Error { reason }, _) => Some(format!("error: {reason}")),
        (Grading::Flagged { flag, earlier_score: Some(score) }, _) => {
            Some(format!("{flag} (an earlier upload scored {score})"))
        }
        (Grading::Flagged { flag, .. }, _) => Some(flag.to_string()),
        (Grading::Graded { .. }, _) => stale.then(|| {
            "graded with another lab, seed, tool or toolchain; a plain run renews it".into()
        }),
    }
}

/// What only the platform's names and the gradebook show.
pub(super) fn doubts(stored: &Stored, person: Option<&Person>, rules: &Rules) -> Option<String> {
    let (student, origin) = (&stored.record.student, &stored.origin);
    let is_canvas = matches!(origin.platform, Platform::Canvas { .. });
    match (&origin.doubt, person) {
        (_, Some(it)) if it.status.starts_with("Draft") => Some(
            "Moodle has it as a draft that was not submitted, and it is graded all the same".into(),
        ),
        _ if rules.is_shared(&student.id) => None,
        (Some(doubt), _) => Some(format!("{doubt}; `credit` its owner in decisions.csv")),
        (_, Some(it)) if is_canvas && !may_be_one_person(&it.name, &student.name) => Some(format!(
            "it is not named for {}; if it is a group's, `credit` the other members in decisions.csv",
            it.name
        )),
        _ => None,
    }
}
