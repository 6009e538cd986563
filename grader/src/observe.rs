//! Runs cases, and has FileCheck look at what they printed, in jobs that never meet the student's code.

use std::borrow::Cow;

use contain::{End, Input, Job, MachineFault, Outcome, Program, Signal};
use cxx::sanitizer::{REPORTED, ends_a_report};
use suite::{Project, Verdict};
use support::{Problem, parallel};

use crate::artifact::Launch;
use crate::judge::Attempt;
use crate::lab::manifest::Test;
use crate::lookout::Lookout;
use crate::observation::Observation;
use crate::plan::Case;
use crate::schedule::Schedule;
use crate::{Artifact, Event, Grader, Observer};

impl Grader<'_> {
    pub(crate) fn observe(
        &self,
        artifact: &Artifact,
        cases: &[(&Test, &Case)],
        observer: &Observer<'_>,
        lookout: Option<&Lookout<'_>>,
    ) -> Result<Vec<Observation>, MachineFault> {
        let jobs: Vec<_> = cases.iter().map(|(_, case)| artifact.job(case)).collect();
        let on_done = &|at: usize, outcome: &Outcome| {
            let (test, case) = cases[at];
            if let Some(lookout) = lookout.filter(|it| it.is_waiting())
                && let Ok(seen) = self.read(artifact, case, outcome)
            {
                lookout.see(&Attempt::judged(test, Cow::Borrowed(case), seen));
            }
            observer(Event::Ran { of: jobs.len() });
        };
        let ranks = &lookout.map(|it| it.ranks(cases)).unwrap_or_default();
        let (runner, threads) = (&*self.builder.runner, self.settings.jobs.max(1));
        let outcomes = Schedule { runner, threads, ranks, on_done }.run(&jobs)?;
        let runs: Vec<_> = cases.iter().zip(outcomes).collect();
        let observations = parallel::map(threads, &runs, |((_, case), outcome)| {
            let seen = self.read(artifact, case, outcome)?;
            Ok(Observation { unmet: self.unmet(case, &outcome.stdout)?, ..seen })
        });
        observations.into_iter().collect()
    }

    fn read(
        &self,
        artifact: &Artifact,
        case: &Case,
        outcome: &Outcome,
    ) -> Result<Observation, MachineFault> {
        let verdict = match artifact.launch {
            Launch::Project(_) => {
                Project::check_staging(outcome).map(|()| Verdict::of_report(&outcome.report))?
            }
            _ => None,
        };
        let is_reported = match (&artifact.launch, &verdict) {
            (Launch::Program { .. }, _) => {
                // A pipeline's status may be that of a later part.
                (outcome.end == End::Exited(REPORTED) && case.fixed.status != Some(REPORTED))
                    || ends_a_report(&outcome.stderr)
            }
            (_, Some(Verdict::Failed(failure))) => failure.is_reported,
            _ => false,
        };
        let end = if is_reported { End::Signalled(Signal::ABRT) } else { outcome.end };
        let seen = Observation::new(&Outcome { end, ..outcome.clone() }, &self.lab.manifest.stderr);
        Ok(Observation { verdict, ..seen })
    }

    /// The pattern or the CHECK line that `stdout` does not meet.
    fn unmet(&self, case: &Case, stdout: &[u8]) -> Result<Option<String>, MachineFault> {
        let text = String::from_utf8_lossy(stdout);
        let text = if case.matcher.trims {
            text.trim_end()
        } else {
            text.strip_suffix('\n').unwrap_or(&text)
        };
        if let Some(pattern) = case.matcher.pattern.as_ref().filter(|it| !it.occurs_in(text)) {
            return Ok(Some(format!("(a match of the pattern {})", pattern.as_str())));
        }
        let Some(name) = &case.matcher.check else { return Ok(None) };
        let limits = contain::Limits::from(crate::lab::manifest::Limits::default());
        let mut job = Job::new(Program::Executable(suite::file_check()?), limits);
        job.args = ["--allow-empty", "--dump-input=never", name].map(Into::into).into();
        job.inputs = vec![Input::bytes(name, &self.lab.files()[&format!("inputs/{name}")][..])];
        (job.stdin, job.readable) =
            (stdout.to_vec(), vec![self.builder.compiler().llvm.prefix.clone()]);
        let outcome =
            self.builder.runner.run(&job).or_else(|_| self.builder.runner.run_alone(&job))?;
        let said = String::from_utf8_lossy(&outcome.stderr);
        match outcome.end {
            End::Exited(0) => Ok(None),
            End::Exited(1) => {
                let place = said.split(':').take(2).collect::<Vec<_>>().join(":");
                Ok(Some(format!("{} ({place})", said.lines().nth(1).unwrap_or_default().trim())))
            }
            end => {
                Err(Problem::input(format!("FileCheck {end} on inputs/{name}: {}", said.trim()))
                    .into())
            }
        }
    }
}
