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

use grader::Lab;
use support::Context;

pub use self::flag::{Fault, Flag, Intake, Refusal};
use self::gather::Gathered;
pub(crate) use self::likeness::Likeness;
pub use self::papers::{Papers, Wanted};
use crate::tree::Entry;

/// All that is taken from one upload. One with no usable code may still have its report.
#[derive(Debug)]
pub struct Received {
    pub intake: Result<Intake, Refusal>,
    pub papers: Papers,
    /// The digest of all that was read.
    pub contents: String,
}

/// How an upload is to be read.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Reading<'a> {
    pub git_ref: Option<&'a str>,
    pub is_from_canvas: bool,
    /// Work for any of these labs is left out.
    pub others: &'a [Likeness],
}

/// Reads the upload at `path`: a folder, an archive or one source file.
pub fn read(path: &Path, lab: &Lab) -> Result<Intake, Refusal> {
    let entry = Entry::at(path).or_input(format_args!("read {}", path.display()))?;
    let entry = if entry.is_folder() { entry.named("") } else { entry };
    receive(&[entry], lab, Reading::default()).intake
}

pub(crate) fn receive(entries: &[Entry], lab: &Lab, reading: Reading<'_>) -> Received {
    let mut gathered = Gathered::new(lab);
    let walked = walk::gather(entries, reading.git_ref, &mut gathered);
    let (papers, contents) =
        (gathered.wanted.pick(&gathered.papers), gathered.contents.to_string());
    Received {
        intake: walked.and_then(|()| find_submission(gathered, lab, reading)),
        papers,
        contents,
    }
}

fn find_submission(
    mut gathered: Gathered,
    lab: &Lab,
    reading: Reading<'_>,
) -> Result<Intake, Refusal> {
    if reading.is_from_canvas {
        renames::undo(&mut gathered)?;
    }
    if lab.layout().is_part_of_a_project() {
        return Ok(project::submission(gathered, lab)?);
    }
    Likeness::of(lab).narrow(&mut gathered, reading.others);
    choose::submission(gathered, lab)
}
