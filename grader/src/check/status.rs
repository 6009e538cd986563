//! The process must exit, and with its status if one is given.

use contain::{End, MachineFault, Runner};

use super::judgement::{Check, Judgement};
use crate::observation::Observation;
use crate::report::Difference;

#[derive(Debug)]
pub(super) struct Status(pub Option<u8>);

impl Check for Status {
    fn judge(&self, seen: &Observation, _: &dyn Runner) -> Result<Judgement, MachineFault> {
        if let End::Exited(status) = seen.end
            && self.0.is_none_or(|wanted| wanted == status)
        {
            return Ok(Judgement::PASSED);
        }
        let ending = Difference::Ending { expected: self.0, actual: seen.ending() };
        Ok(Judgement::decisive(vec![ending]))
    }

    fn describe(&self) -> Vec<String> {
        self.0.iter().map(|status| format!("status: {status}")).collect()
    }
}
