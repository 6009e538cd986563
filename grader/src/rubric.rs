//! From verdicts to points. A requirement's are shared equally by its tests, and a test's by its cases.

use crate::lab::manifest::Requirement;
use crate::report::{RequirementScore, Status, TestResult};

#[derive(Debug, Clone, Copy)]
pub struct Rubric<'a> {
    pub(crate) requirements: &'a [Requirement],
    /// As for stretch goals, some of whose cases pass with no work done.
    pub(crate) is_all_or_nothing: bool,
}

impl Rubric<'_> {
    pub fn max_score(self) -> u32 {
        self.requirements.iter().map(|requirement| u32::from(requirement.points)).sum()
    }

    pub(crate) fn score(self, tests: &[TestResult]) -> Vec<RequirementScore> {
        let earned = |requirement| match score(requirement, tests) {
            part if self.is_all_or_nothing && part.score < part.max_score => {
                RequirementScore { score: 0, ..part }
            }
            earned => earned,
        };
        self.requirements.iter().map(earned).collect()
    }
}

/// Rounds down, so that only a requirement with no failure gets all of its points.
fn score(requirement: &Requirement, tests: &[TestResult]) -> RequirementScore {
    let shares: Vec<f64> =
        tests.iter().filter_map(|test| share_passed(test, &requirement.id)).collect();
    let earned =
        f64::from(requirement.points) * shares.iter().sum::<f64>() / shares.len().max(1) as f64;
    RequirementScore {
        id: requirement.id.clone(),
        title: requirement.title.clone(),
        // A sum of thirds may fall a hair short of the whole number that it is.
        score: (earned + 1e-9) as u32,
        max_score: requirement.points.into(),
    }
}

fn share_passed(test: &TestResult, id: &String) -> Option<f64> {
    let counted =
        || test.cases.iter().filter(|case| case.counted && case.requirements.contains(id));
    let passed = counted().filter(|case| case.status == Status::Passed).count();
    counted().next().map(|_| passed as f64 / counted().count() as f64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::CaseResult;

    /// Each test is given as its numbers of passed and of failed cases.
    fn points(tests: &[(usize, usize)]) -> u32 {
        let case = |status| CaseResult {
            id: String::new(),
            mode: String::new(),
            status,
            requirements: vec!["R1".into()],
            counted: true,
            command: String::new(),
            differences: Vec::new(),
            stderr: Vec::new(),
        };
        let test = |&(passed, failed): &(usize, usize)| TestResult {
            name: String::new(),
            status: Status::Failed,
            about: String::new(),
            requirements: vec!["R1".into()],
            labels: Vec::new(),
            hidden: false,
            cases: [vec![case(Status::Passed); passed], vec![case(Status::Failed); failed]]
                .concat(),
        };
        let requirement = Requirement { id: "R1".into(), title: String::new(), points: 20 };
        score(&requirement, &tests.iter().map(test).collect::<Vec<_>>()).score
    }

    #[test]
    fn the_number_of_cases_sets_no_weight() {
        assert_eq!([points(&[(1, 0), (0, 99)]), points(&[(99, 0), (0, 1)])], [10, 10]);
    }

    #[test]
    fn one_failed_case_always_costs_a_point() {
        assert_eq!(points(&[(999, 1), (1, 0)]), 19);
    }

    #[test]
    fn thirds_add_up() {
        assert_eq!(points(&[(1, 2), (1, 2), (1, 2), (3, 0)]), 10);
    }
}
