//! What the instructor must look into.

use std::collections::BTreeMap;

use support::text;

use super::Summary;
use crate::record::{Grading, Record};
use crate::store::GRADES;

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
        let general = [
            remark(
                "Not in the scores until `course snapshots` accepts a transcript",
                self.uncounted.iter().collect(),
            ),
            (self.waiting > 0).then(|| ("Not graded yet".to_owned(), waiting)),
            remark("No longer in the download, so left out", self.gone.iter().collect()),
            remark("Nobody's upload, so ignored", self.ignored.iter().collect()),
        ];
        let mut concerns: Vec<_> = general.into_iter().flatten().collect();
        let mut students_by_trouble = BTreeMap::<_, Vec<_>>::new();
        for row in &self.rows {
            if let Some(trouble) = &row.trouble {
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
