//! Finds the submission in one upload, however it was packed.
//!
//! Nothing is unpacked to disk, and no link is followed.

mod archive;
mod choose;
mod flag;
mod gather;
pub(crate) mod git;
mod likeness;
mod project;
mod renames;
mod walk;

use std::path::Path;

use grader::Lab;
use support::Context;

pub use self::archive::pack;
pub use self::flag::{Fault, Flag, Intake, Refusal};
use self::gather::Gathered;
pub(crate) use self::likeness::Likeness;
pub(crate) use self::renames::undo as undo_renames;
pub(crate) use self::walk::gather;
use crate::tree::Entry;

/// Reads the upload at `path`: a folder, an archive or one source file.
pub fn read(path: &Path, lab: &Lab) -> Result<Intake, Refusal> {
    let entry = Entry::at(path).or_input(format_args!("read {}", path.display()))?;
    let entry = if entry.is_folder() { entry.named("") } else { entry };
    find_submission(gather(&[entry], None, lab.layout())?, lab, &[])
}

/// Work for any of `others` is left out.
pub(crate) fn find_submission(
    mut gathered: Gathered,
    lab: &Lab,
    others: &[Likeness],
) -> Result<Intake, Refusal> {
    if lab.layout().is_part_of_a_project() {
        return Ok(project::submission(gathered, lab)?);
    }
    Likeness::of(lab).narrow(&mut gathered, others);
    choose::submission(gathered, lab)
}
