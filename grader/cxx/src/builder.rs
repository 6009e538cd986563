//! Turns a submission into a shared library, making only what the cache lacks.
//!
//! Each invocation is a contained job that is given its files and sees no others. The digest of
//! those files is its key, so no edit can go unnoticed and no dependency list has to be trusted.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use contain::{MachineFault, Runner};
use memchr::memmem;
use support::cache::Cache;
use support::{Context, Problem, parallel};

use crate::invoke::{Invocation, Invoker, Made};
use crate::precompiled::{Manner, Object, Precompiler};
use crate::sources::{self, is_source};
use crate::{Compiler, HeaderSet, Observer, Progress, Rejection, Tree, instrument};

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
pub struct Built {
    pub path: PathBuf,
    /// The compiler's, about the student's own files, one line each.
    pub warnings: Vec<String>,
}

/// What is linked with a submission, and how.
struct Ours {
    sources: Tree,
    visibility: Visibility,
    link_flags: Vec<String>,
}

impl Ours {
    fn add(&mut self, sources: [(&str, &str); 2], link_flag: &str) {
        self.sources.extend(sources.map(|(name, source)| (name.into(), source.into())));
        self.link_flags.push(link_flag.into());
    }

    fn compiled(&self) -> impl Iterator<Item = &String> {
        self.sources.keys().filter(|name| is_source(name))
    }
}

#[derive(Clone, Copy)]
enum Visibility {
    /// A JIT finds nothing of it by searching the process.
    Hidden,
    Default,
}

#[derive(Debug)]
pub struct Builder {
    invoker: Invoker,
    harness: Tree,
    shortcuts: Precompiler,
}

impl Builder {
    pub fn new(
        project: Project,
        compiler: Compiler,
        manner: Manner,
        cache: Cache,
        runner: Arc<dyn Runner>,
    ) -> Self {
        let Project { contract, harness, mut precompile } = project;
        if !compiler.is_clang || compiler.is_for_c {
            precompile.clear();
        }
        let invoker = Invoker { compiler, contract, cache, runner };
        Self { shortcuts: Precompiler::new(invoker.clone(), precompile, manner), invoker, harness }
    }

    pub fn compiler(&self) -> &Compiler {
        &self.invoker.compiler
    }

    pub fn cache(&self) -> &Cache {
        &self.invoker.cache
    }

    pub fn runner(&self) -> &dyn Runner {
        &*self.invoker.runner
    }

    /// Makes every header that a submission might use.
    pub fn precompile_all(&self) -> Result<(), Problem> {
        self.shortcuts.precompile_all()
    }

    /// The harness and the sources below `src/` in `submission`, linked.
    pub fn library(&self, submission: &Tree, observer: &Observer<'_>) -> Made<Built> {
        let library = self.shared(submission, Visibility::Hidden, observer)?;
        let names_entry =
            |source: &Vec<u8>| memmem::find(source, ENTRY_PREFIX.as_bytes()).is_some();
        if !submission.values().any(names_entry) {
            self.require_entry()?;
        }
        Ok(library)
    }

    /// The same for `opt`, which looks for its own entry in either.
    pub fn plugin(&self, submission: &Tree, observer: &Observer<'_>) -> Made<Built> {
        self.shared(submission, Visibility::Default, observer)
    }

    fn shared(
        &self,
        submission: &Tree,
        visibility: Visibility,
        observer: &Observer<'_>,
    ) -> Made<Built> {
        let mut ours = Ours {
            sources: self.harness.clone(),
            visibility,
            link_flags: self.compiler().library_flags(),
        };
        let is_sanitized = self.compiler().active_sanitizers().is_some();
        if is_sanitized {
            ours.add(instrument::CHECKS, instrument::CHECKS_LINK_FLAG);
            ours.add(instrument::LEAKS, instrument::LEAKS_LINK_FLAG);
        }
        let library = self.link(&self.shortcuts, submission, &ours, observer)?;
        if library.is_err() && is_sanitized {
            // Otherwise the linker would refuse every submission for them.
            ours.sources.retain(|name, _| name.starts_with("checks/"));
            self.link_alone("the checks", &ours)?;
        }
        Ok(library)
    }

    /// The sources below `src/` in `submission`, which have a `main` of their own.
    pub fn program(&self, submission: &Tree, observer: &Observer<'_>) -> Made<Built> {
        let link_flags = self.compiler().program_flags();
        let mut ours = Ours { sources: Tree::new(), visibility: Visibility::Hidden, link_flags };
        if self.compiler().active_sanitizers().is_some() {
            ours.add(instrument::LEAKS, instrument::LEAKS_LINK_FLAG);
        }
        self.link(&self.shortcuts, submission, &ours, observer)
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
        let mut invoker = self.invoker.clone();
        invoker.compiler.key = invoker.compiler.key.all(&flags);
        invoker.compiler.flags = flags;
        // That system would not link the templates that a warm-up takes out of the object.
        let sets = self.shortcuts.sets.iter().map(HeaderSet::cold).collect();
        let manner = Manner { confirms_errors: false, is_for_debugging: false };
        let made = Precompiler::new(invoker, sets, manner).student_object(source, files, observer);
        Ok(made?.map(|object| (object.path, object.warnings)))
    }

    fn link(
        &self,
        shortcuts: &Precompiler,
        submission: &Tree,
        ours: &Ours,
        observer: &Observer<'_>,
    ) -> Made<Built> {
        let own = submission
            .keys()
            .filter(|name| name.starts_with("src/") && self.compiler().compiles(name));
        let sources: Vec<_> = own.chain(ours.compiled()).collect();
        // The runner bounds the work. A thread that waits for a header leaves its turn to another.
        let objects = parallel::map(sources.len(), &sources, |source| {
            if ours.sources.contains_key(*source) {
                return Ok(Ok(Object::plain(self.our_object(source, ours)?)));
            }
            shortcuts.student_object(source, submission, observer)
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
        let link = Invocation::link(objects.chain(templates).collect(), ours.link_flags.clone());
        match self.invoker.make(&link)? {
            // It may be a template that was left out, which only a plain build can tell.
            Err(rejection)
                if is_quick && shortcuts.manner.confirms_errors && rejection.lacks_a_template() =>
            {
                observer(Progress::FirstErrors(rejection.to_string()));
                let plain = Precompiler::new(self.invoker.clone(), Vec::new(), shortcuts.manner);
                self.link(&plain, submission, ours, observer)
            }
            linked => Ok(linked.map(|path| Built { path, warnings })),
        }
    }

    fn explained(&self, rejection: Rejection, submission: &Tree) -> Rejection {
        let system = self.compiler().llvm.prefix.join("include");
        let miscased = sources::miscased(submission, &self.invoker.contract, &system);
        Rejection {
            miscased: miscased.filter(|(typed, _)| rejection.errors.contains(typed)),
            ..rejection
        }
    }

    /// An executable of our own, from one source that needs nothing of LLVM.
    pub fn executable(&self, source: &str, files: &Tree) -> Result<PathBuf, MachineFault> {
        let arguments = [vec![source.to_owned()], self.compiler().executable_flags()].concat();
        self.invoker
            .make_ours(source, &Invocation { arguments, files: files.clone(), lent: Vec::new() })
    }

    /// Without an entry, every submission would fail every case.
    fn require_entry(&self) -> Result<(), MachineFault> {
        // Stripped, so that the only names left in it are those that it exports or imports.
        let flags = [self.compiler().executable_flags(), vec!["-shared".into(), "-s".into()]];
        let (sources, link_flags) = (self.harness.clone(), flags.concat());
        let harness = Ours { sources, visibility: Visibility::Hidden, link_flags };
        if harness.compiled().next().is_some() {
            let alone = self.link_alone("the harness", &harness)?;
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

    fn link_alone(&self, name: &str, ours: &Ours) -> Result<PathBuf, MachineFault> {
        let mut objects = Vec::new();
        for source in ours.compiled() {
            objects.push((source.clone(), self.our_object(source, ours)?));
        }
        self.invoker.make_ours(name, &Invocation::link(objects, ours.link_flags.clone()))
    }

    fn our_object(&self, source: &str, ours: &Ours) -> Result<PathBuf, MachineFault> {
        let flag = match ours.visibility {
            Visibility::Hidden => "-fvisibility=hidden",
            Visibility::Default => "-fvisibility=default",
        };
        let mut arguments = vec![flag, "-w", "-c", source];
        if self.compiler().is_for_c {
            // Such a lab's flags may name a standard of C, and its link has no C++ library.
            arguments.extend(["-std=c++17", "-fno-exceptions"]);
        }
        let folder = source.split_inclusive('/').next().unwrap_or_default();
        let mut files = ours.sources.clone();
        files.retain(|name, _| name.starts_with(folder));
        self.invoker.make_ours(source, &self.invoker.compilation(&arguments, files))
    }
}
