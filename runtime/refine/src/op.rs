//! The steps that instructions are lowered to.

use std::sync::Arc;

use crate::code::{Conduct, Facts, Slot, Usage};
use crate::rules::{Flags, Operation};
use crate::value::{Lane, Type};

#[derive(Debug)]
pub(crate) enum Op {
    Compute {
        to: Slot,
        how: Operation,
        operands: [Slot; 3],
    },
    /// The same on integers of several lanes.
    ComputeWide {
        to: Slot,
        how: Operation,
        operands: [Option<Slot>; 3],
    },
    Copy {
        to: Slot,
        from: Slot,
    },
    Select {
        to: Slot,
        condition: Slot,
        arms: [Slot; 2],
    },
    /// Whichever the compiler likes.
    Either {
        to: Slot,
        arms: [Slot; 2],
    },
    Freeze {
        to: Slot,
        from: Slot,
        width: u32,
    },
    /// A `bitcast` between types whose lanes differ.
    Repack {
        to: Slot,
        from: Slot,
        types: Box<[Arc<Type>; 2]>,
    },
    /// Holds a value to its attributes or metadata.
    Vouch {
        to: Slot,
        from: Slot,
        lane: Lane,
        facts: Arc<Facts>,
    },

    Alloca {
        to: Slot,
        count: Slot,
        size: u64,
        align: u64,
        is_alive: bool,
    },
    Offset {
        to: Slot,
        base: Slot,
        flags: Flags,
        indices: Box<[Index]>,
    },
    Load {
        to: Slot,
        place: Place,
    },
    Store {
        from: Slot,
        place: Place,
    },
    Address {
        to: Slot,
        pointer: Slot,
    },
    Pointer {
        to: Slot,
        address: Slot,
    },
    /// Notes a comparison whose result may depend on where objects lie.
    Relate {
        pointers: [Slot; 2],
        is_equality: bool,
    },
    Move {
        target: Slot,
        source: Slot,
        length: Slot,
        may_overlap: bool,
    },
    Fill {
        target: Slot,
        byte: Slot,
        length: Slot,
    },
    Lifetime {
        pointer: Slot,
        starts: bool,
    },
    /// From now on, nothing may write to this object.
    Seal {
        pointer: Slot,
    },
    Malloc {
        to: Slot,
        factors: [Slot; 2],
        is_zeroed: bool,
    },
    Free {
        pointer: Slot,
    },

    Call(Box<Call>),
    Assume {
        condition: Slot,
    },
    /// Something happens here that would allow results which we cannot list.
    Doubt(&'static str),
    /// A function of the C library is called, which LLVM may add or drop for what it means.
    Library,
    /// A `tail` call uses these, and so promises that they are not its caller's locals.
    Tail {
        pointers: [Slot; 2],
    },
    Undefined(&'static str),
    Jump(Edge),
    Branch {
        condition: Slot,
        edges: Box<[Edge; 2]>,
    },
    /// The last edge is the default.
    Switch {
        value: Slot,
        cases: Box<[u128]>,
        edges: Box<[Edge]>,
    },
    Return {
        from: Slot,
    },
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
