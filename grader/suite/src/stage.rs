//! A job's copy of the project, with its build in `build/`.
//!
//! CMake writes whole paths into what it makes, and each job has another folder. So every stage's
//! path has one length, and an archive has a placeholder of that length in its stead.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use memchr::memmem;
use tar::{EntryType, Header};
use walkdir::{DirEntry, WalkDir};

use crate::setup::{Orders, Setup};

/// What a job finds in its folder: the stage so far, the lab's files and the student's for the
/// project, and objects for the build.
pub const ARCHIVE: &str = "stage.tar";
pub const GIVEN: &str = "given";
pub(crate) const STUDENTS: &str = "students";
pub(crate) const OBJECTS: &str = "objects";
pub(crate) const OUTPUT: &str = "output.tar";

/// Reported before any of the student's code runs. A job that ends without it was not their fault.
pub(crate) const STAGED: &str = "staged";

pub(crate) const FOLDER: &str = "stage";
const LENGTH: usize = 200;

pub(crate) fn placeholder() -> String {
    format!("{:_<LENGTH$}", "/stage")
}

#[derive(Debug)]
pub(crate) struct Stage {
    root: PathBuf,
    pub orders: Orders,
}

impl Stage {
    /// An empty one, below the current folder.
    pub(crate) fn new(orders: Orders) -> io::Result<Self> {
        let start = format!("{}/{FOLDER}/__", std::env::current_dir()?.display());
        let root =
            PathBuf::from(format!("{start}{}", "_".repeat(LENGTH.saturating_sub(start.len()))));
        if start.len() > LENGTH {
            return Err(io::Error::other("the path of the folder is too long"));
        }
        if root.exists() {
            fs::remove_dir_all(&root)?;
        }
        for folder in ["project", "results", "tmp"] {
            fs::create_dir_all(root.join(folder))?;
        }
        Ok(Self { root, orders })
    }

    pub(crate) fn project(&self) -> PathBuf {
        self.root.join("project")
    }

    pub(crate) fn build(&self) -> PathBuf {
        self.project().join("build")
    }

    pub(crate) fn temporary(&self) -> PathBuf {
        self.root.join("tmp")
    }

    /// Where a runner is to write its results.
    pub(crate) fn result(&self, name: &str) -> PathBuf {
        self.root.join("results").join(name)
    }

    /// The same, with none left of an earlier run.
    pub(crate) fn fresh_result(&self, name: &str) -> PathBuf {
        // Usually there is none.
        let _ = fs::remove_file(self.result(name));
        self.result(name)
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.orders.setup
    }

    /// `path` from the project's folder.
    pub(crate) fn name(&self, path: &Path) -> String {
        path.strip_prefix(self.project()).unwrap_or(path).to_string_lossy().into_owned()
    }

    /// `text` as lab.yaml has it, with the stage's own folders.
    pub(crate) fn expand(&self, text: &str) -> String {
        let root = self.root.display();
        text.replace("{project}", &format!("{root}/project"))
            .replace("{build}", &format!("{root}/project/build"))
    }

    pub(crate) fn abbreviate(&self, text: &str) -> String {
        text.replace(&self.expand("{build}"), "{build}")
            .replace(&self.expand("{project}"), "{project}")
    }

    /// `text` with paths from the project's folder, and no colours.
    pub(crate) fn shorten(&self, text: &[u8]) -> String {
        let (text, root) =
            (support::style::plain(&String::from_utf8_lossy(text)), self.root.display());
        text.replace(&format!("{root}/project/"), "").replace(&format!("{root}/"), "")
    }

    /// Writes in the archive's order, so that what was newer is still no older.
    pub(crate) fn unpack(&self, archive: &Path) -> io::Result<()> {
        for entry in tar::Archive::new(io::BufReader::new(File::open(archive)?)).entries()? {
            let mut entry = entry?;
            let path = self.root.join(entry.path()?);
            fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
            let mut content = Vec::with_capacity(entry.size() as usize);
            entry.read_to_end(&mut content)?;
            match entry.header().entry_type() {
                EntryType::Directory => fs::create_dir_all(path)?,
                EntryType::Symlink => {
                    symlink(String::from_utf8_lossy(&self.arrive(content)).as_ref(), path)?;
                }
                _ => self.write(&path, content)?,
            }
        }
        Ok(())
    }

    /// Returns once a new file is newer than any so far, however coarse the times of this disk are.
    pub(crate) fn let_the_clock_move_on(&self) -> io::Result<()> {
        let probe = self.root.join("clock");
        let now = || fs::write(&probe, "tick").and_then(|()| probe.metadata()?.modified());
        let start = now()?;
        while now()? <= start {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        Ok(())
    }

    /// Copies each file below `folder` to the same place below `to`.
    pub(crate) fn take_in(&self, folder: &str, to: &Path) -> io::Result<()> {
        for entry in WalkDir::new(folder).into_iter().flatten().filter(|it| it.path().is_file()) {
            let path = to.join(entry.path().strip_prefix(folder).map_err(io::Error::other)?);
            fs::create_dir_all(path.parent().unwrap_or(to))?;
            self.write(&path, fs::read(entry.path())?)?;
        }
        Ok(())
    }

    /// Adds what a lab does not keep of the project in `original`, such as empty folders and dotfiles.
    pub(crate) fn complete_from(&self, original: &Path) -> io::Result<()> {
        let is_own = |entry: &DirEntry| {
            let is_build = entry.path() == original.join("build")
                || entry.path().join("CMakeCache.txt").exists();
            !is_build
                && (entry.path().is_file() || !entry.file_name().to_string_lossy().starts_with('.'))
        };
        for entry in WalkDir::new(original).min_depth(1).into_iter().filter_entry(is_own) {
            let from = entry?.into_path();
            let to = self.project().join(from.strip_prefix(original).map_err(io::Error::other)?);
            if from.is_symlink() && from.is_dir() {
                symlink(fs::read_link(from)?, to)?;
            } else if from.is_dir() {
                fs::create_dir_all(to)?;
            } else if from.is_file() && !to.exists() {
                fs::copy(from, to)?;
            }
        }
        Ok(())
    }

    pub(crate) fn pack(&self, to: &str) -> io::Result<()> {
        let mut entries =
            WalkDir::new(self.project()).into_iter().collect::<Result<Vec<_>, _>>()?;
        entries.sort_by_cached_key(|entry| entry.metadata().ok().and_then(|it| it.modified().ok()));
        let mut archive = tar::Builder::new(io::BufWriter::new(File::create(to)?));
        for entry in entries {
            let (kind, mut content) = if entry.file_type().is_file() {
                (EntryType::Regular, fs::read(entry.path())?)
            } else if entry.path_is_symlink() {
                (EntryType::Symlink, fs::read_link(entry.path())?.into_os_string().into_vec())
            } else {
                (EntryType::Directory, Vec::new())
            };
            replace(&mut content, self.root.as_os_str().as_bytes(), placeholder().as_bytes());
            let mut header = Header::new_gnu();
            header.set_entry_type(kind);
            header.set_size(content.len() as u64);
            let name = entry.path().strip_prefix(&self.root).map_err(io::Error::other)?;
            archive.append_data(&mut header, name, &content[..])?;
        }
        archive.into_inner()?.flush()
    }

    fn arrive(&self, mut content: Vec<u8>) -> Vec<u8> {
        replace(&mut content, placeholder().as_bytes(), self.root.as_os_str().as_bytes());
        content
    }

    /// A lab keeps no modes, and any of its files may be a script.
    pub(crate) fn write(&self, path: &Path, content: Vec<u8>) -> io::Result<()> {
        let mut file =
            OpenOptions::new().write(true).create(true).truncate(true).mode(0o755).open(path)?;
        file.write_all(&self.arrive(content))
    }
}

pub(crate) fn files(top: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(top).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path)
}

/// Empty if a runner did not get as far as to write it.
pub(crate) fn written(path: &Path) -> String {
    support::text::decode(&fs::read(path).unwrap_or_default())
}

fn replace(content: &mut [u8], old: &[u8], new: &[u8]) {
    let places: Vec<_> = memmem::find_iter(content, old).collect();
    for at in places {
        content[at..][..new.len()].copy_from_slice(new);
    }
}

#[test]
fn a_file_is_newer_than_all_before_it_once_the_clock_has_moved_on() {
    let folder = tempfile::tempdir().unwrap();
    let stage = Stage { root: folder.path().to_owned(), orders: Orders::default() };
    let written = |name| {
        fs::write(stage.root.join(name), "x").unwrap();
        stage.root.join(name).metadata().unwrap().modified().unwrap()
    };
    for _ in 0..20 {
        let before = written("object");
        stage.let_the_clock_move_on().unwrap();
        assert!(written("source") > before);
    }
}
