//! `.course-files`, by which an edit is told from what was handed out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};
use support::cache::Key;
use support::{Problem, Result, text, version};

use crate::Files;

pub(super) const RECORD: &str = ".course-files";
const VERSION: u32 = 1;

/// What was last delivered to a folder.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    /// The folder names of the labs that the files are of.
    pub labs: Vec<String>,
    /// Digests by name. A file with none may be ours or somebody's own.
    pub(super) files: BTreeMap<String, Option<String>>,
    /// The names of the gifts so far, if they are known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) given: Option<BTreeSet<String>>,
    /// Digests of all that deliveries which were cut short may have written.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) begun: BTreeMap<String, BTreeSet<String>>,
}

impl Record {
    pub fn of(labs: Vec<String>, files: &Files) -> Self {
        let digests = files.iter().map(|(name, content)| (name.clone(), Some(digest(content))));
        Self { version: VERSION, labs, files: digests.collect(), ..Self::default() }
    }

    /// For a folder that was written before there were records, and holds `names`.
    pub fn presumed(labs: Vec<String>, names: impl Iterator<Item = String>) -> Self {
        let files = names.map(|name| (name, None)).collect();
        Self { version: VERSION, labs, files, ..Self::default() }
    }

    pub fn read(folder: &Path) -> Result<Option<Self>> {
        Self::read_at(&folder.join(RECORD))
    }

    pub(super) fn read_at(path: &Path) -> Result<Option<Self>> {
        if !path.exists() {
            return Ok(None);
        }
        let unfit = |why: String| {
            Problem::input(format!("{} {why}", path.display()))
                .help("delete it; an update then keeps a copy of each file that it replaces")
        };
        let document = text::read(path, 8)?;
        version::check(&document, VERSION, path.display())?;
        let record: Self = serde_json::from_str(&document)
            .map_err(|error| unfit(format!("is damaged: {error}")))?;
        let is_inside = |name: &String| {
            Path::new(name).components().all(|it| matches!(it, Component::Normal(_)))
        };
        if !record.files.keys().chain(record.begun.keys()).all(is_inside) {
            return Err(unfit("names a file outside its folder".into()));
        }
        Ok(Some(record))
    }

    /// Whether no delivery to its folder has come to its end.
    pub fn is_unfinished(&self) -> bool {
        self.files.is_empty() && self.given.is_none()
    }

    /// The files that are not the same in both.
    pub fn differences<'a>(&'a self, other: &'a Self) -> Vec<&'a str> {
        let gone = self.files.keys().filter(|name| !other.files.contains_key(*name));
        let changed = other.files.iter().filter(|(name, it)| self.files.get(*name) != Some(it));
        changed.map(|(name, _)| name).chain(gone).map(String::as_str).collect()
    }

    /// Notes what is about to be written, so that a delivery after one cut short knows it for ours.
    pub(super) fn begin(&mut self, next: &Self) {
        for (name, digest) in &next.files {
            self.begun.entry(name.clone()).or_default().extend(digest.clone());
        }
        if self.is_unfinished() {
            (self.version, self.labs) = (VERSION, next.labs.clone());
        }
    }

    pub(super) fn wrote(&self, name: &str, digest: &String) -> bool {
        self.files.get(name).is_some_and(|it| it.as_ref() == Some(digest))
            || self.begun.get(name).is_some_and(|all| all.contains(digest))
    }
}

/// Line ends that git or an editor has changed are no edit.
pub(super) fn digest(content: &[u8]) -> String {
    let text = text::decode_if_text(content);
    Key::default().with(text.as_ref().map_or(content, String::as_bytes)).to_string()
}
