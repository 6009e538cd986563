//! Build products, stored under a digest of everything that went into them.
//!
//! An entry counts only while it matches its seal, which is written last. So whatever an
//! interrupted run or a power cut leaves behind is simply made again.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, io};

use rustix::fs::{StatVfsMountFlags, statvfs};

use crate::{Context, Problem, Result};

/// An entry that nothing has used for this long is deleted.
const KEEP: Duration = Duration::from_hours(14 * 24);

/// A seal covers this much. Only a precompiled header is longer, and it has checks of its own.
const SEALED_BYTES: u64 = 4 << 20;

#[derive(Debug, Clone, Default)]
pub struct Key(blake3::Hasher);

impl Key {
    #[must_use]
    pub fn with(mut self, part: impl AsRef<[u8]>) -> Self {
        let part = part.as_ref();
        self.0.update(&part.len().to_le_bytes()).update(part);
        self
    }

    #[must_use]
    pub fn all(self, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        parts.into_iter().fold(self, Self::with).with("end of list")
    }

    #[must_use]
    pub fn files(self, files: &BTreeMap<String, Vec<u8>>) -> Self {
        self.all(files.iter().flat_map(|(name, content)| [name.as_bytes(), content]))
    }

    /// Adds what changes when an installed file or folder is replaced, without reading it.
    #[must_use]
    pub fn stamp(self, path: &Path) -> Self {
        let stamp = fs::metadata(path).and_then(|file| Ok((file.len(), file.modified()?))).ok();
        self.with(format!("{path:?} {stamp:?}"))
    }
}

impl Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.finalize().to_hex()[..32])
    }
}

#[derive(Debug, Clone)]
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// Opens the user's cache, and makes it if there is none.
    pub fn open() -> Result<Self> {
        let named = |variable| env::var_os(variable).filter(|v| !v.is_empty()).map(PathBuf::from);
        let advice = "set COURSE_CACHE to a folder that you can write to";
        let folder = named("COURSE_CACHE")
            .or_else(|| Some(named("XDG_CACHE_HOME")?.join("course")))
            .or_else(|| Some(env::home_dir()?.join(".cache/course")))
            .ok_or_else(|| Problem::machine("there is no home folder for a cache").help(advice))?;
        let cache = Self::at(&folder).map_err(|problem| problem.help(advice))?;
        if statvfs(&folder).is_ok_and(|disk| disk.f_flag.contains(StatVfsMountFlags::NOEXEC)) {
            let cause = format!("the cache at {} is on a disk that runs no code", folder.display());
            return Err(Problem::machine(cause).help("set COURSE_CACHE to a folder on another"));
        }
        Ok(cache)
    }

    pub fn at(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder.join("entries"))
            .and_then(|()| folder.canonicalize())
            .map(|folder| Self { folder })
            .or_machine(format_args!("make the cache at {}", folder.display()))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The entry for `key`, if it has been made.
    pub fn get(&self, key: &Key) -> Option<PathBuf> {
        let path = self.path(key);
        let seal_path = path.with_extension("seal");
        if fs::read_to_string(&seal_path).ok()? != seal(&path).ok()? {
            return None;
        }
        // Pruning goes by this time.
        let _ = File::open(seal_path).and_then(|seal| seal.set_modified(SystemTime::now()));
        Some(path)
    }

    /// The entry for `key`. If there is none, `make` writes it at the path that it is given or
    /// returns why it cannot, while other runs that want the same entry wait.
    pub fn get_or_make<Refusal, Fault: From<Problem>>(
        &self,
        key: &Key,
        make: impl FnOnce(&Path) -> Result<Result<(), Refusal>, Fault>,
    ) -> Result<Result<PathBuf, Refusal>, Fault> {
        if let Some(path) = self.get(key) {
            return Ok(Ok(path));
        }
        let action = format!("write to the cache at {}", self.folder.display());
        let path = self.path(key);
        let lock = File::create(path.with_extension("lock")).or_machine(&action)?;
        lock.lock().or_machine(&action)?;
        if self.get(key).is_none() {
            let draft = path.with_extension("draft");
            if let Err(refusal) = make(&draft)? {
                return Ok(Err(refusal));
            }
            fs::rename(draft, &path)
                .and_then(|()| fs::write(path.with_extension("seal"), seal(&path)?))
                .or_machine(&action)?;
        }
        Ok(Ok(path))
    }

    /// The entry for `key`, if that has been made and is text.
    pub fn text(&self, key: &Key) -> Option<String> {
        fs::read_to_string(self.get(key)?).ok()
    }

    /// The same, which `make` gives if there is none. It may write at the path that it is given.
    pub fn text_or_make<Fault: From<Problem>>(
        &self,
        key: &Key,
        make: impl FnOnce(&Path) -> Result<String, Fault>,
    ) -> Result<String, Fault> {
        let Ok(entry) = self.get_or_make::<Infallible, Fault>(key, |draft| {
            Ok(Ok(fs::write(draft, make(draft)?).or_machine("write to the cache")?))
        })?;
        Ok(fs::read_to_string(entry).or_machine("read the cache")?)
    }

    /// Makes `text` the entry for `key`, unless it has one.
    pub fn put(&self, key: &Key, text: &str) -> Result<()> {
        self.text_or_make(key, |_| Ok(text.into())).map(drop)
    }

    /// From now on `key` has no entry.
    pub fn forget(&self, key: &Key) {
        let _ = fs::remove_file(self.path(key).with_extension("seal"));
    }

    /// Deletes what has long been unused, at most once a day. A failure costs only disk space.
    pub fn prune(&self) {
        let older = |path: &Path, limit| {
            let modified = fs::metadata(path).and_then(|file| file.modified());
            modified.map_or(true, |time| time.elapsed().is_ok_and(|age| age > limit))
        };
        let last_pruned = self.folder.join("pruned");
        if older(&last_pruned, Duration::from_hours(24)) && fs::write(&last_pruned, "").is_ok() {
            let entries = fs::read_dir(self.folder.join("entries")).into_iter().flatten().flatten();
            let unused =
                |path: &PathBuf| older(path, KEEP) && older(&path.with_extension("seal"), KEEP);
            for path in entries.map(|entry| entry.path()).filter(unused) {
                let _ = fs::remove_file(path);
            }
        }
    }

    fn path(&self, key: &Key) -> PathBuf {
        self.folder.join("entries").join(key.to_string())
    }
}

fn seal(entry: &Path) -> io::Result<String> {
    let file = File::open(entry)?;
    let length = file.metadata()?.len();
    Ok(format!(
        "{length} {}",
        blake3::Hasher::new().update_reader(file.take(SEALED_BYTES))?.finalize()
    ))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    fn write(draft: &Path, content: &str) -> Result<Result<(), ()>> {
        fs::write(draft, content).or_machine("write").map(Ok)
    }

    #[test]
    fn the_parts_of_a_key_do_not_run_together() {
        let key = |parts: [&str; 2]| Key::default().all(parts).to_string();
        assert_ne!(key(["ab", "c"]), key(["a", "bc"]));
    }

    #[test]
    fn runs_that_want_one_entry_at_once_make_it_once() {
        let folder = tempfile::tempdir().unwrap();
        let made = AtomicUsize::new(0);
        let want = || {
            let entry = Cache::at(folder.path()).unwrap().get_or_make(&Key::default(), |draft| {
                made.fetch_add(1, Ordering::Relaxed);
                write(draft, "whole")
            });
            assert_eq!(fs::read(entry.unwrap().unwrap()).unwrap(), b"whole");
        };
        crate::parallel::map(8, &[(); 8], |()| want());
        assert_eq!(made.into_inner(), 1);
    }

    #[test]
    fn an_interrupted_entry_is_made_again() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, key) = (Cache::at(folder.path()).unwrap(), Key::default());
        let cut_short = |draft: &Path| write(draft, "ha").and(Err(Problem::machine("killed")));
        assert!(cache.get_or_make::<(), _>(&key, cut_short).is_err());
        assert_eq!(cache.get(&key), None);
        let entry = cache.get_or_make(&key, |draft| write(draft, "whole")).unwrap().unwrap();
        assert_eq!(fs::read(entry).unwrap(), b"whole");
    }

    #[test]
    fn a_damaged_entry_is_not_found() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, key) = (Cache::at(folder.path()).unwrap(), Key::default());
        let entry = cache.get_or_make(&key, |draft| write(draft, "whole")).unwrap().unwrap();
        fs::write(entry, "whale").unwrap();
        assert_eq!(cache.get(&key), None);
    }

    #[test]
    fn pruning_deletes_only_what_has_long_been_unused() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path()).unwrap();
        let [old, new] = ["old", "new"].map(|name| Key::default().with(name));
        cache.put(&new, "").unwrap();
        cache.put(&old, "").unwrap();
        for path in [cache.path(&old), cache.path(&old).with_extension("seal")] {
            File::open(path).unwrap().set_modified(SystemTime::now() - 2 * KEEP).unwrap();
        }
        cache.prune();
        assert_eq!((cache.get(&old), cache.get(&new).is_some()), (None, true));
    }
}
