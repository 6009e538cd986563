//! The one way from a case to its judgement.

use std::sync::Arc;

use contain::{Job, MachineFault, Outcome, Runner};

use crate::case::{Attempt, Case};
use crate::check::Judgement;
use crate::observation::Observation;
use crate::schedule::Schedule;
use crate::workshop::Workshop;
use crate::{Artifact, Lab};

#[derive(Clone, Copy)]
pub(crate) struct Rig<'a> {
    pub lab: &'a Lab,
    pub runner: &'a dyn Runner,
    pub threads: usize,
}

impl<'a> Rig<'a> {
    pub(crate) fn new(lab: &'a Lab, workshop: &'a Workshop) -> Self {
        Self { lab, runner: workshop.builder.runner(), threads: workshop.settings.jobs }
    }

    /// Runs and judges `cases` on what is `built`.
    pub(crate) fn attempt<'c>(
        self,
        built: &Artifact,
        cases: &[Arc<Case<'c>>],
    ) -> Result<Vec<Attempt<'c>>, MachineFault> {
        self.attempt_as(&self.jobs(built, cases), cases, &[], &|_| ())
    }

    pub(crate) fn jobs(self, built: &Artifact, cases: &[Arc<Case<'_>>]) -> Vec<Job> {
        cases.iter().map(|case| self.lab.format.job(built, case)).collect()
    }

    /// Runs `jobs`, those of the lowest `ranks` first, and judges each as its case.
    pub(crate) fn attempt_as<'c>(
        self,
        jobs: &[Job],
        cases: &[Arc<Case<'c>>],
        ranks: &[u8],
        on_done: &(dyn Fn(&Attempt<'c>) + Sync),
    ) -> Result<Vec<Attempt<'c>>, MachineFault> {
        let Self { runner, threads, .. } = self;
        let read = &|at: usize, ran| self.judge(&cases[at], ran);
        let attempts = Schedule { runner, threads, jobs, ranks, read, on_done }.run()?;
        if let Some(failure) = attempts.iter().find(|attempt| attempt.failed()) {
            runner.affords(&failure.case.limits)?;
        }
        Ok(attempts)
    }

    fn judge<'c>(self, case: &Arc<Case<'c>>, ran: Outcome) -> Result<Attempt<'c>, MachineFault> {
        let seen = Observation::new(self.lab.format.observe(case, ran)?, &self.lab.manifest.stderr);
        let mut judgement = Judgement::by_all(&case.checks, &seen, self.runner)?;
        if case.test.waived && !judgement.differences.is_empty() {
            judgement = Judgement::skipped();
        }
        Ok(Attempt { case: case.clone(), seen, judgement })
    }
}
