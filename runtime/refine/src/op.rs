//! The steps that instructions are lowered to.

use std::sync::Arc;

use crate::code::{Conduct, Facts, Slot, Usage};
use crate::rules::{Flags, Operation};
use crate::value::{Lane, Type};

/// Each that has a result leaves it in the slot `to`.
#[derive(Debug)]
pub(crate) enum Op {
    /// Arithmetic, a comparison or a conversion, on one lane.
    Compute { to: Slot, how: Operation, operands: [Slot; 3] },
    /// The same on integers of several lanes.
    ComputeWide { to: Slot, how: Operation, operands: [Option<Slot>; 3] },
    /// What a `phi`, and taking vectors and aggregates apart, come down to.
    Copy { to: Slot, from: Slot },
    /// The first arm if the condition holds.
    Select { to: Slot, condition: Slot, arms: [Slot; 2] },
    /// Whichever the compiler likes.
    Either { to: Slot, arms: [Slot; 2] },
    /// One lane of a `freeze`.
    Freeze { to: Slot, from: Slot, width: u32 },
    /// A `bitcast` between types whose lanes differ.
    Repack { to: Slot, from: Slot, types: Box<[Arc<Type>; 2]> },
    /// Holds a value to its attributes or metadata.
    Vouch { to: Slot, from: Slot, lane: Lane, facts: Arc<Facts> },

    /// An object that has an `llvm.lifetime.start` is not alive until then.
    Alloca { to: Slot, count: Slot, size: u64, align: u64, is_alive: bool },
    /// One lane of a `getelementptr`.
    Offset { to: Slot, base: Slot, flags: Flags, indices: Box<[Index]> },
    /// One lane of a `load`.
    Load { to: Slot, place: Place },
    /// One lane of a `store`.
    Store { from: Slot, place: Place },
    /// `ptrtoint`, before its result is resized.
    Address { to: Slot, pointer: Slot },
    /// `inttoptr`, after its operand is resized.
    Pointer { to: Slot, address: Slot },
    /// Notes a comparison whose result may depend on where objects lie.
    Relate { pointers: [Slot; 2], is_equality: bool },
    /// `memcpy`, or `memmove` if the ranges may overlap.
    Move { target: Slot, source: Slot, length: Slot, may_overlap: bool },
    /// `memset`, and the padding that a `store` makes `undef`.
    Fill { target: Slot, byte: Slot, length: Slot },
    /// `llvm.lifetime.start` or `llvm.lifetime.end`.
    Lifetime { pointer: Slot, starts: bool },
    /// From now on, nothing may write to this object.
    Seal { pointer: Slot },
    /// `malloc` or `calloc`, of as many bytes as the product of the factors.
    Malloc { to: Slot, factors: [Slot; 2], is_zeroed: bool },
    /// The C library's `free`.
    Free { pointer: Slot },

    /// Any call that has no op of its own.
    Call(Box<Call>),
    /// Undefined behaviour unless the condition holds.
    Assume { condition: Slot },
    /// Something happens here that would allow results which we cannot list.
    Doubt(&'static str),
    /// A function of the C library is called, which LLVM may add or drop for what it means.
    Library,
    /// A `tail` call uses these, and so promises that they are not its caller's locals.
    Tail { pointers: [Slot; 2] },
    /// Undefined behaviour, with the words that follow "because".
    Undefined(&'static str),
    /// A `br` with no condition.
    Jump(Edge),
    /// The first edge if the condition holds.
    Branch { condition: Slot, edges: Box<[Edge; 2]> },
    /// The last edge is the default.
    Switch { value: Slot, cases: Box<[u128]>, edges: Box<[Edge]> },
    /// The result's lanes start at `from`.
    Return { from: Slot },
}

#[derive(Debug)]
pub(crate) struct Edge {
    pub block: u32,
    /// Each is `(to, from)`, and leaves a value where a `phi` will fetch it.
    pub copies: Box<[(Slot, Slot)]>,
}

#[derive(Debug)]
pub(crate) struct Index {
    pub slot: Slot,
    pub width: u32,
    pub scale: u64,
}

/// One lane of a load or a store.
#[derive(Debug)]
pub(crate) struct Place {
    pub pointer: Slot,
    pub offset: u64,
    pub align: u64,
    pub lane: Lane,
    pub tag: Option<TypeTag>,
}

/// What `!tbaa` says of an access, as numbers for its nodes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct TypeTag {
    pub scalar: u32,
    /// The field of a structure, if it is one.
    pub field: Option<u32>,
}

#[derive(Debug)]
pub(crate) struct Call {
    pub callee: Callee,
    pub arguments: Vec<Argument>,
    pub to: Slot,
    pub result: Vec<Lane>,
    pub conduct: Conduct,
}

#[derive(Debug)]
pub(crate) enum Callee {
    /// A function that the module defines, or any through a pointer.
    Pointer(Slot),
    /// A declared function, or a volatile access.
    Outside(String),
}

/// One lane of an argument.
#[derive(Debug)]
pub(crate) struct Argument {
    pub slot: Slot,
    pub lane: Lane,
    pub usage: Usage,
}
