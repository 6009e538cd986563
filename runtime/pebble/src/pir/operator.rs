//! The operators, their spelling and the types that they take.

use super::Type;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Negate,
    Not,
}

impl UnaryOp {
    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Negate => "-",
            Self::Not => "!",
        }
    }

    pub(crate) fn accepts(self, operand: &Type) -> bool {
        match self {
            Self::Negate => matches!(operand, Type::Int | Type::Float),
            Self::Not => matches!(operand, Type::Int | Type::Bool),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    And,
    Or,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

use BinaryOp::*;

const SPELLINGS: [(BinaryOp, &str); 18] = [
    (Add, "+"),
    (Subtract, "-"),
    (Multiply, "*"),
    (Divide, "/"),
    (Remainder, "%"),
    (ShiftLeft, "<<"),
    (ShiftRight, ">>"),
    (BitAnd, "&"),
    (BitOr, "|"),
    (BitXor, "^"),
    (And, "&&"),
    (Or, "||"),
    (Equal, "=="),
    (NotEqual, "!="),
    (Less, "<"),
    (LessOrEqual, "<="),
    (Greater, ">"),
    (GreaterOrEqual, ">="),
];

impl BinaryOp {
    pub(crate) fn from_symbol(symbol: &str) -> Option<Self> {
        SPELLINGS.iter().find(|(_, spelling)| *spelling == symbol).map(|(op, _)| *op)
    }

    pub(crate) fn symbol(self) -> &'static str {
        SPELLINGS.iter().find(|(op, _)| *op == self).expect("every operator has a spelling").1
    }

    pub(crate) fn compares(self) -> bool {
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }

    /// Whether it applies to two values of type `operand`.
    pub(crate) fn accepts(self, operand: &Type) -> bool {
        match self {
            Add | Subtract | Multiply | Divide | Remainder => {
                matches!(operand, Type::Int | Type::Float)
            }
            ShiftLeft | ShiftRight => *operand == Type::Int,
            BitAnd | BitOr | BitXor => matches!(operand, Type::Int | Type::Bool),
            And | Or => *operand == Type::Bool,
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => {
                matches!(operand, Type::Int | Type::Float | Type::Bool)
            }
        }
    }
}
