//! A built submission, and how a case is launched on it.

use std::path::{Path, PathBuf};

use contain::{Input, Isolation, Job, Program};

use crate::Files;
use crate::plan::Case;

/// The name of a built library, wherever it is put.
pub const LIBRARY: &str = "submission.so";

#[derive(Debug, Clone)]
pub struct Artifact {
    kind: Kind,
    /// What it was built from.
    pub(crate) sources: Files,
    /// The compiler's, about those.
    pub(crate) warnings: Vec<String>,
}

#[derive(Debug, Clone)]
enum Kind {
    /// Loaded by a fork of `course`, which `host` are the arguments of.
    Library { path: PathBuf, host: Vec<String> },
    /// The user's own build of the lab's program, which may need anything on their machine.
    OwnProgram(PathBuf),
}

impl Artifact {
    pub(crate) fn library(built: cxx::Library, sources: Files, host: Vec<String>) -> Self {
        Self { kind: Kind::Library { path: built.path, host }, sources, warnings: built.warnings }
    }

    pub(crate) fn own_program(path: PathBuf) -> Self {
        Self { kind: Kind::OwnProgram(path), sources: Files::default(), warnings: Vec::new() }
    }

    pub fn path(&self) -> &Path {
        let (Kind::Library { path, .. } | Kind::OwnProgram(path)) = &self.kind;
        path
    }

    pub(crate) fn job(&self, case: &Case) -> Job {
        let mut job = Job::new(Program::Course, case.limits);
        job.stdin.clone_from(&case.stdin);
        job.inputs =
            case.inputs.iter().map(|(name, bytes)| Input::bytes(name, &bytes[..])).collect();
        match &self.kind {
            Kind::Library { path, host } => {
                job.inputs.push(Input::lent(LIBRARY, path));
                job.args = [host, &[format!("./{LIBRARY}"), case.program.clone()][..]].concat();
            }
            Kind::OwnProgram(path) => {
                job.program = Program::Executable(path.clone());
                job.isolation = Isolation::LimitsOnly;
                let text = |word: std::ffi::OsString| word.into_string().ok();
                let own = std::env::vars_os().filter_map(|(k, v)| Some((text(k)?, text(v)?)));
                job.env = own.filter(|(name, _)| name != "PWD").collect();
            }
        }
        job.args.extend_from_slice(&case.arguments);
        job
    }
}
