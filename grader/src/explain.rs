//! Gathers what helps a student and moves no score: the shortest history, the place of a crash,
//! and the notes. Whatever fails here is warned of, and the report goes without it.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use contain::{MachineFault, Pool, Runner};
use cxx::sanitizer::{Detail, Finding, Places};
use support::{Problem, text};

use crate::artifact::Launch;
use crate::judge::{Attempt, Difference};
use crate::observation::Observation;
use crate::plan::Case;
use crate::verdicts::Evidence;
use crate::{Artifact, Assessment, Grader, diagnose, shrink};

/// Only the first causes are worth more runs.
const MOST_REFINED: usize = 2;
const MOST_NOTES: usize = 8;

/// Recording whole stacks takes a case this many times as long.
const FULL_DETAIL_SLOWDOWN: u32 = 5;

impl Grader<'_> {
    pub(crate) fn explain(
        &self,
        artifact: &Artifact,
        mut attempts: Vec<Attempt<'_>>,
    ) -> Result<Assessment, MachineFault> {
        let causes = self.report(Evidence::Attempts(&attempts))?.causes;
        let mut shortened = Vec::new();
        for id in causes.iter().take(MOST_REFINED).filter_map(|cause| cause.example.as_ref()) {
            for attempt in attempts.iter_mut().filter(|attempt| attempt.case.id == *id) {
                let length = attempt.case.steps.len();
                shortened.extend(self.shorten(artifact, attempt).map(|kept| (id, length, kept)));
                self.or_warn(self.look_closer(artifact, attempt));
            }
        }

        let mut assessment = Assessment::from(self.report(Evidence::Attempts(&attempts))?);
        let findings: Vec<_> = attempts.iter().flat_map(|attempt| &attempt.seen.findings).collect();
        let places = Places::look_up(&self.builder, artifact.path(), &artifact.sources, &findings);
        let places = self.or_warn(places).unwrap_or_else(|| Places::unknown(&artifact.sources));
        for cause in &mut assessment.report.causes {
            let example = attempts.iter().find(|it| Some(&it.case.id) == cause.example.as_ref());
            let Some(example @ Attempt { case, .. }) = example else { continue };
            let flags = assessment.replay_flags.entry(case.id.clone()).or_default();
            if let Some(finding) = example.finding() {
                cause.errors = Some(places.tell(finding));
                let is_library = matches!(artifact.launch, Launch::Library(_));
                flags.extend((is_library && finding.has_history()).then(|| "--sanitize".into()));
            }
            if let Some((_, length, kept)) = shortened.iter().find(|(id, ..)| **id == case.id) {
                let (steps, places) =
                    (text::count(kept.len(), "step"), kept.iter().map(|at| at + 1));
                let sentence =
                    format!("This history was cut from {length} to the {steps} that show it.");
                cause.help = format!("{} {sentence}", cause.help).trim_start().into();
                flags.extend(["--steps".into(), ranges(places)]);
            }
        }
        assessment.is_debuggable = !matches!(artifact.launch, Launch::Project(_));
        assessment.notes = self.notes(artifact, &findings, &places);
        Ok(assessment)
    }

    /// Puts a shorter history in the place of `attempt`'s, and returns which steps it keeps.
    fn shorten(&self, artifact: &Artifact, attempt: &mut Attempt<'_>) -> Option<Vec<usize>> {
        let (test, (label, _)) = (attempt.test, diagnose::name(self.lab, attempt));
        let with_steps =
            |kept: &[usize]| attempt.case.with_steps(self.lab, test, self.settings.seed, kept);
        let length = match attempt.differences[0] {
            Difference::Step { number, .. } => number,
            _ => attempt.case.steps.len(),
        };
        let still_fails = |case: Case| {
            let shorter = Attempt::judged(
                test,
                Cow::Owned(case.clone()),
                self.see(&*self.builder.runner, artifact, &case).ok()?,
            );
            (shorter.failed() && diagnose::name(self.lab, &shorter).0 == label).then_some(shorter)
        };
        let start = Vec::from_iter(0..length);
        let cut = with_steps(&start)?;
        // Each trial of a hang would take its whole limit.
        let shortest = (!attempt.seen.end.is_timeout())
            .then(|| shrink::shortest(length, |kept| with_steps(kept).map(still_fails)));
        let (kept, shorter) = shortest
            .flatten()
            .unwrap_or_else(|| (start, Attempt { case: Cow::Owned(cut), ..attempt.clone() }));
        let is_shorter = kept.len() < attempt.case.steps.len();
        *attempt = shorter;
        is_shorter.then_some(kept)
    }

    /// Runs `attempt` again, to learn who freed the memory even if that was inside LLVM.
    fn look_closer(
        &self,
        artifact: &Artifact,
        attempt: &mut Attempt<'_>,
    ) -> Result<(), MachineFault> {
        let is_brief = matches!(artifact.launch, Launch::Library(_));
        let finding = attempt.finding().filter(|finding| is_brief && finding.has_history());
        let Some((finding, sanitizers)) = finding.zip(self.builder.compiler().active_sanitizers())
        else {
            return Ok(());
        };
        let pool = Pool::start(&self.settings.exe, 1, sanitizers.environment(Detail::Full, None))?;
        let mut case = attempt.case.clone().into_owned();
        case.limits.cpu *= FULL_DETAIL_SLOWDOWN;
        case.limits.wall *= FULL_DETAIL_SLOWDOWN;
        let closer = self.see(&*self.runner(Arc::new(pool)), artifact, &case)?;
        if closer.fatal_finding().map(Finding::headline) == Some(finding.headline()) {
            attempt.seen.findings = closer.findings;
        }
        Ok(())
    }

    fn see(
        &self,
        runner: &dyn Runner,
        artifact: &Artifact,
        case: &Case,
    ) -> Result<Observation, MachineFault> {
        let job = artifact.job(case);
        let outcome = runner.run(&job).or_else(|_| runner.run_alone(&job))?;
        Ok(Observation::new(&outcome, &self.lab.manifest.stderr))
    }

    /// What was seen at run time comes first, and then results that were ignored.
    fn notes(
        &self,
        artifact: &Artifact,
        findings: &[&Finding],
        places: &Places<'_>,
    ) -> Vec<String> {
        let seen = findings.iter().filter(|it| !it.is_fatal()).filter_map(|it| places.note(it));
        let (ignored, others): (BTreeSet<_>, BTreeSet<_>) =
            artifact.warnings.iter().cloned().partition(|warning| {
                warning.contains("nodiscard") || warning.ends_with("-result]")
            });
        let mut notes: Vec<_> =
            BTreeSet::from_iter(seen).into_iter().chain(ignored).chain(others).collect();
        if notes.len() > MOST_NOTES {
            let more = notes.split_off(MOST_NOTES - 1).len();
            notes.push(format!("and {more} more"));
        }
        notes
    }

    fn or_warn<T>(&self, result: Result<T, MachineFault>) -> Option<T> {
        let warn = |fault| {
            self.caller
                .warn(&format!("feedback says less than it could: {}", Problem::from(fault)));
        };
        result.map_err(warn).ok()
    }
}

/// Such as `1,4-6`.
fn ranges(numbers: impl Iterator<Item = usize>) -> String {
    let numbers: Vec<_> = numbers.collect();
    let spell = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(spell).collect::<Vec<_>>().join(",")
}
