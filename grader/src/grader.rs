//! Builds a submission, runs the matrix on it and reports.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use contain::{End, Protections};
use support::{Context, Problem, Result};

use crate::build::{Builder, Built, Compiler};
use crate::cache::Cache;
use crate::matrix::{Matrix, Subject};
use crate::plan::{Case, Plan, Selection};
use crate::pool::Pool;
use crate::transcript::Transcript;
use crate::verdicts::{Evidence, Verdicts};
use crate::{Lab, Report, Submission, judge, observation};

#[derive(Debug, Clone)]
pub struct Settings {
    /// The `course` program, which hosts each case.
    pub exe: PathBuf,
    /// How many compilers and cases may run at once.
    pub jobs: usize,
    pub seed: u64,
    /// Whether hidden tests take part.
    pub hidden: bool,
    pub selection: Selection,
}

impl Settings {
    /// This program, every core, the lab's own seed and all of its visible tests.
    pub fn new(lab: &Lab) -> Result<Self> {
        Ok(Self {
            exe: std::env::current_exe().or_machine("find this program")?,
            jobs: std::thread::available_parallelism().map_or(1, usize::from),
            seed: lab.manifest.seed,
            hidden: false,
            selection: Selection::default(),
        })
    }
}

/// What happens on the way to a report.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    Compiling,
    /// A header is being precompiled, which is slow and happens once.
    Precompiling,
    /// A file did not compile through a precompiled header. A plain compile will decide.
    FirstErrors(String),
    Ran {
        of: usize,
    },
}

pub type Observer<'a> = dyn Fn(Event) + Sync + 'a;

/// Grades any number of submissions to one lab, from any number of threads.
#[derive(Debug)]
pub struct Grader<'a> {
    pub(crate) lab: &'a Lab,
    pub(crate) settings: Settings,
    pub(crate) cache: Cache,
    plan: Plan<'a>,
    pool: Pool,
    compiler: Compiler,
}

impl<'a> Grader<'a> {
    pub fn new(lab: &'a Lab, settings: Settings) -> Result<Self> {
        // First, so that the wardens load LLVM while the rest is got ready.
        let pool = Pool::start(&settings.exe, settings.jobs.max(1))?;
        let plan = Plan::new(lab, settings.seed, settings.hidden);
        settings.selection.check(lab, &plan)?;
        let compiler = Compiler::find(&lab.manifest.build)?;
        let cache = Cache::open()?;
        Ok(Self { lab, settings, cache, plan, pool, compiler })
    }

    pub fn protections(&self) -> Result<Protections> {
        self.pool.protections()
    }

    /// Changes with the lab, the seed, this program or the toolchain.
    pub fn fingerprint(&self) -> String {
        let Settings { exe, seed, hidden, .. } = &self.settings;
        let toolchain = self.compiler.key.to_string();
        self.lab.key().add(format!("{seed} {hidden}")).add(toolchain).stamp(exe).to_string()
    }

    /// An error is our own failure or the machine's, never the submission's.
    pub fn grade(&self, submission: &Submission) -> Result<Report> {
        self.test(&self.build(submission, &drop)?, &drop)
    }

    pub fn build(&self, submission: &Submission, observer: &Observer<'_>) -> Result<Built> {
        self.builder(observer).library(submission)
    }

    /// Builds all that is not a student's, so that no submission has to wait for it.
    pub fn fill_cache(&self) -> Result<()> {
        self.builder(&drop).precompile_all()?;
        self.build(&self.lab.starter()?, &drop).map(drop)
    }

    pub fn test(&self, built: &Built, observer: &Observer<'_>) -> Result<Report> {
        match built {
            Ok(library) => self.run(Subject::Library(library), self.selected(), observer),
            Err(errors) => self.report(self.selected(), &Evidence::NotBuilt(errors)),
        }
    }

    /// Runs the command-line tests on the user's own build of the lab's program.
    pub fn test_executable(&self, path: &Path, observer: &Observer<'_>) -> Result<Report> {
        let program = self.lab.manifest.build.programs.first();
        let mut cases = self.selected();
        cases.retain(|case| Some(&case.program) == program);
        if cases.is_empty() {
            return Err(Problem::input("none of these tests runs a command line")
                .help("leave out --bin, or select other tests"));
        }
        self.run(Subject::Executable(path), cases, observer)
    }

    /// What `reference` does in each test that is graded by a transcript, by the test's name.
    pub fn transcripts(&self, reference: &Submission) -> Result<BTreeMap<String, String>> {
        let library = self.build(reference, &drop)?.map_err(|errors| {
            Problem::input(format!("the reference solution does not build:\n{errors}"))
        })?;
        let mut transcripts = BTreeMap::new();
        for row in self.plan.rows.iter().filter(|row| row.test.needs_transcript()) {
            let cases: Vec<&Case> = row.cases.iter().collect();
            let observations = self.matrix(Subject::Library(&library), &drop).run(&cases)?;
            let mut transcript = Transcript::default();
            for (case, seen) in cases.into_iter().zip(&observations) {
                let unfit = |how: String| {
                    Problem::input(format!("in {}, the reference solution {how}", case.id)).help(
                        format!("the command is `{}`; fix it, its input or lab.yaml", case.command),
                    )
                };
                let End::Exited(status) = seen.end else {
                    return Err(unfit(observation::describe(seen.end)));
                };
                transcript.record(case, status, seen);
                if !judge::judge(case, std::slice::from_ref(&case.fixed), seen).is_empty() {
                    return Err(unfit("does not do what lab.yaml expects".to_owned()));
                }
            }
            transcripts.insert(row.test.name.clone(), transcript.to_string());
        }
        Ok(transcripts)
    }

    pub(crate) fn builder<'b>(&'b self, observer: &'b Observer<'b>) -> Builder<'b> {
        let Self { lab, compiler, cache, pool, .. } = self;
        Builder { lab, compiler, cache, pool, observer }
    }

    fn matrix<'m>(&'m self, subject: Subject<'m>, observer: &'m Observer<'m>) -> Matrix<'m> {
        Matrix { lab: self.lab, pool: &self.pool, subject, observer }
    }

    fn selected(&self) -> Vec<&Case> {
        let rows = self.plan.rows.iter();
        let rows = rows.filter(|row| self.settings.selection.takes(self.lab, row.test));
        rows.flat_map(|row| &row.cases).filter(|case| case.is_ready()).collect()
    }

    fn run(
        &self,
        subject: Subject<'_>,
        cases: Vec<&Case>,
        observer: &Observer<'_>,
    ) -> Result<Report> {
        let observations = self.matrix(subject, observer).run(&cases)?;
        self.report(cases, &Evidence::Observed(&observations))
    }

    fn report(&self, cases: Vec<&Case>, evidence: &Evidence<'_>) -> Result<Report> {
        let verdicts = Verdicts::new(self.lab, &self.plan, cases, evidence);
        Ok(verdicts.report(self.settings.seed, self.protections()?))
    }
}

impl Drop for Grader<'_> {
    /// Last, since in an old machine image even what is needed has long been unused.
    fn drop(&mut self) {
        self.cache.prune();
    }
}
