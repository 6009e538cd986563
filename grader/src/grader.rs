//! Builds a submission, runs the matrix on it and reports.

use std::path::Path;

use contain::{Isolation, Job, MachineFault, Program, Protections};
use cxx::{Built, Made, Progress, Rejection};
use support::{Problem, Result};

use crate::calibration::Calibration;
use crate::case::Attempt;
use crate::costs::Costs;
use crate::explain::{Explainer, Lookout, diagnose};
use crate::format::Rehearsal;
use crate::manifest::Part;
use crate::plan::Plan;
use crate::report::{Goal, Report};
use crate::run::Rig;
use crate::workshop::Workshop;
use crate::{Artifact, Event, Lab, Observer, Purpose, Selection, Settings, Submission, verdicts};

/// Grades any number of submissions to one lab, from any number of threads.
///
/// An error of its methods is our own failure or the machine's, and never the submission's.
#[derive(Debug)]
pub struct Grader<'a> {
    pub(crate) lab: &'a Lab,
    pub(crate) workshop: Workshop,
    scored: Plan<'a>,
    bonus: Plan<'a>,
}

impl<'a> Grader<'a> {
    pub fn start(lab: &'a Lab, settings: Settings) -> Result<Self> {
        let [scored, bonus] = [Part::Score, Part::Bonus]
            .map(|part| Plan::new(lab, part, settings.seed, settings.hidden));
        let grader =
            Self { lab, scored: scored?, bonus: bonus?, workshop: Workshop::open(lab, settings)? };
        grader.calibrate(&grader.scored)?;
        grader.calibrate(&grader.bonus)?;
        Ok(grader)
    }

    fn calibrate(&self, plan: &Plan<'_>) -> Result<()> {
        let (Self { lab, workshop, .. }, all) = (self, plan.transformations());
        if all.is_empty() {
            return Ok(());
        }
        let mut reference = None;
        if lab.has_solutions() {
            reference = self.build(&lab.reference(plan.rubric.part)?, &drop)?.ok();
        }
        Calibration { lab, workshop, fingerprint: self.fingerprint(), reference }.run(&all)
    }

    /// The baselines that are known.
    pub fn costs(&self) -> Costs {
        let all = [self.scored.transformations(), self.bonus.transformations()].concat();
        let known = all.into_iter().filter_map(|(case, it)| {
            Some((it.key(&case.command()), (case.id.clone(), it.baseline.get()?.clone())))
        });
        Costs(known.collect())
    }

    pub fn settings(&self) -> &Settings {
        &self.workshop.settings
    }

    /// Why memory errors go unseen here, if the lab asks for sanitizers and they cannot run.
    pub fn unsanitized(&self) -> Option<Problem> {
        let why = self.workshop.builder.compiler().sanitizers.clone()?.err()?;
        Some(why.within("memory errors go unchecked, since the sanitizers cannot run"))
    }

    pub fn protections(&self) -> Protections {
        self.workshop.protections
    }

    /// Changes with the lab, the seed, this program or the toolchain.
    pub fn fingerprint(&self) -> String {
        let Settings { exe, seed, hidden, .. } = self.settings();
        let compiler = self.workshop.builder.compiler();
        let toolchain = compiler.key.clone().all(compiler.compile_flags()).to_string();
        self.lab.key().with(format!("{seed} {hidden}")).with(toolchain).stamp(exe).to_string()
    }

    /// Builds all that is not a student's, so that no submission has to wait for it.
    pub fn fill_cache(&self) -> Result<()> {
        self.unsanitized().map_or(Ok(()), Err)?;
        self.lab.format.prepare(&self.workshop.builder)?;
        Ok(self.build(&self.lab.starter()?, &drop).map(drop)?)
    }

    /// [`Self::build`] and [`Self::examine`], with nobody watching.
    pub fn grade(&self, submission: &Submission, selection: &Selection) -> Result<Report> {
        Ok(self.examine(&self.build(submission, &drop)?, selection, &drop)?)
    }

    /// Three results, of which only a [`Rejection`] can cost a point.
    pub fn build(&self, submission: &Submission, observer: &Observer<'_>) -> Made<Artifact> {
        let (builder, sources) = (&self.workshop.builder, submission.files().clone());
        let built = self.lab.format.build(builder, &sources, &|progress| match progress {
            Progress::Setback(why) => (self.settings().warn)(&format!("building is slower: {why}")),
            other => observer(Event::Building(other)),
        });
        let Built { path, warnings } = match built? {
            Ok(built) => built,
            Err(rejection) => return Ok(Err(rejection)),
        };
        let launch = self.lab.format.launch(builder.compiler(), &path)?;
        let mut artifact = Artifact { sources, warnings, ..Artifact::bare(path, launch) };
        let Settings { exe, hidden, .. } = self.settings();
        self.lab
            .format
            .rehearse(&mut artifact, Rehearsal { builder, exe, with_hidden: *hidden })?;
        Ok(Ok(artifact))
    }

    /// Runs, judges and explains the selected cases.
    pub fn examine(
        &self,
        built: &Result<Artifact, Rejection>,
        selection: &Selection,
        observer: &Observer<'_>,
    ) -> Result<Report, MachineFault> {
        let plan = self.plan(selection.part);
        let cases = plan.selected(selection);
        let artifact = match built {
            Ok(artifact) => artifact,
            Err(rejection) => {
                let ids = cases.iter().map(|case| case.id.clone()).collect();
                let causes = vec![diagnose::rejection(plan.rubric.hints, rejection, ids)];
                return Ok(verdicts::report(plan, None, causes, self.protections()));
            }
        };

        let is_awaited =
            self.settings().purpose == Purpose::Practice && cases.len() >= Lookout::FEWEST_CASES;
        let lookout = is_awaited.then(|| Lookout::new(plan, self.workshop.builder.cache()));
        let ranks = lookout.as_ref().map(|it| it.ranks(&cases)).unwrap_or_default();
        let jobs = self.rig().jobs(artifact, &cases);
        let mut attempts = self.rig().attempt_as(&jobs, &cases, &ranks, &|attempt| {
            if let Some(lookout) = &lookout {
                lookout.see(attempt, observer);
            }
            observer(Event::Ran { of: cases.len() });
        })?;
        if let Some(lookout) = lookout {
            lookout.remember(&attempts);
        }

        let explainer = Explainer { plan, workshop: &self.workshop, artifact };
        let (causes, notes) = explainer.explain(&mut attempts);
        Ok(Report { notes, ..verdicts::report(plan, Some(&attempts), causes, self.protections()) })
    }

    /// Tries the first case of each bonus requirement, and the rest if that passes. One that fails
    /// with a brief hint was not attempted, and is left out.
    pub fn goals(&self, built: &Result<Artifact, Rejection>) -> Result<Vec<Goal>, MachineFault> {
        let Ok(artifact) = built else { return Ok(Vec::new()) };
        let mut attempts = Vec::new();
        for goal in self.bonus.rubric.requirements {
            let mut cases = self.bonus.selected(&Selection::all(Part::Bonus));
            cases.retain(|case| case.requirements().contains(&goal.id));
            let (first, rest) = cases.split_at(cases.len().min(1));
            let mut tried = self.rig().attempt(artifact, first)?;
            if !tried.iter().any(Attempt::failed) {
                tried.extend(self.rig().attempt(artifact, rest)?);
            }
            attempts.extend(tried);
        }
        let hints = self.bonus.rubric.hints;
        let is_brief = |label: &String| hints.iter().any(|hint| hint.brief && hint.cause == *label);
        let mut goals = self.report(Part::Bonus, &attempts).goals;
        goals.retain(|goal| !goal.cause.as_ref().is_some_and(is_brief));
        Ok(goals)
    }

    /// Runs the command-line tests on the user's own build of the lab's program, which may need
    /// anything on their machine.
    pub fn examine_executable(
        &self,
        path: &Path,
        selection: &Selection,
        observer: &Observer<'_>,
    ) -> Result<Report> {
        let mut cases = self.plan(selection.part).selected(selection);
        let program = self.lab.manifest.build.programs.first();
        cases.retain(|case| Some(&case.recipe.run.program) == program);
        let Some(first) = cases.first() else {
            return Err(Problem::input("none of these tests runs a command line")
                .help("leave out --bin, or select other tests"));
        };
        let text = |word: std::ffi::OsString| word.into_string().ok();
        let env = std::env::vars_os().filter_map(|(name, value)| text(name).zip(text(value)));
        let launch = Job {
            env: env.filter(|(name, _)| name != "PWD").collect(),
            isolation: Isolation::LimitsOnly,
            ..Job::new(Program::Executable(path.into()), first.limits)
        };
        let jobs =
            cases.iter().map(|it| Job { args: it.words().split_off(1), ..it.job_from(&launch) });
        let on_done = &|_: &Attempt<'_>| observer(Event::Ran { of: cases.len() });
        let attempts = self.rig().attempt_as(&Vec::from_iter(jobs), &cases, &[], on_done)?;
        Ok(self.report(selection.part, &attempts))
    }

    pub(crate) fn plan(&self, part: Part) -> &Plan<'a> {
        match part {
            Part::Score => &self.scored,
            Part::Bonus => &self.bonus,
        }
    }

    pub(crate) fn rig(&self) -> Rig<'_> {
        Rig::new(self.lab, &self.workshop)
    }

    /// With causes that no further run has explained.
    pub(crate) fn report(&self, part: Part, attempts: &[Attempt<'_>]) -> Report {
        let plan = self.plan(part);
        verdicts::report(plan, Some(attempts), diagnose::causes(plan, attempts), self.protections())
    }
}
