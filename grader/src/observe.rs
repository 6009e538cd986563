//! Runs cases, and has FileCheck look at what they printed, in jobs that never meet the student's code.

use contain::{End, Input, Job, MachineFault, Outcome, Program, Signal};
use cxx::sanitizer::{REPORTED, ends_a_report};
use suite::{Project, Verdict};
use support::{Problem, parallel};

use crate::artifact::Launch;
use crate::observation::Observation;
use crate::plan::Case;
use crate::schedule::Schedule;
use crate::{Artifact, Event, Grader, Observer};

impl Grader<'_> {
    pub(crate) fn observe<'c>(
        &self,
        artifact: &Artifact,
        cases: impl Iterator<Item = &'c Case>,
        observer: &Observer<'_>,
    ) -> Result<Vec<Observation>, MachineFault> {
        let (cases, jobs): (Vec<_>, Vec<_>) = cases.map(|case| (case, artifact.job(case))).unzip();
        let on_done = || observer(Event::Ran { of: jobs.len() });
        let threads = self.settings.jobs.max(1);
        let outcomes =
            Schedule { runner: &*self.builder.runner, threads, on_done: &on_done }.run(&jobs)?;
        let runs: Vec<_> = cases.into_iter().zip(outcomes).collect();
        parallel::map(threads, &runs, |(case, outcome)| self.read(artifact, case, outcome))
            .into_iter()
            .collect()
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
        Ok(Observation { verdict, unmet: self.unmet(case, &outcome.stdout)?, ..seen })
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
