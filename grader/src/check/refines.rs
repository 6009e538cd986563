//! Stdout must be IR that refines the case's own.

use std::sync::Arc;

use contain::{End, MachineFault, Runner};
use passes::Followed;

use super::judgement::{Check, Judgement};
use crate::observation::Observation;
use crate::report::Difference;
use crate::transformation::{Transformation, invalid};

/// How `opt` ends what its verifier has to say.
const BROKEN: &str = "LLVM ERROR: Broken module found";

#[derive(Debug)]
pub(super) struct Refines(pub Arc<Transformation>);

impl Refines {
    /// Also the functions that it followed, if it found nothing wrong.
    pub(super) fn follow(
        &self,
        seen: &Observation,
        tools: &dyn Runner,
    ) -> Result<(Judgement, Option<Vec<Followed>>), MachineFault> {
        let examined = match (seen.end, seen.stderr.contains(BROKEN)) {
            (End::Exited(0), _) => self.0.examine(&seen.stdout, tools)?,
            (_, true) => Err(invalid("the verifier of `opt` refuses it")),
            (_, false) => {
                let ending = Difference::Ending { expected: Some(0), actual: seen.ending() };
                return Ok((Judgement::decisive(vec![ending]), None));
            }
        };
        Ok(match examined {
            Ok(functions) => {
                (Judgement { doubt: self.doubt(&functions), ..Judgement::PASSED }, Some(functions))
            }
            Err((label, rewrite)) => {
                let judgement = Judgement::decisive(vec![Difference::Rewrite(rewrite)]);
                (Judgement { symptom: Some(label.into()), ..judgement }, None)
            }
        })
    }

    /// Of the functions that could be followed after the reference solution.
    fn doubt(&self, functions: &[Followed]) -> Option<String> {
        let is_excused = |at| self.0.baseline.get().is_some_and(|it| it.of(at).is_none());
        let own = functions.iter().enumerate().filter(|(at, _)| !is_excused(*at));
        let mut doubts =
            own.filter_map(|(_, it)| Some(format!("@{}: {}", it.name, it.doubt.as_ref()?)));
        let first = doubts.next()?;
        Some(match doubts.count() {
            0 => first,
            more => format!("{first} (and {more} more)"),
        })
    }
}

impl Check for Refines {
    fn judge(&self, seen: &Observation, tools: &dyn Runner) -> Result<Judgement, MachineFault> {
        Ok(self.follow(seen, tools)?.0)
    }

    fn describe(&self) -> Vec<String> {
        let original = if self.0.is_rewrite { "stdin.txt" } else { "the lab's own" };
        vec![format!("stdout: IR that refines {original}")]
    }
}
