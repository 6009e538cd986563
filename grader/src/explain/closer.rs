//! Gathers what helps a student and moves no score: the shortest history, the place of a crash,
//! and the notes. Whatever fails here is warned of, and the report goes without it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use contain::MachineFault;
use cxx::sanitizer::{Finding, Places};
use itertools::Itertools;
use support::{Problem, text};

use super::{diagnose, reduce, shrink};
use crate::Artifact;
use crate::case::{Attempt, Case};
use crate::plan::Plan;
use crate::report::{Cause, SHRUNK};
use crate::run::Rig;
use crate::workshop::Workshop;

/// Only the first causes are worth more runs.
const MOST_REFINED: usize = 2;
const MOST_RESOLVED: usize = 4;
const MOST_NOTES: usize = 8;

/// Recording whole stacks takes a case this many times as long.
const FULL_DETAIL_SLOWDOWN: u32 = 5;
/// It can also hang, where a harness lets a JIT register unwind tables.
const FULL_DETAIL_PATIENCE: Duration = Duration::from_secs(15);

pub(crate) struct Explainer<'a> {
    pub plan: &'a Plan<'a>,
    pub workshop: &'a Workshop,
    pub artifact: &'a Artifact,
}

/// A history that was cut.
struct Cut {
    length: usize,
    kept: Vec<usize>,
}

impl<'a> Explainer<'a> {
    /// The causes and the notes. An example among `attempts` may give way to a better one.
    pub(crate) fn explain(&self, attempts: &mut [Attempt<'a>]) -> (Vec<Cause>, Vec<String>) {
        let ids = attempts.iter().map(|attempt| attempt.case.id.clone());
        let indices: BTreeMap<String, usize> = ids.zip(0..).collect();
        let example_of = |cause: &Cause| cause.example.as_ref().map(|id| indices[id]);

        for cause in diagnose::causes(self.plan, attempts).iter().take(MOST_RESOLVED) {
            let mut unresolved: Vec<_> = cause.cases.iter().map(|id| indices[id]).collect();
            unresolved.retain(|at| attempts[*at].finding().is_some_and(|it| it.is_unresolved));
            self.resolve(attempts, &unresolved);
        }
        let (mut cuts, mut ways) = (BTreeMap::new(), BTreeMap::new());
        let first = diagnose::causes(self.plan, attempts).into_iter().take(MOST_REFINED);
        for at in first.filter_map(|cause| example_of(&cause)) {
            cuts.extend(self.shorten(&mut attempts[at]).map(|cut| (at, cut)));
            let still_fails = self.fails_like(&attempts[at]);
            ways.extend(reduce::reduce(&mut attempts[at], still_fails).map(|way| (at, way)));
            let headline = attempts[at].finding().map(Finding::headline);
            if let Some(closer) = self.look_closer(&attempts[at])
                && closer.last().map(Finding::headline) == headline
            {
                attempts[at].seen.findings = closer;
            }
        }

        let Artifact { path, sources, .. } = self.artifact;
        let findings: Vec<_> = attempts.iter().flat_map(|attempt| &attempt.seen.findings).collect();
        let places = Places::look_up(&self.workshop.builder, path, sources, &findings);
        let places = self.or_warn(places).unwrap_or_else(|| Places::unknown(sources));
        let mut causes = diagnose::causes(self.plan, attempts);
        for cause in &mut causes {
            let Some(at) = example_of(cause) else { continue };
            cause.errors = attempts[at].finding().map(|finding| places.tell(finding));
            if self.could_say_more(&attempts[at]) {
                cause.replay_flags.push("--sanitize".into());
            }
            if let Some(way) = ways.get(&at) {
                cause.replay_flags.extend([SHRUNK.into(), way.iter().join(".")]);
            }
            if let Some(Cut { length, kept }) = cuts.get(&at) {
                let steps = text::count(kept.len(), "step");
                let sentence =
                    format!("This history was cut from {length} to the {steps} that show it.");
                cause.help = format!("{} {sentence}", cause.help).trim_start().into();
                cause.replay_flags.extend(["--steps".into(), ranges(kept.iter().map(|at| at + 1))]);
            }
        }
        (causes, self.notes(&findings, &places))
    }

    /// Puts a shorter history in the place of `attempt`'s.
    fn shorten(&self, attempt: &mut Attempt<'a>) -> Option<Cut> {
        let whole = attempt.case.clone();
        let length = whole.recipe.steps.len();
        let mut kept = Vec::from_iter(0..attempt.wrong_step().unwrap_or(length));
        attempt.case = self.plan.shorten(&whole, &kept)?;

        let still_fails = self.fails_like(attempt);
        let trial = |kept: &[usize]| self.plan.shorten(&whole, kept).map(&still_fails);
        // Each trial of a hang would take its whole limit.
        if !attempt.seen.end.is_timeout()
            && let Some(shortest) = shrink::shortest(kept.len(), trial)
        {
            (kept, *attempt) = shortest;
        }
        (kept.len() < length).then_some(Cut { length, kept })
    }

    /// Runs a case, and gives what it did if it fails for the cause that `attempt` has.
    fn fails_like(
        &self,
        attempt: &Attempt<'a>,
    ) -> impl Fn(Arc<Case<'a>>) -> Option<Attempt<'a>> + use<'a> {
        let (hints, artifact) = (self.plan.rubric.hints, self.artifact);
        let (label, _) = diagnose::name(hints, attempt);
        let rig = Rig::new(self.plan.lab, self.workshop);
        move |case| {
            let other = rig.attempt(artifact, &[case]).ok()?.pop();
            other.filter(|it| it.failed() && diagnose::name(hints, it).0 == label)
        }
    }

    fn could_say_more(&self, attempt: &Attempt<'_>) -> bool {
        self.plan.lab.format.product().is_library()
            && attempt.finding().is_some_and(Finding::has_history)
    }

    /// The attempts at `places` crashed alike, beside freed memory. The first stands for them all.
    fn resolve(&self, attempts: &mut [Attempt<'a>], places: &[usize]) {
        let closer = places.first().and_then(|at| self.look_closer(&attempts[*at]));
        let Some(closer) = closer.filter(|it| it.last().is_some_and(Finding::is_fatal)) else {
            return;
        };
        for &at in places {
            attempts[at].seen.findings.clone_from(&closer);
        }
    }

    /// Runs `attempt` again, to learn who freed the memory even if that was inside LLVM.
    fn look_closer(&self, attempt: &Attempt<'_>) -> Option<Vec<Finding>> {
        if !self.could_say_more(attempt) {
            return None;
        }
        let mut artifact = self.artifact.clone();
        let runner = self.or_warn(self.workshop.in_full_detail(&mut artifact.launch))??;
        let mut case = Case::clone(&attempt.case);
        case.limits.cpu *= FULL_DETAIL_SLOWDOWN;
        case.limits.wall = FULL_DETAIL_PATIENCE.min(case.limits.wall * FULL_DETAIL_SLOWDOWN);
        let rig = Rig { lab: self.plan.lab, runner: &*runner, threads: 1 };
        Some(self.or_warn(rig.attempt(&artifact, &[Arc::new(case)]))?.pop()?.seen.findings)
    }

    /// What was seen at run time comes first, and then results that were ignored.
    fn notes(&self, findings: &[&Finding], places: &Places<'_>) -> Vec<String> {
        let harmless = findings.iter().filter(|finding| !finding.is_fatal());
        let seen: BTreeSet<_> = harmless.filter_map(|finding| places.note(finding)).collect();
        let is_ignored_result = |it: &String| it.contains("nodiscard") || it.ends_with("-result]");
        let (ignored, others): (BTreeSet<_>, BTreeSet<_>) =
            self.artifact.warnings.iter().cloned().partition(is_ignored_result);
        let mut notes: Vec<_> = seen.into_iter().chain(ignored).chain(others).collect();
        if notes.len() > MOST_NOTES {
            let more = notes.split_off(MOST_NOTES - 1).len();
            notes.push(format!("and {more} more"));
        }
        notes
    }

    fn or_warn<T>(&self, result: Result<T, MachineFault>) -> Option<T> {
        let warn = self.workshop.settings.warn;
        result
            .map_err(|it| warn(&format!("feedback says less than it could: {}", Problem::from(it))))
            .ok()
    }
}

/// Such as `1,4-6`.
fn ranges(numbers: impl Iterator<Item = usize>) -> String {
    let numbers: Vec<_> = numbers.collect();
    let spell = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(spell).join(",")
}
