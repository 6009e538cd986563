//! What each instruction computes from its operands, by the LangRef. Nothing here has state.

pub(crate) mod float;
pub(crate) mod int;
pub(crate) mod loose;

use self::float::FloatOp;
use self::int::IntOp;

/// A rule that was broken, with the words that follow "because".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fault {
    Poison(&'static str),
    Undefined(&'static str),
}

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct Flags: u16 {
        const NUW = 1;
        /// Also `nusw`, on a `getelementptr`.
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        const INBOUNDS = 1 << 6;
        /// The last argument of `llvm.abs`, `llvm.ctlz` and `llvm.cttz`.
        const EDGE_IS_POISON = 1 << 7;
        const NNAN = 1 << 8;
        const NINF = 1 << 9;
        const NSZ = 1 << 10;
        /// Any of `reassoc`, `arcp`, `contract` and `afn`.
        const REWRITABLE = 1 << 11;
    }
}

impl Flags {
    /// Holds an instruction to the promise that `flag` makes, if it has that flag.
    #[inline(always)]
    pub(crate) fn forbid(
        self,
        flag: Self,
        is_broken: impl FnOnce() -> bool,
        because: &'static str,
    ) -> Result<(), Fault> {
        if self.contains(flag) && is_broken() { Err(Fault::Poison(because)) } else { Ok(()) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Int(IntOp),
    Float(FloatOp),
}

/// A function of up to three scalars.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Operation {
    pub operator: Operator,
    pub flags: Flags,
    /// The width of the operands.
    pub from: u32,
    /// The width of the result.
    pub to: u32,
}

/// A result, of which the `free` bits may be anything.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Answer {
    pub bits: u128,
    pub free: u128,
}

impl Operation {
    pub(crate) fn apply(&self, operands: [u128; 3]) -> Result<Answer, Fault> {
        match self.operator {
            Operator::Int(op) => int::apply(op, self, operands).map(Answer::exactly),
            Operator::Float(op) => float::apply(op, self, operands),
        }
    }
}

impl Answer {
    fn exactly(bits: u128) -> Self {
        Self { bits, free: 0 }
    }
}

/// A comparison, as the outcomes for which it is true. The bits are those of `fcmp`'s predicates.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Predicate(pub u8);

impl Predicate {
    pub(crate) const EQUAL: u8 = 1;
    pub(crate) const GREATER: u8 = 2;
    pub(crate) const LESS: u8 = 4;
    const UNORDERED: u8 = 8;

    fn holds(self, order: Option<std::cmp::Ordering>) -> bool {
        let outcome = match order {
            Some(std::cmp::Ordering::Equal) => Self::EQUAL,
            Some(std::cmp::Ordering::Greater) => Self::GREATER,
            Some(std::cmp::Ordering::Less) => Self::LESS,
            None => Self::UNORDERED,
        };
        self.0 & outcome != 0
    }

    pub(crate) fn is_equality(self) -> bool {
        self.0 == Self::EQUAL || self.0 == Self::LESS | Self::GREATER
    }
}
