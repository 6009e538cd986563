//! Two functions on one input.

use crate::code::{Body, Program};
use crate::run::{Bound, MOST_DEPTH, MOST_MEMORY_MIB, Path, Role, Run, Stop, Trace, Whim};
use crate::world::World;

/// The most steps that the first function may take on one input.
pub(crate) const MOST_STEPS: u64 = 200_000;
/// The most ways through the first function's choices that are tried on one input.
const MOST_PATHS: usize = 256;
/// What drawing a value of the input counts as.
const STEPS_PER_CELL: u64 = 8;

#[derive(Debug)]
pub(super) enum Outcome {
    Agrees,
    /// The first function is undefined, so anything will do.
    Undefined,
    /// The first function passed a bound.
    Overran(Bound),
    /// With how the second function ended.
    Differs(Stop),
    /// The first function has too many choices to try, and those tried do not fit.
    Undecided,
    Unknown(String),
}

#[derive(Debug)]
pub(super) struct Trial<'p> {
    pub bodies: [&'p Body; 2],
    pub first: Trace<'p>,
    pub second: Trace<'p>,
    pub world: World,
    /// The steps of all runs so far.
    pub spent: u64,
    pub had_choices: bool,
}

impl<'p> Trial<'p> {
    pub(super) fn new(programs: [&'p Program; 2], bodies: [&'p Body; 2], world: World) -> Self {
        let [first, second] = programs.map(|program| Trace::new(program, false));
        Self { bodies, first, second, world, spent: 0, had_choices: false }
    }

    /// Looks for a way through the first function that allows what the second does on `whim`.
    pub(super) fn run(&mut self, whim: u64, most_steps: u64) -> Outcome {
        let mut path = Path::default();
        let outcome = self.run_path(&mut path, whim, most_steps);
        if !matches!(outcome, Outcome::Differs(_)) {
            return outcome;
        }
        for _ in 1..MOST_PATHS {
            if !path.advance() {
                return outcome;
            }
            match self.run_path(&mut path, whim, most_steps) {
                Outcome::Differs(_) => {}
                other => return other,
            }
        }
        Outcome::Undecided
    }

    pub(super) fn run_path(&mut self, path: &mut Path, whim: u64, most_steps: u64) -> Outcome {
        let run = Run::new(&mut self.first, &mut self.world, Role::First(path));
        let ran = run.start(self.bodies[0], most_steps);
        self.spent += self.first.steps + STEPS_PER_CELL * self.world.input.cells.len() as u64;
        self.had_choices |= self.first.has_chosen;
        self.second.has_chosen = false;
        let if_it_agrees = match ran {
            Ok(()) | Err(Stop::Exited) => Outcome::Agrees,
            Err(Stop::Undefined(..)) => Outcome::Undefined,
            Err(Stop::Spins) => Outcome::Overran(Bound::Steps),
            Err(Stop::Overran(bound)) => Outcome::Overran(bound),
            Err(Stop::Unmodelled(what)) => return unmodelled(&what),
            Err(Stop::Differs(_)) => unreachable!("a first function follows nobody"),
        };
        let is_whole = matches!(if_it_agrees, Outcome::Agrees);
        if !is_whole && !self.first.cut_short() {
            return if_it_agrees;
        }

        // A right rewrite may well be slower, but hardly by this much.
        let most_steps = 8 * self.first.steps + MOST_STEPS / 4;
        self.world.swap_dice();
        let role = Role::Second { first: &self.first, whim: Whim::new(whim) };
        let run = Run::new(&mut self.second, &mut self.world, role);
        let ran = run.start(self.bodies[1], most_steps);
        self.world.swap_dice();
        self.spent += self.second.steps;
        self.had_choices |= self.second.has_chosen;
        let other_layout = Some("a change of data layout")
            .filter(|_| self.first.program.layout != self.second.program.layout);
        match (ran, self.first.doubt.or(self.second.doubt).or(other_layout)) {
            (Ok(()) | Err(Stop::Exited), _) => if_it_agrees,
            (Err(Stop::Overran(_)), _) if !is_whole => if_it_agrees,
            (Err(Stop::Overran(bound)), _) => Outcome::Unknown(format!(
                "on some input only the second function passes {}",
                describe(bound)
            )),
            (Err(Stop::Unmodelled(what)), _) => unmodelled(&what),
            (Err(_), Some(doubt)) => Outcome::Unknown(format!(
                "the results differ, but that may be due to {doubt}, which is not modelled"
            )),
            (Err(stop), None) => Outcome::Differs(stop),
        }
    }
}

fn unmodelled(what: &str) -> Outcome {
    Outcome::Unknown(format!("{what} is not modelled"))
}

pub(super) fn describe(bound: Bound) -> String {
    match bound {
        Bound::Steps => "the bound on steps".into(),
        Bound::Depth => format!("the bound of {MOST_DEPTH} nested calls"),
        Bound::Memory => format!("the bound of {MOST_MEMORY_MIB} MiB of memory"),
    }
}
