//! Groups failures by their cause, with the lab's hints. It never touches a score.

use std::collections::BTreeMap;

use support::text;

use crate::Lab;
use crate::judge::Difference;
use crate::lab::manifest::{Clue, Hint, Test};
use crate::observation::Observation;
use crate::plan::Case;
use crate::report::Cause;

/// Hints are matched against no more of stderr than this.
const SAID_BYTES: usize = 4000;

type Clues = BTreeMap<Clue, String>;

#[derive(Debug)]
pub struct Failure<'a> {
    pub test: &'a Test,
    pub case: &'a Case,
    pub seen: &'a Observation,
    pub differences: &'a [Difference],
}

/// Why the build failed, and with it all of `cases`.
pub fn build(lab: &Lab, errors: String, cases: Vec<String>) -> Cause {
    // g++ names the function on a line of its own first.
    let from_first: Vec<_> = errors.lines().skip_while(|line| !line.contains("error")).collect();
    let hint = find_hint(lab, &Clues::from([(Clue::Build, from_first.join("\n"))]));
    Cause {
        label: hint.map_or("the code does not build", |hint| &hint.cause).to_owned(),
        help: hint
            .map_or("Start with the first error: later ones often follow from it.", |h| &h.help)
            .into(),
        errors: Some(errors),
        cases,
        ..Cause::default()
    }
}

/// The causes of `failures`, that of the earliest milestone first.
pub fn causes(lab: &Lab, mut failures: Vec<Failure<'_>>) -> Vec<Cause> {
    failures.sort_by_key(|failure| failure.case.milestone);
    let mut groups: Vec<Group<'_>> = Vec::new();
    for failure in &failures {
        let hint = find_hint(lab, &failure.clues());
        let label = hint.map_or_else(|| failure.label(), |hint| hint.cause.clone());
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

fn find_hint<'a>(lab: &'a Lab, clues: &Clues) -> Option<&'a Hint> {
    lab.manifest.hints.iter().find(|hint| {
        hint.when.iter().any(|patterns| {
            patterns
                .iter()
                .all(|(clue, pattern)| clues.get(clue).is_some_and(|c| pattern.occurs_in(c)))
        })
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
    failures: Vec<&'a Failure<'a>>,
    /// Those of the causes that this one explains.
    following: Vec<&'a Failure<'a>>,
}

impl Group<'_> {
    fn cause(&self, lab: &Lab) -> Cause {
        let all = self.failures.iter().chain(&self.following);
        let cause = Cause {
            label: self.label.clone(),
            help: self.hint.map(|hint| hint.help.clone()).unwrap_or_default(),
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
        let names_listed = |failure: &Failure<'_>| {
            failure.differences.iter().find_map(|difference| match difference {
                Difference::Lines { stream, expected, actual } if wording.contains_key(stream) => {
                    Some(expected.len() + actual.len())
                }
                _ => None,
            })
        };
        let naming = self.failures.iter().chain(&self.following);
        let naming = naming.filter_map(|failure| Some((names_listed(failure)?, failure)));
        let example =
            naming.min_by_key(|(names, _)| *names).map_or(self.failures[0], |best| best.1);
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

impl Failure<'_> {
    /// For a failure that no hint knows.
    fn label(&self) -> String {
        let ending = self.differences.iter().find_map(|difference| match difference {
            Difference::Ending { actual, .. } => Some(format!("the process {actual}")),
            _ => None,
        });
        ending.unwrap_or_else(|| format!("{} fails", self.test.name))
    }

    fn clues(&self) -> Clues {
        let mut said = self.seen.answers.join("\n") + "\n" + &self.seen.stderr;
        said.truncate(said.floor_char_boundary(SAID_BYTES));
        let mut clues = Clues::from([
            (Clue::Test, self.test.name.clone()),
            (Clue::Mode, self.case.mode.clone()),
            (Clue::Said, said),
        ]);
        let mut note = |clue, fact: &str| {
            clues.entry(clue).or_insert_with(|| fact.to_owned());
        };
        for difference in self.differences {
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
