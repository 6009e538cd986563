//! A job's folder: filled before the job, emptied after it.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::{Component, Path, PathBuf};

use rustix::process::{getegid, geteuid};
use tempfile::{NamedTempFile, TempDir, TempPath};
use walkdir::WalkDir;

use crate::wire::FIRST_LENT_FD;
use crate::{Content, Job, Output, platform};

/// Each lent file takes one of the job's descriptors. Any more are copied.
const MOST_LENT: usize = 256;

#[derive(Debug)]
pub(crate) struct Folder {
    root: TempDir,
    stdin: Option<TempPath>,
    lent: Vec<PathBuf>,
}

impl Folder {
    /// Modes are set outright, because the job may run as another user whatever our umask.
    pub(crate) fn fill(home: &Path, job: &Job) -> io::Result<Self> {
        let mut folder = Self { root: TempDir::new_in(home)?, stdin: None, lent: Vec::new() };
        set_mode(folder.path(), 0o777)?;
        if !job.stdin.is_empty() {
            let mut file = NamedTempFile::new_in(home)?;
            file.write_all(&job.stdin)?;
            set_mode(file.path(), 0o444)?;
            folder.stdin = Some(file.into_temp_path());
        }
        for input in &job.inputs {
            folder.add(&input.name, &input.content).map_err(|error| {
                io::Error::new(error.kind(), format!("{}: {error}", input.name))
            })?;
        }
        if job.builds_a_tree() {
            for input in platform::own::inputs() {
                folder.add(&input.name, &input.content)?;
            }
            // A sanitizer opens a lent program by its real path.
            platform::own::link(folder.path(), &[&job.readable[..], &folder.lent].concat())?;
        }
        for output in &job.outputs {
            folder.make_way(&output.name)?;
        }
        Ok(folder)
    }

    pub(crate) fn path(&self) -> &Path {
        self.root.path()
    }

    pub(crate) fn stdin(&self) -> &Path {
        self.stdin.as_deref().unwrap_or(Path::new("/dev/null"))
    }

    pub(crate) fn lent(&self) -> &[PathBuf] {
        &self.lent
    }

    /// Moves `output` out. The job's processes are dead by now, so what is checked stays so.
    pub(crate) fn take(&self, output: &Output) -> io::Result<()> {
        let path = self.path().canonicalize()?.join(&output.name);
        let is_direct = path.canonicalize().is_ok_and(|real| real == path);
        let found = path.symlink_metadata().ok();
        let Some(file) = found.filter(|file| is_direct && file.is_file() && file.nlink() == 1)
        else {
            return Ok(());
        };
        chown(&path, Some(geteuid().as_raw()), Some(getegid().as_raw()))?;
        set_mode(&path, public_mode(file.mode()))?;
        match fs::rename(&path, &output.to) {
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                let copy = NamedTempFile::new_in(output.to.parent().unwrap_or(Path::new(".")))?;
                fs::copy(&path, copy.path())?;
                Ok(copy.into_temp_path().persist(&output.to)?)
            }
            renamed => renamed,
        }
    }

    fn add(&mut self, name: &str, content: &Content) -> io::Result<()> {
        let path = self.make_way(name)?;
        let source = match content {
            _ if name.ends_with('/') => return fs::create_dir(&path).and(set_mode(&path, 0o777)),
            Content::Bytes(bytes) => {
                File::create_new(&path)?.write_all(bytes)?;
                return set_mode(&path, 0o644);
            }
            Content::File(source) => std::path::absolute(source)?,
        };
        let mode = source.metadata()?.mode();
        let others_only_read = mode & 0o006 == 0o004;
        if others_only_read && self.lent.len() < MOST_LENT {
            symlink(platform::lent_path(&source, FIRST_LENT_FD + self.lent.len()), path)?;
            self.lent.push(source);
            return Ok(());
        }
        io::copy(&mut File::open(source)?, &mut File::create_new(&path)?)?;
        set_mode(&path, public_mode(mode))
    }

    /// Makes the subfolders that `name` lies in, and returns its path.
    fn make_way(&self, name: &str) -> io::Result<PathBuf> {
        let mut path = self.path().to_owned();
        for component in Path::new(name).components() {
            if !matches!(component, Component::Normal(_) | Component::CurDir) {
                return Err(io::Error::other("the name leaves the job's folder"));
            }
            if !path.exists() {
                fs::create_dir(&path)?;
                set_mode(&path, 0o777)?;
            }
            path.push(component);
        }
        Ok(path)
    }
}

/// The bytes below `folder`. An empty file counts as a block, so that their number is bounded.
pub(crate) fn size(folder: &Path) -> u64 {
    let entries = WalkDir::new(folder).min_depth(1).into_iter().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).map(|file| file.len().max(4096)).sum()
}

fn public_mode(mode: u32) -> u32 {
    if mode & 0o100 == 0 { 0o644 } else { 0o755 }
}

pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}
