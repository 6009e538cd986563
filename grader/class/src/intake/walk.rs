//! Goes through an upload's folders and archives.

use std::io;

use support::Problem;

use super::flag::{Fault, Flag, Refusal};
use super::gather::{Gathered, admit, read_exactly, refused};
use super::{archive, git};
use crate::tree::{Entry, Kind};

const MAX_ARCHIVE_DEPTH: usize = 3;

pub(super) fn gather(
    entries: &[Entry],
    git_ref: Option<&str>,
    gathered: &mut Gathered,
) -> Result<(), Refusal> {
    for entry in entries {
        Walk { into: gathered, git_ref }.enter(entry, &entry.name, false)?;
    }
    for _ in 0..MAX_ARCHIVE_DEPTH {
        open_archives(gathered)?;
    }
    if let Some(name) = git_ref.filter(|_| !gathered.has_clone) {
        if gathered.has_packed_clone {
            let reason = format!("{name} cannot be read until its clone is unpacked");
            return Err(refused(reason).into());
        }
        gathered.notes.push("it is no git clone, so it was graded as it is".into());
    }
    if let Some(path) = gathered.unopened.keys().next() {
        return Err(refused(format_args!("{path} lies inside {MAX_ARCHIVE_DEPTH} archives")).into());
    }
    Ok(())
}

struct Walk<'a> {
    into: &'a mut Gathered,
    git_ref: Option<&'a str>,
}

impl Walk<'_> {
    /// Where a folder above `has_submodules`, an empty one may be one that was never fetched.
    fn enter(&mut self, entry: &Entry, path: &str, has_submodules: bool) -> Result<(), Refusal> {
        let failed = |error: io::Error| -> Refusal {
            if entry.is_zipped() {
                Fault::Damaged.because(format_args!("{path} in the download: {error}")).into()
            } else {
                let place = entry.path().unwrap_or(path.as_ref()).display();
                Problem::machine(format_args!("cannot read {place}: {error}")).into()
            }
        };
        self.into.count(1)?;
        let Some(path) = admit(path)? else { return Ok(()) };
        match entry.kind().map_err(failed)? {
            Kind::Folder => {
                match (git::git_folder(entry), self.git_ref) {
                    (Some(clone), Some(name)) => {
                        return git::gather(&clone, name, &path, self.into);
                    }
                    (Some(clone), None) => git::check_is_current(&clone)?,
                    (None, _) => {}
                }
                let children = entry.children().map_err(failed)?;
                if children.is_empty() && has_submodules {
                    self.into.add_submodule(&path);
                }
                let lists_some = entry.path().is_some_and(|it| it.join(".gitmodules").exists());
                for child in &children {
                    let below = format!("{path}/{}", child.name);
                    self.enter(child, below.trim_start_matches('/'), has_submodules || lists_some)?;
                }
            }
            Kind::Link => self.into.add_link(&path)?,
            Kind::File { size } if self.into.wants(&path, size)? => {
                let content = entry.read(|reader| read_exactly(reader, size)).flatten();
                self.into.keep(path, content.map_err(failed)?)?;
            }
            Kind::File { .. } => {}
        }
        Ok(())
    }
}

fn open_archives(into: &mut Gathered) -> Result<(), Flag> {
    let mut working_copies = into.roots();
    if into.layout.is_part_of_a_project() {
        for path in into.files.keys() {
            let project = path.strip_suffix("CMakeLists.txt").or(path.strip_suffix("Makefile"));
            working_copies.extend(project.map(str::to_owned));
        }
    }
    for (path, content) in std::mem::take(&mut into.unopened) {
        // `course pack` leaves its zip in the working copy, where it grows old.
        if working_copies.iter().any(|root| path.starts_with(root)) {
            into.notes.push(format!("{path} was not opened, because src/ is beside it"));
            take_papers(&path, &content, into);
        } else {
            archive::unpack(&path, &content, into)?;
        }
    }
    Ok(())
}

/// Takes from an archive only those of the files that are marked by hand which lie nowhere else.
fn take_papers(path: &str, content: &[u8], into: &mut Gathered) {
    let has = |name: &&String| !into.wanted.matches(name, into.papers.keys()).is_empty();
    let missing = Vec::from_iter(into.wanted.names().filter(|name| !has(name)));
    let mut inside = into.for_papers();
    if missing.is_empty() || archive::unpack(path, content, &mut inside).is_err() {
        return;
    }
    for name in missing {
        for found in into.wanted.matches(name, inside.papers.keys()) {
            into.papers.insert(found.clone(), inside.papers[found].clone());
        }
    }
}
