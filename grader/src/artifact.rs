//! A built submission, and how a case is launched on it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use contain::{Input, Isolation, Job, Program};
use cxx::Compiler;
use support::Result;

use crate::lab::{Command, Kind};
use crate::plan::Case;
use crate::{Caller, Files, Lab};

/// The name of a built library, wherever it is put.
pub const LIBRARY: &str = "submission.so";

#[derive(Debug, Clone)]
pub struct Artifact {
    path: PathBuf,
    pub(crate) launch: Launch,
    /// What it was built from.
    pub(crate) sources: Files,
    /// The compiler's, about those.
    pub(crate) warnings: Vec<String>,
}

#[derive(Debug, Clone)]
pub(crate) enum Launch {
    /// Loaded by a fork of `course`, which these are the arguments of.
    Library(Vec<String>),
    /// An executable, which has each of `names`. A job for it starts as `pattern`.
    Program { names: Vec<String>, pattern: Box<Job> },
    /// The archive of a built CMake project.
    Project(Arc<suite::Project>),
    /// The user's own build of the lab's program, which may need anything on their machine.
    OwnProgram,
}

impl Launch {
    pub fn of(lab: &Lab, compiler: &Compiler, caller: &dyn Caller) -> Result<Self> {
        Ok(match (lab.kind(), lab.tools()) {
            (Kind::Project(cmake), Some(tools)) => {
                let trees = [lab.open_project(), lab.files().below("starter")]
                    .map(|it| it.into_iter().collect());
                Self::Project(
                    suite::Project::new(cmake, trees, &tools?, compiler, caller.host(lab))?.into(),
                )
            }
            (Kind::Program, _) => {
                let mut pattern = Job::new(Program::Course, lab.manifest.limits.into());
                let path =
                    format!("/proc/self/cwd:.:{}:/usr/bin:/bin", compiler.llvm.bin_dir.display());
                // GNU's linker sets a program's mode, which a job cannot.
                pattern.inputs.push(Input::lent("linker/ld", &compiler.linker));
                pattern.env =
                    vec![("PATH".into(), path), ("COMPILER_PATH".into(), "linker".into())];
                pattern.readable.push(compiler.llvm.prefix.clone());
                if let Some(sanitizers) = compiler.active_sanitizers() {
                    let environment =
                        sanitizers.environment_of_children(compiler.symbolizer().ok().as_deref());
                    pattern.env.extend(
                        environment.into_iter().filter(|(name, _)| name.ends_with("_OPTIONS")),
                    );
                    // They read their own process's maps.
                    pattern.readable.push("/proc".into());
                }
                Self::Program {
                    names: lab.manifest.build.programs.clone(),
                    pattern: pattern.into(),
                }
            }
            _ => Self::Library(caller.host(lab)),
        })
    }
}

impl Artifact {
    pub(crate) fn new(built: cxx::Library, sources: Files, launch: Launch) -> Self {
        Self { path: built.path, launch, sources, warnings: built.warnings }
    }

    pub(crate) fn at(path: PathBuf, launch: Launch) -> Self {
        Self { path, launch, sources: Files::default(), warnings: Vec::new() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn job(&self, case: &Case) -> Job {
        let words = [&[case.program.clone()][..], &case.arguments].concat();
        let mut job = Job::new(Program::Course, case.limits);
        match &self.launch {
            Launch::Library(host) => {
                job.inputs.push(Input::lent(LIBRARY, &self.path));
                job.args = [host, &[format!("./{LIBRARY}")][..], &words].concat();
            }
            Launch::Program { names, pattern } => {
                job = Job { limits: case.limits, ..(**pattern).clone() };
                job.inputs.extend(names.iter().map(|name| Input::lent(name, &self.path)));
                let is_alone = names.contains(&case.program)
                    && !words.iter().any(|it| Command::is_operator(it));
                (job.program, job.args) = match is_alone {
                    true => (
                        Program::Executable(format!("./{}", case.program).into()),
                        case.arguments.clone(),
                    ),
                    false => {
                        let script = ["-o", "pipefail", "-c", &Command::spell(&words)];
                        (Program::Executable("/bin/bash".into()), script.map(Into::into).into())
                    }
                };
            }
            Launch::Project(project) => job = project.job(&self.path, &words, case.limits),
            Launch::OwnProgram => {
                (job.program, job.args) =
                    (Program::Executable(self.path.clone()), case.arguments.clone());
                job.isolation = Isolation::LimitsOnly;
                let text = |word: std::ffi::OsString| word.into_string().ok();
                let own = std::env::vars_os().filter_map(|(k, v)| Some((text(k)?, text(v)?)));
                job.env = own.filter(|(name, _)| name != "PWD").collect();
            }
        }
        job.stdin.clone_from(&case.stdin);
        job.inputs.extend(case.inputs.iter().map(|(name, bytes)| Input::bytes(name, &bytes[..])));
        job
    }
}
