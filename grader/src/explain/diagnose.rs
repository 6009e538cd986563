//! Groups failures by their cause, with the lab's hints.

use std::collections::{BTreeMap, BTreeSet};

use cxx::Rejection;
use cxx::sanitizer::Finding;
use itertools::Itertools;
use support::text;

use super::clues::{
    Clues, clues, discreet_symptom, shows_error, symptom, unchecked_error, unexpected_error,
};
use crate::case::Attempt;
use crate::manifest::{Channel, Clue, Hint, Pattern, Wording};
use crate::plan::Plan;
use crate::report::{Cause, Difference};

/// Why the build failed, and with it all of `cases`.
pub(crate) fn rejection(hints: &[Hint], rejection: &Rejection, cases: Vec<String>) -> Cause {
    let errors = rejection.to_string();
    // g++ names the function on a line of its own first.
    let from_first = errors.lines().skip_while(|line| !line.contains("error")).join("\n");
    let clues = Clues::from([(Clue::Build, from_first)]);
    let (label, help) = match (&rejection.miscased, find_hint(hints, &clues, |_| true)) {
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

/// The causes of the failures among `attempts`, that of the earliest milestone first.
pub(crate) fn causes(plan: &Plan<'_>, attempts: &[Attempt<'_>]) -> Vec<Cause> {
    let mut failures: Vec<_> = attempts.iter().filter(|attempt| attempt.failed()).collect();
    failures.sort_by_key(|failure| failure.case.milestone());
    let (hidden, visible): (Vec<_>, Vec<_>) =
        failures.iter().copied().partition(|it| it.case.test.hidden);
    let errors = visible.iter().chain(&hidden).filter_map(|it| Some((unexpected_error(it)?, *it)));
    let errors: Vec<_> = errors.unique_by(|(error, _)| error.clone()).collect();

    // A hidden test's run may give a cause only a name that a visible one gives it too.
    let open_labels: BTreeSet<_> = visible.iter().map(|it| name(plan.rubric.hints, it).0).collect();

    let (mut groups, mut places) = (Vec::new(), BTreeMap::new());
    for &failure in &failures {
        // One error has one cause, in however many ways it shows.
        let first = errors.iter().find(|(error, _)| shows_error(failure, error));
        let first = first.map_or(failure, |(_, first)| first);
        let (mut label, hint) = name(plan.rubric.hints, first);
        if first.case.test.hidden && hint.is_none() && !open_labels.contains(&label) {
            label =
                if failure.case.test.hidden { discreet_symptom(failure) } else { symptom(failure) };
        }
        let place = *places.entry(label.clone()).or_insert(groups.len());
        if place == groups.len() {
            groups.push(Group { label, hint, failures: Vec::new(), following: Vec::new() });
        }
        groups[place].failures.push(failure);
    }
    fold_consequences(&mut groups, &places);
    let roots = groups.iter().filter(|group| !group.failures.is_empty());
    roots.map(|group| group.cause(&plan.lab.manifest.stderr)).collect()
}

/// The label of a failure's cause, and the lab's hint on it.
pub(super) fn name<'a>(hints: &'a [Hint], failure: &Attempt<'_>) -> (String, Option<&'a Hint>) {
    // What a sanitizer saw outweighs a guess from the test or the step that it saw it in.
    let is_admitted = |patterns: &BTreeMap<Clue, Pattern>| {
        failure.finding().is_none()
            || unchecked_error(failure).is_some()
            || patterns.contains_key(&Clue::Said)
            || patterns.contains_key(&Clue::Ending)
    };
    let hint = find_hint(hints, &clues(failure), is_admitted);
    let label = hint.map_or_else(|| symptom(failure), |hint| hint.cause.clone());
    let by_label = hints.iter().find(|hint| hint.cause == label);
    (label, hint.or(by_label))
}

fn find_hint<'a>(
    hints: &'a [Hint],
    clues: &Clues,
    is_admitted: impl Fn(&BTreeMap<Clue, Pattern>) -> bool,
) -> Option<&'a Hint> {
    let finds =
        |(clue, pattern): (_, &Pattern)| clues.get(clue).is_some_and(|it| pattern.occurs_in(it));
    hints.iter().find(|hint| {
        hint.when.iter().any(|patterns| is_admitted(patterns) && patterns.iter().all(finds))
    })
}

/// Empties each group that another explains into that one. `places` has each group's by its label.
fn fold_consequences(groups: &mut [Group<'_>], places: &BTreeMap<String, usize>) {
    let follows_others = |at: &usize| groups[*at].hint.is_some_and(|hint| hint.follows_others);
    let followers: Vec<_> = (0..groups.len()).filter(follows_others).collect();
    for root in 0..groups.len() {
        if groups[root].failures.is_empty() {
            continue;
        }
        let explained = groups[root].hint.into_iter().flat_map(|hint| &hint.explains);
        let mut consequences: BTreeSet<_> =
            explained.filter_map(|label| places.get(label)).chain(&followers).collect();
        consequences.remove(&root);
        for &at in consequences {
            let Group { failures, following, .. } = &mut groups[at];
            let folded = [std::mem::take(failures), std::mem::take(following)].concat();
            groups[root].following.extend(folded);
        }
    }
}

struct Group<'a> {
    label: String,
    hint: Option<&'a Hint>,
    failures: Vec<&'a Attempt<'a>>,
    /// Those of the causes that this one explains.
    following: Vec<&'a Attempt<'a>>,
}

impl<'a> Group<'a> {
    fn all(&self) -> impl Iterator<Item = &'a Attempt<'a>> {
        self.failures.iter().chain(&self.following).copied()
    }

    fn cause(&self, channels: &[Channel]) -> Cause {
        let advice = self.failures[0].finding().map(Finding::advice);
        let cause = Cause {
            label: self.label.clone(),
            help: self.hint.map(|hint| &*hint.help).or(advice).unwrap_or_default().into(),
            cases: self.all().map(|failure| failure.case.id.clone()).collect(),
            ..Cause::default()
        };
        if self.hint.is_some_and(|hint| hint.brief) {
            return cause;
        }
        let worded = channels.iter().filter_map(|it| Some((it.name.clone(), it.wording.clone()?)));
        let wording = worded.collect();
        let example = self.example(&wording);
        let (steps, inputs) = (&example.case.recipe.steps, &example.case.inputs);
        let earlier = steps.iter().take(example.wrong_step().map_or(steps.len(), |it| it - 1));
        Cause {
            example: Some(example.case.id.clone()),
            steps: earlier.map(ToString::to_string).collect(),
            inputs: inputs.iter().map(|(name, content)| (name.clone(), listing(content))).collect(),
            wording,
            ..cause
        }
    }

    fn example(&self, wording: &BTreeMap<String, Wording>) -> &'a Attempt<'a> {
        let is_visible = |failure: &&Attempt<'_>| !failure.case.test.hidden;
        let first = self.failures.iter().copied().find(is_visible).unwrap_or(self.failures[0]);
        if self.failures[0].finding().is_some() {
            return first;
        }
        // Names say more than a number does, and a few say it best.
        let names_listed = |difference: &Difference| match difference {
            Difference::Lines { stream, expected, actual } if wording.contains_key(stream) => {
                Some(expected.len() + actual.len())
            }
            _ => None,
        };
        let visible = self.all().filter(is_visible);
        let naming =
            visible.filter_map(|it| Some((it.differences().iter().find_map(names_listed)?, it)));
        naming.min_by_key(|(names, _)| *names).map_or(first, |(_, best)| best)
    }
}

fn listing(input: &[u8]) -> String {
    text::decode_if_text(input).unwrap_or_else(|| format!("({} bytes, not text)", input.len()))
}
