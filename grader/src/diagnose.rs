//! Groups failures by their cause, with the lab's hints. It never touches a score.

use std::collections::BTreeMap;

use cxx::Rejection;
use support::text;

use crate::Lab;
use crate::judge::{Attempt, Difference};
use crate::lab::manifest::{Clue, Hint};
use crate::lab::{Pattern, Step};
use crate::report::Cause;

/// Hints are matched against no more than this of each end of stderr.
const SAID_BYTES: usize = 4000;

type Clues = BTreeMap<Clue, String>;

/// Why the build failed, and with it all of `cases`.
pub fn build(lab: &Lab, rejection: &Rejection, cases: Vec<String>) -> Cause {
    let errors = rejection.to_string();
    // g++ names the function on a line of its own first.
    let from_first: Vec<_> = errors.lines().skip_while(|line| !line.contains("error")).collect();
    let clues = Clues::from([(Clue::Build, from_first.join("\n"))]);
    let (label, help) = match (&rejection.miscased, find_hint(lab, &clues, |_| true)) {
        (Some((typed, real)), _) => (
            "an include has the wrong letter case",
            format!("`{typed}` differs only in letter case from `{real}`. Here that matters."),
        ),
        (None, Some(hint)) => (&*hint.cause, hint.help.clone()),
        (None, None) => (
            "the code does not build",
            "Start with the first error: later ones often follow from it.".into(),
        ),
    };
    Cause { label: label.into(), help, errors: Some(errors), cases, ..Cause::default() }
}

/// The causes of `failures`, that of the earliest milestone first.
pub fn causes(lab: &Lab, mut failures: Vec<&Attempt<'_>>) -> Vec<Cause> {
    failures.sort_by_key(|failure| failure.case.milestone);
    let errors: Vec<_> =
        failures.iter().filter_map(|it| Some((it.unexpected_error()?, *it))).collect();
    let mut groups: Vec<Group<'_>> = Vec::new();
    for &failure in &failures {
        // One error has one cause, in however many ways it shows.
        let first = errors.iter().find(|(error, _)| failure.shows_error(error));
        let (label, hint) = name(lab, first.map_or(failure, |(_, first)| first));
        match groups.iter_mut().find(|group| group.label == label) {
            Some(group) => group.failures.push(failure),
            None => {
                groups.push(Group { label, hint, failures: vec![failure], following: Vec::new() });
            }
        }
    }
    while let Some((root, consequence)) = find_consequence(&groups) {
        let folded = groups.remove(consequence);
        let root = if consequence < root { root - 1 } else { root };
        groups[root].following.extend(folded.failures.into_iter().chain(folded.following));
    }
    groups.iter().map(|group| group.cause(lab)).collect()
}

/// The label of a failure's cause, and the lab's hint on it.
pub fn name<'a>(lab: &'a Lab, failure: &Attempt<'_>) -> (String, Option<&'a Hint>) {
    let finding = failure.finding();
    // What a sanitizer saw outweighs a guess from the test or the step that it saw it in.
    let is_admitted = |patterns: &BTreeMap<Clue, Pattern>| {
        finding.is_none()
            || patterns.contains_key(&Clue::Said)
            || patterns.contains_key(&Clue::Ending)
    };
    let hint = find_hint(lab, &failure.clues(), is_admitted);
    let label = hint.map_or_else(|| failure.symptom(), |hint| hint.cause.clone());
    let by_label = lab.manifest.hints.iter().find(|hint| hint.cause == label);
    (label, hint.or(by_label))
}

fn find_hint<'a>(
    lab: &'a Lab,
    clues: &Clues,
    is_admitted: impl Fn(&BTreeMap<Clue, Pattern>) -> bool,
) -> Option<&'a Hint> {
    let finds =
        |(clue, pattern): (_, &Pattern)| clues.get(clue).is_some_and(|it| pattern.occurs_in(it));
    lab.manifest.hints.iter().find(|hint| {
        hint.when.iter().any(|patterns| is_admitted(patterns) && patterns.iter().all(finds))
    })
}

fn find_consequence(groups: &[Group<'_>]) -> Option<(usize, usize)> {
    groups.iter().enumerate().find_map(|(root, group)| {
        let follows = |other: &Group<'_>| {
            let is_explained = group.hint.is_some_and(|hint| hint.explains.contains(&other.label));
            let follows_any = other.hint.is_some_and(|hint| hint.follows_others);
            other.label != group.label && (is_explained || follows_any)
        };
        Some((root, groups.iter().position(follows)?))
    })
}

struct Group<'a> {
    label: String,
    hint: Option<&'a Hint>,
    failures: Vec<&'a Attempt<'a>>,
    /// Those of the causes that this one explains.
    following: Vec<&'a Attempt<'a>>,
}

impl Group<'_> {
    fn cause(&self, lab: &Lab) -> Cause {
        let all = self.failures.iter().chain(&self.following);
        let advice = self.failures[0].finding().map(cxx::sanitizer::Finding::advice);
        let cause = Cause {
            label: self.label.clone(),
            help: self.hint.map(|hint| &*hint.help).or(advice).unwrap_or_default().into(),
            cases: all.map(|failure| failure.case.id.clone()).collect(),
            ..Cause::default()
        };
        if self.hint.is_some_and(|hint| hint.brief) {
            return cause;
        }
        let channels = lab.manifest.stderr.iter();
        let wording: BTreeMap<_, _> = channels
            .filter_map(|channel| Some((channel.name.clone(), channel.wording.clone()?)))
            .collect();
        // Names say more than a number does, and a few say it best.
        let names_listed = |failure: &Attempt<'_>| {
            failure.differences.iter().find_map(|difference| match difference {
                Difference::Lines { stream, expected, actual } if wording.contains_key(stream) => {
                    Some(expected.len() + actual.len())
                }
                _ => None,
            })
        };
        let naming = self.failures.iter().chain(&self.following);
        let naming = naming.filter(|failure| advice.is_none() && !failure.test.hidden);
        let naming = naming.filter_map(|failure| Some((names_listed(failure)?, failure)));
        let first = self.failures.iter().find(|it| !it.test.hidden).unwrap_or(&self.failures[0]);
        let example = naming.min_by_key(|(names, _)| *names).map_or(first, |best| best.1);
        let shown = match example.differences[0] {
            Difference::Step { number, .. } => number - 1,
            _ => example.case.steps.len(),
        };
        let inputs = &example.case.inputs;
        Cause {
            example: Some(example.case.id.clone()),
            steps: example.case.steps[..shown].iter().map(ToString::to_string).collect(),
            inputs: inputs.iter().map(|(name, content)| (name.clone(), listing(content))).collect(),
            wording,
            ..cause
        }
    }
}

impl Attempt<'_> {
    /// The step that explained itself where it should have succeeded, and its answer.
    fn explained_step(&self) -> Option<(&str, &str)> {
        match self.differences.first().filter(|_| self.seen.verdict.is_none())? {
            Difference::Step { action, actual: Some(actual), .. }
                if Step::gist(actual) != actual =>
            {
                Some((action, actual))
            }
            _ => None,
        }
    }

    fn unexpected_error(&self) -> Option<String> {
        let (_, message) = self.explained_step()?.1.split_once(':')?;
        Some(without_numbers(message.trim())).filter(|message| !message.is_empty())
    }

    fn shows_error(&self, error: &str) -> bool {
        match self.unexpected_error() {
            Some(own) => own == error,
            None if !self.case.steps.is_empty() || self.finding().is_some() => false,
            None => without_numbers(&self.seen.stderr).contains(error),
        }
    }

    /// For a failure that no hint knows.
    fn symptom(&self) -> String {
        if let Some(finding) = self.finding() {
            return finding.headline().to_owned();
        }
        if let Some(suite::Verdict::Failed(failure)) = &self.seen.verdict {
            return failure.symptom.clone();
        }
        if let Some((action, answer)) = self.explained_step() {
            let verb = action.split([' ', '-']).next().unwrap_or_default();
            return format!("`{verb}` answers `{}`", Step::gist(answer));
        }
        let ending = self.differences.iter().find_map(|difference| match difference {
            Difference::Ending { actual, .. } => Some(format!("the process {actual}")),
            _ => None,
        });
        // The tests of one `each` are one cause.
        ending.unwrap_or_else(|| {
            format!("{} fails", self.case.matcher.family.as_ref().unwrap_or(&self.test.name))
        })
    }

    fn clues(&self) -> Clues {
        let mut said = self.seen.answers.join("\n") + "\n" + &self.seen.stderr;
        let middle = said.floor_char_boundary(SAID_BYTES)
            ..said.floor_char_boundary(said.len().saturating_sub(SAID_BYTES));
        if !middle.is_empty() {
            said.replace_range(middle, "\n");
        }
        let mut clues = Clues::from([
            (Clue::Test, self.test.name.clone()),
            (Clue::Mode, self.case.mode.clone()),
            (Clue::Said, said),
        ]);
        let mut note = |clue, fact: &str| {
            clues.entry(clue).or_insert_with(|| fact.to_owned());
        };
        for difference in &self.differences {
            match difference {
                Difference::Step { action, expected, actual, .. } => {
                    let actual = actual.as_deref().unwrap_or_default();
                    note(Clue::Step, action);
                    note(Clue::Expected, expected);
                    note(Clue::Actual, actual);
                    note(Clue::Amount, amount(expected.parse().ok(), actual.parse().ok()));
                }
                Difference::Ending { actual, .. } => note(Clue::Ending, actual),
                Difference::Lines { stream, expected, actual } => {
                    let size =
                        |lines: &[String]| lines.concat().parse().ok().filter(|_| lines.len() == 1);
                    let size = |lines: &[String]| size(lines).or(Some(lines.len()));
                    note(Clue::Stream, stream);
                    note(Clue::Expected, &expected.join("\n"));
                    note(Clue::Actual, &actual.join("\n"));
                    note(Clue::Amount, amount(size(expected), size(actual)));
                }
            }
        }
        clues
    }
}

/// Messages count runs and name addresses.
fn without_numbers(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "")
}

fn listing(input: &[u8]) -> String {
    text::decode_if_text(input).unwrap_or_else(|| format!("({} bytes, not text)", input.len()))
}

fn amount(expected: Option<usize>, actual: Option<usize>) -> &'static str {
    match expected.zip(actual) {
        Some((expected, actual)) if actual > expected => "more",
        Some((expected, actual)) if actual < expected => "fewer",
        _ => "",
    }
}
