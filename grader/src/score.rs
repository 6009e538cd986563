//! From credits to points. A requirement's are shared equally by its tests, and a test's by its cases.

use std::collections::BTreeMap;

use crate::manifest::{Part, Requirement, Rubric};
use crate::report::RequirementScore;

/// What one case does for its requirements.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Stake {
    /// From 0 to 1. A case that was not run has 0.
    Credit(f64),
    /// It has no share yet, and its requirements still count in the maximum.
    Pending,
    /// It is as if it were not there.
    Waived,
}

/// Each of `tests` is its cases, with their requirements. A requirement with no case is left out.
pub(crate) fn scores<'a>(
    rubric: Rubric<'_>,
    tests: impl Iterator<Item: Iterator<Item = (&'a [String], Stake)>>,
) -> Vec<RequirementScore> {
    let mut shares = BTreeMap::<&str, Vec<f64>>::new();
    for cases in tests {
        let mut credits = BTreeMap::<&str, Vec<f64>>::new();
        for (requirements, stake) in cases {
            for id in requirements {
                match stake {
                    Stake::Credit(credit) => credits.entry(id).or_default().push(credit),
                    Stake::Pending => _ = shares.entry(id).or_default(),
                    Stake::Waived => {}
                }
            }
        }
        for (id, credits) in credits {
            shares.entry(id).or_default().push(mean(&credits));
        }
    }
    let score = |it: &Requirement| Some(score(it, rubric.part, mean(shares.get(&*it.id)?)));
    rubric.requirements.iter().filter_map(score).collect()
}

/// Rounds down, so that only a requirement with no failure gets all of its points.
fn score(
    Requirement { id, title, points }: &Requirement,
    part: Part,
    share: f64,
) -> RequirementScore {
    let max_score = u32::from(*points);
    // A sum of thirds may fall a hair short of the whole number that it is.
    let earned = (f64::from(max_score) * share + 1e-9) as u32;
    let score = if part == Part::Bonus && earned < max_score { 0 } else { earned };
    RequirementScore { id: id.clone(), title: title.clone(), score, max_score }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    const PASS: Stake = Stake::Credit(1.0);
    const FAIL: Stake = Stake::Credit(0.0);

    /// Of a requirement that is worth 20, unless it is left out.
    fn points(part: Part, tests: &[&[Stake]]) -> Option<u32> {
        let ids = ["R1".to_owned()];
        let requirements = &[Requirement { id: "R1".into(), title: String::new(), points: 20 }];
        let tests = tests.iter().map(|cases| cases.iter().map(|stake| (&ids[..], *stake)));
        let rubric = Rubric { part, requirements, tests: &[], hints: &[] };
        scores(rubric, tests).first().map(|it| it.score)
    }

    #[test]
    fn the_number_of_cases_sets_no_weight() {
        assert_eq!(points(Part::Score, &[&[PASS], &[FAIL; 99]]), Some(10));
        assert_eq!(points(Part::Score, &[&[PASS; 99], &[FAIL]]), Some(10));
    }

    #[test]
    fn one_failed_case_always_costs_a_point_and_a_whole_bonus() {
        let nearly = [&[PASS; 999][..], &[FAIL]].concat();
        assert_eq!(points(Part::Score, &[&nearly, &[PASS]]), Some(19));
        assert_eq!(points(Part::Bonus, &[&nearly, &[PASS]]), Some(0));
    }

    #[test]
    fn thirds_and_partial_credits_add_up() {
        let third: &[Stake] = &[PASS, FAIL, FAIL];
        assert_eq!(points(Part::Score, &[third, third, third, &[PASS]]), Some(10));
        assert_eq!(
            points(Part::Score, &[&[Stake::Credit(0.25)], &[Stake::Credit(0.75)]]),
            Some(10)
        );
    }

    #[test]
    fn a_waived_case_costs_nothing() {
        assert_eq!(points(Part::Score, &[&[PASS], &[Stake::Waived]]), Some(20));
        assert_eq!(points(Part::Score, &[&[Stake::Waived]]), None);
        assert_eq!(points(Part::Score, &[&[Stake::Pending]]), Some(0));
    }
}
