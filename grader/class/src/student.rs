//! Somebody in the class, as the download knows them and as the gradebook does.

use serde::{Deserialize, Serialize};
use support::text;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Student {
    /// The LMS's own id, or else the folder's name.
    pub id: String,
    /// Empty where the download gives none.
    pub name: String,
    pub late: bool,
}

impl Student {
    /// "4021 (doejane)", safe for a terminal.
    pub fn title(&self) -> String {
        let Self { id, name, .. } = self;
        let title = if name.is_empty() { id.clone() } else { format!("{id} ({name})") };
        text::one_line(&title)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Person {
    pub id: String,
    pub name: String,
    /// The rest is only in Moodle's worksheet.
    pub participant: Option<String>,
    /// Cells that may name their group. Its heading is translated, so it can be one of several.
    pub groups: Vec<String>,
    pub is_in_a_team: bool,
    pub status: String,
    pub submitted: Option<String>,
}
