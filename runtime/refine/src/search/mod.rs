//! Looks for a counterexample to a rewrite, and counts what a function runs.

mod explain;
mod inputs;
mod simplify;
mod trial;

use std::collections::BTreeMap;

pub use self::inputs::Effort;
use self::inputs::{FEW_STEPS, search};
use self::trial::{MOST_STEPS, Outcome, Trial};
use crate::code::{Body, Program};
use crate::run::Path;
use crate::verdict::Verdict;
use crate::world::World;

const OTHER_TYPES: &str = "the two functions have different types";

/// One function, before and after a rewrite.
#[derive(Debug, Clone, Copy)]
pub struct Pair<'p> {
    programs: [&'p Program; 2],
    names: [&'p str; 2],
}

impl<'p> Pair<'p> {
    /// `after` must come from [`Program::parse_rewritten`] on `before`.
    pub fn across(before: &'p Program, after: &'p Program, name: &'p str) -> Self {
        Self { programs: [before, after], names: [name; 2] }
    }

    pub fn within(program: &'p Program, before: &'p str, after: &'p str) -> Self {
        Self { programs: [program; 2], names: [before, after] }
    }

    /// Whether the function is gone, as one that no other module can call may be.
    pub fn is_discarded(self) -> bool {
        let may_go = self.programs[0].function(self.names[0]).is_some_and(|it| it.is_discardable);
        may_go && self.programs[1].text_of(self.names[1]).is_none()
    }

    /// Whether only its own module calls it, so that it is judged through its callers.
    pub fn is_helper(self) -> bool {
        self.programs[0].function(self.names[0]).is_some_and(|it| it.is_helper)
    }

    /// Whether both are defined, and not with different types.
    pub fn has_one_type(self) -> bool {
        self.programs[1].text_of(self.names[1]).is_some()
            && self.bodies().err().is_none_or(|why| why != OTHER_TYPES)
    }

    pub fn compare(self, seed: u64, effort: Effort) -> Verdict {
        let world = World::new(&[0, 1].map(|side| (self.programs[side], self.names[side])), seed);
        let verdict = match self.bodies() {
            Ok(bodies) => search(&mut Trial::new(self.programs, bodies, world), effort),
            Err(why) => Verdict::Unknown(why),
        };
        match verdict {
            Verdict::Differs(_) if self.is_helper() && self.names[0] == self.names[1] => {
                Verdict::Unknown(
                    "it has changed, but it is internal, and may have been fitted to its callers"
                        .into(),
                )
            }
            verdict => verdict,
        }
    }

    /// How often the second function runs each opcode, on inputs that depend only on the first
    /// and the seed. `None` if it cannot be followed on one of them, or there are none.
    pub fn count(self, seed: u64, inputs: u64) -> Option<BTreeMap<String, u64>> {
        let world = World::new(&[(self.programs[0], self.names[0])], seed);
        let mut trial = Trial::new(self.programs, self.bodies().ok()?, world);
        let (mut visits, mut counted) = (trial.second.visits.clone(), 0);
        for attempt in 0..20 * inputs {
            trial.world.begin(false);
            trial.world.draw_arguments(trial.bodies[0]);
            let most_steps =
                if counted == 0 && attempt >= 19 * inputs { MOST_STEPS } else { FEW_STEPS };
            match trial.run_path(&mut Path::default(), 0, most_steps) {
                Outcome::Undefined | Outcome::Overran(_) => trial.second.visits.clone_from(&visits),
                Outcome::Unknown(_) => return None,
                // The two may differ by a choice, which costs the same either way.
                _ => {
                    visits.clone_from(&trial.second.visits);
                    counted += 1;
                }
            }
            if counted == inputs {
                break;
            }
        }
        let mut counts = BTreeMap::new();
        for (opcodes, visits) in self.programs[1].blocks.iter().zip(visits).filter(|it| it.1 > 0) {
            for opcode in opcodes {
                *counts.entry(opcode.clone()).or_default() += visits;
            }
        }
        Some(counts).filter(|_| counted > 0)
    }

    fn bodies(self) -> Result<[&'p Body; 2], String> {
        let [first, second] = [0, 1].map(|side| {
            match self.programs[side].function(self.names[side]).and_then(|it| it.body.as_ref()) {
                Some(Ok(body)) => Ok(body),
                Some(Err(what)) => Err(format!("{} is not modelled", what.0)),
                None => {
                    Err(format!("it has no definition {} the rewrite", ["before", "after"][side]))
                }
            }
        });
        let (first, second) = (first?, second?);
        if first.result.lanes != second.result.lanes
            || !first.parameter_lanes().eq(second.parameter_lanes())
        {
            return Err(OTHER_TYPES.into());
        }
        Ok([first, second])
    }
}
