//! Every stage of a pipeline but the last must succeed.

use contain::{MachineFault, Runner};

use super::judgement::{Check, Judgement};
use crate::observation::Observation;
use crate::pipeline::Stage;
use crate::report::Difference;

#[derive(Debug)]
pub(crate) struct EarlierStages;

impl Check for EarlierStages {
    fn judge(&self, seen: &Observation, _: &dyn Runner) -> Result<Judgement, MachineFault> {
        let Some(Stage { program, end, is_last: false }) = Stage::of_report(&seen.report) else {
            return Ok(Judgement::PASSED);
        };
        let actual = if seen.fatal_finding().is_some() { seen.ending() } else { end.to_string() };
        let actual = format!("`{program}` {actual}");
        Ok(Judgement::decisive(vec![Difference::Ending { expected: Some(0), actual }]))
    }
}
