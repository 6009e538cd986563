//! Finds the submission in one upload, however it was packed.
//!
//! Nothing is unpacked to disk, and no link is followed.

mod archive;
mod choose;
mod flag;
mod gather;
pub(crate) mod git;
mod likeness;
mod papers;
mod project;
mod renames;
mod walk;

use std::path::Path;
use std::sync::Arc;

use grader::Lab;
use support::Context;

pub use self::flag::{Fault, Flag, Intake, Refusal};
use self::gather::Gathered;
pub(crate) use self::likeness::Likeness;
pub use self::papers::{Papers, Wanted};
use crate::Student;
use crate::origin::{Origin, Platform};
use crate::tree::Entry;

/// What one student handed in, not yet read.
#[derive(Debug, Default)]
pub struct Upload {
    pub student: Student,
    pub(crate) entries: Vec<Entry>,
    pub(crate) origin: Origin,
    pub(crate) notes: Vec<String>,
    /// What to take of a git clone, in place of its working tree.
    pub(crate) git_ref: Option<String>,
    /// Work for any of these is left out.
    pub(crate) other_labs: Arc<[Likeness]>,
}

/// All that is taken from one upload. One with no usable code may still have its report.
#[derive(Debug)]
pub struct Received {
    pub intake: Result<Intake, Refusal>,
    pub papers: Papers,
    /// The digest of all that was read.
    pub contents: String,
}

/// Reads the upload at `path`: a folder, an archive or one source file.
pub fn read(path: &Path, lab: &Lab) -> Result<Intake, Refusal> {
    let entry = Entry::at(path).or_input(format_args!("read {}", path.display()))?;
    let entry = if entry.is_folder() { entry.named("") } else { entry };
    Upload { entries: vec![entry], ..Upload::default() }.read(lab).intake
}

impl Upload {
    pub fn read(&self, lab: &Lab) -> Received {
        let mut gathered = Gathered::new(lab);
        let walked = walk::gather(&self.entries, self.git_ref.as_deref(), &mut gathered);
        let (papers, contents) =
            (gathered.wanted.pick(&gathered.papers), gathered.contents.to_string());
        let intake = walked.and_then(|()| Ok(self.submission(gathered, lab)?));
        Received { intake, papers, contents }
    }

    fn submission(&self, mut gathered: Gathered, lab: &Lab) -> Result<Intake, Flag> {
        if matches!(self.origin.platform, Platform::Canvas { .. }) {
            renames::undo(&mut gathered)?;
        }
        let submission = if lab.layout().is_part_of_a_project() {
            project::submission(&mut gathered, lab)?
        } else {
            Likeness::of(lab).narrow(&mut gathered, &self.other_labs);
            choose::submission(&mut gathered, lab)?
        };
        gathered.notes.extend(self.notes.iter().cloned());
        Ok(Intake { submission, notes: gathered.notes, doubt: gathered.doubt })
    }
}
