//! Turns a submission into a shared library, making only what the cache lacks.
//!
//! Each invocation is a contained job that is given its files and sees no others. The digest of
//! those files is its key, so no edit can go unnoticed and no dependency list has to be trusted.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use contain::{MachineFault, Runner};
use support::cache::{Cache, Key};
use support::{Context, Problem, parallel};

use crate::invoke::{Invocation, Made};
use crate::sources::is_source;
use crate::{Compiler, HeaderSet, Tree};

/// What a host looks for in a library has a name that starts so.
const ENTRY_PREFIX: &str = "course_lab_";

/// What is the same for every submission. Names are from the folder that holds `src/`.
#[derive(Debug)]
pub struct Project {
    /// Below `include/`.
    pub contract: Tree,
    /// Below `harness/`, and linked with each submission.
    pub harness: Tree,
    /// The most useful first.
    pub precompile: Vec<HeaderSet>,
}

#[derive(Debug)]
pub enum Progress {
    Compiling,
    Precompiling,
    /// A file did not compile through a precompiled header. A plain compile will decide.
    FirstErrors(String),
    /// Something of ours failed, at the cost only of time.
    Setback(Problem),
}

pub(crate) type Observer<'a> = dyn Fn(Progress) + Sync + 'a;

#[derive(Debug)]
pub struct Builder {
    pub(crate) project: Project,
    pub(crate) compiler: Compiler,
    pub(crate) cache: Cache,
    pub(crate) runner: Arc<dyn Runner>,
    /// The sets of headers that could not be precompiled, so that each is tried once.
    pub(crate) given_up: Mutex<BTreeSet<Vec<String>>>,
}

impl Builder {
    pub fn new(
        project: Project,
        compiler: Compiler,
        cache: Cache,
        runner: Arc<dyn Runner>,
    ) -> Self {
        Self { project, compiler, cache, runner, given_up: Mutex::default() }
    }

    pub fn compiler(&self) -> &Compiler {
        &self.compiler
    }

    /// The harness and the sources below `src/` in `submission`, linked.
    pub fn library(&self, submission: &Tree, observer: &Observer<'_>) -> Made<PathBuf> {
        let own = submission.keys().filter(|name| name.starts_with("src/"));
        let sources = own.chain(self.project.harness.keys()).filter(|name| is_source(name));
        let sources: Vec<_> = sources.collect();
        // The runner bounds the work. A thread that waits for a header leaves its turn to another.
        let objects = parallel::map(sources.len(), &sources, |source| {
            match self.project.harness.contains_key(*source) {
                true => self.harness_object(source).map(Ok),
                false => self.student_object(source, submission, observer),
            }
        });
        // A fault anywhere outweighs a rejection, which it may have caused.
        let objects = objects.into_iter().collect::<Result<Vec<_>, _>>()?;
        let objects = match objects.into_iter().collect::<Result<Vec<_>, _>>() {
            Ok(objects) => sources.into_iter().zip(objects).collect(),
            Err(rejection) => return Ok(Err(rejection)),
        };
        let library = self.make(&Invocation::link(objects, self.compiler.library_flags()))?;
        if !submission.values().any(|source| contains(source, ENTRY_PREFIX)) {
            self.require_entry()?;
        }
        Ok(library)
    }

    /// An executable of our own, from one source that needs nothing of LLVM.
    pub fn executable(&self, source: &str, files: Tree) -> Result<PathBuf, MachineFault> {
        let arguments = [vec![source.to_owned()], self.compiler.executable_flags()].concat();
        self.make_ours(source, &Invocation { arguments, files, lent: Vec::new() })
    }

    /// Without an entry, every submission would fail every case.
    fn require_entry(&self) -> Result<(), MachineFault> {
        let sources = self.project.harness.keys().filter(|name| is_source(name));
        let objects = sources.map(|source| Ok((source, self.harness_object(source)?)));
        // Stripped, so that the only names left in it are those that it exports or imports.
        let flags = [self.compiler.executable_flags(), vec!["-shared".into(), "-s".into()]];
        let objects = objects.collect::<Result<Vec<_>, MachineFault>>()?;
        if !objects.is_empty() {
            let alone =
                self.make_ours("the harness", &Invocation::link(objects, flags.concat()))?;
            let alone = std::fs::read(alone).or_machine("read the cache")?;
            if contains(&alone, &format!("\0{ENTRY_PREFIX}")) {
                return Ok(());
            }
        }
        Err(MachineFault::Failed(
            Problem::input("the lab's harness/ is missing, or exports no function to call")
                .help("docs/writing-a-lab.md shows how to define `course_lab_main` there"),
        ))
    }

    fn harness_object(&self, source: &str) -> Result<PathBuf, MachineFault> {
        // Hidden, so that a JIT finds nothing of the harness by searching the process.
        let arguments = ["-fvisibility=hidden", "-c", source];
        self.make_ours(source, &self.compilation(&arguments, self.project.harness.clone()))
    }

    pub(crate) fn compilation(&self, arguments: &[&str], mut files: Tree) -> Invocation {
        let arguments = arguments.iter().copied().map(str::to_owned);
        files.extend(self.project.contract.clone());
        let arguments = self.compiler.compile_flags().into_iter().chain(arguments).collect();
        Invocation { arguments, files, lent: Vec::new() }
    }

    pub(crate) fn key(&self, invocation: &Invocation) -> Key {
        let Invocation { arguments, files, lent } = invocation;
        let lent = lent.iter().map(|(_, entry)| entry.file_name().unwrap_or_default());
        let lent = lent.map(std::ffi::OsStr::as_encoded_bytes);
        self.compiler.key.clone().all(arguments).files(files).all(lent)
    }

    pub(crate) fn make(&self, invocation: &Invocation) -> Made<PathBuf> {
        self.cache.get_or_make(&self.key(invocation), |output| self.invoke(invocation, output))
    }

    /// What is not the student's must build, and is never held against them.
    fn make_ours(&self, name: &str, invocation: &Invocation) -> Result<PathBuf, MachineFault> {
        self.make(invocation)?.map_err(|rejection| {
            let cause = format!("cannot build {name}, which is not the student's:\n{rejection}");
            Problem::machine(cause).help("run `course doctor`").into()
        })
    }
}

fn contains(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}
