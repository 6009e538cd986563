//! Tries every input if they are few, and else a sample.

use super::simplify;
use super::trial::{self, MOST_STEPS, Outcome, Trial};
use crate::code::Body;
use crate::run::Bound;
use crate::value::{Lane, Scalar, mask};
use crate::verdict::{Coverage, Verdict};

/// The steps that a run gets where it is counted, or is one of all the inputs.
pub(super) const FEW_STEPS: u64 = 2_500;
/// How many ways of choosing a second function is tried with, if it chooses at all.
const WHIMS: u64 = 4;

/// How hard to look. It is counted in inputs and steps, so that no clock moves a verdict.
#[derive(Debug, Clone, Copy)]
pub struct Effort {
    /// Up to this many inputs are all tried.
    all_inputs: u64,
    /// Of more, this many are drawn.
    samples: u64,
    /// A sample ends early after this many steps.
    steps: u64,
    /// Once this many inputs have run for long in vain, the rest get `short_run` steps.
    long_runs: u64,
    short_run: u64,
}

impl Effort {
    /// Enough for all of two `i8`s, each of which may be poison.
    pub const THOROUGH: Self = Self {
        all_inputs: 257 * 257,
        samples: 15_000,
        steps: 900_000,
        long_runs: 2,
        short_run: 600,
    };
    /// For one of many functions.
    pub const BRIEF: Self =
        Self { all_inputs: 17 * 17, samples: 200, steps: 25_000, long_runs: 0, short_run: 300 };
}

pub(super) fn search(trial: &mut Trial<'_>, effort: Effort) -> Verdict {
    let all = Inputs::of(trial.bodies[0]).filter(|all| all.count <= effort.all_inputs);
    let mut tally = Tally::default();
    if let Some(all) = &all {
        for index in 0..all.count {
            if trial.spent > 13 * effort.steps {
                break;
            }
            trial.world.begin(false);
            all.write(index, &mut trial.world.input.arguments);
            if let Some(verdict) = tally.try_input(trial, Effort { short_run: FEW_STEPS, ..effort })
            {
                return verdict;
            }
        }
    }
    let is_exhaustive = all.is_some_and(|all| tally.tried == all.count) && !tally.drew_more;
    if !is_exhaustive {
        trial.spent = 0;
        // Poison comes last, since a counterexample without it says more.
        let plain = (false, effort.samples / 5 * 4, effort.steps / 5 * 4);
        for (has_poison, samples, steps) in [plain, (true, effort.samples / 5, effort.steps)] {
            for _ in 0..samples {
                if trial.spent > steps + tally.wasted.min(effort.long_runs) * MOST_STEPS {
                    break;
                }
                trial.world.begin(has_poison);
                trial.world.draw_arguments(trial.bodies[0]);
                if let Some(verdict) = tally.try_input(trial, effort) {
                    return verdict;
                }
            }
        }
    }
    match (tally.unknown, tally.bound) {
        (Some(why), _) => Verdict::Unknown(why),
        (None, Some(bound)) if tally.compared == 0 => Verdict::Untried(format!(
            "the first function passes {} on every defined input tried",
            trial::describe(bound)
        )),
        (None, None) if tally.compared == 0 => {
            Verdict::Untried("the first function is undefined on every input tried".into())
        }
        (None, _) => Verdict::Refines(Coverage {
            compared: tally.compared,
            left_out: tally.left_out,
            is_exhaustive: is_exhaustive && tally.left_out == 0,
            had_choices: trial.had_choices,
        }),
    }
}

#[derive(Default)]
struct Tally {
    tried: u64,
    compared: u64,
    left_out: u64,
    /// How many runs were long, and could not be compared.
    wasted: u64,
    /// The fewest steps in which the first function has finished.
    shortest: Option<u64>,
    bound: Option<Bound>,
    /// Whether the arguments were not all of some input.
    drew_more: bool,
    unknown: Option<String>,
}

impl Tally {
    /// Runs the world's input, and gives a verdict if that ends the search.
    fn try_input(&mut self, trial: &mut Trial<'_>, effort: Effort) -> Option<Verdict> {
        self.tried += 1;
        let most_steps = match self.shortest {
            _ if self.wasted < effort.long_runs => MOST_STEPS,
            Some(shortest) => effort.short_run.max(4 * shortest).min(MOST_STEPS),
            None => (effort.short_run << self.wasted.min(10)).min(MOST_STEPS),
        };
        for attempt in 0..WHIMS {
            let whim = if attempt < 2 { attempt } else { self.tried * WHIMS + attempt };
            match trial.run(whim, most_steps) {
                Outcome::Differs(_) => return Some(simplify::and_explain(trial, whim)),
                _ if attempt > 0 => {}
                Outcome::Agrees => {
                    self.compared += 1;
                    self.shortest = Some(self.shortest.unwrap_or(u64::MAX).min(trial.first.steps));
                }
                Outcome::Undefined => {
                    self.wasted += u64::from(trial.first.steps > effort.short_run);
                }
                Outcome::Overran(bound) => {
                    (self.left_out, self.wasted) = (self.left_out + 1, self.wasted + 1);
                    self.bound = Some(bound);
                }
                Outcome::Undecided => {
                    self.unknown
                        .get_or_insert("the first function has too many choices to try".into());
                }
                Outcome::Unknown(why) => self.unknown = self.unknown.take().or(Some(why)),
            }
            if !trial.second.has_chosen {
                break;
            }
        }
        self.drew_more |= !trial.world.input.cells.is_empty();
        None
    }
}

/// Every list of arguments of a function that takes only narrow integers.
struct Inputs {
    /// Each lane's width, and how many values it has, with poison.
    lanes: Vec<(u32, u64)>,
    count: u64,
}

impl Inputs {
    fn of(body: &Body) -> Option<Self> {
        let mut all = Self { lanes: Vec::new(), count: 1 };
        for parameter in &body.parameters {
            for lane in &parameter.operand.ty.lanes {
                let &Lane::Int(width @ ..32) = lane else { return None };
                let values = (1 << width) + u64::from(!parameter.is_noundef);
                all.lanes.push((width, values));
                all.count = all.count.checked_mul(values)?;
            }
        }
        Some(all)
    }

    /// Each lane counts 0, -1, 1, -2 and so on, and ends with poison.
    fn write(&self, mut index: u64, arguments: &mut Vec<Scalar>) {
        for &(width, values) in &self.lanes {
            let rank = u128::from(index % values);
            index /= values;
            arguments.push(match rank > mask(width) {
                true => Scalar::poison(),
                false => Scalar::known((rank >> 1) ^ (mask(width) * (rank & 1))),
            });
        }
    }
}
