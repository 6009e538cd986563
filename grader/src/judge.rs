//! Compares what a case did with what it had to do. A case passes only on positive evidence.

use std::borrow::Cow;

use contain::End;
use cxx::sanitizer::Finding;
use serde::{Deserialize, Serialize};
use suite::{Failure, Verdict};
use support::text::clip;

use crate::lab::Step;
use crate::lab::manifest::Test;
use crate::observation::{NO_NEWLINE, Observation, STDOUT};
use crate::plan::{Case, Expected};

/// Only this much of a wrong stream is kept beyond what was expected of it.
const SURPLUS_LINES: usize = 20;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Difference {
    /// The first step that went wrong. With no `actual`, the process ended during it.
    Step {
        number: usize,
        action: String,
        expected: String,
        actual: Option<String>,
    },
    Ending {
        expected: Option<u8>,
        actual: String,
    },
    Lines {
        stream: String,
        expected: Vec<String>,
        actual: Vec<String>,
    },
}

/// A case and what it did.
#[derive(Debug, Clone)]
pub struct Attempt<'a> {
    pub test: &'a Test,
    /// The plan's, or a shorter one that stands for it.
    pub case: Cow<'a, Case>,
    pub seen: Observation,
    /// None, if it passed.
    pub differences: Vec<Difference>,
}

impl<'a> Attempt<'a> {
    pub fn judged(test: &'a Test, case: Cow<'a, Case>, seen: Observation) -> Self {
        let expected = case.expected.as_deref().expect("only ready cases are run");
        Self { differences: judge(&case, expected, &seen), test, case, seen }
    }

    /// The one that ended the process, unless something else had gone wrong before.
    pub fn finding(&self) -> Option<&Finding> {
        let ended = self.differences.iter().any(|it| matches!(it, Difference::Ending { .. }));
        self.seen.fatal_finding().filter(|_| ended)
    }

    pub fn is_skipped(&self) -> bool {
        !self.failed() && self.seen.verdict == Some(Verdict::Skipped)
    }

    pub fn failed(&self) -> bool {
        !self.differences.is_empty()
    }
}

/// What went wrong, the most telling first. Nothing, if the case passed.
pub fn judge(case: &Case, expected: &[Expected], seen: &Observation) -> Vec<Difference> {
    let ending = |expected| Difference::Ending { expected, actual: seen.ending() };
    let ended_wrongly = |expected: &&Expected| match seen.end {
        End::Exited(status) => expected.status.is_some_and(|wanted| wanted != status),
        End::Signalled(_) | End::Exceeded(_) => true,
    };
    if let Some(may_skip) = case.may_skip {
        let step = |action: &str, expected: &str, actual: &str| Difference::Step {
            number: 1,
            action: action.into(),
            expected: expected.into(),
            actual: Some(actual.into()),
        };
        return match &seen.verdict {
            Some(Verdict::Passed) => Vec::new(),
            Some(Verdict::Skipped) if may_skip => Vec::new(),
            Some(Verdict::Skipped) => vec![step("", "a result", "the test was skipped")],
            Some(Verdict::Failed(Failure { action, expected, actual, is_reported, .. })) => {
                [step(action, expected, actual)]
                    .into_iter()
                    .chain(is_reported.then(|| ending(None)))
                    .collect()
            }
            None => vec![ending(None)],
        };
    }
    // The output of a process that ended early, or had to explain itself, is wrong for that reason alone.
    match (wrong_step(&case.steps, &seen.answers), expected.iter().find(ended_wrongly)) {
        (Some(step @ Difference::Step { actual: None, .. }), _) => vec![step, ending(None)],
        (Some(step), Some(_)) => vec![step],
        (Some(step), None) if seen.answers.iter().any(|a| Step::gist(a) != a) => vec![step],
        (None, Some(expected)) => vec![ending(expected.status)],
        (step, None) => {
            let mut wrong = expected.iter().map(|expected| wrong_lines(case, expected, seen));
            step.into_iter()
                .chain(wrong.find(|lines| !lines.is_empty()).unwrap_or_default())
                .chain(seen.unmet.clone().map(|unmet| {
                    let stdout = seen.streams.get(STDOUT).into_iter().flatten().take(SURPLUS_LINES);
                    let actual = stdout.map(|line| clip(line)).collect();
                    Difference::Lines { stream: STDOUT.into(), expected: vec![unmet], actual }
                }))
                .collect()
        }
    }
}

fn wrong_step(steps: &[Step], answers: &[String]) -> Option<Difference> {
    steps.iter().enumerate().find_map(|(index, step)| {
        let actual = answers.get(index);
        let right = actual.is_some_and(|answer| Step::gist(answer) == step.answer);
        (!right).then(|| Difference::Step {
            number: index + 1,
            action: step.action.clone(),
            expected: step.answer.clone(),
            actual: actual.map(|answer| clip(answer)),
        })
    })
}

fn wrong_lines(case: &Case, expected: &Expected, seen: &Observation) -> Vec<Difference> {
    let differ = |stream: &String| {
        let [expected, actual] = [&expected.streams, &seen.streams].map(|streams| {
            let mut lines = streams.get(stream).cloned().unwrap_or_default();
            if case.any_order.contains(stream) {
                lines.sort();
            }
            if case.matcher.trims {
                lines
                    .iter_mut()
                    .for_each(|it| *it = it.trim_end_matches(NO_NEWLINE).trim_end().into());
                lines.truncate(
                    lines.iter().rposition(|it| !it.is_empty()).map_or(0, |last| last + 1),
                );
            }
            lines
        });
        (expected != actual).then(|| {
            let kept = actual.iter().take(expected.len() + SURPLUS_LINES);
            let actual = kept.map(|line| clip(line)).collect();
            Difference::Lines { stream: stream.clone(), expected, actual }
        })
    };
    expected.streams.keys().filter_map(differ).collect()
}
