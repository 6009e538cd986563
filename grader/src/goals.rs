//! Finds which of a lab's stretch goals a submission meets.

use contain::MachineFault;
use serde::{Deserialize, Serialize};

use crate::judge::Attempt;
use crate::report::{RequirementScore, Status};
use crate::verdicts::Evidence;
use crate::{Artifact, Grader, Lab, Report, Selection};

/// A stretch goal that was attempted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Goal {
    pub id: String,
    pub met: bool,
    /// What it adds to the score.
    pub bonus: u32,
    /// The label of the first cause for which it is not met.
    pub cause: Option<String>,
}

impl Goal {
    /// Those of which `report` has run any case.
    pub(crate) fn all_in(report: &Report) -> Vec<Self> {
        let goal = |RequirementScore { id, score, .. }: &RequirementScore| {
            let cases = report.tests.iter().flat_map(|test| &test.cases);
            let mut own = cases.filter(|case| case.requirements.contains(id));
            let met = own.clone().all(|case| case.status == Status::Passed);
            let failure = own.clone().find(|case| case.status == Status::Failed);
            let cause = failure.and_then(|it| report.cause_of(&it.id)).map(|it| it.label.clone());
            let has_run = own.any(|case| case.status != Status::Skipped);
            has_run.then(|| Self { id: id.clone(), met, bonus: *score, cause })
        };
        report.requirements.iter().filter_map(goal).collect()
    }
}

impl Grader<'_> {
    /// Leaves out a goal that fails with a brief hint, which says that it was not attempted.
    pub fn goals(&self, artifact: &Artifact) -> Result<Vec<Goal>, MachineFault> {
        let Some(stretch) = self.lab.stretch() else { return Ok(Vec::new()) };
        let grader = self.sibling(stretch, Selection::default());
        let mut attempts = Vec::new();
        for goal in &stretch.manifest.requirements {
            let mut cases = grader.selected();
            cases.retain(|(_, case)| case.requirements.contains(&goal.id));
            let (first, rest) = cases.split_at(cases.len().min(1));
            let first = grader.attempt(artifact, first)?;
            let rest = if first.iter().any(Attempt::failed) { &[] } else { rest };
            attempts.extend(first.into_iter().chain(grader.attempt(artifact, rest)?));
        }
        let mut goals = Goal::all_in(&grader.report(Evidence::Attempts(&attempts))?);
        goals.retain(|goal| !goal.cause.as_ref().is_some_and(|label| is_brief(stretch, label)));
        Ok(goals)
    }
}

fn is_brief(lab: &Lab, label: &str) -> bool {
    lab.manifest.hints.iter().any(|hint| hint.brief && hint.cause == label)
}
