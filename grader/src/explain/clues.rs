//! The facts about a failure that hints are matched against.

use std::collections::BTreeMap;

use contain::End;
use itertools::Itertools;

use crate::case::Attempt;
use crate::format::UNFIT_FOR_HIDDEN;
use crate::manifest::{Clue, Step};
use crate::observation::{NO_NEWLINE, STDOUT};
use crate::report::{Difference, Rewrite};

/// Hints are matched against no more than this of each end of stderr.
const SAID_BYTES: usize = 4000;

/// The answer of a step that fails as it should.
const ERROR: &str = "error";

pub(super) type Clues = BTreeMap<Clue, String>;

pub(super) fn clues(failure: &Attempt<'_>) -> Clues {
    let mut said = failure.seen.answers.join("\n") + "\n" + &failure.seen.stderr;
    let middle = said.floor_char_boundary(SAID_BYTES)
        ..said.floor_char_boundary(said.len().saturating_sub(SAID_BYTES));
    if !middle.is_empty() {
        said.replace_range(middle, "\n");
    }
    if let Some(message) = failure.finding().and_then(|finding| finding.message.as_ref()) {
        said += message;
    }
    let mut clues = Clues::from([
        (Clue::Test, failure.case.test.name.clone()),
        (Clue::Mode, failure.case.mode.name.clone()),
        (Clue::Said, said),
    ]);
    let unchecked = unchecked_error(failure);
    clues.extend(unchecked.map(|message| (Clue::Actual, format!("{ERROR}: {message}"))));
    let mut note = |clue, fact: &str| {
        clues.entry(clue).or_insert_with(|| fact.to_owned());
    };
    for difference in failure.differences() {
        match difference {
            Difference::Step { action, expected, actual, .. } => {
                let actual = actual.as_deref().unwrap_or_default();
                note(Clue::Step, action);
                note(Clue::Expected, expected);
                note(Clue::Actual, actual);
                note(Clue::Amount, amount(expected.parse().ok(), actual.parse().ok()));
            }
            Difference::Ending { .. } if unchecked.is_some() => {}
            Difference::Ending { actual, .. } => note(Clue::Ending, actual),
            // It only shows what a pass was given as it crashed.
            Difference::Rewrite(Rewrite { rule, actual, .. })
                if rule.is_empty() && actual.is_empty() => {}
            Difference::Rewrite(Rewrite { expected, actual, rule, .. }) => {
                note(Clue::Expected, expected);
                note(Clue::Actual, actual);
                note(Clue::Rule, rule);
            }
            Difference::Lines { stream, expected, actual } => {
                note(Clue::Stream, stream);
                note(Clue::Expected, &expected.join("\n"));
                note(Clue::Actual, &actual.join("\n"));
                note(Clue::Amount, amount(Some(size(expected)), Some(size(actual))));
            }
        }
    }
    clues
}

/// The message of an error that ended the process where none was expected. Its clues are those that
/// it would leave if it were checked and returned.
pub(super) fn unchecked_error<'a>(failure: &'a Attempt<'_>) -> Option<&'a str> {
    let must_fail =
        |it: &Difference| matches!(it, Difference::Step { expected, .. } if expected == ERROR);
    failure.finding()?.message.as_deref().filter(|_| !failure.differences().iter().any(must_fail))
}

/// The label of a failure that no hint knows.
pub(super) fn symptom(failure: &Attempt<'_>) -> String {
    if let Some(finding) = failure.finding() {
        return finding.headline().to_owned();
    }
    if let Some(symptom) = &failure.judgement.symptom {
        return symptom.clone();
    }
    if let Some((action, answer)) = explained_step(failure) {
        let verb = action.split([' ', '-']).next().unwrap_or_default();
        return format!("`{verb}` answers `{}`", Step::gist(answer));
    }
    let ending = failure.differences().iter().find_map(|difference| match difference {
        Difference::Ending { actual, .. } => Some(format!("the process {actual}")),
        _ => None,
    });
    ending.unwrap_or_else(|| by_its_test(failure))
}

/// The same in words that are all our own, for a failure that may show nothing of its run.
pub(super) fn discreet_symptom(failure: &Attempt<'_>) -> String {
    if let Some(finding) = failure.finding() {
        return finding.headline().to_owned();
    }
    let is_unfit = failure.judgement.symptom.as_deref() == Some(UNFIT_FOR_HIDDEN);
    match failure.differences() {
        _ if is_unfit => UNFIT_FOR_HIDDEN.into(),
        [Difference::Ending { .. }] if !matches!(failure.seen.end, End::Exited(_)) => {
            format!("the process {}", failure.seen.end)
        }
        _ => by_its_test(failure),
    }
}

/// The tests of one `each` are one cause.
fn by_its_test(failure: &Attempt<'_>) -> String {
    let test = failure.case.test;
    let name = test.family.as_ref().unwrap_or(&test.name);
    match wrong_lines(failure).filter(|_| failure.case.has_own_output) {
        Some(flaw) => format!("in {name}, {flaw}"),
        None => format!("{name} fails"),
    }
}

/// What is wrong with the first stream that differs.
fn wrong_lines(failure: &Attempt<'_>) -> Option<String> {
    let Difference::Lines { stream, expected, actual } = failure.differences().first()? else {
        return None;
    };
    let is_unseen = |c: char| !c.is_alphanumeric() && !c.is_ascii_graphic();
    let seen = |lines: &[String]| lines.concat().replace(NO_NEWLINE, "").replace(is_unseen, "");
    let flaws = [
        (actual.is_empty(), "is missing"),
        (seen(expected) == seen(actual), "differs only in spacing or invisible characters"),
        (expected.starts_with(actual), "stops early"),
        (actual.starts_with(expected), "goes on too long"),
        (expected.iter().sorted().eq(actual.iter().sorted()), "has its lines in the wrong order"),
    ];
    let flaw = flaws.into_iter().find(|(applies, _)| *applies).map_or("is wrong", |(_, it)| it);
    let subject =
        if stream == STDOUT { "the output".into() } else { format!("`{stream}` on stderr") };
    Some(format!("{subject} {flaw}"))
}

/// The message of a step that should have succeeded.
pub(super) fn unexpected_error(failure: &Attempt<'_>) -> Option<String> {
    let returned = || Some(explained_step(failure)?.1.split_once(':')?.1);
    let message = unchecked_error(failure).or_else(returned)?;
    Some(without_numbers(message.trim())).filter(|message| !message.is_empty())
}

pub(super) fn shows_error(failure: &Attempt<'_>, error: &str) -> bool {
    match unexpected_error(failure) {
        Some(own) => own == error,
        None if !failure.case.recipe.steps.is_empty() || failure.finding().is_some() => false,
        None => without_numbers(&failure.seen.stderr).contains(error),
    }
}

/// The step that explained itself where it should have succeeded, and its answer.
fn explained_step<'a>(failure: &'a Attempt<'_>) -> Option<(&'a str, &'a str)> {
    match failure.differences().first().filter(|_| !failure.case.recipe.steps.is_empty())? {
        Difference::Step { action, actual: Some(actual), .. } if Step::gist(actual) != actual => {
            Some((action, actual))
        }
        _ => None,
    }
}

/// Messages count runs and name addresses.
fn without_numbers(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "")
}

/// The number that is the only line, or else how many lines there are.
fn size(lines: &[String]) -> usize {
    match lines {
        [only] => only.parse().unwrap_or(1),
        _ => lines.len(),
    }
}

fn amount(expected: Option<usize>, actual: Option<usize>) -> &'static str {
    match expected.zip(actual) {
        Some((expected, actual)) if actual > expected => "more",
        Some((expected, actual)) if actual < expected => "fewer",
        _ => "",
    }
}
