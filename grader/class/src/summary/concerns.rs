//! What the instructor must look into.

use std::collections::BTreeMap;

use support::text;

use super::Summary;
use crate::paths::{FEEDBACK, FEEDBACK_ZIP, GRADES};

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
        let unreached = text::some_of(self.unreached().map(|row| row.student.title()), MOST_NAMED);
        let by_hand =
            format!("With no safe place in {FEEDBACK_ZIP}, so send theirs from {FEEDBACK}");
        let general = [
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
