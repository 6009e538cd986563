//! A student's own folder: making it, finding it, and watching it.

mod products;
mod replay;
mod watch;

use std::path::{Path, PathBuf};

use support::{Context, Problem, Result};

pub use self::products::products_folder;
pub use self::replay::Replay;
pub use self::watch::next_save;
#[allow(deprecated)]
pub use crate::deprecated::Watcher;
use crate::{Lab, Submission};

const DATABASE: &str = "compile_commands.json";

/// Where `course start` puts a working copy unless it is told otherwise.
pub fn default_folder(lab: &Lab) -> PathBuf {
    Path::new("work").join(lab.folder_name())
}

/// The working copy that `here` is inside of, or else the default one below it or the course.
pub fn find(lab: &Lab, here: &Path) -> Option<PathBuf> {
    let around = here.ancestors().find(|folder| is_working_copy(lab, folder));
    let roots = here.ancestors().chain(lab.course());
    let mut defaults = roots.map(|root| root.join(default_folder(lab)));
    around.map(Path::to_owned).or_else(|| defaults.find(|folder| folder.join("src").is_dir()))
}

/// Many a folder has a `src/`. This one's must include one of the lab's headers.
fn is_working_copy(lab: &Lab, folder: &Path) -> bool {
    let headers = lab.headers();
    let includes_ours = |text: &Vec<u8>| {
        let text = String::from_utf8_lossy(text);
        headers.keys().any(|header| text.contains(header.as_str()))
    };
    folder.join("src").is_dir()
        && (headers.keys().any(|header| folder.join("include").join(header).exists())
            || Submission::read(folder, lab).is_ok_and(|submission| {
                submission.sources().any(|source| includes_ours(&submission.files()[source]))
            }))
}

/// Writes a new working copy into `folder`, unless that would replace a file or mix two copies.
pub fn start(lab: &Lab, folder: &Path) -> Result<()> {
    let given = lab.student_files()?;
    let mut files = given.below("starter");
    files.extend(given.into_iter().filter(|(name, _)| {
        name.starts_with("include/") || name.starts_with("inputs/") || name == "README.md"
    }));
    files.insert(DATABASE.into(), database(lab, folder, &lab.starter()?)?.into());

    let mut names = ["src"].into_iter().chain(files.keys().map(String::as_str));
    if let Some(taken) = names.find(|name| folder.join(name).symlink_metadata().is_ok()) {
        let (path, id) = (folder.join(taken), &lab.manifest.id);
        return Err(Problem::input(format!("{} exists, so nothing was written", path.display()))
            .help(format!(
                "go on with `course test {id}`, or name a new folder: `course start {id} DIR`"
            )));
    }
    files.write(folder)
}

/// Has the editor's list of files follow `submission`, unless some other tool wrote that list.
pub fn update_database(lab: &Lab, folder: &Path, submission: &Submission) -> Result<()> {
    let path = folder.join(DATABASE);
    let old = std::fs::read_to_string(&path).unwrap_or_default();
    let new = database(lab, folder, submission)?;
    let is_ours =
        !path.is_symlink() && old.contains("\"-idirafter\"") && !old.contains("\"output\"");
    if is_ours && old != new { support::file::write(&path, new) } else { Ok(()) }
}

fn database(lab: &Lab, folder: &Path, submission: &Submission) -> Result<String> {
    let whole = std::path::absolute(folder).or_input(format_args!("find {}", folder.display()))?;
    Ok(lab.compiler()?.database(&whole, submission.sources()))
}
