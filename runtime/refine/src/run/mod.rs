//! The evaluator.
//!
//! A *first* function runs freely, and keeps undetermined bits loose. A *second* one follows the
//! trace of a first: it settles its own loose bits, and stops where it does something else.

mod access;
mod choices;
mod compare;
mod control;
mod follow;
mod memory;
mod outside;
mod promises;
mod trace;
mod values;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use self::choices::{Path, Whim};
pub(crate) use self::trace::{Bound, Difference, Log, Step, Stop, Trace};
use crate::code::Body;
use crate::value::{ObjectId, Scalar};
use crate::world::World;

pub(crate) const MOST_DEPTH: u32 = 250;
pub(crate) const MOST_MEMORY_MIB: u64 = 4;

type Ran<T = ()> = Result<T, Stop>;

#[derive(Debug)]
pub(crate) enum Role<'a, 'p> {
    /// It makes its choices along this path.
    First(&'a mut Path),
    /// A first function with nothing outside its program. It goes on with the memory that the last
    /// run left.
    Alone(&'a mut Path),
    /// It makes its choices on a whim.
    Second { first: &'a Trace<'p>, whim: Whim },
}

#[derive(Debug)]
pub(crate) struct Run<'a, 'p> {
    trace: &'a mut Trace<'p>,
    world: &'a mut World,
    role: Role<'a, 'p>,
    most_steps: u64,
    depth: u32,
    /// The `alloca`s of the running functions.
    stack: Vec<ObjectId>,
    /// How many of those functions are `willreturn`.
    sure_returns: u32,
    /// The variables whose address a declared function may have kept.
    escaped: BTreeSet<ObjectId>,
    era: usize,
    /// The first function's next event that has not been followed, and the others that have.
    next_event: usize,
    asked: Vec<usize>,
    /// For each of the first function's locals, the second's that stands for it.
    partners: BTreeMap<ObjectId, ObjectId>,
}

impl<'a, 'p> Run<'a, 'p> {
    pub(crate) fn new(trace: &'a mut Trace<'p>, world: &'a mut World, role: Role<'a, 'p>) -> Self {
        if !matches!(role, Role::Alone(_)) {
            trace.reset(&world.input);
        }
        Self {
            trace,
            world,
            role,
            most_steps: 0,
            depth: 0,
            stack: Vec::new(),
            sure_returns: 0,
            escaped: BTreeSet::new(),
            era: 0,
            next_event: 0,
            asked: Vec::new(),
            partners: BTreeMap::new(),
        }
    }

    /// Calls `body` on the world's input. Its result is left in the trace.
    pub(crate) fn start(mut self, body: &'p Body, most_steps: u64) -> Ran {
        self.most_steps = most_steps;
        self.trace.values.clone_from(&self.world.input.arguments);
        self.enter(body)?;
        let Trace { values, memory, .. } = &*self.trace;
        if values.iter().any(|it| memory.get(it.object()).kind == memory::Kind::Stack) {
            self.doubt_if_first("a pointer to a local that outlives it");
        }
        match self.role {
            Role::Second { first, .. } => self.compare_endings(first, body),
            _ => Ok(()),
        }
    }

    fn is_second(&self) -> bool {
        matches!(self.role, Role::Second { .. })
    }

    fn doubt(&mut self, what: &'static str) {
        self.trace.doubt.get_or_insert(what);
    }

    /// For a freedom of the first function. What the second does with one is its own affair.
    fn doubt_if_first(&mut self, what: &'static str) {
        if !self.is_second() {
            self.doubt(what);
        }
    }

    fn spend(&mut self, steps: u64) -> Ran {
        self.trace.steps = self.trace.steps.saturating_add(steps);
        if self.trace.steps > self.most_steps { Err(Stop::Overran(Bound::Steps)) } else { Ok(()) }
    }

    /// Poison that the present step makes.
    #[cold]
    fn poison(&mut self, because: &'static str) -> Scalar {
        let Some(log) = &mut self.trace.log else { return Scalar::poison() };
        log.causes.push((log.steps.len() - 1, because));
        Scalar { cause: log.causes.len() as u32, ..Scalar::poison() }
    }
}
