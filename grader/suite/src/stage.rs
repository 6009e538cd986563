//! A job's copy of the source and build trees.
//!
//! CMake writes whole paths into what it makes, and each job has another folder. So every stage's
//! path has one length, and an archive has a placeholder of that length in its stead.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use memchr::memmem;
use tar::{EntryType, Header};
use walkdir::WalkDir;

/// What a job finds in its folder: the stage so far, files for the project, and for the build.
pub const ARCHIVE: &str = "stage.tar";
pub const GIVEN: &str = "given";
pub(crate) const OBJECTS: &str = "objects";
pub(crate) const OUTPUT: &str = "output.tar";

/// Reported before any of the student's code runs. A job that ends without it was not their fault.
pub(crate) const STAGED: &str = "staged";

pub const FOLDER: &str = "stage";
const LENGTH: usize = 200;

pub fn placeholder() -> String {
    format!("{:_<LENGTH$}", "/stage")
}

#[derive(Debug)]
pub struct Stage {
    pub root: PathBuf,
}

impl Stage {
    /// An empty one, below the current folder.
    pub fn new() -> io::Result<Self> {
        let start = format!("{}/{FOLDER}/__", std::env::current_dir()?.display());
        let root =
            PathBuf::from(format!("{start}{}", "_".repeat(LENGTH.saturating_sub(start.len()))));
        if start.len() > LENGTH {
            return Err(io::Error::other("the path of the folder is too long"));
        }
        if root.exists() {
            fs::remove_dir_all(&root)?;
        }
        ["project", "build", "tmp"].iter().try_for_each(|it| fs::create_dir_all(root.join(it)))?;
        Ok(Self { root })
    }

    pub fn project(&self) -> PathBuf {
        self.root.join("project")
    }

    pub fn build(&self) -> PathBuf {
        self.root.join("build")
    }

    /// `text` as lab.yaml has it, with the stage's own folders.
    pub fn expand(&self, text: &str) -> String {
        let root = self.root.display();
        text.replace("{project}", &format!("{root}/project"))
            .replace("{build}", &format!("{root}/build"))
    }

    /// `text` with paths from the project's folder, and no colours.
    pub fn shorten(&self, text: &[u8]) -> String {
        let (text, root) =
            (support::style::plain(&String::from_utf8_lossy(text)), self.root.display());
        text.replace(&format!("{root}/project/"), "").replace(&format!("{root}/"), "")
    }

    /// Makes compilers link with lld, since GNU's linker sets a program's mode in a way that a job
    /// cannot.
    pub fn command(&self, program: &Path) -> io::Result<Command> {
        let (temporary, mut command) = (self.root.join("tmp"), Command::new(program));
        if let Some(lld) = toolchain::on_path("ld.lld").filter(|_| !temporary.join("ld").exists()) {
            symlink(lld, temporary.join("ld"))?;
        }
        command.envs(["HOME", "TMPDIR", "COMPILER_PATH"].map(|name| (name, &temporary)));
        command.env_remove("PWD").env("PYTHONDONTWRITEBYTECODE", "1").current_dir(self.build());
        Ok(command)
    }

    /// Writes in the archive's order, so that what was newer is still no older.
    pub fn unpack(&self, archive: &Path) -> io::Result<()> {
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
    pub fn let_the_clock_move_on(&self) -> io::Result<()> {
        let probe = self.root.join("clock");
        let now = || fs::write(&probe, "tick").and_then(|()| probe.metadata()?.modified());
        let start = now()?;
        while now()? <= start {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        Ok(())
    }

    /// Copies each file below `folder` to the same place below `to`.
    pub fn take_in(&self, folder: &str, to: &Path) -> io::Result<()> {
        for entry in WalkDir::new(folder).into_iter().flatten().filter(|it| it.path().is_file()) {
            let path = to.join(entry.path().strip_prefix(folder).map_err(io::Error::other)?);
            fs::create_dir_all(path.parent().unwrap_or(to))?;
            self.write(&path, fs::read(entry.path())?)?;
        }
        Ok(())
    }

    pub fn pack(&self, to: &str, is_wanted: impl Fn(&Path) -> bool) -> io::Result<()> {
        let walk = [self.project(), self.build()].into_iter().flat_map(WalkDir::new);
        let mut entries = walk.collect::<Result<Vec<_>, _>>()?;
        entries.retain(|entry| is_wanted(entry.path()));
        entries.sort_by_cached_key(|entry| entry.metadata().ok().and_then(|it| it.modified().ok()));
        let mut archive = tar::Builder::new(io::BufWriter::new(File::create(to)?));
        for entry in entries {
            let (kind, mut content) = match entry.file_type() {
                it if it.is_file() => (EntryType::Regular, fs::read(entry.path())?),
                it if it.is_symlink() => (
                    EntryType::Symlink,
                    fs::read_link(entry.path())?.into_os_string().into_encoded_bytes(),
                ),
                _ => (EntryType::Directory, Vec::new()),
            };
            replace(
                &mut content,
                self.root.as_os_str().as_encoded_bytes(),
                placeholder().as_bytes(),
            );
            let mut header = Header::new_gnu();
            header.set_entry_type(kind);
            header.set_size(content.len() as u64);
            let name = entry.path().strip_prefix(&self.root).map_err(io::Error::other)?;
            archive.append_data(&mut header, name, &content[..])?;
        }
        archive.into_inner()?.flush()
    }

    fn arrive(&self, mut content: Vec<u8>) -> Vec<u8> {
        replace(&mut content, placeholder().as_bytes(), self.root.as_os_str().as_encoded_bytes());
        content
    }

    /// A job cannot change a mode, so a program gets its own from the start.
    fn write(&self, path: &Path, content: Vec<u8>) -> io::Result<()> {
        let mode = if content.starts_with(b"#!") || content.starts_with(b"\x7fELF") {
            0o755
        } else {
            0o644
        };
        let mut file =
            OpenOptions::new().write(true).create(true).truncate(true).mode(mode).open(path)?;
        file.write_all(&self.arrive(content))
    }
}

pub(crate) fn program(name: &str) -> io::Result<PathBuf> {
    toolchain::on_path(name).ok_or_else(|| io::Error::other(format!("there is no `{name}`")))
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
    let stage = Stage { root: folder.path().to_owned() };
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
