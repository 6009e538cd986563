//! Somebody in the class, as the download knows them and as the gradebook does.

use serde::{Deserialize, Serialize};
use support::text;

/// In digits. Shorter ones are padded to it, to sort by value.
const LONGEST_NUMBER: usize = 20;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Student {
    /// The LMS's own id, or else the folder's name.
    pub id: String,
    /// Empty where the download gives none.
    pub name: String,
    pub late: bool,
}

impl Student {
    pub fn new(id: &str, name: &str) -> Self {
        Self { id: id.to_owned(), name: name.to_owned(), late: false }
    }

    /// "4021 (doejane)", safe for a terminal.
    pub fn title(&self) -> String {
        let Self { id, name, .. } = self;
        let title = if name.is_empty() { id.clone() } else { format!("{id} ({name})") };
        text::one_line(&title)
    }

    pub(crate) fn sort_key(&self) -> [Vec<u8>; 2] {
        [collated(&self.name), collated(&self.id)]
    }
}

/// Álvarez comes before Baker, and s9 before s10.
fn collated(name: &str) -> Vec<u8> {
    let plain = deunicode::deunicode(name).to_lowercase().replace(',', " ");
    let mut key = Vec::new();
    for run in plain.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.extend(b"0".repeat(LONGEST_NUMBER.saturating_sub(run.len())));
        }
        key.extend(run);
    }
    key
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Person {
    pub id: String,
    pub name: String,
    /// The rest is only in Moodle's worksheet.
    pub participant: Option<String>,
    /// Cells that may name their group. Its heading is translated, so it can be one of several.
    pub groups: Vec<String>,
    pub is_in_a_team: bool,
    pub status: String,
    pub submitted: Option<String>,
    /// Their own due date and their extension, as Moodle wrote those.
    pub deadlines: Vec<String>,
    /// In a worksheet that is not in English, a cell that may hold one of those.
    pub foreign_date: Option<String>,
}

impl Person {
    pub(crate) fn is_marked_late(&self) -> bool {
        self.status.split(" - ").any(|part| part.trim_end().ends_with(" late"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_sort_as_people_sort_them() {
        let names = "Adams|Álvarez|A\u{301}vila|baker|Li, Zoe|Lim, Al|Łoś|Ødegård|Park|s9|s10|Zhou";
        assert!(names.split('|').is_sorted_by_key(collated));
    }
}
