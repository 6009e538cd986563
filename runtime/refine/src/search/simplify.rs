//! Makes a counterexample as simple as it can, one value at a time.

use super::explain;
use super::trial::{MOST_STEPS, Outcome, Trial};
use crate::code::OUTSIDE_OBJECTS;
use crate::input::{Input, ROOMY, Spot};
use crate::rules::float::Format;
use crate::run::{Log, Path};
use crate::value::{Lane, Scalar, mask, signed};
use crate::verdict::Verdict;

/// The steps that simplifying may take, with each trial counted as at least `STEPS_PER_TRIAL`.
const MOST_SPENT: u64 = 5_000_000;
const STEPS_PER_TRIAL: u64 = 200;

#[derive(Clone, Copy)]
enum Part {
    Argument(usize),
    Cell(Spot),
}

/// The world's input must be a counterexample, given `whim`.
pub(super) fn and_explain(trial: &mut Trial<'_>, whim: u64) -> Verdict {
    let most_steps = (4 * trial.first.steps + 1000).min(MOST_STEPS);
    trial.spent = 0;
    let mut shrinker = Shrinker { trial, whim, most_steps };
    while shrinker.improve() {}

    for cell in trial.world.input.cells.values_mut() {
        cell.was_read = false;
    }
    (trial.first.log, trial.second.log) = (Some(Log::default()), Some(Log::default()));
    match trial.run_path(&mut Path::default(), whim, MOST_STEPS) {
        Outcome::Differs(stop) => Verdict::Differs(explain::counterexample(trial, stop)),
        _ => Verdict::Unknown("a difference was seen once, and could not be shown again".into()),
    }
}

struct Shrinker<'t, 'p> {
    trial: &'t mut Trial<'p>,
    whim: u64,
    most_steps: u64,
}

impl Shrinker<'_, '_> {
    fn improve(&mut self) -> bool {
        let input = &self.trial.world.input;
        let (calls_write, sizes) = (input.calls_write, input.sizes);
        let mut has_improved = calls_write && self.attempt(|input| input.calls_write = false);
        if self.trial.world.input.constant.is_some() {
            has_improved |= self.attempt(|input| input.constant = None);
        }
        for object in (0..sizes.len()).filter(|&object| sizes[object] != ROOMY) {
            has_improved |= self.attempt(|input| input.sizes[object] = ROOMY);
        }
        let arguments = (0..).map(Part::Argument).zip(self.trial.bodies[0].parameter_lanes());
        let cells =
            self.trial.world.input.cells.iter().map(|(&spot, it)| (Part::Cell(spot), it.lane));
        let parts: Vec<_> = arguments.chain(cells).collect();
        for &(part, lane) in &parts {
            let old = *part.of(&mut self.trial.world.input);
            // Values that are equal may have to stay so.
            let mut twins = parts.clone();
            twins.retain(|it| it.1 == lane && *it.0.of(&mut self.trial.world.input) == old);
            for new in simpler(old, lane) {
                let set_twins = |input: &mut Input| {
                    for (twin, _) in &twins {
                        *twin.of(input) = new;
                    }
                };
                if self.attempt(|input| *part.of(input) = new)
                    || (twins.len() > 1 && self.attempt(set_twins))
                {
                    has_improved = true;
                    break;
                }
            }
            if self.trial.spent > MOST_SPENT {
                return false;
            }
        }
        has_improved
    }

    /// Keeps the change if the input is still a counterexample.
    fn attempt(&mut self, change: impl FnOnce(&mut Input)) -> bool {
        if self.trial.spent > MOST_SPENT {
            return false;
        }
        let old = self.trial.world.input.clone();
        self.trial.spent += STEPS_PER_TRIAL + old.cells.len() as u64;
        change(&mut self.trial.world.input);
        let still_differs =
            matches!(self.trial.run(self.whim, self.most_steps), Outcome::Differs(_));
        if !still_differs {
            self.trial.world.input = old;
        }
        still_differs
    }
}

impl Part {
    fn of(self, input: &mut Input) -> &mut Scalar {
        match self {
            Self::Argument(index) => &mut input.arguments[index],
            Self::Cell(spot) => &mut input.cells.get_mut(&spot).expect("no cell is removed").value,
        }
    }
}

/// Values that are simpler than `value`, the simplest first.
fn simpler(value: Scalar, lane: Lane) -> Vec<Scalar> {
    let candidates = match lane {
        Lane::Pointer if value.is_poison() => {
            return vec![Scalar::pointer(1, 0), Scalar::default()];
        }
        Lane::Pointer if value.object() == 0 => return Vec::new(),
        Lane::Pointer => {
            let offsets =
                [0, value.offset() % 256, 4, 8].into_iter().filter(|&it| it < value.offset());
            let earlier = (1..value.object()).filter(|_| value.object() <= OUTSIDE_OBJECTS);
            let moved = earlier.map(|object| Scalar::pointer(object, value.offset()));
            return moved.chain(offsets.map(|it| Scalar::pointer(value.object(), it))).collect();
        }
        Lane::Float(width) => floats(value, Format(width)),
        Lane::Int(width) => integers(value, width),
    };
    candidates.into_iter().map(Scalar::known).collect()
}

fn integers(value: Scalar, width: u32) -> Vec<u128> {
    let number = signed(value.bits, width);
    let mut candidates: Vec<i128> = (-16..=16).collect();
    for power in (0..width).map(|bit| 1i128 << bit) {
        let toward_zero = number.wrapping_sub(number.signum().wrapping_mul(power));
        candidates.extend([power, power.wrapping_sub(1), power.wrapping_neg(), toward_zero]);
    }
    candidates.push(number.wrapping_neg());
    let rank = |&bits: &u128| (signed(bits, width).unsigned_abs(), signed(bits, width) < 0);
    let mut simpler: Vec<_> =
        candidates.iter().map(|it| it.cast_unsigned() & mask(width)).collect();
    simpler.retain(|it| value.is_poison() || rank(it) < rank(&value.bits));
    simpler.sort_by_key(rank);
    simpler.dedup();
    simpler
}

fn floats(value: Scalar, format: Format) -> Vec<u128> {
    let number = format.decode(value.bits);
    let round =
        [0.0, 1.0, -0.0, -1.0, 2.0, 3.0, 0.5, 0.1, f64::INFINITY].map(|it| format.encode(it));
    let mut simpler = Vec::from(round);
    simpler.push(format.infinity() | format.quiet_bit());
    if number.is_finite() && number.abs() >= 1.0 {
        simpler.push(format.encode(number.trunc()));
    }
    simpler.into_iter().take_while(|&it| value.is_poison() || it != value.bits).collect()
}
