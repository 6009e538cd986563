//! Turns a submission into a shared library, making only what the cache lacks.
//!
//! Each invocation is a contained job that is given its files and sees no others. The digest of
//! those files is its key, so no edit can go unnoticed and no dependency list has to be trusted.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use contain::{MachineFault, Runner};
use memchr::memmem;
use support::cache::{Cache, Key};
use support::{Context, Problem, parallel};

use crate::invoke::{Invocation, Made};
use crate::precompiled::Object;
use crate::sources::{self, is_source};
use crate::{Compiler, HeaderSet, Rejection, Tree, sanitizer};

/// What a host looks for in a library has a name that starts so.
const ENTRY_PREFIX: &str = "course_lab_";

/// What is the same for every submission. Names are from the folder that holds `src/`.
#[derive(Debug, Clone)]
pub struct Project {
    /// Below `include/`.
    pub contract: Tree,
    /// Below `harness/`, and linked with each submission.
    pub harness: Tree,
    /// The most useful first.
    pub precompile: Vec<HeaderSet>,
}

#[derive(Debug, Clone)]
pub struct Library {
    pub path: PathBuf,
    /// The compiler's, about the student's own files, one line each.
    pub warnings: Vec<String>,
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

pub type Observer<'a> = dyn Fn(Progress) + Sync + 'a;

#[derive(Debug)]
pub struct Builder {
    pub(crate) project: Project,
    pub(crate) compiler: Compiler,
    pub cache: Cache,
    pub runner: Arc<dyn Runner>,
    /// Whether an error through a precompiled header is confirmed by a plain compile.
    pub confirms_errors: bool,
    /// Whether a debugger is to see variables, which slows a quick compile.
    pub is_for_debugging: bool,
    /// The sets of headers that could not be precompiled, so that each is tried once.
    pub(crate) given_up: Mutex<BTreeSet<HeaderSet>>,
}

impl Builder {
    pub fn new(
        project: Project,
        compiler: Compiler,
        cache: Cache,
        runner: Arc<dyn Runner>,
    ) -> Self {
        let (confirms_errors, is_for_debugging, given_up) = (true, false, Mutex::default());
        Self { project, compiler, cache, runner, confirms_errors, is_for_debugging, given_up }
    }

    pub fn compiler(&self) -> &Compiler {
        &self.compiler
    }

    /// The harness and the sources below `src/` in `submission`, linked.
    pub fn library(&self, submission: &Tree, observer: &Observer<'_>) -> Made<Library> {
        let mut ours = self.project.harness.clone();
        let mut link_flags = self.compiler.library_flags();
        if self.compiler.active_sanitizers().is_some() {
            ours.insert(sanitizer::CHECKS.0.into(), sanitizer::CHECKS.1.into());
            link_flags.push(sanitizer::CHECKS_LINK_FLAG.into());
        }
        let library = self.link(submission, &ours, link_flags.clone(), observer)?;
        if library.is_err() && ours.contains_key(sanitizer::CHECKS.0) {
            let checks = self.our_object(sanitizer::CHECKS.0, &ours)?;
            self.links_alone(sanitizer::CHECKS.0, checks, link_flags)?;
        }
        let names_entry =
            |source: &Vec<u8>| memmem::find(source, ENTRY_PREFIX.as_bytes()).is_some();
        if !submission.values().any(names_entry) {
            self.require_entry()?;
        }
        Ok(library)
    }

    /// The sources below `src/` in `submission`, which have a `main` of their own.
    pub fn program(&self, submission: &Tree, observer: &Observer<'_>) -> Made<Library> {
        self.link(submission, &Tree::new(), self.compiler.program_flags(), observer)
    }

    /// The object that another build system would make of `source` with `flags`, and the warnings.
    /// That system is to decide whether an error is real.
    pub fn object_with(
        &self,
        flags: Vec<String>,
        source: &str,
        files: &Tree,
        observer: &Observer<'_>,
    ) -> Made<(PathBuf, Vec<String>)> {
        let mut compiler = self.compiler.clone();
        (compiler.key, compiler.flags) = (compiler.key.all(&flags), flags);
        let mut like = self.with(compiler);
        // That system would not link the templates that a warm-up takes out of the object.
        like.project.precompile.iter_mut().for_each(|set| set.warm_up.clear());
        let made = Self { confirms_errors: false, ..like }.student_object(source, files, observer);
        Ok(made?.map(|object| (object.path, object.warnings)))
    }

    fn with(&self, compiler: Compiler) -> Self {
        Self::new(self.project.clone(), compiler, self.cache.clone(), self.runner.clone())
    }

    fn link(
        &self,
        submission: &Tree,
        ours: &Tree,
        link_flags: Vec<String>,
        observer: &Observer<'_>,
    ) -> Made<Library> {
        let own = submission
            .keys()
            .filter(|name| name.starts_with("src/") && self.compiler.compiles(name));
        let sources: Vec<_> = own.chain(ours.keys().filter(|name| is_source(name))).collect();
        // The runner bounds the work. A thread that waits for a header leaves its turn to another.
        let objects =
            parallel::map(sources.len(), &sources, |source| match ours.contains_key(*source) {
                true => self.our_object(source, ours).map(|path| Ok(Object::plain(path))),
                false => self.student_object(source, submission, observer),
            });
        // A fault anywhere outweighs a rejection, which it may have caused.
        let objects = objects.into_iter().collect::<Result<Vec<_>, _>>()?;
        let objects: Vec<Object> = match objects.into_iter().collect() {
            Ok(compiled) => compiled,
            Err(rejection) => return Ok(Err(self.explained(rejection, submission))),
        };
        let warnings = objects.iter().flat_map(|object| object.warnings.clone()).collect();
        let templates = BTreeSet::from_iter(objects.iter().filter_map(|it| it.templates.clone()));
        let is_quick = !templates.is_empty();
        let templates = (1..).map(|number| format!("templates{number}")).zip(templates);
        let objects = sources.into_iter().cloned().zip(objects.into_iter().map(|it| it.path));
        let link = Invocation::link(objects.chain(templates).collect(), link_flags.clone());
        match self.make(&link)? {
            // It may be a template that was left out, which only a plain build can tell.
            Err(rejection) if is_quick && self.confirms_errors && rejection.lacks_a_template() => {
                observer(Progress::FirstErrors(rejection.to_string()));
                let mut plain = self.with(self.compiler.clone());
                plain.project.precompile.clear();
                plain.link(submission, ours, link_flags, observer)
            }
            linked => Ok(linked.map(|path| Library { path, warnings })),
        }
    }

    fn explained(&self, rejection: Rejection, submission: &Tree) -> Rejection {
        let system = self.compiler.llvm.prefix.join("include");
        let miscased = sources::miscased(submission, &self.project.contract, &system);
        Rejection {
            miscased: miscased.filter(|(typed, _)| rejection.errors.contains(typed)),
            ..rejection
        }
    }

    /// An executable of our own, from one source that needs nothing of LLVM.
    pub fn executable(&self, source: &str, files: Tree) -> Result<PathBuf, MachineFault> {
        let arguments = [vec![source.to_owned()], self.compiler.executable_flags()].concat();
        self.make_ours(source, &Invocation { arguments, files, lent: Vec::new() })
    }

    /// Without an entry, every submission would fail every case.
    fn require_entry(&self) -> Result<(), MachineFault> {
        let harness = &self.project.harness;
        let sources = harness.keys().filter(|name| is_source(name));
        let objects = sources.map(|source| Ok((source.clone(), self.our_object(source, harness)?)));
        // Stripped, so that the only names left in it are those that it exports or imports.
        let flags = [self.compiler.executable_flags(), vec!["-shared".into(), "-s".into()]];
        let objects = objects.collect::<Result<Vec<_>, MachineFault>>()?;
        if !objects.is_empty() {
            let alone =
                self.make_ours("the harness", &Invocation::link(objects, flags.concat()))?;
            let alone = std::fs::read(alone).or_machine("read the cache")?;
            if memmem::find(&alone, format!("\0{ENTRY_PREFIX}").as_bytes()).is_some() {
                return Ok(());
            }
        }
        Err(MachineFault::Failed(
            Problem::input("the lab's harness/ is missing, or exports no function to call")
                .help("docs/writing-a-lab.md shows how to define `course_lab_main` there"),
        ))
    }

    /// Otherwise the linker would refuse every submission for it.
    pub(crate) fn links_alone(
        &self,
        source: &str,
        object: PathBuf,
        flags: Vec<String>,
    ) -> Result<(), MachineFault> {
        self.make_ours(source, &Invocation::link(vec![(source.into(), object)], flags)).map(drop)
    }

    fn our_object(&self, source: &str, ours: &Tree) -> Result<PathBuf, MachineFault> {
        // Hidden, so that a JIT finds nothing of the harness by searching the process.
        let arguments = ["-fvisibility=hidden", "-w", "-c", source];
        let folder = source.split_inclusive('/').next().unwrap_or_default();
        let mut files = ours.clone();
        files.retain(|name, _| name.starts_with(folder));
        self.make_ours(source, &self.compilation(&arguments, files))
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
        self.cache.get_or_make(&self.key(invocation), |output| {
            Ok(self.invoke(invocation, output)?.map(drop))
        })
    }

    /// What is not the student's must build, and is never held against them.
    fn make_ours(&self, name: &str, invocation: &Invocation) -> Result<PathBuf, MachineFault> {
        self.make(invocation)?.map_err(|rejection| {
            let cause = format!("cannot build {name}, which is not the student's:\n{rejection}");
            Problem::machine(cause).help("run `course doctor`").into()
        })
    }
}
