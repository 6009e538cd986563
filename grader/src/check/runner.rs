//! A project's own test runner must say that the test passed.

use contain::{MachineFault, Runner};
use suite::{Failure, Verdict};

use super::judgement::{Check, Judgement};
use crate::observation::Observation;
use crate::report::{Difference, WAS_SKIPPED};

#[derive(Debug)]
pub(crate) struct RunnersVerdict {
    /// The student's code could have its runner skip a test, and must gain nothing by that.
    pub is_skip_free: bool,
}

impl Check for RunnersVerdict {
    fn judge(&self, seen: &Observation, _: &dyn Runner) -> Result<Judgement, MachineFault> {
        let ending = Difference::Ending { expected: None, actual: seen.ending() };
        let step = |action, expected, actual| Difference::Step {
            number: 1,
            action,
            expected,
            actual: Some(actual),
        };
        Ok(match suite::answer_in(&seen.report) {
            Some(Verdict::Passed) => Judgement::PASSED,
            Some(Verdict::Skipped) if self.is_skip_free => Judgement::skipped(),
            Some(Verdict::Skipped) => Judgement {
                symptom: Some("a test that counts is skipped".into()),
                ..Judgement::of(vec![step("RUN:".into(), "a result".into(), WAS_SKIPPED.into())])
            },
            Some(Verdict::Failed(Failure { symptom, action, expected, actual, is_reported })) => {
                let mut differences = vec![step(action, expected, actual)];
                if is_reported {
                    differences.push(ending);
                }
                Judgement { symptom: Some(symptom), ..Judgement::of(differences) }
            }
            None => Judgement::of(vec![ending]),
        })
    }
}
