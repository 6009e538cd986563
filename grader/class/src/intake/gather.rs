//! Reads an upload's files into memory, within the limits.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Read};

use grader::{Files, Lab, Layout};
use support::cache::Key;

use super::flag::{Fault, Flag};
use super::papers::{self, Wanted};
use crate::tree::{archive_stem, is_litter};

pub(super) const MIB: u64 = 1 << 20;

/// Files and folders in one upload, those in its archives included.
const MAX_ENTRIES: usize = 5000;
/// What all of an upload's archives say that they hold.
pub(super) const MAX_UNPACKED_MIB: u64 = 256;
/// What is read into memory: the archives, and the files that a build might need.
const MAX_READ_MIB: u64 = 64;
const MAX_CODE_MIB: u64 = 8;
/// A larger file that is not named like code is taken for build output, and not read.
const MAX_OTHER_MIB: u64 = 1;
const MAX_PATH_BYTES: usize = 1000;
const MAX_NAME_BYTES: usize = 255;

/// An upload as one tree, in which an archive is a folder.
#[derive(Debug, Default)]
pub(crate) struct Gathered {
    pub files: Files,
    /// Every file, also those that were not worth reading.
    pub seen: BTreeSet<String>,
    pub notes: Vec<String>,
    pub doubt: Option<Flag>,
    pub layout: Layout,
    pub unopened: Files,
    pub wanted: Wanted,
    /// The files that could be wanted.
    pub papers: Files,
    /// Whether a git clone was read at a tag or a branch, and whether one lies in an archive.
    pub has_clone: bool,
    pub has_packed_clone: bool,
    /// Of every file that was kept.
    pub contents: Key,
    read_of_papers: u64,
    entries: usize,
    unpacked: u64,
    read: u64,
}

impl Gathered {
    pub(crate) fn new(lab: &Lab) -> Self {
        Self { layout: lab.layout().clone(), wanted: Wanted::of(lab), ..Self::default() }
    }

    /// An empty one that looks for the same files, within what is left of the limits.
    pub(crate) fn for_papers(&self) -> Self {
        Self { wanted: self.wanted.clone(), unpacked: self.unpacked, ..Self::default() }
    }

    /// The folders that hold a `src/` with sources in it. Each is empty or ends in `/`.
    pub(crate) fn roots(&self) -> BTreeSet<String> {
        let root = |path: &str| {
            // The innermost of `src/src/`, like any folder below `src/`, is the student's own affair.
            let end = format!("/{path}").find("/src/")?;
            Some(path[..end].to_owned())
        };
        self.sources().filter_map(root).collect()
    }

    /// The folders that CMake has built in, but for one that is also the project's.
    pub(crate) fn build_trees(&self) -> Vec<String> {
        let trees = self.seen.iter().filter_map(|path| path.strip_suffix("CMakeCache.txt"));
        let is_apart = |tree: &&str| !self.seen.contains(&format!("{tree}CMakeLists.txt"));
        trees.filter(is_apart).map(str::to_owned).collect()
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str).filter(|path| self.layout.is_source(path))
    }

    pub(crate) fn count(&mut self, entries: usize) -> Result<(), Flag> {
        self.entries += entries;
        if self.entries > MAX_ENTRIES {
            return Err(refused(format_args!("it is over the limit of {MAX_ENTRIES} files")));
        }
        Ok(())
    }

    pub(crate) fn count_unpacked(&mut self, size: u64) -> Result<(), Flag> {
        self.unpacked = self.unpacked.saturating_add(size);
        if self.unpacked > MAX_UNPACKED_MIB * MIB {
            let cause = format!("unpacked, it is over the limit of {MAX_UNPACKED_MIB} MiB");
            return Err(refused(cause));
        }
        Ok(())
    }

    /// Takes note of a file, and says whether to read it and [`Self::keep`] it.
    pub(crate) fn wants(&mut self, path: &str, size: u64) -> Result<bool, Flag> {
        self.seen.insert(path.to_owned());
        if self.layout.is_code(path) && size > MAX_CODE_MIB * MIB {
            return Err(refused(format_args!("{path} is over the limit of {MAX_CODE_MIB} MiB")));
        }
        if !self.layout.is_code(path) && archive_stem(path).is_none() && size > MAX_OTHER_MIB * MIB
        {
            return Ok(self.wanted.could_be(path) && self.has_room_for_paper(path, size));
        }
        self.read = self.read.saturating_add(size);
        if self.read > MAX_READ_MIB * MIB {
            let cause = format!("with {path}, it is over the limit of {MAX_READ_MIB} MiB");
            return Err(refused(cause));
        }
        Ok(true)
    }

    fn has_room_for_paper(&mut self, path: &str, size: u64) -> bool {
        if self.read_of_papers.saturating_add(size) > papers::MOST_MIB * MIB {
            self.notes.push(format!("{path} is past the limit of {} MiB", papers::MOST_MIB));
            return false;
        }
        self.read_of_papers += size;
        true
    }

    pub(crate) fn keep(&mut self, path: String, content: Vec<u8>) -> Result<(), Flag> {
        self.contents = self.contents.clone().with(&content);
        if is_lfs_pointer(&content)
            && (archive_stem(&path).is_some() || self.wanted.is_named(&path))
        {
            self.notes.push(format!("{path} is only a pointer to a file in Git LFS"));
            self.doubt = Some(in_lfs(&path));
            return Ok(());
        }
        if self.wanted.could_be(&path) {
            self.papers.insert(path.clone(), content.clone());
            // Such as a student's own test, which must not be built with their sources.
            if self.wanted.is_named(&path) && !format!("/{path}").contains("/src/") {
                return Ok(());
            }
        }
        let shelf =
            if archive_stem(&path).is_some() { &mut self.unopened } else { &mut self.files };
        if shelf.get(&path).is_some_and(|earlier| *earlier != content) {
            let reason = format!("two different files are named {path}");
            return Err(Fault::Ambiguous.because(reason));
        }
        shelf.insert(path, content);
        Ok(())
    }

    /// It may be a library that nothing needs, so only a failure makes it matter.
    pub(crate) fn add_submodule(&mut self, path: &str) {
        self.notes.push(format!("the submodule {path} was not opened"));
        self.doubt = Some(refused(format_args!(
            "the work may be in the submodule {path}, whose files are not there"
        )));
    }

    /// Other links are common in a working copy, and harmless.
    pub(crate) fn add_link(&mut self, path: &str) -> Result<(), Flag> {
        if self.layout.is_code(path) && !path.split('/').any(|part| part == "include") {
            return Err(refused(format_args!("{path} is a link, not a file")));
        }
        self.seen.insert(format!("{path} (a link)"));
        self.notes.push(format!("the link {path} was not followed"));
        Ok(())
    }
}

/// `path` without its empty parts, unless it is litter.
pub(super) fn admit(path: &str) -> Result<Option<String>, Flag> {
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

pub(super) fn is_lfs_pointer(content: &[u8]) -> bool {
    content.starts_with(b"version https://git-lfs.github.com/spec/")
}

pub(super) fn in_lfs(path: &str) -> Flag {
    refused(format_args!("{path} is only a pointer to a file in Git LFS"))
}

pub(super) fn escapes(path: &str) -> Flag {
    refused(format_args!("the path {path:.200} leads outside the upload's folder"))
}

/// Reads to the end, where an archive checks its sums, but never far past `size`.
pub(super) fn read_exactly(reader: &mut dyn Read, size: u64) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    if reader.take(size + 1).read_to_end(&mut content)? as u64 != size {
        return Err(io::Error::other("a file is not of its stated size"));
    }
    Ok(content)
}

pub(super) fn refused(reason: impl Display) -> Flag {
    Fault::Refused.because(reason)
}
