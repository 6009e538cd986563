//! A temporary folder for a test to fill, edit and run `course` in.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use grader::Files;
use tempfile::TempDir;

use crate::harness::{course, root};

pub(crate) struct Folder(TempDir);

impl Folder {
    /// Each pair is a folder of the checkout, and where its copy goes.
    pub(crate) fn with(copies: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (from, to) in copies {
            Files::read(&root().join(from)).unwrap().write(&folder.path(to)).unwrap();
        }
        folder
    }

    pub(crate) fn top(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.top().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        support::file::write(&self.path(name), content).unwrap();
    }

    #[track_caller]
    pub(crate) fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "no {from:?} in {name}:\n{text}");
        self.write(name, text.replace(from, to));
    }

    /// `course`, set to run here with this as its course folder.
    pub(crate) fn course(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let mut command = course(arguments);
        command.current_dir(self.top()).env("COURSE_DIR", self.top());
        command
    }
}
