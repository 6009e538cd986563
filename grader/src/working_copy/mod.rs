//! A student's own folder: making it, finding it, and watching it.

mod products;
mod replay;
mod watch;

use std::path::{Path, PathBuf};

use support::{Context, Problem, Result};
use walkdir::{DirEntry, WalkDir};

pub use self::products::{leave_programs, products_folder, scratch_folder};
pub use self::replay::Replay;
pub use self::watch::next_save;
use crate::delivery::{Delivered, Delivery, Record, SET_ASIDE};
use crate::lab::shipped::{reading_files, student_files};
use crate::submission::is_build_output;
use crate::{Files, Lab, Submission};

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
    around.map(Path::to_owned).or_else(|| defaults.find(|folder| lab.layout().has_work_in(folder)))
}

/// Many a folder has a `src/`. This one's must include one of the lab's headers.
pub fn is_working_copy(lab: &Lab, folder: &Path) -> bool {
    let headers = lab.headers();
    if headers.is_empty() {
        let is_ours = |it: Record| it.labs == [lab.folder_name()];
        return lab.layout().has_work_in(folder)
            && !folder.join("labs").is_dir()
            && Record::read(folder).ok().flatten().is_some_and(is_ours);
    }
    let includes_ours = |text: &Vec<u8>| {
        let text = String::from_utf8_lossy(text);
        headers.keys().any(|header| text.contains(header.as_str()))
    };
    folder.join("src").is_dir()
        && (headers.keys().any(|header| folder.join("include").join(header).exists())
            || Submission::read(folder, lab.layout()).is_ok_and(|submission| {
                submission.sources().any(|source| includes_ours(&submission.files()[source]))
            }))
}

/// Writes a new working copy into `folder`, unless that would replace a file or mix two copies. It
/// goes on with one that was cut short.
pub fn start(lab: &Lab, folder: &Path) -> Result<()> {
    let (labs, files) = (vec![lab.folder_name().to_owned()], reading_files(lab));
    let mut gifts = starter_files(lab, &files)?;
    if !lab.format.writes_compile_commands() {
        gifts.insert(DATABASE.into(), database(lab, folder, &lab.starter()?)?.into());
    }

    let is_begun = Record::read(folder)?.is_some_and(|it| it.is_unfinished() && it.labs == labs);
    let own = lab.layout().paths().iter().map(|path| path.trim_end_matches('/'));
    let mut names = own.chain(gifts.keys().chain(files.keys()).map(String::as_str));
    let taken = names.find(|name| folder.join(name).symlink_metadata().is_ok());
    if let Some(taken) = taken.filter(|_| !is_begun) {
        let (path, id) = (folder.join(taken), &lab.manifest.id);
        return Err(Problem::input(format!("{} exists, so nothing was written", path.display()))
            .help(format!(
                "go on with `course test {id}`, refresh it with --update, or name a new folder: \
                 `course start {id} DIR`"
            )));
    }
    Delivery { gifts, ..Delivery::new(folder, labs, &files) }
        .make(|| Ok(Record::default()))
        .map(drop)
}

/// Refreshes the handout, the headers and the inputs of the working copy in `folder`, and adds the
/// files that the starter has gained.
pub fn update(lab: &Lab, folder: &Path) -> Result<Delivered> {
    let (labs, earlier) = (vec![lab.folder_name().to_owned()], Record::read(folder)?);
    if !earlier.as_ref().map_or_else(|| is_working_copy(lab, folder), |it| it.labs == labs) {
        let (folder, id) = (folder.display(), &lab.manifest.id);
        return Err(Problem::input(format!("{folder} is not a working copy of lab {id}"))
            .help(format!("name one that is, or make one with `course start {id}`")));
    }
    let files = reading_files(lab);
    let mut gifts = starter_files(lab, &files)?;
    // With no list of what the student was given, a starter that is all gone was replaced by them.
    let is_listed = earlier.is_some_and(|it| it.given.is_some() || it.is_unfinished());
    let is_present = |name: &String| lab.layout().is_students(name) && folder.join(name).exists();
    if !is_listed && !gifts.keys().any(is_present) {
        gifts.clear();
    }
    Delivery { gifts, ..Delivery::new(folder, labs, &files) }.make(|| Ok(Record::default()))
}

fn starter_files(lab: &Lab, reading: &Files) -> Result<Files> {
    let mut files = student_files(lab)?.below("starter");
    files.retain(|name, _| !reading.contains_key(name));
    Ok(files)
}

/// The files in `folder` that neither `start` nor a build has put there.
pub fn own_files(lab: &Lab, folder: &Path) -> Result<Vec<String>> {
    let (reading, action) = (reading_files(lab), format!("read {}", folder.display()));
    let starter = starter_files(lab, &reading)?;
    let is_left = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_ours = entry.depth() == 1 && ["build", SET_ASIDE, DATABASE].contains(&&*name);
        is_ours || name.starts_with('.') || is_build_output(entry)
    };
    let (walk, mut names) = (WalkDir::new(folder).min_depth(1).sort_by_file_name(), Vec::new());
    for entry in walk.into_iter().filter_entry(|it| !is_left(it)) {
        let path = entry.or_input(&action)?.into_path();
        let name = path.strip_prefix(folder).or_machine(&action)?.to_string_lossy().into_owned();
        let given = starter.get(&name).or(reading.get(&name));
        let is_given = given.is_some_and(|it| std::fs::read(&path).is_ok_and(|own| own == *it));
        if path.is_file() && !is_given {
            names.push(name);
        }
    }
    Ok(names)
}

/// The files that [`update`] has news of. A folder that `start` did not make has none.
pub fn outdated(lab: &Lab, folder: &Path) -> Result<Vec<String>> {
    let (labs, given) = (vec![lab.folder_name().to_owned()], reading_files(lab));
    let earlier = Record::read(folder)?.unwrap_or_else(|| {
        let read = |name| Some((name, std::fs::read(folder.join(name)).ok()?));
        let present: Files = given.keys().filter_map(read).collect();
        let is_copy = present.contains_key("README.md") && present.len() > 1;
        Record::of(if is_copy { labs.clone() } else { Vec::new() }, &present)
    });
    let now = Record::of(labs, &given);
    if earlier.labs != now.labs {
        return Ok(Vec::new());
    }
    let mut names = Vec::from_iter(earlier.differences(&now).into_iter().map(str::to_owned));
    if let Some(old) = &earlier.given {
        let starter = starter_files(lab, &given)?.into_iter().map(|(name, _)| name);
        names.extend(starter.filter(|name| !old.contains(name)));
    }
    Ok(names)
}

/// Has the editor's list of files follow `submission`, unless some other tool wrote that list.
pub fn update_database(lab: &Lab, folder: &Path, submission: &Submission) -> Result<()> {
    let path = folder.join(DATABASE);
    let old = std::fs::read_to_string(&path).unwrap_or_default();
    let new = database(lab, folder, submission)?;
    let is_ours =
        !path.is_symlink() && old.contains("\"-idirafter\"") && !old.contains("\"output\"");
    if is_ours && old != new && !lab.format.writes_compile_commands() {
        support::file::write(&path, new)?;
    }
    Ok(())
}

fn database(lab: &Lab, folder: &Path, submission: &Submission) -> Result<String> {
    let whole = std::path::absolute(folder).or_input(format_args!("find {}", folder.display()))?;
    Ok(lab.compiler()?.database(&whole, submission.sources()))
}
