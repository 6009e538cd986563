//! Finds the submission in one upload, however it was packed.
//!
//! Nothing is unpacked to disk, and no link is followed.

mod archive;
mod choose;
mod gather;
pub(crate) mod git;
mod likeness;
mod project;
mod renames;
mod walk;

use std::fmt::{self, Display};
use std::path::Path;

use grader::{Lab, Submission};
use serde::{Deserialize, Serialize};
use support::{Context, Problem};

pub use self::archive::pack;
pub(crate) use self::likeness::Likeness;
use crate::Upload;
use crate::download::Platform;
use crate::tree::Entry;

const READABLE: [&str; 8] = ["zip", "tar", "gz", "tgz", "bz2", "tbz2", "xz", "txz"];
const FOREIGN: [&str; 4] = ["7z", "rar", "zst", "lz"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Intake {
    pub submission: Submission,
    /// What was renamed or left out on the way.
    pub notes: Vec<String>,
    /// Why its sources may be two versions of one. Those never link, so a build settles it.
    pub doubt: Option<Flag>,
}

/// Why an upload needs a person's eye before it can have a grade.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flag {
    pub fault: Fault,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fault {
    Empty,
    Damaged,
    Ambiguous,
    /// Past a limit, or reaching outside its own folder.
    Refused,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Refusal {
    Flagged(Flag),
    /// The machine could not read the upload, which says nothing about it.
    Failed(Problem),
}

/// Reads the upload at `path`: a folder, an archive or one source file.
pub fn read(path: &Path, lab: &Lab) -> Result<Intake, Refusal> {
    let entry = Entry::at(path).or_input(format_args!("read {}", path.display()))?;
    let entry = if entry.is_folder() { entry.named("") } else { entry };
    Upload { entries: vec![entry], ..Upload::default() }.read(lab)
}

impl Upload {
    pub fn read(&self, lab: &Lab) -> Result<Intake, Refusal> {
        let mut gathered = walk::gather(&self.entries, self.git_ref.as_deref(), lab.layout())?;
        if matches!(self.origin.platform, Platform::Canvas { .. }) {
            renames::undo(&mut gathered)?;
        }
        gathered.notes.extend(self.notes.iter().cloned());
        if lab.layout() == grader::Layout::Project {
            return Ok(project::submission(gathered, lab)?);
        }
        Likeness::of(lab).narrow(&mut gathered, &self.other_labs);
        choose::submission(gathered, lab)
    }
}

impl Fault {
    fn because(self, reason: impl Display) -> Flag {
        Flag { fault: self, reason: reason.to_string() }
    }
}

fn versions(one: &str, other: &str) -> Flag {
    Fault::Ambiguous.because(format_args!("{one} and {other} may be two versions of one file"))
}

impl Display for Flag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fault = match self.fault {
            Fault::Empty => "empty",
            Fault::Damaged => "damaged",
            Fault::Ambiguous => "ambiguous",
            Fault::Refused => "refused",
        };
        write!(f, "{fault}: {}", self.reason)
    }
}

impl From<Flag> for Refusal {
    fn from(flag: Flag) -> Self {
        Self::Flagged(flag)
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self::Failed(problem)
    }
}

/// The first few of `names`, for a sentence.
fn some_of(names: impl IntoIterator<Item = impl Display>) -> String {
    support::text::some_of(names, 4)
}

/// The name without `.zip` or `.tar.gz`, if it is an archive's.
pub(crate) fn archive_stem(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    let known = READABLE.iter().chain(&FOREIGN).any(|known| extension.eq_ignore_ascii_case(known));
    known.then(|| stem.strip_suffix(".tar").unwrap_or(stem))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
