//! Files that are handed out into somebody's folder, and refreshed there without losing an edit.

mod record;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use support::{Context, Result, file};

pub use self::record::Record;
use self::record::{RECORD, digest};
use crate::Files;

/// By everybody whom the umask lets.
const WRITABLE: u32 = 0o222;

/// Where an edited file goes when a new one takes its place.
pub const SET_ASIDE: &str = "before-update";

/// The names of the files that a delivery touched.
#[derive(Debug, Default)]
pub struct Delivered {
    pub written: Vec<String>,
    pub removed: Vec<String>,
    /// Where those now are that were, or may have been, edited.
    pub set_aside: Vec<PathBuf>,
}

/// Brings a folder up to date. Cut short, it can be made again, also with other files.
#[derive(Debug)]
pub struct Delivery<'a> {
    pub folder: PathBuf,
    /// Where the [`Record`] is kept.
    pub record: PathBuf,
    /// Where edited files are set aside.
    pub shelf: PathBuf,
    pub labs: Vec<String>,
    pub files: &'a Files,
    /// Files that become their owner's. Each is written once, and on the shelf if its name is taken.
    pub gifts: Files,
}

impl<'a> Delivery<'a> {
    pub fn new(folder: &Path, labs: Vec<String>, files: &'a Files) -> Self {
        let (record, shelf) = (folder.join(RECORD), folder.join(SET_ASIDE));
        Self { folder: folder.to_owned(), record, shelf, labs, files, gifts: Files::default() }
    }

    /// To the folder `name` below `top`, which gets nothing but `files`.
    pub fn within(top: &Path, name: &str, files: &'a Files) -> Self {
        Self {
            record: top.join(format!(".written/{}.json", name.trim_end_matches('/'))),
            shelf: top.join(SET_ASIDE).join(name),
            ..Self::new(&top.join(name), Vec::new(), files)
        }
    }

    /// `presumed` stands in for the record of a folder that has none.
    pub fn make(&self, presumed: impl FnOnce() -> Result<Record>) -> Result<Delivered> {
        let _turn =
            self.wait_for_turn().or_input(format_args!("write in {}", self.folder.display()))?;
        file::remove(&self.draft())?;
        let mut earlier = Record::read_at(&self.record)?.map_or_else(presumed, Ok)?;
        let mut record = Record::of(self.labs.clone(), self.files);
        let given = earlier.given.clone().unwrap_or_default();
        record.given =
            Some(&given | &self.gifts.keys().cloned().collect()).filter(|it| !it.is_empty());
        let is_news = record != earlier;
        if is_news {
            earlier.begin(&record);
            self.save(&earlier)?;
        }

        let mut delivered = Delivered::default();
        self.take_back(&earlier, &mut delivered)?;
        for (name, content) in self.files.iter() {
            self.refresh(name, content, &earlier, &mut delivered)?;
        }
        for (name, content) in self.gifts.iter().filter(|(name, _)| !given.contains(*name)) {
            let path = self.folder.join(name);
            if path.symlink_metadata().is_err() {
                self.write(&path, content)?;
                delivered.written.push(name.clone());
            } else if earlier.given.is_some() && self.present(name) != Some(digest(content)) {
                let beside = self.shelf.join(format!("{name}.new"));
                self.write(&beside, content)?;
                delivered.set_aside.push(beside);
            }
        }
        if is_news {
            self.save(&record)?;
        }
        Ok(delivered)
    }

    /// Other deliveries to the folder wait while the result is held.
    fn wait_for_turn(&self) -> io::Result<File> {
        let home = self.record.parent().unwrap_or(&self.folder);
        fs::create_dir_all(home)?;
        let turn = File::open(home)?;
        turn.lock()?;
        Ok(turn)
    }

    fn take_back(&self, earlier: &Record, delivered: &mut Delivered) -> Result<()> {
        let names: BTreeSet<_> = earlier.files.keys().chain(earlier.begun.keys()).collect();
        for name in names.into_iter().filter(|name| !self.files.contains_key(*name)) {
            let Some(present) = self.present(name) else { continue };
            if earlier.wrote(name, &present) {
                fs::remove_file(self.folder.join(name)).or_input(format_args!("remove {name}"))?;
                delivered.removed.push(name.clone());
            } else if earlier.files.contains_key(name) {
                delivered.set_aside.push(self.set_aside(name)?);
            }
            // Only an empty folder can be removed.
            for parent in Path::new(name).ancestors().skip(1).filter(|it| *it != Path::new("")) {
                let _ = fs::remove_dir(self.folder.join(parent));
            }
        }
        Ok(())
    }

    fn refresh(
        &self,
        name: &str,
        content: &[u8],
        earlier: &Record,
        delivered: &mut Delivered,
    ) -> Result<()> {
        let (path, new) = (self.folder.join(name), digest(content));
        match self.present(name) {
            Some(present) if present == new => return Ok(()),
            Some(present) if earlier.wrote(name, &present) => {}
            // An edit stays for as long as there is nothing new to put in its place.
            Some(_) if earlier.files.get(name) == Some(&Some(new)) => return Ok(()),
            _ if path.symlink_metadata().is_ok() => delivered.set_aside.push(self.set_aside(name)?),
            _ => {}
        }
        self.write(&path, content)?;
        delivered.written.push(name.to_owned());
        Ok(())
    }

    fn present(&self, name: &str) -> Option<String> {
        fs::read(self.folder.join(name)).ok().map(|content| digest(&content))
    }

    fn set_aside(&self, name: &str) -> Result<PathBuf> {
        let mut place = self.shelf.join(name);
        for number in 2.. {
            if place.symlink_metadata().is_err() {
                break;
            }
            place = self.shelf.join(format!("{name}.{number}"));
        }
        fs::create_dir_all(place.parent().unwrap_or(&self.shelf))
            .and_then(|()| fs::rename(self.folder.join(name), &place))
            .or_input(format_args!("move {name} to {}", place.display()))?;
        Ok(place)
    }

    fn save(&self, record: &Record) -> Result<()> {
        let json = serde_json::to_string_pretty(record).or_machine("write JSON")? + "\n";
        self.write(&self.record, json.as_bytes())
    }

    /// Every file passes through this one name, so a kill leaves no draft that nobody knows of.
    fn draft(&self) -> PathBuf {
        self.record.with_added_extension("draft")
    }

    fn write(&self, path: &Path, content: &[u8]) -> Result<()> {
        let write = || {
            let mut new = File::options();
            new.write(true).create_new(true).mode(file::mode_of(content) | WRITABLE);
            new.open(self.draft())?.write_all(content)?;
            fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
            fs::rename(self.draft(), path)
        };
        write()
            .inspect_err(|_| drop(fs::remove_file(self.draft())))
            .or_input(format_args!("write {}", path.display()))
    }
}
