//! All that a function gets from outside: arguments, memory, and what the functions it calls do.

use std::collections::BTreeMap;

use crate::code::OUTSIDE_OBJECTS;
use crate::value::{Lane, ObjectId, Scalar};

/// The size of an outside object that is roomy enough for most loops.
pub(crate) const ROOMY: u64 = 4096;

#[derive(Debug, Clone, Default)]
pub(crate) struct Input {
    /// The lanes of all the parameters.
    pub arguments: Vec<Scalar>,
    /// The size of each outside object.
    pub sizes: [u64; OUTSIDE_OBJECTS as usize],
    /// One of them that may only be read.
    pub constant: Option<ObjectId>,
    /// Whether declared functions overwrite all the memory that they may.
    pub calls_write: bool,
    /// Each is drawn when it is first read, and so has the type that it is read as.
    pub cells: BTreeMap<Spot, Cell>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    /// An object, as it is on entry or as the call of this number leaves it.
    Memory { after_call: Option<u32>, object: ObjectId },
    /// What the call of this number returns.
    Result { call: u32 },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Spot {
    pub source: Source,
    /// A byte of memory, or a lane of a result.
    pub offset: u64,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Cell {
    pub lane: Lane,
    pub value: Scalar,
    pub was_read: bool,
}
