//! The `snapshots/` folder. Every decision is on disk at once, so a review can stop anywhere.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};

use support::{Context, Problem, Result, file, text};
use walkdir::WalkDir;

use crate::{Change, Selection, Snapshot};

const ACCEPTED: &str = ".snap";
const PROPOSED: &str = ".snap.new";
/// An empty file, which proposes to delete the snapshot.
const ORPHANED: &str = ".snap.orphan";

pub(crate) const LIMIT_MIB: u64 = 16;

#[derive(Debug)]
pub struct Store {
    root: PathBuf,
}

impl Store {
    pub fn new(root: PathBuf) -> Self {
        Self { root }
    }

    pub fn accepted(&self, selection: &Selection) -> Result<Vec<Snapshot>> {
        let names = self.names(&[ACCEPTED], selection)?;
        names.iter().filter_map(|name| self.read(name, ACCEPTED).transpose()).collect()
    }

    /// Makes `fresh` the proposal for all of `selection`, in place of any earlier one.
    pub fn propose(&self, fresh: Vec<Snapshot>, selection: &Selection) -> Result<Vec<Change>> {
        let mut sides: BTreeMap<String, (Option<Snapshot>, Option<Snapshot>)> = BTreeMap::new();
        for old in self.accepted(selection)? {
            sides.insert(old.name.clone(), (Some(old), None));
        }
        for new in fresh {
            let (_, proposed) = sides.entry(new.name.clone()).or_default();
            *proposed = Some(new);
        }
        for name in self.pending_names(selection)? {
            self.reject(&name)?;
        }
        let changes = sides.into_values().filter_map(|(old, new)| Change::between(old, new));
        let changes = ranked(changes.collect());
        for change in &changes {
            match change {
                Change::Orphaned(old) => file::write(&self.path(&old.name, ORPHANED), "")?,
                Change::New(new) | Change::Changed { new, .. } => {
                    file::write(&self.path(&new.name, PROPOSED), new.file())?;
                }
            }
        }
        Ok(changes)
    }

    pub fn pending_names(&self, selection: &Selection) -> Result<BTreeSet<String>> {
        self.names(&[PROPOSED, ORPHANED], selection)
    }

    /// What awaits a decision, whether `course` or insta proposed it. The weightiest comes first.
    pub fn pending(&self, selection: &Selection) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for name in self.pending_names(selection)? {
            let (old, new) = (self.read(&name, ACCEPTED)?, self.read(&name, PROPOSED)?);
            changes.extend(Change::between(old, new));
        }
        Ok(ranked(changes))
    }

    pub fn accept(&self, name: &str) -> Result<()> {
        match self.read(name, PROPOSED)? {
            // A grader that reads the file meanwhile sees all of the old text or all of the new.
            Some(new) => file::write(&self.path(name, ACCEPTED), new.file())?,
            None if self.path(name, ORPHANED).exists() => file::remove(&self.path(name, ACCEPTED))?,
            // Another review has dealt with it in the meantime.
            None => {}
        }
        self.reject(name)
    }

    pub fn reject(&self, name: &str) -> Result<()> {
        file::remove(&self.path(name, PROPOSED))?;
        file::remove(&self.path(name, ORPHANED))
    }

    fn names(&self, suffixes: &[&str], selection: &Selection) -> Result<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        if !self.root.exists() {
            return Ok(names);
        }
        for entry in WalkDir::new(&self.root) {
            let entry = entry.or_input("list the snapshots")?;
            // Such as the `._x.snap` that macOS leaves on a shared drive.
            let is_litter = entry.file_name().as_encoded_bytes().starts_with(b".");
            let path =
                entry.path().strip_prefix(&self.root).unwrap_or(entry.path()).to_string_lossy();
            let name = suffixes.iter().find_map(|suffix| path.strip_suffix(suffix));
            names.extend(name.filter(|name| !is_litter && selection.takes(name)).map(String::from));
        }
        Ok(names)
    }

    fn read(&self, name: &str, suffix: &str) -> Result<Option<Snapshot>> {
        let path = self.path(name, suffix);
        if !path.exists() {
            return Ok(None);
        }
        let snapshot = Snapshot::parse(name, &text::read(&path, LIMIT_MIB)?);
        snapshot.map(Some).map_err(|why| damaged(&path, why))
    }

    pub(crate) fn path(&self, name: &str, suffix: &str) -> PathBuf {
        self.root.join(format!("{name}{suffix}"))
    }
}

pub fn damaged(path: &Path, why: impl Display) -> Problem {
    Problem::input(format!("{} is damaged: {why}", path.display()))
        .help("restore it, or delete it and run `course snapshots check`")
}

fn ranked(mut changes: Vec<Change>) -> Vec<Change> {
    changes.sort_by_cached_key(Change::rank);
    changes
}
