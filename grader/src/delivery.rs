//! Files that are handed out into somebody's folder, and refreshed there without losing an edit.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use support::cache::Key;
use support::{Context, Problem, Result, file, text, version};

use crate::Files;

const RECORD: &str = ".course-files";
const VERSION: u32 = 1;

/// Where an edited file goes when a new one takes its place.
pub const SET_ASIDE: &str = "before-update";

/// What was last delivered to a folder.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    labs: Vec<String>,
    /// Digests by name. A file with none may be ours or somebody's own.
    files: BTreeMap<String, Option<String>>,
}

/// The names of the files that a delivery touched.
#[derive(Debug, Default)]
pub struct Delivered {
    pub written: Vec<String>,
    pub removed: Vec<String>,
    /// Where those now are that were, or may have been, edited.
    pub set_aside: Vec<PathBuf>,
}

impl Record {
    pub fn of(labs: Vec<String>, files: &Files) -> Self {
        let digests = files.iter().map(|(name, content)| (name.clone(), Some(digest(content))));
        Self { version: VERSION, labs, files: digests.collect() }
    }

    /// For a folder that was written before there were records, and holds `names`.
    pub fn presumed(labs: Vec<String>, names: impl Iterator<Item = String>) -> Self {
        Self { version: VERSION, labs, files: names.map(|name| (name, None)).collect() }
    }

    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(RECORD);
        if !path.exists() {
            return Ok(None);
        }
        let unfit = |why: String| {
            Problem::input(format!("{} {why}", path.display()))
                .help("delete it; an update then keeps a copy of each file that it replaces")
        };
        let document = text::read(&path, 8)?;
        version::check(&document, VERSION, path.display())?;
        let record: Self = serde_json::from_str(&document)
            .map_err(|error| unfit(format!("is damaged: {error}")))?;
        let is_inside = |name: &String| {
            Path::new(name).components().all(|it| matches!(it, Component::Normal(_)))
        };
        if !record.files.keys().all(is_inside) {
            return Err(unfit("names a file outside its folder".into()));
        }
        Ok(Some(record))
    }

    /// The folder names of the labs that the files are of.
    pub fn labs(&self) -> &[String] {
        &self.labs
    }

    /// The files that are not the same in both.
    pub fn differences<'a>(&'a self, other: &'a Self) -> Vec<&'a str> {
        let gone = self.files.keys().filter(|name| !other.files.contains_key(*name));
        let changed = other.files.iter().filter(|(name, it)| self.files.get(*name) != Some(it));
        changed.map(|(name, _)| name).chain(gone).map(String::as_str).collect()
    }
}

/// Brings `folder` from what `earlier` records to `files`. Cut short, it can be run again.
pub fn deliver(
    folder: &Path,
    labs: Vec<String>,
    files: &Files,
    earlier: &Record,
) -> Result<Delivered> {
    let (record, mut delivered) = (Record::of(labs, files), Delivered::default());
    let present = |name: &str| fs::read(folder.join(name)).ok().map(|content| digest(&content));
    for (name, was) in earlier.files.iter().filter(|(name, _)| !files.contains_key(*name)) {
        match (present(name), was) {
            (Some(_), None) => delivered.set_aside.push(set_aside(folder, name)?),
            (present @ Some(_), was) if present == *was => {
                fs::remove_file(folder.join(name)).or_input(format_args!("remove {name}"))?;
                delivered.removed.push(name.clone());
            }
            _ => continue,
        }
        // Only an empty folder can be removed.
        let parents = Path::new(name).ancestors().skip(1).filter(|it| *it != Path::new(""));
        for parent in parents {
            let _ = fs::remove_dir(folder.join(parent));
        }
    }
    for (name, content) in files.iter() {
        let (present, new) = (present(name), &record.files[name]);
        let was = earlier.files.get(name).unwrap_or(&None);
        // An edit stays for as long as there is nothing new to put in its place.
        if present == *new || (present.is_some() && was == new) {
            continue;
        }
        let path = folder.join(name);
        if path.symlink_metadata().is_ok() && (present.is_none() || present != *was) {
            delivered.set_aside.push(set_aside(folder, name)?);
        }
        let fill = |file: &mut fs::File| {
            file.set_permissions(Permissions::from_mode(support::file::mode_of(content)))?;
            file.write_all(content)
        };
        file::replace(&path, fill).or_input(format_args!("write {}", path.display()))?;
        delivered.written.push(name.clone());
    }
    let json = serde_json::to_string_pretty(&record).or_machine("write JSON")?;
    file::write(&folder.join(RECORD), json + "\n").map(|()| delivered)
}

fn set_aside(folder: &Path, name: &str) -> Result<PathBuf> {
    let shelf = folder.join(SET_ASIDE);
    let mut place = shelf.join(name);
    for number in 2.. {
        if place.symlink_metadata().is_err() {
            break;
        }
        place = shelf.join(format!("{name}.{number}"));
    }
    fs::create_dir_all(place.parent().unwrap_or(&shelf))
        .and_then(|()| fs::rename(folder.join(name), &place))
        .or_input(format_args!("move {name} to {}", place.display()))?;
    Ok(place)
}

/// Line ends that git or an editor has changed are no edit.
fn digest(content: &[u8]) -> String {
    let text = text::decode_if_text(content);
    Key::default().with(text.as_ref().map_or(content, String::as_bytes)).to_string()
}

#[cfg(test)]
mod tests {
    use support::dice::Dice;

    use super::*;

    #[test]
    fn whatever_is_edited_or_delivered_no_edit_is_lost_and_nothing_stale_stays() {
        const NAMES: [&str; 4] = ["a", "b", "in/c", "in/d"];
        for seed in 0..60 {
            let (mut dice, folder) = (Dice::new("delivery", seed), tempfile::tempdir().unwrap());
            let (folder, mut edits, mut last) = (folder.path(), BTreeMap::new(), Files::default());
            for week in 0..4 {
                let mut files: Files =
                    NAMES.iter().map(|&name| (name, format!("ours {}", dice.below(2)))).collect();
                files.remove(dice.pick(&NAMES));
                let earlier = Record::read(folder).unwrap().unwrap_or_default();
                deliver(folder, Vec::new(), &files, &earlier).unwrap();

                let now = Files::read(folder).unwrap();
                assert!(edits.values().all(|edit| now.values().any(|it| it == edit)), "{seed}");
                for name in NAMES {
                    let is_edit = now.text(name).is_some_and(|it| it.starts_with("mine"));
                    let may_stay = files.get(name).is_none_or(|it| last.get(name) == Some(it));
                    assert!(now.get(name) == files.get(name) || (is_edit && may_stay), "{seed}");
                }
                let (name, edit) = (dice.pick(&NAMES), format!("mine {week}").into_bytes());
                edits.retain(|_, old| now.get(name) != Some(old));
                file::write(&folder.join(name), &edit).unwrap();
                edits.insert(week, edit);
                last = files;
            }
        }
    }
}
