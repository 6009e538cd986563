//! A module as the evaluator runs it: steps on scalars in numbered slots, with nothing of LLVM's.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::op::Op;
use crate::value::{Byte, Lane, ObjectId, Scalar, Type};

/// Objects 1 to this are the memory that a caller brings. The module's symbols come next.
pub(crate) const OUTSIDE_OBJECTS: ObjectId = 8;

/// An index into a function's frame. Slot 0 is always zero.
pub(crate) type Slot = u32;

/// The name of something that the evaluator does not know, such as "the instruction `invoke`".
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Unmodelled(pub String);

/// A module that has been parsed and verified.
#[derive(Debug)]
pub struct Program {
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) objects: BTreeMap<String, ObjectId>,
    pub(crate) layout: String,
    /// The opcodes in each basic block of the module.
    pub(crate) blocks: Vec<Vec<String>>,
}

impl Program {
    pub(crate) fn symbol(&self, object: ObjectId) -> Option<&Symbol> {
        self.symbols.get(object.checked_sub(OUTSIDE_OBJECTS + 1)? as usize)
    }

    pub(crate) fn function(&self, name: &str) -> Option<&Function> {
        self.symbol(*self.objects.get(name)?)?.function()
    }

    /// The names of the functions that it defines, in order.
    pub fn definitions(&self) -> impl Iterator<Item = &str> {
        let is_defined = |it: &&Symbol| it.function().is_some_and(|it| it.body.is_some());
        self.symbols.iter().filter(is_defined).map(|it| it.name.as_str())
    }

    /// A function's definition, as LLVM prints it.
    pub fn text_of(&self, name: &str) -> Option<&str> {
        self.function(name).filter(|it| it.body.is_some()).map(|it| it.text.as_str())
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Symbol {
    pub name: String,
    pub meaning: Meaning,
}

#[derive(Debug, Clone)]
pub(crate) enum Meaning {
    Variable(Arc<Variable>),
    Function(Arc<Function>),
    /// Only the module before the rewrite has it.
    Gone,
}

impl Symbol {
    pub(crate) fn function(&self) -> Option<&Function> {
        match &self.meaning {
            Meaning::Function(function) => Some(function),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub size: u64,
    pub align: u64,
    pub is_constant: bool,
    pub is_internal: bool,
    /// Up to the last byte that is not zero. `None` if another module may define it.
    pub initializer: Option<Result<Vec<Byte>, Unmodelled>>,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub text: String,
    /// Whether the module sees every call of it, and there is one.
    pub is_helper: bool,
    /// Whether a rewrite may delete it.
    pub is_discardable: bool,
    /// `None` for a declaration.
    pub body: Option<Result<Body, Unmodelled>>,
}

#[derive(Debug, Default)]
pub(crate) struct Body {
    pub parameters: Vec<Parameter>,
    pub result: Arc<Type>,
    pub conduct: Conduct,
    /// What the slots hold on entry: the constants. The parameters' lanes start at slot 1.
    pub frame: Vec<Scalar>,
    pub ops: Vec<Op>,
    /// For each op, its index in `instructions`.
    pub sources: Vec<u32>,
    /// The function's header, and then its instructions.
    pub instructions: Vec<Instruction>,
    /// Where its blocks start in [`Program::blocks`].
    pub first_block: u32,
    /// The first op of each block.
    pub starts: Vec<u32>,
    /// The constants that it mentions, which inputs are drawn near.
    pub constants: Vec<(Lane, u128)>,
    pub mentions: Vec<ObjectId>,
}

impl Body {
    pub(crate) fn parameter_lanes(&self) -> impl Iterator<Item = Lane> {
        self.parameters.iter().flat_map(|it| &it.operand.ty.lanes).copied()
    }
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub operand: Operand,
    pub is_noundef: bool,
    pub is_writable: bool,
    pub usage: Usage,
}

#[derive(Debug)]
pub(crate) struct Instruction {
    pub text: String,
    pub operands: Vec<Operand>,
}

#[derive(Debug, Clone)]
pub(crate) struct Operand {
    /// Such as `%x`. A constant has none.
    pub name: Option<String>,
    pub slot: Slot,
    pub ty: Arc<Type>,
}

impl Operand {
    pub(crate) fn slots(&self) -> Range<usize> {
        self.slot as usize..self.slot as usize + self.ty.lanes.len()
    }
}

/// What attributes and metadata say of a value.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Facts {
    pub is_noundef: bool,
    pub is_nonnull: bool,
    pub align: u64,
    pub dereferenceable: u64,
    pub dereferenceable_or_null: u64,
    /// It lies in one of the half-open, wrapping intervals of each of these.
    pub ranges: Vec<Vec<(u128, u128)>>,
    pub barred_classes: u32,
}

bitflags::bitflags! {
    /// What may be done to some memory. The bits are LLVM's.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub(crate) struct Access: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

impl Default for Access {
    fn default() -> Self {
        Self::all()
    }
}

/// What a parameter's attributes promise of the callee. The default promises nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    pub access: Access,
    pub is_noalias: bool,
    pub is_not_kept: bool,
    pub is_not_returned: bool,
    pub is_returned: bool,
    pub is_dead_on_return: bool,
}

/// What a function's attributes promise. The default promises nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Conduct {
    pub argument_memory: Access,
    pub inaccessible_memory: Access,
    pub other_memory: Access,
    pub will_return: bool,
    pub never_returns: bool,
    pub is_speculatable: bool,
    /// A `tail` call leaves its caller's stack alone.
    pub is_tail: bool,
    /// It is one of the C library's, which LLVM may exchange for another.
    pub is_stdio: bool,
}

impl Conduct {
    pub(crate) fn any_memory(self) -> Access {
        self.argument_memory | self.inaccessible_memory | self.other_memory
    }
}
