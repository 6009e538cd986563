//! Reads an upload's files into memory, within the limits.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Read};

use grader::Files;
use support::Problem;

use super::{Fault, Flag, Refusal, archive, choose, is_code};
use crate::tree::{Entry, Kind, is_litter};

pub const MIB: u64 = 1 << 20;

/// Files and folders in one upload, those in its archives included.
const MAX_ENTRIES: usize = 5000;
/// What all of an upload's archives say that they hold.
pub const MAX_UNPACKED_MIB: u64 = 256;
/// What is read into memory: the archives, and the files that a build might need.
const MAX_READ_MIB: u64 = 64;
const MAX_CODE_MIB: u64 = 8;
/// A larger file that is not named like C++ is taken for build output, and not read.
const MAX_OTHER_MIB: u64 = 1;
const MAX_ARCHIVE_DEPTH: usize = 3;
const MAX_PATH_BYTES: usize = 1000;
const MAX_NAME_BYTES: usize = 255;

/// An upload as one tree, in which an archive is a folder.
#[derive(Debug, Default)]
pub struct Gathered {
    pub files: Files,
    /// Every file, also those that were not worth reading.
    pub seen: BTreeSet<String>,
    pub notes: Vec<String>,
    pub doubt: Option<Flag>,
    unopened: Files,
    entries: usize,
    unpacked: u64,
    read: u64,
}

impl Gathered {
    pub fn from_entries(entries: &[Entry]) -> Result<Self, Refusal> {
        let mut gathered = Self::default();
        entries.iter().try_for_each(|entry| gathered.walk(entry, &entry.name))?;
        for _ in 0..MAX_ARCHIVE_DEPTH {
            gathered.open_archives()?;
        }
        if let Some(path) = gathered.unopened.keys().next() {
            return Err(
                refused(format_args!("{path} lies inside {MAX_ARCHIVE_DEPTH} archives")).into()
            );
        }
        Ok(gathered)
    }

    fn walk(&mut self, entry: &Entry, path: &str) -> Result<(), Refusal> {
        let failed = |error: io::Error| -> Refusal {
            if entry.is_zipped() {
                Fault::Damaged.because(format_args!("{path} in the download: {error}")).into()
            } else {
                let place = entry.path().unwrap_or(path.as_ref()).display();
                Problem::machine(format_args!("cannot read {place}: {error}")).into()
            }
        };
        self.count(1)?;
        let Some(path) = admit(path)? else { return Ok(()) };
        match entry.kind().map_err(failed)? {
            Kind::Folder => entry.children().map_err(failed)?.iter().try_for_each(|child| {
                self.walk(child, format!("{path}/{}", child.name).trim_start_matches('/'))
            }),
            Kind::Link => Ok(self.add_link(&path)?),
            Kind::File { size } if self.wants(&path, size)? => {
                let content = entry.read(|reader| read_exactly(reader, size)).flatten();
                Ok(self.keep(path, content.map_err(failed)?)?)
            }
            Kind::File { .. } => Ok(()),
        }
    }

    fn open_archives(&mut self) -> Result<(), Flag> {
        let working_copies = choose::roots(&self.files);
        for (path, content) in std::mem::take(&mut self.unopened) {
            // `course pack` leaves its zip in the working copy, where it grows old.
            if working_copies.iter().any(|root| path.starts_with(root)) {
                self.notes.push(format!("{path} was not opened, because src/ is beside it"));
            } else {
                archive::unpack(&path, &content, self)?;
            }
        }
        Ok(())
    }

    pub fn count(&mut self, entries: usize) -> Result<(), Flag> {
        self.entries += entries;
        if self.entries > MAX_ENTRIES {
            return Err(refused(format_args!("it is over the limit of {MAX_ENTRIES} files")));
        }
        Ok(())
    }

    pub fn count_unpacked(&mut self, size: u64) -> Result<(), Flag> {
        self.unpacked = self.unpacked.saturating_add(size);
        if self.unpacked > MAX_UNPACKED_MIB * MIB {
            return Err(refused(format_args!(
                "unpacked, it is over the limit of {MAX_UNPACKED_MIB} MiB"
            )));
        }
        Ok(())
    }

    /// Takes note of a file, and says whether to read it and [`Self::keep`] it.
    pub fn wants(&mut self, path: &str, size: u64) -> Result<bool, Flag> {
        self.seen.insert(path.to_owned());
        if is_code(path) && size > MAX_CODE_MIB * MIB {
            return Err(refused(format_args!("{path} is over the limit of {MAX_CODE_MIB} MiB")));
        }
        if !is_code(path) && archive::stem(path).is_none() && size > MAX_OTHER_MIB * MIB {
            return Ok(false);
        }
        self.read = self.read.saturating_add(size);
        if self.read > MAX_READ_MIB * MIB {
            return Err(refused(format_args!(
                "with {path}, it is over the limit of {MAX_READ_MIB} MiB"
            )));
        }
        Ok(true)
    }

    pub fn keep(&mut self, path: String, content: Vec<u8>) -> Result<(), Flag> {
        let shelf =
            if archive::stem(&path).is_some() { &mut self.unopened } else { &mut self.files };
        if shelf.get(&path).is_some_and(|earlier| *earlier != content) {
            return Err(
                Fault::Ambiguous.because(format_args!("two different files are named {path}"))
            );
        }
        shelf.insert(path, content);
        Ok(())
    }

    /// Other links are common in a working copy, and harmless.
    pub fn add_link(&mut self, path: &str) -> Result<(), Flag> {
        if is_code(path) && !path.split('/').any(|part| part == "include") {
            return Err(refused(format_args!("{path} is a link, not a file")));
        }
        self.seen.insert(format!("{path} (a link)"));
        self.notes.push(format!("the link {path} was not followed"));
        Ok(())
    }
}

/// `path` without its empty parts, unless it is litter.
pub fn admit(path: &str) -> Result<Option<String>, Flag> {
    let parts: Vec<&str> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if path.len() > MAX_PATH_BYTES || parts.iter().any(|part| part.len() > MAX_NAME_BYTES) {
        return Err(refused(format_args!("the path {path:.60}... is too long")));
    }
    if parts.contains(&"..") {
        return Err(escapes(path));
    }
    if parts.iter().any(|part| is_litter(part)) {
        return Ok(None);
    }
    if path.contains('\0') {
        return Err(Fault::Damaged.because(format_args!("{path:?} cannot be a file's name")));
    }
    Ok(Some(parts.join("/")))
}

pub fn escapes(path: &str) -> Flag {
    refused(format_args!("the path {path:.200} leads outside the upload's folder"))
}

/// Reads to the end, where an archive checks its sums, but never far past `size`.
pub fn read_exactly(reader: &mut dyn Read, size: u64) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    if reader.take(size + 1).read_to_end(&mut content)? as u64 != size {
        return Err(io::Error::other("a file is not of its stated size"));
    }
    Ok(content)
}

fn refused(reason: impl Display) -> Flag {
    Fault::Refused.because(reason)
}
