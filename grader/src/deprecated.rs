//! Released names, which forward to what has replaced them.

#![allow(deprecated)]

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use contain::{End, Input, Job};
use support::cache::Key;
use support::{Context, Result};

use crate::lab::manifest::Build;
use crate::lab::transcript::Run;
use crate::working_copy::Replay;
use crate::{Artifact, Caller, Grader, Lab, Observer, Report, Settings, Submission, Transcript};

#[deprecated = "`Grader::make` gives an `Artifact` or a `Rejection`"]
pub type Built = Result<PathBuf, String>;

#[deprecated = "`End` implements `Display`"]
pub fn describe(end: End) -> String {
    end.to_string()
}

#[deprecated = "ask `Lab::layout`"]
pub fn is_source(name: &str) -> bool {
    cxx::sources::is_source(name)
}

/// The command lines of `course` that `Grader::new` assumes.
#[derive(Debug)]
struct ReleasedCourse;

impl Caller for ReleasedCourse {
    fn host(&self, lab: &Lab) -> Vec<String> {
        let code = lab.code().map(|code| format!("--code={}", code.name));
        ["lab", "host"].map(String::from).into_iter().chain(code).chain(["--".into()]).collect()
    }

    fn replay(&self, lab: &Lab) -> Result<Vec<OsString>> {
        let course =
            lab.course().map(Path::canonicalize).transpose().or_input("find the course")?;
        let course = course.into_iter().flat_map(|course| ["--course".into(), course.into()]);
        Ok(course.chain(["lab", "replay", &lab.manifest.id].map(OsString::from)).collect())
    }

    fn warn(&self, message: &str) {
        eprintln!("warning: {message}");
    }
}

impl<'a> Grader<'a> {
    #[deprecated = "use `start`"]
    pub fn new(lab: &'a Lab, settings: Settings) -> Result<Self> {
        Self::start(lab, settings, &ReleasedCourse)
    }

    #[deprecated = "use `make`"]
    pub fn build(&self, submission: &Submission, observer: &Observer<'_>) -> Result<Built> {
        let made = self.make(submission, observer)?;
        Ok(made.map(|artifact| artifact.path().into()).map_err(|why| why.to_string()))
    }

    #[deprecated = "use `examine`"]
    pub fn test(&self, built: &Built, observer: &Observer<'_>) -> Result<Report> {
        let made = built.clone().map(|path| self.bare_artifact(path));
        let made =
            made.map_err(|errors| cxx::Rejection { end: End::Exited(1), errors, miscased: None });
        Ok(self.examine(&made, observer, None)?.report)
    }

    #[deprecated = "use `leave_programs`"]
    pub fn leave_products(&self, library: &Path, folder: &Path) -> Result<PathBuf> {
        self.leave_programs(&self.bare_artifact(library.into()), None, folder)
    }

    fn bare_artifact(&self, path: PathBuf) -> Artifact {
        let library = cxx::Library { path, warnings: Vec::new() };
        Artifact::new(library, crate::Files::default(), self.launch.clone())
    }
}

impl Replay {
    #[deprecated = "use `enter_steps`"]
    pub fn enter(lab: &Lab, seed: u64, id: &str, folder: &Path) -> Result<Self> {
        Self::enter_steps(lab, seed, id, None, folder)
    }
}

#[deprecated = "read the submission again after a pause, as `next_save` does"]
#[derive(Debug)]
pub struct Watcher(PathBuf, std::cell::RefCell<Vec<Option<std::time::SystemTime>>>);

impl std::panic::RefUnwindSafe for Watcher {}

impl Watcher {
    pub fn start(folder: &Path) -> Result<Self> {
        folder.metadata().or_machine(format!("watch {}", folder.display()))?;
        Ok(Self(folder.into(), Self::times(folder).into()))
    }

    pub fn wait(&self) -> Result<()> {
        let times = crate::working_copy::next_save(&*self.1.borrow(), || Self::times(&self.0));
        self.1.replace(times);
        Ok(())
    }

    fn times(folder: &Path) -> Vec<Option<std::time::SystemTime>> {
        let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
        entries.map(|entry| entry.metadata().ok()?.modified().ok()).collect()
    }
}

impl Transcript {
    #[deprecated = "cases that differ only in their steps have a run each; this finds the first"]
    pub fn find(&self, command: &str, mode: &str) -> Option<&Run> {
        self.runs_of(command, mode).next()
    }
}

#[deprecated = "moved to `cxx`"]
#[derive(Debug)]
pub struct Compiler {
    pub path: PathBuf,
    pub flags: Vec<String>,
    pub is_clang: bool,
    pub key: Key,
    moved: cxx::Compiler,
}

impl Compiler {
    pub fn find(build: &Build) -> Result<Self> {
        let mut moved = cxx::Compiler::find(&build.compiler, &build.flags)?;
        moved.sanitizers = None;
        let (path, flags, key) = (moved.path.clone(), moved.flags.clone(), moved.key.clone());
        Ok(Self { path, flags, is_clang: moved.is_clang, key, moved })
    }

    pub fn compile_flags(&self) -> Vec<String> {
        self.moved.compile_flags()
    }

    pub fn executable_flags(&self) -> Vec<String> {
        self.moved.executable_flags()
    }

    pub fn library_flags(&self) -> Vec<String> {
        self.moved.library_flags()
    }

    pub fn job(&self, arguments: &[String], inputs: Vec<Input>, output: &Path) -> Job {
        self.moved.job(arguments, inputs, output)
    }
}

#[deprecated = "moved to `support::cache`"]
#[derive(Debug)]
pub struct Cache(support::cache::Cache);

impl Cache {
    pub fn open() -> Result<Self> {
        support::cache::Cache::open().map(Self)
    }

    pub fn at(folder: &Path) -> Result<Self> {
        support::cache::Cache::at(folder).map(Self)
    }

    pub fn folder(&self) -> &Path {
        self.0.folder()
    }

    pub fn get(&self, key: &Key) -> Option<PathBuf> {
        self.0.get(key)
    }

    pub fn get_or_make<E>(
        &self,
        key: &Key,
        make: impl FnOnce(&Path) -> Result<Result<(), E>>,
    ) -> Result<Result<PathBuf, E>> {
        self.0.get_or_make(key, make)
    }

    pub fn mark(&self, key: &Key) -> Result<()> {
        self.0.mark(key)
    }

    pub fn prune(&self) {
        self.0.prune();
    }
}

#[deprecated = "moved to `contain::Pool` and `support::parallel`"]
pub mod pool {
    use std::path::Path;

    use contain::{Job, Outcome, Protections, Runner};
    use support::{Result, parallel};

    #[derive(Debug)]
    pub struct Pool(contain::Pool, usize);

    impl Pool {
        pub fn start(course_exe: &Path, size: usize) -> Result<Self> {
            Ok(Self(contain::Pool::start(course_exe, size, Vec::new())?, size))
        }

        pub fn size(&self) -> usize {
            self.1
        }

        pub fn protections(&self) -> Result<Protections> {
            self.0.protections()
        }

        pub fn run(&self, job: &Job) -> Result<Outcome> {
            Ok(self.0.run(job)?)
        }

        pub fn run_alone(&self, job: &Job) -> Result<Outcome> {
            Ok(self.0.run_alone(job)?)
        }
    }

    pub fn map<T: Sync, R: Send>(
        threads: usize,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        parallel::map(threads, items, work)
    }

    pub fn join<T>(thread: std::thread::ScopedJoinHandle<'_, T>) -> T {
        parallel::join(thread)
    }
}
