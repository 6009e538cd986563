//! What every kind of lab has in common.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::path::Path;

use contain::{Job, MachineFault, Outcome};
use cxx::{Builder, Built, Compiler, Made, Observer};
use support::Result;

use crate::case::Case;
use crate::manifest::{Build, Mistakes, Recipe, Test};
use crate::observation::LIBRARY;
use crate::{Artifact, Files, Layout};

/// How a submission is built, and how a case is run on it.
pub(crate) trait Format: Debug + Send + Sync {
    fn layout(&self) -> &Layout;

    fn product(&self) -> Product<'_>;

    /// Fills in what `lab.yaml` need not say.
    fn complete(&self, _build: &mut Build) {}

    /// Notes what is wrong with the case `at`, for this kind of lab.
    fn validate(&self, recipe: &Recipe, at: &str, mistakes: &mut Mistakes<'_>);

    /// Whether `test` may have a name that no file could have.
    fn allows_any_name(&self, _test: &Test) -> bool {
        false
    }

    /// Changes what a plain reading of `lab.yaml` makes of a case.
    fn adapt(&self, _case: &mut Case<'_>) {}

    /// What a working copy holds, besides the lab's documents and the starter.
    fn surroundings(&self) -> Files {
        Files::default()
    }

    /// The runners whose own tests are its cases. Such a test lies among the surroundings.
    fn runners(&self) -> &[&str] {
        &[]
    }

    /// The commands of the tests that those find when `files` are built without the hidden ones.
    fn open_tests(&self, _builder: &Builder, _files: &Files) -> Result<BTreeSet<Vec<String>>> {
        Ok(BTreeSet::new())
    }

    /// Whether the student's own build tells their editor how to compile, so that we need not.
    fn writes_compile_commands(&self) -> bool {
        false
    }

    /// The programs that it needs besides LLVM's, if it needs any.
    fn tools(&self) -> Option<Result<suite::Tools>> {
        None
    }

    /// Builds ahead of time what building the starter would not.
    fn prepare(&self, builder: &Builder) -> Result<()> {
        builder.precompile_all()
    }

    fn build(&self, builder: &Builder, files: &Files, observer: &Observer<'_>) -> Made<Built>;

    /// What the job of each case starts as, for the product at `path`.
    fn launch(&self, compiler: &Compiler, path: &Path) -> Result<Job>;

    /// Adds to `built` whatever else its cases need, that is found by trying it out.
    fn rehearse(&self, _built: &mut Artifact, _: Rehearsal<'_>) -> Result<(), MachineFault> {
        Ok(())
    }

    fn job(&self, built: &Artifact, case: &Case<'_>) -> Job {
        let mut job = case.job_from(&built.launch);
        job.args.extend(case.words());
        job
    }

    /// What `ran` says of the student's code, as if that had been the job's only process.
    fn observe(&self, _case: &Case<'_>, ran: Outcome) -> Result<Outcome, MachineFault> {
        Ok(ran)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Rehearsal<'a> {
    pub builder: &'a Builder,
    /// Where `course` is.
    pub exe: &'a Path,
    pub with_hidden: bool,
}

/// What a build makes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Product<'a> {
    /// What it is called in a working copy's `build/`.
    pub name: &'a str,
    /// Whether `course` itself loads it, and so must have started with the sanitizers.
    pub is_hosted: bool,
    /// Whether a debugger that starts `replay` arrives in the student's code.
    pub is_debuggable: bool,
}

impl Product<'_> {
    /// Whether the process that loads it must start with the sanitizers.
    pub(crate) fn is_library(self) -> bool {
        self.name == LIBRARY
    }
}
