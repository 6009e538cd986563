//! Stdout must match a regular expression.

use contain::{MachineFault, Runner};

use super::judgement::{Check, Judgement};
use crate::manifest::Pattern;
use crate::observation::Observation;

#[derive(Debug)]
pub(super) struct Matches {
    pub pattern: Pattern,
    pub trims: bool,
}

impl Check for Matches {
    fn judge(&self, seen: &Observation, _: &dyn Runner) -> Result<Judgement, MachineFault> {
        let text = String::from_utf8_lossy(&seen.stdout);
        let text =
            if self.trims { text.trim_end() } else { text.strip_suffix('\n').unwrap_or(&text) };
        if self.pattern.occurs_in(text) {
            return Ok(Judgement::PASSED);
        }
        Ok(Judgement::unmet(format!("(a match of the pattern {})", self.pattern.as_str()), seen))
    }

    fn describe(&self) -> Vec<String> {
        vec![format!("pattern: {}", self.pattern.as_str())]
    }
}
