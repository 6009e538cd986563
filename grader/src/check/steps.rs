//! Each action must get its answer.

use contain::{MachineFault, Runner};
use support::text::clip;

use super::judgement::{Check, Judgement};
use crate::manifest::Step;
use crate::observation::Observation;
use crate::report::Difference;

#[derive(Debug)]
pub(super) struct Steps(pub Vec<Step>);

impl Check for Steps {
    fn judge(&self, seen: &Observation, _: &dyn Runner) -> Result<Judgement, MachineFault> {
        let is_wrong = |(at, step): &(usize, &Step)| {
            seen.answers.get(*at).is_none_or(|answer| Step::gist(answer) != step.answer)
        };
        let Some((at, step)) = self.0.iter().enumerate().find(is_wrong) else {
            return Ok(Judgement::PASSED);
        };
        let Step { action, answer: expected } = step.clone();
        let actual = seen.answers.get(at).map(|answer| clip(answer));
        let step = Difference::Step { number: at + 1, action, expected, actual };
        if at >= seen.answers.len() {
            let ending = Difference::Ending { expected: None, actual: seen.ending() };
            return Ok(Judgement::decisive(vec![step, ending]));
        }
        // The output of a process that had to explain itself is wrong for that reason alone.
        let is_decisive = seen.answers.iter().any(|answer| Step::gist(answer) != answer);
        Ok(Judgement { is_decisive, ..Judgement::of(vec![step]) })
    }

    fn describe(&self) -> Vec<String> {
        self.0.iter().map(|step| format!("step: {} => {}", step.action, step.answer)).collect()
    }
}
