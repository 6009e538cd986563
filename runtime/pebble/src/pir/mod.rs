//! PIR, the typed form of a program that is known to be correct.
//!
//! Names are resolved, scopes are gone, every expression has its type, and whatever can trap has
//! its position. Control flow is still structured.

mod operator;
mod print;
mod types;

pub(crate) use operator::{BinaryOp, UnaryOp};
pub(crate) use types::{Field, Struct, Type};

pub(crate) use crate::source::Position;

#[derive(Debug)]
pub struct Program {
    pub(crate) name: String,
    pub(crate) structs: Vec<std::sync::Arc<Struct>>,
    pub(crate) functions: Vec<Function>,
}

/// An index into [`Program::functions`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct FunctionId(pub usize);

/// An index into [`Body::locals`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct LocalId(pub usize);

#[derive(Debug)]
pub(crate) struct Function {
    /// Its name in LLVM.
    pub symbol: String,
    pub signature: Signature,
    /// `None` for an `extern` function.
    pub body: Option<Body>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Signature {
    pub parameters: Vec<Type>,
    pub result: Type,
}

#[derive(Debug)]
pub(crate) struct Body {
    /// The file that its traps name.
    pub file: String,
    /// The parameters come first.
    pub locals: Vec<Local>,
    pub statements: Vec<Statement>,
}

#[derive(Debug)]
pub(crate) struct Local {
    pub name: String,
    pub ty: Type,
}

#[derive(Debug)]
pub(crate) enum Statement {
    Let(LocalId, Expr),
    /// `place` is a local, or a field or element of a place.
    Assign {
        place: Expr,
        operator: Option<(BinaryOp, Position)>,
        value: Expr,
    },
    If {
        arms: Vec<(Expr, Vec<Statement>)>,
        otherwise: Vec<Statement>,
    },
    While {
        condition: Expr,
        body: Vec<Statement>,
    },
    For {
        counter: LocalId,
        range: Range,
        body: Vec<Statement>,
    },
    Break,
    Continue,
    Return(Option<Expr>),
    Evaluate(Expr),
}

#[derive(Debug)]
pub(crate) struct Range {
    pub start: Expr,
    pub end: Expr,
    pub inclusive: bool,
}

/// An expression may print or trap, but it never changes a variable.
#[derive(Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Int(i64),
    Float(f64),
    Bool(bool),
    Str(String),
    Local(LocalId),
    Field(Box<Expr>, Field),
    Index {
        array: Box<Expr>,
        index: Box<Expr>,
        at: Position,
    },
    Call(FunctionId, Vec<Expr>),
    Print(Box<Expr>),
    Assert(Box<Expr>, Position),
    /// The fields are in the order written, which is the order of evaluation.
    Struct(Vec<(Field, Expr)>),
    Array(Vec<Expr>),
    Repeat(Box<Expr>),
    Unary(UnaryOp, Box<Expr>, Position),
    Binary(BinaryOp, Box<Expr>, Box<Expr>, Position),
    Cast(Box<Expr>),
}
