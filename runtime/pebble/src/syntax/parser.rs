//! The grammar of declarations, types and statements.

use super::ast::{Binding, Block, Function, Item, ItemKind, Line, Statement, Type};
use super::cursor::Parser;
use super::lexer::Kind;
use crate::diagnostic::{Diagnostics, Error, Result};
use crate::source::Source;

pub(crate) fn parse_items(source: &Source) -> Result<Vec<Item>, Diagnostics> {
    Parser::new(source).and_then(Parser::items).map_err(|error| error.within(source))
}

pub(crate) fn parse_line(source: &Source) -> Result<Line, Diagnostics> {
    Parser::new(source).and_then(Parser::line).map_err(|error| error.within(source))
}

impl Parser<'_> {
    fn items(mut self) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        while !self.at_end() {
            if !self.eat(";") {
                items.push(self.item()?);
            }
        }
        Ok(items)
    }

    fn line(mut self) -> Result<Line> {
        let mut line = Line::default();
        while !self.at_end() {
            if self.eat(";") {
                continue;
            }
            match self.statement()? {
                Statement::Expr(value) if self.at_end() => line.value = Some(value),
                statement => line.statements.push(self.terminated(statement)?),
            }
        }
        Ok(line)
    }

    fn item(&mut self) -> Result<Item> {
        let source = self.source.clone();
        if self.eat("struct") {
            let name = self.name()?;
            self.expect("{")?;
            let fields = self.list("}", Self::binding)?;
            return Ok(Item { source, name, kind: ItemKind::Struct(fields) });
        }
        let is_extern = self.eat("extern");
        if !self.eat("fn") {
            let wanted = if is_extern { "`fn`" } else { "`fn`, `struct` or `extern`" };
            return Err(self.expected(wanted));
        }
        let name = self.name()?;
        self.expect("(")?;
        let parameters = self.list(")", Self::binding)?;
        let result = self.eat("->").then(|| self.ty()).transpose()?;
        let body = if is_extern { self.expect(";").map(|_| None)? } else { Some(self.block()?) };
        Ok(Item { source, name, kind: ItemKind::Function(Function { parameters, result, body }) })
    }

    fn binding(&mut self) -> Result<Binding> {
        let name = self.name()?;
        self.expect(":")?;
        Ok(Binding { name, ty: self.ty()? })
    }

    pub(super) fn ty(&mut self) -> Result<Type> {
        if self.peek().kind == Kind::Name {
            return self.name().map(Type::Named);
        }
        let open = self.expect("[").map_err(|_| self.expected("a type"))?;
        let element = Box::new(self.nested(Self::ty)?);
        let length = self.array_length()?;
        Ok(Type::Array { element, length, span: open.to(self.previous()) })
    }

    /// The `; 4]` of an array's type or value.
    pub(super) fn array_length(&mut self) -> Result<u64> {
        self.expect(";")?;
        let Kind::Int(length) = self.peek().kind else {
            return Err(self.expected("the array's length as a whole number"));
        };
        self.advance();
        self.expect("]")?;
        Ok(length)
    }

    fn block(&mut self) -> Result<Block> {
        let open = self.expect("{")?;
        let mut statements = Vec::new();
        while !self.eat("}") {
            if self.at_end() {
                return Err(Error::new(open, "this `{` is never closed"));
            }
            if !self.eat(";") {
                let statement = self.nested(Self::statement)?;
                statements.push(self.terminated(statement)?);
            }
        }
        Ok(Block { statements, closing_brace: self.previous() })
    }

    /// Takes the `;` after a statement that needs one.
    fn terminated(&mut self, statement: Statement) -> Result<Statement> {
        use Statement::{Block, Expr, For, If, While};
        match statement {
            If { .. } | While { .. } | For { .. } | Block(_) => Ok(statement),
            Expr(_) if self.peek().is("}") => self
                .expect(";")
                .map(|_| statement)
                .map_err(|error| error.help("a function gives its value with `return value;`")),
            _ => self.expect(";").map(|_| statement),
        }
    }

    fn statement(&mut self) -> Result<Statement> {
        match self.peek().kind {
            Kind::Fixed("let" | "var") => self.variable(),
            Kind::Fixed("if") => self.branches(),
            Kind::Fixed("while") => self.while_loop(),
            Kind::Fixed("for") => self.for_loop(),
            Kind::Fixed("break") => Ok(Statement::Break(self.advance())),
            Kind::Fixed("continue") => Ok(Statement::Continue(self.advance())),
            Kind::Fixed("return") => self.return_statement(),
            Kind::Fixed("{") => self.block().map(Statement::Block),
            _ => self.assignment_or_expression(),
        }
    }

    fn variable(&mut self) -> Result<Statement> {
        let mutable = self.peek().is("var");
        let keyword = self.advance();
        let name = self.name()?;
        if name.text == "mut" && self.peek().kind == Kind::Name {
            return Err(Error::new(keyword.to(name.span), "Pebble has no `mut`")
                .help("a variable that changes is declared with `var`"));
        }
        let ty = self.eat(":").then(|| self.ty()).transpose()?;
        self.expect("=")?;
        Ok(Statement::Let { name, mutable, ty, value: self.expression()? })
    }

    /// A chain of `else if` is kept flat, so that its length is not a depth.
    fn branches(&mut self) -> Result<Statement> {
        let mut arms = Vec::new();
        while self.eat("if") {
            arms.push((self.expression_before_block()?, self.block()?));
            if !self.eat("else") {
                return Ok(Statement::If { arms, otherwise: None });
            }
        }
        Ok(Statement::If { arms, otherwise: Some(self.block()?) })
    }

    fn while_loop(&mut self) -> Result<Statement> {
        self.advance();
        Ok(Statement::While { condition: self.expression_before_block()?, body: self.block()? })
    }

    fn for_loop(&mut self) -> Result<Statement> {
        self.advance();
        let counter = self.name()?;
        self.expect("in")?;
        let start = self.expression_before_block()?.into();
        let inclusive = self.eat("..=");
        if !inclusive {
            self.expect("..").map_err(|error| error.help("`for` takes a range, such as `0..4`"))?;
        }
        let end = self.expression_before_block()?.into();
        Ok(Statement::For { counter, start, end, inclusive, body: self.block()? })
    }

    fn return_statement(&mut self) -> Result<Statement> {
        let keyword = self.advance();
        let bare = self.peek().is(";") || self.peek().is("}");
        Ok(Statement::Return(keyword, (!bare).then(|| self.expression()).transpose()?))
    }

    fn assignment_or_expression(&mut self) -> Result<Statement> {
        let place = self.expression()?;
        // The expression has already taken any `<=` or `>=`.
        let operator = self.operator("=");
        if operator.is_none() && !self.peek().is("=") {
            return Ok(Statement::Expr(place));
        }
        self.advance();
        Ok(Statement::Assign { place, operator, value: self.expression()? })
    }
}
