//! Compares an answer with the key, and says what is wrong with it.

use itertools::Itertools;
use serde::Serialize;

use crate::{Answer, Misconception, Part};

/// The marks for all the parts of an exercise, in their order.
#[derive(Debug, Clone, PartialEq)]
pub struct Marks(pub Vec<Mark>);

impl Marks {
    pub(crate) fn blank(parts: &[Part]) -> Self {
        Self(parts.iter().map(|part| part.mark(None)).collect())
    }

    pub fn is_blank(&self) -> bool {
        self.0.iter().all(|mark| mark.answer.is_none())
    }

    pub fn score(&self) -> u32 {
        self.0.iter().map(|mark| mark.score).sum()
    }

    pub fn max_score(&self) -> u32 {
        self.0.iter().map(|mark| mark.max_score).sum()
    }

    pub fn all_right(&self) -> bool {
        self.0.iter().all(|mark| mark.right)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mark {
    /// `None` if the part was left blank.
    pub answer: Option<Answer>,
    pub right: bool,
    pub score: u32,
    pub max_score: u32,
    /// Every wrong idea that leads to exactly this answer.
    pub misconceptions: Vec<Misconception>,
    pub mistakes: Vec<Mistake>,
}

/// Names that are wrong in the same way and for the same reason.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Mistake {
    pub kind: MistakeKind,
    pub names: Vec<String>,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MistakeKind {
    Missing,
    Extra,
    Repeated,
    Misplaced,
}

impl Part {
    /// Only the exact answer gets full marks.
    pub fn mark(&self, answer: Option<Answer>) -> Mark {
        let mut mark = Mark { max_score: self.points, ..Mark::default() };
        let Some(answer) = answer else { return mark };
        if self.same(&answer, &self.key) {
            (mark.right, mark.score) = (true, self.points);
        } else {
            let slips = self.slips(&answer);
            let fitting = self.misconceptions.iter().filter(|it| self.same(&answer, &it.answer));
            mark.score = self.partial_credit(&slips).min(self.points.saturating_sub(1));
            mark.misconceptions = fitting.cloned().collect();
            mark.mistakes = self.explain(slips);
        }
        Mark { answer: Some(answer), ..mark }
    }

    pub(crate) fn same(&self, answer: &Answer, target: &Answer) -> bool {
        match (answer, target) {
            (Answer::Number(given), Answer::Number(target)) => {
                let rounding = (1e-9 * target.abs()).min(0.25);
                (given - target).abs() <= self.tolerance * target.abs() + rounding
            }
            _ => answer == target,
        }
    }

    fn slips(&self, answer: &Answer) -> Vec<(MistakeKind, String)> {
        let (given, key) = match answer {
            Answer::Number(_) => return Vec::new(),
            Answer::Choice(name) => return vec![(MistakeKind::Extra, name.clone())],
            Answer::Set(_) | Answer::Order(_) => (self.words(answer), self.words(&self.key)),
        };
        let in_order = longest_run_in_order(&given, &key);
        let missing = key.iter().filter(|name| !given.contains(name));
        let mut slips = missing.map(|name| (MistakeKind::Missing, name.clone())).collect_vec();
        for name in given.iter().unique().filter(|name| !in_order.contains(name)) {
            let kind = if key.contains(name) { MistakeKind::Misplaced } else { MistakeKind::Extra };
            slips.push((kind, name.clone()));
        }
        for (place, name) in given.iter().enumerate() {
            if given[..place].contains(name) {
                slips.push((MistakeKind::Repeated, name.clone()));
            }
        }
        slips
    }

    /// The share of the key that was found, less the share of the other options that was listed.
    /// Listing everything finds all of both, and so earns nothing.
    fn partial_credit(&self, slips: &[(MistakeKind, String)]) -> u32 {
        let (wanted, steps) = match &self.key {
            Answer::Set(key) => (key.len(), key.len()),
            // Any one name is in order with itself, so the first earns nothing.
            Answer::Order(key) => (key.len(), key.len().saturating_sub(1)),
            Answer::Choice(_) | Answer::Number(_) => return 0,
        };
        let extra = slips.iter().filter(|(kind, _)| *kind == MistakeKind::Extra).count();
        let found = steps.saturating_sub(slips.len() - extra);
        let (steps, unwanted) = (steps.max(1), self.options.len().saturating_sub(wanted).max(1));
        let share = (found * unwanted).saturating_sub(extra * steps);
        (self.points as usize * share / (steps * unwanted)) as u32
    }

    fn explain(&self, slips: Vec<(MistakeKind, String)>) -> Vec<Mistake> {
        let mut mistakes: Vec<Mistake> = Vec::new();
        for (kind, name) in slips {
            let option = self.options.iter().find(|option| option.name == name);
            let reason = option.map(|option| option.reason.clone()).unwrap_or_default();
            match mistakes.iter_mut().find(|known| known.kind == kind && known.reason == reason) {
                Some(known) if known.names.contains(&name) => {}
                Some(known) => known.names.push(name),
                None => mistakes.push(Mistake { kind, names: vec![name], reason }),
            }
        }
        mistakes
    }
}

/// The most names of `given` whose first mentions stand in the same order as in `key`.
fn longest_run_in_order<'a>(given: &[String], key: &'a [String]) -> Vec<&'a String> {
    let mut runs: Vec<Vec<usize>> = Vec::new();
    for place in given.iter().unique().filter_map(|name| key.iter().position(|it| it == name)) {
        let earlier = runs.iter().filter(|run| run.last() < Some(&place));
        let mut run = earlier.max_by_key(|run| run.len()).cloned().unwrap_or_default();
        run.push(place);
        runs.push(run);
    }
    let longest = runs.into_iter().max_by_key(Vec::len).unwrap_or_default();
    longest.into_iter().map(|place| &key[place]).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{select, subsequence};

    use super::*;
    use crate::Choice;

    const NAMES: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];

    fn part(key: Answer) -> Part {
        let options = NAMES.map(|name| Choice::new(name, format!("because {name}"))).into();
        Part { options, ..Part::new("part", "?", key) }
    }

    fn mark_order(typed: &str) -> (u32, Vec<(MistakeKind, String)>) {
        let part = part(Answer::order(["d", "a", "c", "b"]));
        let mark = part.mark(part.read(typed).unwrap());
        (mark.score, mark.mistakes.iter().map(|m| (m.kind, m.names.join(" "))).collect())
    }

    #[test]
    fn each_way_to_spoil_an_order_is_named_and_costs_marks() {
        use MistakeKind::*;
        assert_eq!(mark_order("d a c b"), (10, vec![]));
        assert_eq!(mark_order("d a c b e"), (7, vec![(Extra, "e".into())]));
        assert_eq!(mark_order("d a c"), (6, vec![(Missing, "b".into())]));
        assert_eq!(mark_order("d a c a b"), (6, vec![(Repeated, "a".into())]));
        assert_eq!(mark_order("a c b d"), (6, vec![(Misplaced, "d".into())]));
        assert_eq!(mark_order("b c a d").0, 0);
    }

    #[test]
    fn a_number_is_right_within_its_tolerance() {
        let part = Part { tolerance: 0.05, ..Part::new("n", "?", Answer::Number(200.0)) };
        let right = |number| part.mark(Some(Answer::Number(number))).right;
        assert_eq!([189.0, 190.0, 210.0, 211.0].map(right), [false, true, true, false]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn listing_everything_earns_nothing(
            key in subsequence(&NAMES[..], 0..NAMES.len()).prop_shuffle(),
            everything in Just(NAMES).prop_shuffle(),
        ) {
            let set = part(Answer::set(key.clone())).mark(Some(Answer::set(everything)));
            let order = part(Answer::order(key)).mark(Some(Answer::order(everything)));
            prop_assert_eq!((set.score, order.score), (0, 0));
        }

        #[test]
        fn only_the_exact_order_gets_full_marks_and_any_other_gets_a_reason(
            key in subsequence(&NAMES[..3], 0..=3).prop_shuffle(),
            given in prop::collection::vec(select(&NAMES[..4]), 0..4),
        ) {
            let mark = part(Answer::order(key.clone())).mark(Some(Answer::order(given.clone())));
            prop_assert_eq!(mark.score == 10, given == key);
            prop_assert_eq!(mark.mistakes.is_empty(), given == key);
        }
    }
}
