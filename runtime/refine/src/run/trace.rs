//! What a run leaves behind.

use super::memory::{Contents, Memory};
use super::promises::Promises;
use crate::code::{Access, Instruction, Program};
use crate::input::Input;
use crate::op::Call;
use crate::show;
use crate::value::{Lane, ObjectId, Scalar, Type};

/// Why a run did not return.
#[derive(Debug, Clone)]
pub(crate) enum Stop {
    /// The last step is undefined behaviour, for this reason. The value may be poison to blame.
    Undefined(&'static str, Option<Box<Scalar>>),
    /// A declared function did not come back.
    Exited,
    /// It is in a loop that has come back to the very same state.
    Spins,
    Overran(Bound),
    Unmodelled(String),
    /// Only a second function ends so.
    Differs(Box<Difference>),
}

impl Stop {
    pub(super) fn undefined(because: &'static str) -> Self {
        Self::Undefined(because, None)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bound {
    Steps,
    Depth,
    Memory,
}

/// Something that the two functions do differently. Each pair is the first's and the second's.
#[derive(Debug, Clone)]
pub(crate) struct Difference {
    /// Such as "returns 5".
    pub deeds: [String; 2],
    /// The steps that do them, in a run that was logged.
    pub steps: [Option<usize>; 2],
    pub values: Option<[Scalar; 2]>,
}

/// A call of a declared function.
#[derive(Debug)]
pub(crate) struct Event<'p> {
    pub callee: &'p str,
    pub arguments: Vec<(Lane, Scalar)>,
    pub(super) call: &'p Call,
    pub(super) seen: Vec<(ObjectId, Contents)>,
    pub(super) overwritten: Vec<ObjectId>,
    pub(super) results: Vec<Scalar>,
    /// How many earlier calls may have changed what only declared functions can see.
    pub(super) era: usize,
    pub(super) may_not_return: bool,
    /// Whether a function around it made promises, which a rewrite may pass on to the call.
    pub(super) is_enclosed: bool,
    pub(super) step: Option<usize>,
}

impl Event<'_> {
    /// Such as "calls @print(5)".
    pub(crate) fn deed(&self, program: &Program) -> String {
        let shown = self.arguments.iter().map(|&(lane, it)| show::scalar(program, lane, it));
        let arguments = shown.collect::<Vec<_>>().join(", ");
        match self.callee.starts_with('@') {
            true => format!("calls {}({arguments})", self.callee),
            false => format!("makes a {} ({arguments})", self.callee),
        }
    }

    /// The lanes of the argument that is marked `returned`, if one is.
    pub(super) fn returned(&self) -> impl Iterator<Item = Scalar> {
        let arguments = self.call.arguments.iter().zip(&self.arguments);
        arguments.filter(|(it, _)| it.usage.is_returned).map(|(_, &(_, value))| value)
    }

    /// Effects must stay in order. Other calls only answer questions, and may move or merge.
    pub(super) fn is_effect(&self) -> bool {
        self.call.conduct.any_memory().contains(Access::WRITE) || self.call.conduct.never_returns
    }

    /// Whether `later` would get this call's answer, given the same arguments and memory.
    pub(super) fn asks_like(&self, later: &Self) -> bool {
        let is_timeless = self.call.conduct.inaccessible_memory.is_empty();
        !self.is_effect() && self.callee == later.callee && (is_timeless || self.era == later.era)
    }

    /// Whether a rewrite could rightly drop or move this effect, for reasons that we do not follow.
    pub(super) fn may_be_moved(&self) -> bool {
        let hidden = self.call.conduct.inaccessible_memory;
        hidden == Access::WRITE || (self.call.conduct.will_return && !hidden.is_all())
    }
}

/// Every instruction that ran. It is kept only for the one run that is explained.
#[derive(Debug, Default)]
pub(crate) struct Log<'p> {
    pub steps: Vec<Step<'p>>,
    /// Each step that made poison, and why.
    pub causes: Vec<(usize, &'static str)>,
    /// Each step that stored a lane, and where.
    pub(super) stores: Vec<(usize, Scalar, Lane)>,
}

#[derive(Debug)]
pub(crate) struct Step<'p> {
    pub instruction: &'p Instruction,
    pub depth: u32,
    /// The lanes of each operand.
    pub operands: Vec<Vec<Scalar>>,
}

/// One program's state. It is used for run after run, so that its room is allocated once.
#[derive(Debug)]
pub(crate) struct Trace<'p> {
    pub program: &'p Program,
    pub(super) memory: Memory,
    pub(super) promises: Promises,
    pub(super) spare_frames: Vec<Vec<Scalar>>,
    /// The arguments of the call that is being made, and then its result.
    pub values: Vec<Scalar>,
    pub events: Vec<Event<'p>>,
    /// The event that is taken not to return.
    pub last_event: Option<usize>,
    /// The first thing met that would allow results which we cannot list.
    pub doubt: Option<&'static str>,
    pub has_chosen: bool,
    pub steps: u64,
    /// How often each of the program's blocks has run, in all runs so far.
    pub visits: Vec<u64>,
    pub log: Option<Log<'p>>,
}

impl<'p> Trace<'p> {
    pub(crate) fn new(program: &'p Program, is_program_start: bool) -> Self {
        Self {
            program,
            memory: Memory::new(program, is_program_start),
            promises: Promises::default(),
            spare_frames: Vec::new(),
            values: Vec::new(),
            events: Vec::new(),
            last_event: None,
            doubt: None,
            has_chosen: false,
            steps: 0,
            visits: vec![0; program.blocks.len()],
            log: None,
        }
    }

    pub(super) fn reset(&mut self, input: &Input) {
        self.memory.reset(input);
        self.promises.clear();
        self.events.clear();
        (self.last_event, self.doubt, self.has_chosen, self.steps) = (None, None, false, 0);
        if let Some(log) = &mut self.log {
            *log = Log::default();
        }
    }

    /// Such as "returns 5".
    pub(crate) fn deed(&self, result: &Type) -> String {
        format!("returns {}", show::value(self.program, result, &self.values))
    }

    pub(crate) fn last_step(&self) -> Option<usize> {
        self.log.as_ref()?.steps.len().checked_sub(1)
    }

    /// Cuts a run that went wrong at its last call that need not have returned, if it has one.
    /// Up to there it was well defined, and a rewrite must do the same.
    pub(crate) fn cut_short(&mut self) -> bool {
        self.last_event = self.events.iter().rposition(|it| it.is_effect() && it.may_not_return);
        self.last_event.is_some()
    }
}
