//! What every way to judge has in common.

use std::fmt::Debug;
use std::sync::Arc;

use contain::{MachineFault, Runner};
use support::text::clip;

use crate::observation::{Observation, STDOUT};
use crate::report::{Cost, Difference};

/// Only this much of a wrong stream is kept beyond what was expected of it.
pub(super) const SURPLUS_LINES: usize = 20;

pub(crate) trait Check: Debug + Send + Sync {
    /// `tools` runs whatever helps to judge, in jobs that never meet the student's code.
    fn judge(&self, seen: &Observation, tools: &dyn Runner) -> Result<Judgement, MachineFault>;

    /// What it expects, as `WHAT: VALUE`, for somebody who watches a replay.
    fn describe(&self) -> Vec<String> {
        Vec::new()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Judgement {
    /// From 0 to 1. A case that has none neither earns nor costs anything.
    pub credit: Option<f64>,
    /// The most telling first. There are some wherever credit is lost.
    pub differences: Vec<Difference>,
    /// The label of its cause, where no hint knows better.
    pub symptom: Option<String>,
    /// Whether all that later checks could find would follow from this.
    pub is_decisive: bool,
    pub cost: Option<Cost>,
    /// What it could not judge, and gave the credit for all the same.
    pub doubt: Option<String>,
}

impl Judgement {
    pub(crate) const PASSED: Self = Self {
        credit: Some(1.0),
        differences: Vec::new(),
        symptom: None,
        is_decisive: false,
        cost: None,
        doubt: None,
    };

    pub(crate) fn skipped() -> Self {
        Self { credit: None, ..Self::PASSED }
    }

    /// Full credit without `differences`, and none with any.
    pub(crate) fn of(differences: Vec<Difference>) -> Self {
        let credit = Some(if differences.is_empty() { 1.0 } else { 0.0 });
        Self { credit, differences, ..Self::PASSED }
    }

    pub(crate) fn decisive(differences: Vec<Difference>) -> Self {
        Self { is_decisive: true, ..Self::of(differences) }
    }

    /// For a stdout that does not meet what `expected` describes.
    pub(super) fn unmet(expected: String, seen: &Observation) -> Self {
        let stdout = seen.streams.get(STDOUT).into_iter().flatten().take(SURPLUS_LINES);
        let actual = stdout.map(|line| clip(line)).collect();
        let (stream, expected) = (STDOUT.into(), vec![expected]);
        Self::of(vec![Difference::Lines { stream, expected, actual }])
    }

    /// The least credit that any of `checks` gives.
    pub(crate) fn by_all(
        checks: &[Arc<dyn Check>],
        seen: &Observation,
        tools: &dyn Runner,
    ) -> Result<Self, MachineFault> {
        let mut whole = Self::PASSED;
        for check in checks {
            let part = check.judge(seen, tools)?;
            whole.credit = match (whole.credit, part.credit) {
                (Some(one), Some(other)) => Some(one.min(other)),
                (one, other) => one.or(other).filter(|credit| *credit < 1.0),
            };
            whole.symptom = whole.symptom.or(part.symptom);
            (whole.cost, whole.doubt) = (whole.cost.or(part.cost), whole.doubt.or(part.doubt));
            // How a process ended says little once something has gone wrong before.
            if !part.is_decisive || whole.differences.is_empty() {
                whole.differences.extend(part.differences);
            }
            if part.is_decisive {
                break;
            }
        }
        Ok(whole)
    }
}
