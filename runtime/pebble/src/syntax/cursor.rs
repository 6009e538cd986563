//! The parser's place in the tokens, and the steps that every rule shares.

use super::ast::Name;
use super::lexer::{self, Kind, Token};
use crate::diagnostic::{Error, Result};
use crate::limits;
use crate::source::{Source, Span};

pub(crate) struct Parser<'a> {
    pub source: &'a Source,
    tokens: Vec<Token>,
    next: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub(crate) fn new(source: &'a Source) -> Result<Self> {
        if source.text().len() as u64 > limits::SOURCE_MIB << 20 {
            let message = format!("this source is over the limit of {} MiB", limits::SOURCE_MIB);
            return Err(Error::new(Span::START, message));
        }
        Ok(Self { source, tokens: lexer::tokens(source.text()), next: 0, depth: 0 })
    }

    pub(crate) fn peek(&self) -> &Token {
        self.peek_at(0)
    }

    pub(crate) fn peek_at(&self, ahead: usize) -> &Token {
        &self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    pub(crate) fn at_end(&self) -> bool {
        self.peek().kind == Kind::End
    }

    pub(crate) fn advance(&mut self) -> Span {
        let span = self.peek().span;
        self.next += usize::from(!self.at_end());
        span
    }

    /// The span of the last token taken.
    pub(crate) fn previous(&self) -> Span {
        self.tokens[self.next.saturating_sub(1)].span
    }

    pub(crate) fn eat(&mut self, fixed: &str) -> bool {
        let found = self.peek().is(fixed);
        self.next += usize::from(found);
        found
    }

    pub(crate) fn expect(&mut self, fixed: &str) -> Result<Span> {
        if self.eat(fixed) {
            return Ok(self.previous());
        }
        // A missing `;` belongs to the line that lacks it, not to the next one.
        let span = if fixed == ";" { Span::at(self.previous().end) } else { self.peek().span };
        Err(self.expected_at(span, &format!("`{fixed}`")))
    }

    pub(crate) fn name(&mut self) -> Result<Name> {
        if self.peek().kind != Kind::Name {
            return Err(self.expected("a name"));
        }
        let span = self.advance();
        Ok(Name { text: self.source.text()[span.range()].to_owned(), span })
    }

    /// Elements with commas between them, and perhaps after, up to and including `closer`.
    pub(crate) fn list<T>(
        &mut self,
        closer: &str,
        mut element: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut elements = Vec::new();
        while !self.eat(closer) {
            elements.push(element(self)?);
            if !self.eat(",") && !self.peek().is(closer) {
                return Err(self.expected(&format!("`,` or `{closer}`")));
            }
        }
        Ok(elements)
    }

    /// Every cycle of rules passes through here, which bounds the parser's own recursion.
    pub(crate) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::NESTING {
            return Err(Error::too_deep(self.peek().span));
        }
        self.depth += 1;
        let parsed = rule(self);
        self.depth -= 1;
        parsed
    }

    pub(crate) fn expected(&self, wanted: &str) -> Error {
        self.expected_at(self.peek().span, wanted)
    }

    fn expected_at(&self, span: Span, wanted: &str) -> Error {
        let found = match &self.peek().kind {
            Kind::Invalid(error) => return (**error).clone(),
            Kind::End => "the end of the input".to_owned(),
            Kind::Str(_) => "a string".to_owned(),
            Kind::Int(_) | Kind::Float(_) => "a number".to_owned(),
            Kind::Fixed(_) | Kind::Name => {
                format!("`{}`", &self.source.text()[self.peek().span.range()])
            }
        };
        Error::new(span, format_args!("expected {wanted}, found {found}"))
    }
}
