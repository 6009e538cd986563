//! The grammar of expressions, with Rust's precedence.

use super::ast::{Expr, ExprKind, Name, Operator};
use super::cursor::Parser;
use super::lexer::Kind;
use super::literal::int_too_large;
use crate::diagnostic::{Error, Result};
use crate::limits;
use crate::pir::{BinaryOp, UnaryOp};
use crate::source::Span;

/// What `name {` begins.
#[derive(Clone, Copy, PartialEq)]
enum Brace {
    Struct,
    Block,
}

fn precedence(op: BinaryOp) -> u8 {
    use BinaryOp::*;
    match op {
        Or => 1,
        And => 2,
        Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => 3,
        BitOr => 4,
        BitXor => 5,
        BitAnd => 6,
        ShiftLeft | ShiftRight => 7,
        Add | Subtract => 8,
        Multiply | Divide | Remainder => 9,
    }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.binary(0, Brace::Struct)
    }

    pub(super) fn expression_before_block(&mut self) -> Result<Expr> {
        self.binary(0, Brace::Block)
    }

    /// An expression whose operators all bind tighter than `floor`.
    fn binary(&mut self, floor: u8, brace: Brace) -> Result<Expr> {
        let start = self.peek().span;
        let mut left = self.nested(|parser| parser.cast(brace))?;
        while let Some(operator) = self.operator("").filter(|next| precedence(next.op) > floor) {
            self.advance();
            let right = self.nested(|parser| parser.binary(precedence(operator.op), brace))?;
            left = self.node(start, ExprKind::Binary(operator, left.into(), right.into()))?;
            let chained = |next: &Operator| operator.op.compares() && next.op.compares();
            if let Some(next) = self.operator("").filter(chained) {
                return Err(Error::new(next.span, "comparisons cannot be chained")
                    .help("write `a < b && b < c`"));
            }
        }
        Ok(left)
    }

    /// The operator that the next token spells with `suffix` after it, as `+=` spells `+` with `=`.
    pub(super) fn operator(&self, suffix: &str) -> Option<Operator> {
        let token = self.peek();
        let Kind::Fixed(mark) = token.kind else { return None };
        let op = BinaryOp::from_symbol(mark.strip_suffix(suffix)?)?;
        Some(Operator { op, span: token.span, at: token.position })
    }

    fn cast(&mut self, brace: Brace) -> Result<Expr> {
        let start = self.peek().span;
        let mut value = self.unary(brace)?;
        while self.eat("as") {
            let ty = self.ty()?;
            value = self.node(start, ExprKind::Cast(value.into(), ty))?;
        }
        Ok(value)
    }

    fn unary(&mut self, brace: Brace) -> Result<Expr> {
        let (start, at) = (self.peek().span, self.peek().position);
        let op = match (&self.peek().kind, &self.peek_at(1).kind) {
            (Kind::Fixed("-"), Kind::Int(_) | Kind::Float(_)) => return self.negative_number(),
            (Kind::Fixed("-"), _) => UnaryOp::Negate,
            (Kind::Fixed("!"), _) => UnaryOp::Not,
            _ => return self.postfix(brace),
        };
        self.advance();
        let operand = self.nested(|parser| parser.unary(brace))?;
        self.node(start, ExprKind::Unary(op, operand.into(), at))
    }

    /// Read as one literal, because the least `int` has no positive twin.
    fn negative_number(&mut self) -> Result<Expr> {
        let span = self.advance().to(self.peek().span);
        let kind = match self.peek().kind {
            Kind::Int(size) => {
                ExprKind::Int(0i64.checked_sub_unsigned(size).ok_or_else(|| int_too_large(span))?)
            }
            Kind::Float(size) => ExprKind::Float(-size),
            _ => return Err(self.expected("a number")),
        };
        self.advance();
        self.node(span, kind)
    }

    fn postfix(&mut self, brace: Brace) -> Result<Expr> {
        let start = self.peek().span;
        let mut value = self.primary(brace)?;
        loop {
            let at = self.peek().position;
            let kind = if self.eat(".") {
                ExprKind::Field(value.into(), self.name()?)
            } else if self.eat("[") {
                let index = self.enclosed("]")?.into();
                ExprKind::Index { array: value.into(), index, at }
            } else {
                return Ok(value);
            };
            value = self.node(start, kind)?;
        }
    }

    fn primary(&mut self, brace: Brace) -> Result<Expr> {
        let start = self.peek().span;
        if self.eat("(") {
            return self.enclosed(")");
        }
        let kind = match self.peek().kind {
            Kind::Name => self.named(brace),
            Kind::Fixed("[") => self.array(),
            _ => self.literal(),
        };
        self.node(start, kind?)
    }

    fn enclosed(&mut self, closer: &str) -> Result<Expr> {
        let inner = self.expression()?;
        self.expect(closer).map(|_| inner)
    }

    fn literal(&mut self) -> Result<ExprKind> {
        let token = self.peek();
        let kind = match &token.kind {
            Kind::Int(value) => {
                ExprKind::Int(i64::try_from(*value).map_err(|_| int_too_large(token.span))?)
            }
            Kind::Float(value) => ExprKind::Float(*value),
            Kind::Str(value) => ExprKind::Str(value.clone()),
            Kind::Fixed(word @ ("true" | "false")) => ExprKind::Bool(*word == "true"),
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        Ok(kind)
    }

    fn named(&mut self, brace: Brace) -> Result<ExprKind> {
        let at = self.peek().position;
        let name = self.name()?;
        if self.eat("(") {
            let arguments = self.list(")", Self::expression)?;
            return Ok(ExprKind::Call { callee: name, arguments, at });
        }
        // No statement starts with `name:`, so that is a struct even where a block is due.
        if (brace == Brace::Struct || self.peek_at(2).is(":")) && self.eat("{") {
            return Ok(ExprKind::Struct(name, self.list("}", Self::field_value)?));
        }
        Ok(ExprKind::Variable(name))
    }

    fn field_value(&mut self) -> Result<(Name, Expr)> {
        let name = self.name()?;
        let value = if self.eat(":") {
            self.expression()
        } else {
            self.node(name.span, ExprKind::Variable(name.clone()))
        };
        Ok((name, value?))
    }

    fn array(&mut self) -> Result<ExprKind> {
        self.advance();
        if self.eat("]") {
            return Ok(ExprKind::Array(Vec::new()));
        }
        let first = self.expression()?;
        if self.peek().is(";") {
            return Ok(ExprKind::Repeat(first.into(), self.array_length()?));
        }
        if !self.eat(",") && !self.peek().is("]") {
            return Err(self.expected("`,` or `]`"));
        }
        let mut elements = vec![first];
        elements.extend(self.list("]", Self::expression)?);
        Ok(ExprKind::Array(elements))
    }

    /// The expression that runs from `start` to the last token taken.
    fn node(&self, start: Span, kind: ExprKind) -> Result<Expr> {
        let (span, height) = (start.to(self.previous()), kind.height());
        if height > limits::NESTING {
            return Err(Error::too_deep(self.previous()));
        }
        Ok(Expr { kind, span, height })
    }
}
