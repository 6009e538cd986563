//! Checks one function's statements, and keeps its scopes.

use std::collections::BTreeMap;

use super::{Globals, flow};
use crate::diagnostic::{Error, Result};
use crate::limits;
use crate::pir::{Body, Expr, ExprKind, Local, LocalId, Range, Signature, Statement, Type};
use crate::source::{Source, Span};
use crate::syntax::ast::{self, Name};

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Let,
    Var,
    Parameter,
    Counter,
}

pub(super) struct Checker<'a> {
    pub globals: &'a Globals<'a>,
    signature: &'a Signature,
    body: Body,
    scopes: Vec<BTreeMap<&'a str, (LocalId, Origin)>>,
    frame_words: u64,
    open_loops: usize,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(globals: &'a Globals<'a>, source: &Source, signature: &'a Signature) -> Self {
        let file = source.name().to_owned();
        let body = Body { file, locals: Vec::new(), statements: Vec::new() };
        let scopes = vec![BTreeMap::new()];
        Self { globals, signature, body, scopes, frame_words: 0, open_loops: 0 }
    }

    pub(crate) fn function(mut self, syntax: &'a ast::Function) -> Result<Option<Body>> {
        let Some(block) = &syntax.body else { return Ok(None) };
        for (parameter, ty) in syntax.parameters.iter().zip(&self.signature.parameters) {
            self.declare(&parameter.name, ty.clone(), Origin::Parameter)?;
        }
        let statements = self.block(block)?;
        let result = &self.signature.result;
        if *result != Type::Unit && flow::can_finish(&statements) {
            let message = format!("this function can end without returning its `{result}`");
            return Err(Error::new(block.closing_brace, message).help("add a `return`"));
        }
        Ok(Some(Body { statements, ..self.body }))
    }

    pub(crate) fn line(mut self, line: &'a ast::Line) -> Result<Body> {
        let mut statements = self.statements(&line.statements)?;
        if let Some(written) = &line.value {
            let value = self.expression(written)?;
            let silent = value.ty == Type::Unit;
            let shown = if silent { value } else { Self::print(value, written.span)? };
            statements.push(Statement::Evaluate(shown));
        }
        statements.push(Statement::Return(Some(Expr { kind: ExprKind::Int(0), ty: Type::Int })));
        Ok(Body { statements, ..self.body })
    }

    pub(crate) fn variable(&self, name: &Name) -> Result<Expr> {
        let (id, _) = self.look_up(name)?;
        Ok(Expr { kind: ExprKind::Local(id), ty: self.body.locals[id.0].ty.clone() })
    }

    fn look_up(&self, Name { text, span }: &Name) -> Result<(LocalId, Origin)> {
        let found = self.scopes.iter().rev().find_map(|scope| scope.get(text.as_str()));
        found.copied().ok_or_else(|| {
            let error = Error::new(*span, format_args!("there is no variable `{text}` here"));
            if self.globals.functions.get(text).is_some() {
                return error
                    .help(format_args!("`{text}` is a function; call it as `{text}(...)`"));
            }
            error.suggest(text, self.scopes.iter().flat_map(BTreeMap::keys).copied())
        })
    }

    fn declare(&mut self, name: &'a Name, ty: Type, origin: Origin) -> Result<LocalId> {
        // A struct or an array that is a parameter stays in its caller's frame.
        self.frame_words += if origin == Origin::Parameter { 1 } else { ty.words() };
        if self.frame_words > limits::FRAME_WORDS {
            let limit = limits::FRAME_WORDS;
            return Err(Error::new(name.span, "this function's variables are too large")
                .help(format_args!("together they hold at most {limit} values")));
        }
        let id = LocalId(self.body.locals.len());
        self.body.locals.push(Local { name: name.text.clone(), ty });
        let scope = self.scopes.last_mut().expect("the function's own scope is never closed");
        scope.insert(&name.text, (id, origin));
        Ok(id)
    }

    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(BTreeMap::new());
        let checked = check(self);
        self.scopes.pop();
        checked
    }

    fn block(&mut self, block: &'a ast::Block) -> Result<Vec<Statement>> {
        self.scoped(|checker| checker.statements(&block.statements))
    }

    fn loop_body(&mut self, block: &'a ast::Block) -> Result<Vec<Statement>> {
        self.open_loops += 1;
        let body = self.block(block);
        self.open_loops -= 1;
        body
    }

    fn statements(&mut self, written: &'a [ast::Statement]) -> Result<Vec<Statement>> {
        let mut checked = Vec::new();
        for statement in written {
            self.statement(statement, &mut checked)?;
        }
        Ok(checked)
    }

    fn statement(&mut self, written: &'a ast::Statement, out: &mut Vec<Statement>) -> Result<()> {
        let statement = match written {
            ast::Statement::Block(block) => {
                return self.block(block).map(|inner| out.extend(inner));
            }
            ast::Statement::Let { name, mutable, ty, value } => {
                self.definition(name, *mutable, ty.as_ref(), value)
            }
            ast::Statement::Assign { place, operator, value } => {
                self.assignment(place, *operator, value)
            }
            ast::Statement::If { arms, otherwise } => self.branches(arms, otherwise.as_ref()),
            ast::Statement::While { condition, body } => self.while_loop(condition, body),
            ast::Statement::For { counter, start, end, inclusive, body } => {
                self.for_loop(counter, self.range(start, end, *inclusive)?, body)
            }
            ast::Statement::Break(span) => self.jump(Statement::Break, "break", *span),
            ast::Statement::Continue(span) => self.jump(Statement::Continue, "continue", *span),
            ast::Statement::Return(span, value) => self.return_statement(*span, value.as_ref()),
            ast::Statement::Expr(value) => self.expression(value).map(Statement::Evaluate),
        };
        out.push(statement?);
        Ok(())
    }

    fn definition(
        &mut self,
        name: &'a Name,
        mutable: bool,
        ty: Option<&ast::Type>,
        value: &ast::Expr,
    ) -> Result<Statement> {
        let value = match ty {
            Some(ty) => self.expect(value, &self.globals.types.resolve(ty)?)?,
            None => self.value(value)?,
        };
        let origin = if mutable { Origin::Var } else { Origin::Let };
        Ok(Statement::Let(self.declare(name, value.ty.clone(), origin)?, value))
    }

    fn assignment(
        &self,
        written: &ast::Expr,
        operator: Option<ast::Operator>,
        value: &ast::Expr,
    ) -> Result<Statement> {
        self.require_mutable(written)?;
        let place = self.value(written)?;
        let value = self.expect(value, &place.ty)?;
        if let Some(operator) = operator {
            Self::require_operands(operator, &place.ty, &value.ty)?;
        }
        Ok(Statement::Assign { place, operator: operator.map(|it| (it.op, it.at)), value })
    }

    fn require_mutable(&self, place: &ast::Expr) -> Result<()> {
        let name = match &place.kind {
            ast::ExprKind::Variable(name) => name,
            ast::ExprKind::Field(owner, _) | ast::ExprKind::Index { array: owner, .. } => {
                return self.require_mutable(owner);
            }
            _ => return Err(Error::new(place.span, "this is not a variable, so it cannot change")),
        };
        let text = &name.text;
        let help = match self.look_up(name)?.1 {
            Origin::Var => return Ok(()),
            Origin::Let => "declare it with `var` instead of `let`".to_owned(),
            Origin::Parameter | Origin::Counter => format!("copy it first: `var {text} = {text};`"),
        };
        Err(Error::new(name.span, format_args!("`{text}` cannot change")).help(help))
    }

    fn branches(
        &mut self,
        written: &'a [(ast::Expr, ast::Block)],
        otherwise: Option<&'a ast::Block>,
    ) -> Result<Statement> {
        let mut arms = Vec::new();
        for (condition, body) in written {
            arms.push((self.expect(condition, &Type::Bool)?, self.block(body)?));
        }
        let otherwise = otherwise.map_or(Ok(Vec::new()), |block| self.block(block))?;
        Ok(Statement::If { arms, otherwise })
    }

    fn while_loop(&mut self, condition: &ast::Expr, body: &'a ast::Block) -> Result<Statement> {
        let condition = self.expect(condition, &Type::Bool)?;
        Ok(Statement::While { condition, body: self.loop_body(body)? })
    }

    fn range(&self, start: &ast::Expr, end: &ast::Expr, inclusive: bool) -> Result<Range> {
        let start = self.expect(start, &Type::Int)?;
        Ok(Range { start, end: self.expect(end, &Type::Int)?, inclusive })
    }

    fn for_loop(
        &mut self,
        name: &'a Name,
        range: Range,
        body: &'a ast::Block,
    ) -> Result<Statement> {
        self.scoped(|checker| {
            let counter = checker.declare(name, Type::Int, Origin::Counter)?;
            Ok(Statement::For { counter, range, body: checker.loop_body(body)? })
        })
    }

    fn jump(&self, statement: Statement, keyword: &str, span: Span) -> Result<Statement> {
        if self.open_loops == 0 {
            return Err(Error::new(span, format_args!("this `{keyword}` is not inside a loop")));
        }
        Ok(statement)
    }

    fn return_statement(&self, keyword: Span, value: Option<&ast::Expr>) -> Result<Statement> {
        match (value, &self.signature.result) {
            (None, Type::Unit) => Ok(Statement::Return(None)),
            (None, ty) => Err(Error::new(keyword, format_args!("this must return `{ty}`"))),
            (Some(value), Type::Unit) => {
                Err(Error::new(value.span, "this function returns nothing")
                    .help("give it a result type, such as `-> int`"))
            }
            (Some(value), ty) => Ok(Statement::Return(Some(self.expect(value, ty)?))),
        }
    }
}
