//! Gives each expression its type.

use support::text::{count, list};

use super::statement::Checker;
use super::{distinct, types};
use crate::diagnostic::{Error, Result};
use crate::pir::{Expr, ExprKind, Field, Position, Struct, Type, UnaryOp};
use crate::source::Span;
use crate::syntax::ast::{self, Name, Operator};

impl Checker<'_> {
    /// Any expression, even a call that gives no value.
    pub(crate) fn expression(&self, written: &ast::Expr) -> Result<Expr> {
        let typed = |kind, ty| Ok(Expr { kind, ty });
        let span = written.span;
        match &written.kind {
            ast::ExprKind::Int(value) => typed(ExprKind::Int(*value), Type::Int),
            ast::ExprKind::Float(value) => typed(ExprKind::Float(*value), Type::Float),
            ast::ExprKind::Bool(value) => typed(ExprKind::Bool(*value), Type::Bool),
            ast::ExprKind::Str(value) => typed(ExprKind::Str(value.clone()), Type::Str),
            ast::ExprKind::Variable(name) => self.variable(name),
            ast::ExprKind::Field(owner, name) => self.field(owner, name),
            ast::ExprKind::Index { array, index, at } => self.index(array, index, *at),
            ast::ExprKind::Call { callee, arguments, at } => self.call(callee, arguments, *at),
            ast::ExprKind::Struct(name, fields) => self.struct_value(name, fields),
            ast::ExprKind::Array(elements) => self.array(elements, span),
            ast::ExprKind::Repeat(element, length) => self.repeat(element, *length, span),
            ast::ExprKind::Unary(op, operand, at) => self.unary(*op, operand, *at),
            ast::ExprKind::Binary(operator, left, right) => self.binary(*operator, left, right),
            ast::ExprKind::Cast(operand, ty) => self.cast(operand, ty, span),
        }
    }

    pub(crate) fn value(&self, written: &ast::Expr) -> Result<Expr> {
        let value = self.expression(written)?;
        if value.ty == Type::Unit {
            return Err(Error::new(written.span, "this call gives no value"));
        }
        Ok(value)
    }

    pub(crate) fn expect(&self, written: &ast::Expr, wanted: &Type) -> Result<Expr> {
        if let (ast::ExprKind::Array(elements), Type::Array(_, 0)) = (&written.kind, wanted)
            && elements.is_empty()
        {
            return Ok(Expr { kind: ExprKind::Array(Vec::new()), ty: wanted.clone() });
        }
        let value = self.value(written)?;
        if value.ty == *wanted {
            return Ok(value);
        }
        let message = format!("expected `{wanted}`, found `{}`", value.ty);
        Err(suggest_cast(Error::new(written.span, message), &value.ty, wanted))
    }

    pub(crate) fn print(value: Expr, span: Span) -> Result<Expr> {
        if value.ty.is_aggregate() {
            return Err(Error::new(span, format_args!("`{}` cannot be printed", value.ty))
                .help("print its parts: an `int`, a `float`, a `bool` or a `str`"));
        }
        Ok(Expr { kind: ExprKind::Print(value.into()), ty: Type::Unit })
    }

    pub(crate) fn require_operands(operator: Operator, left: &Type, right: &Type) -> Result<()> {
        if left == right && operator.op.accepts(left) {
            return Ok(());
        }
        let message = format!("`{}` cannot take `{left}` and `{right}`", operator.op.symbol());
        let error = Error::new(operator.span, message);
        Err(if operator.op.accepts(left) { suggest_cast(error, right, left) } else { error })
    }

    fn field(&self, owner: &ast::Expr, name: &Name) -> Result<Expr> {
        let owner = self.value(owner)?;
        let Type::Struct(definition) = &owner.ty else {
            return Err(Error::new(name.span, format_args!("`{}` has no fields", owner.ty)));
        };
        let field = find_field(definition, name)?;
        Ok(Expr { ty: field.ty.clone(), kind: ExprKind::Field(owner.into(), field) })
    }

    fn index(&self, written: &ast::Expr, index: &ast::Expr, at: Position) -> Result<Expr> {
        let array = self.value(written)?;
        let Type::Array(element, _) = &array.ty else {
            return Err(Error::new(written.span, format_args!("`{}` is not an array", array.ty)));
        };
        let (ty, index) = (Type::clone(element), self.expect(index, &Type::Int)?.into());
        Ok(Expr { kind: ExprKind::Index { array: array.into(), index, at }, ty })
    }

    fn call(&self, callee: &Name, arguments: &[ast::Expr], at: Position) -> Result<Expr> {
        match (callee.text.as_str(), arguments) {
            ("print", [value]) => Self::print(self.value(value)?, value.span),
            ("assert", [condition]) => {
                let condition = self.expect(condition, &Type::Bool)?;
                Ok(Expr { kind: ExprKind::Assert(condition.into(), at), ty: Type::Unit })
            }
            ("print" | "assert", _) => Err(miscounted(callee, 1, arguments.len())),
            _ => self.declared_call(callee, arguments),
        }
    }

    fn declared_call(&self, callee: &Name, arguments: &[ast::Expr]) -> Result<Expr> {
        let functions = &self.globals.functions;
        let declared = functions.get(&callee.text).ok_or_else(|| {
            Error::new(callee.span, format_args!("there is no function `{}`", callee.text))
                .suggest(&callee.text, functions.names())
        })?;
        let parameters = &declared.signature.parameters;
        if arguments.len() != parameters.len() {
            return Err(miscounted(callee, parameters.len(), arguments.len()));
        }
        let arguments = arguments.iter().zip(parameters).map(|(value, ty)| self.expect(value, ty));
        let kind = ExprKind::Call(declared.id, arguments.collect::<Result<_>>()?);
        Ok(Expr { kind, ty: declared.signature.result.clone() })
    }

    fn struct_value(&self, name: &Name, written: &[(Name, ast::Expr)]) -> Result<Expr> {
        let ty = self.globals.types.named(name)?;
        let Type::Struct(definition) = &ty else {
            return Err(Error::new(name.span, format_args!("`{ty}` is not a struct")));
        };
        distinct("field", written.iter().map(|(name, _)| name))?;
        let mut fields = Vec::new();
        for (name, value) in written {
            let field = find_field(definition, name)?;
            let value = self.expect(value, &field.ty)?;
            fields.push((field, value));
        }
        if fields.len() < definition.fields.len() {
            let absent = |field: &&Field| fields.iter().all(|(given, _)| given.name != field.name);
            let missing = definition.fields.iter().filter(absent);
            let missing = list(missing.map(|field| format!("`{}`", field.name)));
            return Err(Error::new(name.span, format_args!("this `{ty}` lacks {missing}")));
        }
        Ok(Expr { kind: ExprKind::Struct(fields), ty })
    }

    fn array(&self, written: &[ast::Expr], span: Span) -> Result<Expr> {
        let Some((first, rest)) = written.split_first() else {
            return Err(Error::new(span, "the type of this empty array is not known")
                .help("write `let name: [int; 0] = [];`"));
        };
        let mut elements = vec![self.value(first)?];
        let ty = types::array(elements[0].ty.clone(), written.len() as u64, span)?;
        for element in rest {
            elements.push(self.expect(element, &elements[0].ty)?);
        }
        Ok(Expr { kind: ExprKind::Array(elements), ty })
    }

    fn repeat(&self, element: &ast::Expr, length: u64, span: Span) -> Result<Expr> {
        let element = self.value(element)?;
        let ty = types::array(element.ty.clone(), length, span)?;
        Ok(Expr { kind: ExprKind::Repeat(element.into()), ty })
    }

    fn unary(&self, op: UnaryOp, written: &ast::Expr, at: Position) -> Result<Expr> {
        let operand = self.value(written)?;
        if !op.accepts(&operand.ty) {
            let message = format!("`{}` cannot take `{}`", op.symbol(), operand.ty);
            return Err(Error::new(written.span, message));
        }
        Ok(Expr { ty: operand.ty.clone(), kind: ExprKind::Unary(op, operand.into(), at) })
    }

    fn binary(&self, operator: Operator, left: &ast::Expr, right: &ast::Expr) -> Result<Expr> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        Self::require_operands(operator, &left.ty, &right.ty)?;
        let ty = if operator.op.compares() { Type::Bool } else { left.ty.clone() };
        Ok(Expr { kind: ExprKind::Binary(operator.op, left.into(), right.into(), operator.at), ty })
    }

    fn cast(&self, operand: &ast::Expr, ty: &ast::Type, span: Span) -> Result<Expr> {
        let (operand, ty) = (self.value(operand)?, self.globals.types.resolve(ty)?);
        if operand.ty == ty {
            return Ok(operand);
        }
        if !converts(&operand.ty, &ty) {
            return Err(Error::new(span, format_args!("`{}` cannot become `{ty}`", operand.ty))
                .help("`as` converts between `int` and `float`, and from `bool` to `int`"));
        }
        Ok(Expr { kind: ExprKind::Cast(operand.into()), ty })
    }
}

fn converts(from: &Type, to: &Type) -> bool {
    matches!((from, to), (Type::Int, Type::Float) | (Type::Float | Type::Bool, Type::Int))
}

fn suggest_cast(error: Error, found: &Type, wanted: &Type) -> Error {
    if !converts(found, wanted) {
        return error;
    }
    error.help(format_args!("nothing converts by itself; write `as {wanted}`"))
}

fn find_field(definition: &Struct, name: &Name) -> Result<Field> {
    let Struct { fields, name: owner, .. } = definition;
    fields.iter().find(|field| field.name == name.text).cloned().ok_or_else(|| {
        Error::new(name.span, format_args!("`{owner}` has no field `{}`", name.text))
            .suggest(&name.text, fields.iter().map(|field| field.name.as_str()))
    })
}

fn miscounted(callee: &Name, wanted: usize, given: usize) -> Error {
    let message = format!("`{}` takes {}, not {given}", callee.text, count(wanted, "argument"));
    Error::new(callee.span, message)
}
