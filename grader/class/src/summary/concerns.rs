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
        let mut concerns = Vec::new();
        let mut tell = |subject: &str, matter| concerns.push((subject.to_owned(), matter));
        if self.waiting > 0 {
            let uploads = text::count(self.waiting, "upload");
            tell("Not graded yet", format!("{uploads}; a plain run grades the rest"));
        }
        if !self.gone.is_empty() {
            tell("No longer in the download, so left out", text::list(&self.gone));
        }
        if !self.ignored.is_empty() {
            tell("Nobody's upload, so ignored", text::list(self.ignored));
        }
        let untimed = self.rows.iter().filter(|row| row.is_untimed).count();
        if untimed > 0 {
            let matter = text::count(untimed, "upload") + "; decisions.csv can record when";
            tell("With no time, so taken as on time", matter);
        }
        let unreached = text::some_of(self.unreached().map(|row| row.student.title()), MOST_NAMED);
        if !unreached.is_empty() {
            let subject =
                format!("With no safe place in {FEEDBACK_ZIP}, so send theirs from {FEEDBACK}");
            tell(&subject, unreached);
        }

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
