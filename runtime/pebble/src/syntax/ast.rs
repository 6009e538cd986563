//! The program as it was written.

use crate::pir::{BinaryOp, UnaryOp};
use crate::source::{Position, Source, Span};

#[derive(Debug, Clone)]
pub(crate) struct Name {
    pub text: String,
    pub span: Span,
}

/// A declaration. It carries its source, since a REPL's program comes from many.
#[derive(Debug, Clone)]
pub(crate) struct Item {
    pub source: Source,
    pub name: Name,
    pub kind: ItemKind,
}

impl Item {
    /// Whether the two claim one name. Structs and functions are named apart.
    pub(crate) fn clashes_with(&self, other: &Self) -> bool {
        let is_struct = |item: &Self| matches!(item.kind, ItemKind::Struct(_));
        self.name.text == other.name.text && is_struct(self) == is_struct(other)
    }
}

#[derive(Debug, Clone)]
pub(crate) enum ItemKind {
    Struct(Vec<Binding>),
    Function(Function),
}

#[derive(Debug, Clone)]
pub(crate) struct Function {
    pub parameters: Vec<Binding>,
    pub result: Option<Type>,
    /// `None` for an `extern` function.
    pub body: Option<Block>,
}

/// A field or a parameter.
#[derive(Debug, Clone)]
pub(crate) struct Binding {
    pub name: Name,
    pub ty: Type,
}

#[derive(Debug, Clone)]
pub(crate) enum Type {
    Named(Name),
    Array { element: Box<Type>, length: u64, span: Span },
}

impl Type {
    pub(crate) fn span(&self) -> Span {
        match self {
            Self::Named(Name { span, .. }) | Self::Array { span, .. } => *span,
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Block {
    pub statements: Vec<Statement>,
    pub closing_brace: Span,
}

/// What the REPL evaluates: statements, and then perhaps a value to print.
#[derive(Debug, Default)]
pub(crate) struct Line {
    pub statements: Vec<Statement>,
    pub value: Option<Expr>,
}

#[derive(Debug, Clone)]
pub(crate) enum Statement {
    Let { name: Name, mutable: bool, ty: Option<Type>, value: Expr },
    Assign { place: Expr, operator: Option<Operator>, value: Expr },
    If { arms: Vec<(Expr, Block)>, otherwise: Option<Block> },
    While { condition: Expr, body: Block },
    For { counter: Name, start: Box<Expr>, end: Box<Expr>, inclusive: bool, body: Block },
    Break(Span),
    Continue(Span),
    Return(Span, Option<Expr>),
    Block(Block),
    Expr(Expr),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Operator {
    pub op: BinaryOp,
    pub span: Span,
    pub at: Position,
}

#[derive(Debug, Clone)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The longest path to a leaf, which bounds the recursion of every later pass.
    pub height: usize,
}

#[derive(Debug, Clone)]
pub(crate) enum ExprKind {
    Int(i64),
    Float(f64),
    Bool(bool),
    Str(String),
    Variable(Name),
    Field(Box<Expr>, Name),
    Index { array: Box<Expr>, index: Box<Expr>, at: Position },
    Call { callee: Name, arguments: Vec<Expr>, at: Position },
    Struct(Name, Vec<(Name, Expr)>),
    Array(Vec<Expr>),
    Repeat(Box<Expr>, u64),
    Unary(UnaryOp, Box<Expr>, Position),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Cast(Box<Expr>, Type),
}

impl ExprKind {
    pub(crate) fn height(&self) -> usize {
        1 + match self {
            Self::Int(_) | Self::Float(_) | Self::Bool(_) | Self::Str(_) | Self::Variable(_) => 0,
            Self::Field(inner, _)
            | Self::Repeat(inner, _)
            | Self::Unary(_, inner, _)
            | Self::Cast(inner, _) => inner.height,
            Self::Index { array: left, index: right, .. } | Self::Binary(_, left, right) => {
                left.height.max(right.height)
            }
            Self::Call { arguments: parts, .. } | Self::Array(parts) => {
                parts.iter().map(|part| part.height).max().unwrap_or(0)
            }
            Self::Struct(_, fields) => {
                fields.iter().map(|(_, value)| value.height).max().unwrap_or(0)
            }
        }
    }
}
