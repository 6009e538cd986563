//! Every snapshot that there should be. `course snapshots` and `cargo test` both start from here.

use std::path::Path;

use grader::Recall;
use snapshots::{Selection, Snapshot};
use support::Result;

#[derive(Debug, Default)]
pub(super) struct Catalogue {
    pub snapshots: Vec<Snapshot>,
    /// What an instructor should know before accepting, such as that a right solution would fail.
    pub warnings: Vec<String>,
}

impl Catalogue {
    /// Runs the real JITs and builds the real solutions, for as much as `selection` takes.
    pub(super) fn generate(course: &Path, selection: &Selection, recall: Recall) -> Result<Self> {
        let all_labs = labs::all(Some(course))?;
        let mut catalogue = Self::default();
        catalogue.add_drills(selection)?;
        catalogue.add_quizzes(course, selection)?;
        for lab in &all_labs {
            for &part in lab.manifest.parts() {
                catalogue.add_lab(lab, part, selection, recall)?;
            }
        }
        Ok(catalogue)
    }
}
