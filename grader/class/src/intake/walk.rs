//! Goes through an upload's folders and archives.

use std::io;

use grader::Layout;
use support::Problem;

use super::flag::{Fault, Flag, Refusal};
use super::gather::{Gathered, admit, read_exactly, refused};
use super::{archive, git};
use crate::tree::{Entry, Kind};

const MAX_ARCHIVE_DEPTH: usize = 3;

pub fn gather(
    entries: &[Entry],
    git_ref: Option<&str>,
    layout: &Layout,
) -> Result<Gathered, Refusal> {
    let mut gathered = Gathered::new(layout.clone());
    for entry in entries {
        match git_ref.zip(git::git_folder(entry)) {
            Some((name, folder)) => git::gather(&folder, name, &entry.name, &mut gathered)?,
            None => walk(&mut gathered, entry, &entry.name)?,
        }
    }
    if git_ref.is_some() && !entries.iter().any(git::is_clone) {
        gathered.notes.push("it is no git clone, so it was graded as it is".into());
    }
    for _ in 0..MAX_ARCHIVE_DEPTH {
        open_archives(&mut gathered)?;
    }
    if let Some(path) = gathered.unopened.keys().next() {
        return Err(refused(format_args!("{path} lies inside {MAX_ARCHIVE_DEPTH} archives")).into());
    }
    Ok(gathered)
}

fn walk(into: &mut Gathered, entry: &Entry, path: &str) -> Result<(), Refusal> {
    let failed = |error: io::Error| -> Refusal {
        if entry.is_zipped() {
            Fault::Damaged.because(format_args!("{path} in the download: {error}")).into()
        } else {
            let place = entry.path().unwrap_or(path.as_ref()).display();
            Problem::machine(format_args!("cannot read {place}: {error}")).into()
        }
    };
    into.count(1)?;
    let Some(path) = admit(path)? else { return Ok(()) };
    match entry.kind().map_err(failed)? {
        Kind::Folder => entry.children().map_err(failed)?.iter().try_for_each(|child| {
            walk(into, child, format!("{path}/{}", child.name).trim_start_matches('/'))
        }),
        Kind::Link => Ok(into.add_link(&path)?),
        Kind::File { size } if into.wants(&path, size)? => {
            let content = entry.read(|reader| read_exactly(reader, size)).flatten();
            Ok(into.keep(path, content.map_err(failed)?)?)
        }
        Kind::File { .. } => Ok(()),
    }
}

fn open_archives(into: &mut Gathered) -> Result<(), Flag> {
    let mut working_copies = into.roots();
    let projects = into.files.keys().filter_map(|path| path.strip_suffix("CMakeLists.txt"));
    working_copies
        .extend(projects.filter(|_| into.layout.is_part_of_a_project()).map(str::to_owned));
    for (path, content) in std::mem::take(&mut into.unopened) {
        // `course pack` leaves its zip in the working copy, where it grows old.
        if working_copies.iter().any(|root| path.starts_with(root)) {
            into.notes.push(format!("{path} was not opened, because src/ is beside it"));
        } else {
            archive::unpack(&path, &content, into)?;
        }
    }
    Ok(())
}
