//! Builds a submission, runs the matrix on it and reports.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use contain::{End, MachineFault, Pool, Protections, Runner};
use cxx::sanitizer::Detail;
use cxx::{Builder, Progress, Rejection};
use support::cache::Cache;
use support::{Context, Problem, Result};

use crate::artifact::Launch;
use crate::judge::Attempt;
use crate::lab::Kind;
use crate::lab::manifest::Test;
use crate::lab::transcript::{Run, Transcript};
use crate::lookout::{FEWEST_CASES, Lookout};
use crate::memory::Memory;
use crate::plan::{Case, Plan, Row, Selection};
use crate::verdicts::{Evidence, Verdicts};
use crate::{Artifact, Assessment, Lab, Report, Submission, judge};

/// What the grader needs of the program that it is part of.
pub trait Caller: Debug + Sync {
    /// Its arguments that, followed by a library and a command, run that command on that library.
    fn host(&self, lab: &Lab) -> Vec<String>;

    /// Its arguments that, followed by a library and a case's name, run that case in the open.
    fn replay(&self, lab: &Lab) -> Result<Vec<std::ffi::OsString>>;

    /// Tells of something that failed and changed no verdict.
    fn warn(&self, message: &str);
}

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
    pub(crate) caller: &'a dyn Caller,
    pub(crate) cache: Cache,
    pub(crate) builder: Builder,
    pub(crate) launch: Launch,
    plan: Plan<'a>,
    pub(crate) pool: Arc<Pool>,
    pub(crate) memory: Option<Memory>,
}

impl<'a> Grader<'a> {
    pub fn start(lab: &'a Lab, settings: Settings, caller: &'a dyn Caller) -> Result<Self> {
        let (mut compiler, cache) = (lab.compiler()?, Cache::open()?);
        let jobs = settings.jobs.max(1);
        // A program, or a project's tool, loads the runtime for itself.
        let preloaded =
            compiler.active_sanitizers().filter(|_| matches!(lab.kind(), Kind::Harness));
        // Early, so that the wardens load LLVM while the plan is made.
        let environment = preloaded.map(|it| it.environment(Detail::Quick, None));
        let mut pool = Pool::start(&settings.exe, jobs, environment.unwrap_or_default())?;
        let plan = Plan::new(lab, settings.seed, settings.hidden);
        settings.selection.check(lab, &plan)?;
        if compiler.active_sanitizers().is_some() && pool.protections().is_err() {
            let problem = Problem::machine("their runtime does not start")
                .help("it reserves much address space, so it needs `ulimit -v unlimited`");
            compiler.sanitizers = Some(Err(problem));
            pool = Pool::start(&settings.exe, jobs, Vec::new())?;
        }
        let pool = Arc::new(pool);
        let launch = Launch::of(lab, &compiler, caller)?;
        let builder = Builder::new(lab.project(), compiler, cache.clone(), pool.clone());
        Ok(Self { lab, settings, caller, cache, builder, launch, plan, pool, memory: None })
    }

    /// Its builds show a debugger their variables.
    #[must_use]
    pub fn for_debugging(mut self) -> Self {
        self.builder.is_for_debugging = true;
        self
    }

    /// A grader of other tests on the same build, with the same processes.
    #[must_use]
    pub fn sibling<'b>(&self, lab: &'b Lab, selection: Selection) -> Grader<'b>
    where
        'a: 'b,
    {
        let (compiler, runner) = (self.builder.compiler().clone(), self.builder.runner.clone());
        Grader {
            lab,
            settings: Settings { selection, ..self.settings.clone() },
            caller: self.caller,
            cache: self.cache.clone(),
            builder: Builder::new(lab.project(), compiler, self.cache.clone(), runner),
            launch: self.launch.clone(),
            plan: Plan::new(lab, self.settings.seed, self.settings.hidden),
            pool: self.pool.clone(),
            memory: self.memory.clone(),
        }
    }

    /// Why memory errors go unseen here, if the lab asks for sanitizers and they cannot run.
    pub fn unsanitized(&self) -> Option<Problem> {
        let why = self.builder.compiler().sanitizers.clone()?.err()?;
        let cause =
            format!("memory errors go unchecked, since the sanitizers cannot run: {}", why.cause);
        Some(Problem { cause, ..why })
    }

    pub fn protections(&self) -> Result<Protections> {
        self.pool.protections()
    }

    /// Changes with the lab, the seed, this program or the toolchain.
    pub fn fingerprint(&self) -> String {
        let Settings { exe, seed, hidden, .. } = &self.settings;
        let compiler = self.builder.compiler();
        let toolchain = compiler.key.clone().all(compiler.compile_flags()).to_string();
        self.lab.key().with(format!("{seed} {hidden}")).with(toolchain).stamp(exe).to_string()
    }

    /// An error is our own failure or the machine's, never the submission's.
    pub fn grade(&self, submission: &Submission) -> Result<Report> {
        Ok(self.assess(submission)?.report)
    }

    /// The same, with the notes.
    pub fn assess(&self, submission: &Submission) -> Result<Assessment, MachineFault> {
        self.examine(&self.make(submission, &drop)?, &drop, None)
    }

    /// The same, with the stretch goals too.
    pub fn assess_in_full(&self, submission: &Submission) -> Result<Assessment, MachineFault> {
        let made = self.make(submission, &drop)?;
        let goals = made.as_ref().map_or(Ok(Vec::new()), |artifact| self.goals(artifact))?;
        Ok(Assessment { goals, ..self.examine(&made, &drop, None)? })
    }

    /// Three results, of which only a [`Rejection`] can cost a point.
    pub fn make(
        &self,
        submission: &Submission,
        observer: &Observer<'_>,
    ) -> Result<Result<Artifact, Rejection>, MachineFault> {
        let (files, observer) = (submission.files(), &|progress| match progress {
            Progress::Compiling => observer(Event::Compiling),
            Progress::Precompiling => observer(Event::Precompiling),
            Progress::FirstErrors(errors) => observer(Event::FirstErrors(errors)),
            Progress::Setback(problem) => {
                self.caller.warn(&format!("building is slower: {problem}"));
            }
        });
        let built = match &self.launch {
            Launch::Project(project) => project.build(&self.builder, files, observer),
            Launch::Program { .. } => self.builder.program(files, observer),
            _ => self.builder.library(files, observer),
        };
        Ok(built?.map(|built| Artifact::new(built, files.clone(), self.launch.clone())))
    }

    /// Builds all that is not a student's, so that no submission has to wait for it.
    pub fn fill_cache(&self) -> Result<()> {
        self.unsanitized().map_or(Ok(()), Err)?;
        // Those of a project have its own flags, and are made as the starter is built.
        if !matches!(self.launch, Launch::Project(_)) {
            self.builder.precompile_all()?;
        }
        Ok(self.make(&self.lab.starter()?, &drop).map(drop)?)
    }

    /// Runs and judges the selected cases.
    pub fn examine(
        &self,
        made: &Result<Artifact, Rejection>,
        observer: &Observer<'_>,
        tell_first_failure: Option<&(dyn Fn(String) + Sync)>,
    ) -> Result<Assessment, MachineFault> {
        let cases = self.selected();
        let mut assessment = match made {
            Ok(artifact) => {
                let tell = tell_first_failure.filter(|_| cases.len() >= FEWEST_CASES);
                let lookout = tell.map(|tell| Lookout::new(self, tell));
                let attempts =
                    self.attempt_watched(artifact, &cases, observer, lookout.as_ref())?;
                lookout.inspect(|lookout| lookout.remember(&attempts));
                self.explain(artifact, attempts)?
            }
            Err(rejection) => self.report(Evidence::NotBuilt(rejection, &cases))?.into(),
        };
        if self.lab.is_stretch() {
            assessment = assessment.of_goals();
        }
        Ok(assessment)
    }

    /// Runs the command-line tests on the user's own build of the lab's program.
    pub fn test_executable(&self, path: &Path, observer: &Observer<'_>) -> Result<Report> {
        let program = self.lab.manifest.build.programs.first();
        let mut cases = self.selected();
        cases.retain(|(_, case)| Some(&case.program) == program);
        if cases.is_empty() {
            return Err(Problem::input("none of these tests runs a command line")
                .help("leave out --bin, or select other tests"));
        }
        let artifact = Artifact::at(path.into(), Launch::OwnProgram);
        let attempts = self.attempt_watched(&artifact, &cases, observer, None)?;
        Ok(self.report(Evidence::Attempts(&attempts))?)
    }

    /// What `reference` does in each test that is graded by a transcript, by the test's name.
    pub fn transcripts(&self, reference: &Submission) -> Result<BTreeMap<String, String>> {
        let artifact = self.make(reference, &drop)?.map_err(|rejection| {
            Problem::input(format!("the reference solution does not build:\n{rejection}"))
        })?;
        let rows = self.plan.rows.iter().filter(|row| row.test.needs_transcript());
        rows.map(|row| Ok((row.test.name.clone(), self.transcript(&artifact, row)?))).collect()
    }

    fn transcript(&self, reference: &Artifact, row: &Row<'_>) -> Result<String> {
        let cases: Vec<_> = row.cases.iter().map(|case| (row.test, case)).collect();
        let observations = self.observe(reference, &cases, &drop, None)?;
        let mut transcript = Transcript::default();
        for (case, seen) in row.cases.iter().zip(observations) {
            let unfit = |how: &str| {
                Problem::input(format!("in {}, the reference solution {how}", case.id)).help(
                    format!("the command is `{}`; fix it, its input or lab.yaml", case.command),
                )
            };
            let End::Exited(status) = seen.end else { return Err(unfit(&seen.ending())) };
            if !judge::judge(case, std::slice::from_ref(&case.fixed), &seen).is_empty() {
                return Err(unfit("does not do what lab.yaml expects"));
            }
            let mut streams = seen.streams;
            streams
                .iter_mut()
                .filter(|(name, _)| case.any_order.contains(name))
                .for_each(|(_, lines)| lines.sort());
            let run =
                Run { command: case.recipe.clone(), steps: case.steps.clone(), streams, status };
            transcript.record(&case.mode, run.clone());
            if transcript.run_of(&case.recipe, &case.steps, &case.mode) != Some(&run) {
                return Err(unfit("differs from an earlier case of the same command and steps"));
            }
        }
        Ok(transcript.to_string())
    }

    pub(crate) fn selected(&self) -> Vec<(&Test, &Case)> {
        let is_taken = |(test, case): &(&Test, &Case)| {
            case.is_ready() && self.settings.selection.takes(self.lab, test)
        };
        self.plan.cases_with_tests().filter(is_taken).collect()
    }

    /// Runs and judges `cases`.
    pub(crate) fn attempt<'c>(
        &self,
        artifact: &Artifact,
        cases: &[(&'c Test, &'c Case)],
    ) -> Result<Vec<Attempt<'c>>, MachineFault> {
        self.attempt_watched(artifact, cases, &drop, None)
    }

    fn attempt_watched<'c>(
        &self,
        artifact: &Artifact,
        cases: &[(&'c Test, &'c Case)],
        observer: &Observer<'_>,
        lookout: Option<&Lookout<'_>>,
    ) -> Result<Vec<Attempt<'c>>, MachineFault> {
        let observations = self.observe(artifact, cases, observer, lookout)?;
        let judged = |(&(test, case), seen)| Attempt::judged(test, Cow::Borrowed(case), seen);
        let attempts: Vec<_> = cases.iter().zip(observations).map(judged).collect();
        if let Some(failure) = attempts.iter().find(|attempt| attempt.failed()) {
            self.pool.affords(&failure.case.limits)?;
        }
        Ok(attempts)
    }

    pub(crate) fn report(&self, evidence: Evidence<'_>) -> Result<Report, MachineFault> {
        let verdicts = Verdicts { lab: self.lab, plan: &self.plan, evidence };
        Ok(verdicts.report(self.settings.seed, self.protections()?))
    }
}

// As when it was released. All that it changes is behind a lock, or is replaced whole.
impl std::panic::UnwindSafe for Grader<'_> {}
impl std::panic::RefUnwindSafe for Grader<'_> {}

impl Drop for Grader<'_> {
    /// Last, since in an old machine image even what is needed has long been unused.
    fn drop(&mut self) {
        self.cache.prune();
    }
}
