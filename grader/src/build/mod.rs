//! Turns a submission into a shared library, making only what the cache lacks.
//!
//! Each step is a contained job that is given its files and sees no others. The digest of those
//! files is its key, so no edit can go unnoticed and no dependency list has to be trusted.

mod compiler;
mod errors;
mod preamble;
mod precompiled;

use std::path::{Path, PathBuf};
use std::thread;

use contain::{Content, End, Input, Limit};
use support::{Problem, Result};

pub use self::compiler::{Compiler, SEARCH_PATH};
use crate::cache::{Cache, Key};
use crate::pool::{self, Pool};
use crate::submission::is_source;
use crate::{Event, Files, Lab, Observer, Submission, observation};

/// The name of a built submission.
pub const LIBRARY: &str = "submission.so";

/// A file in the cache, or what the compiler had against making it.
pub type Built = Result<PathBuf, String>;

pub struct Builder<'a> {
    pub lab: &'a Lab,
    pub compiler: &'a Compiler,
    pub cache: &'a Cache,
    pub pool: &'a Pool,
    pub observer: &'a Observer<'a>,
}

/// One run of the compiler, with all that it reads.
#[derive(Clone, Default)]
struct Step {
    arguments: Vec<String>,
    files: Files,
    /// Entries of the cache, by their names in the job.
    lent: Vec<(String, PathBuf)>,
}

impl Builder<'_> {
    pub fn library(&self, submission: &Submission) -> Result<Built> {
        let harness = self.lab.harness().inside("harness");
        let ours = harness.keys().map(String::as_str).filter(|name| is_source(name));
        let sources: Vec<&str> = submission.sources().chain(ours).collect();
        let object = |source: &str| match harness.contains_key(source) {
            true => self.harness_object(source, &harness).map(Ok),
            false => self.student_object(source, submission),
        };
        // The pool bounds the work. A thread that waits for a header leaves its turn to another.
        let objects = pool::map(sources.len(), &sources, |source| object(source));

        let mut link = Step::default();
        for (source, object) in sources.iter().zip(objects) {
            let object = match object? {
                Ok(object) => object,
                refused => return Ok(refused),
            };
            link.arguments.push(format!("{source}.o"));
            link.lent.push((format!("{source}.o"), object));
        }
        link.arguments.extend(self.compiler.library_flags());
        self.make(&link)
    }

    /// An executable of our own, from one source that needs nothing of LLVM.
    pub fn executable(&self, source: &str, files: Files) -> Result<PathBuf> {
        let arguments = [vec![source.to_owned()], self.compiler.executable_flags()].concat();
        ours(source, self.make(&Step { arguments, files, lent: Vec::new() })?)
    }

    fn harness_object(&self, source: &str, harness: &Files) -> Result<PathBuf> {
        // Hidden, so that a JIT finds nothing of the harness by searching the process.
        let step = self.compile_step(&["-fvisibility=hidden", "-c", source], harness.clone());
        ours(source, self.make(&step)?)
    }

    fn student_object(&self, source: &str, submission: &Submission) -> Result<Built> {
        let plain = self.compile_step(&["-x", "c++", "-c", source], submission.read_by(source));
        self.cache.get_or_make(&self.key(&plain), |object| {
            (self.observer)(Event::Compiling);
            let shortcuts = self.shortcuts(source, submission)?;
            thread::scope(|scope| {
                let for_next_time = scope.spawn(|| self.prepare_unproven(&shortcuts));
                let compiled = self.compile(&plain, &shortcuts, object);
                pool::join(for_next_time).and(compiled)
            })
        })
    }

    fn compile_step(&self, arguments: &[&str], files: Files) -> Step {
        let arguments = arguments.iter().copied().map(str::to_owned);
        Step {
            arguments: self.compiler.compile_flags().into_iter().chain(arguments).collect(),
            files: files.and(self.contract()),
            lent: Vec::new(),
        }
    }

    fn contract(&self) -> Files {
        self.lab.headers().inside("include")
    }

    fn key(&self, step: &Step) -> Key {
        let lent = step.lent.iter().map(|(_, entry)| entry.file_name().unwrap_or_default());
        let lent = lent.map(std::ffi::OsStr::as_encoded_bytes);
        self.compiler.key.clone().all(&step.arguments).files(&step.files).all(lent)
    }

    fn make(&self, step: &Step) -> Result<Built> {
        self.cache.get_or_make(&self.key(step), |output| self.run(step, output))
    }

    fn run(&self, step: &Step, output: &Path) -> Result<Result<(), String>> {
        let mut given = inputs(&step.files);
        given.extend(step.lent.iter().map(|(name, entry)| lend(name, entry)));
        let job = self.compiler.job(&step.arguments, given, output);
        let mut outcome = self.pool.run(&job)?;
        if outcome.end == End::Exceeded(Limit::Wall) {
            outcome = self.pool.run_alone(&job)?;
        }
        let said = String::from_utf8_lossy(&outcome.stderr);
        let is_full = said.lines().any(|line| line.ends_with("No space left on device"));
        match outcome.end {
            End::Exited(0) => Ok(Ok(())),
            _ if is_full && !said.contains("src/") => {
                Err(Problem::machine("the disk is full").help("free some space, and try again"))
            }
            End::Exited(_) => Ok(Err(errors::shorten(&said))),
            end => {
                let (end, errors) = (observation::describe(end), errors::shorten(&said));
                Ok(Err(format!("the compiler {end}\n{errors}").trim_end().to_owned()))
            }
        }
    }
}

/// What is not the student's must build, and is never held against them.
fn ours(name: &str, built: Built) -> Result<PathBuf> {
    built.map_err(|errors| {
        Problem::machine(format!("cannot build {name}, which is not the student's:\n{errors}"))
            .help("run `course doctor`")
    })
}

pub fn inputs(files: &Files) -> Vec<Input> {
    let input = |(name, bytes)| Input { name, content: Content::Bytes(bytes) };
    files.clone().into_iter().map(input).collect()
}

pub fn lend(name: &str, file: &Path) -> Input {
    Input { name: name.to_owned(), content: Content::File(file.to_owned()) }
}
