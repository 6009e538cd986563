//! The rules of the REPL: where an entry ends, what is kept, and what is run. No input or output.

use crate::diagnostic::Diagnostics;
use crate::pir::Program;
use crate::source::Source;
use crate::syntax::ast::{Item, Line};
use crate::syntax::lexer::{self, Kind, Token};
use crate::{check, limits, syntax};

/// A declaration, or a line to evaluate, as it was typed.
#[derive(Debug, PartialEq, Eq)]
pub enum Entry {
    Declaration(String),
    Line(String),
}

/// Joins lines into entries.
#[derive(Debug, Default)]
pub struct Reader {
    unfinished: Option<String>,
}

impl Reader {
    pub fn is_inside_declaration(&self) -> bool {
        self.unfinished.is_some()
    }

    /// The entries that `line` completes.
    pub fn read(&mut self, line: &str) -> Vec<Entry> {
        let tokens = lexer::tokens(line);
        let first = &tokens[0];
        match self.unfinished.take() {
            // A heading with no brace yet must not swallow the lines after it.
            Some(heading) if !first.is("{") && open_braces(&heading).is_none() => {
                std::iter::once(Entry::Declaration(heading)).chain(self.read(line)).collect()
            }
            Some(start) => self.declaration(format!("{start}\n{line}")),
            None if first.kind == Kind::End => Vec::new(),
            None if starts_declaration(first) => self.declaration(line.to_owned()),
            None => vec![Entry::Line(line.to_owned())],
        }
    }

    /// Takes the declaration that is still open, when the input ends or is interrupted.
    pub fn finish(&mut self) -> Option<Entry> {
        self.unfinished.take().map(Entry::Declaration)
    }

    fn declaration(&mut self, text: String) -> Vec<Entry> {
        let open = match open_braces(&text) {
            Some(depth) => depth > 0,
            None => !lexer::tokens(&text).iter().any(|token| token.is("extern") || token.is(";")),
        };
        if open && text.len() as u64 <= limits::SOURCE_MIB << 20 {
            self.unfinished = Some(text);
            return Vec::new();
        }
        vec![Entry::Declaration(text)]
    }
}

fn starts_declaration(token: &Token) -> bool {
    matches!(token.kind, Kind::Fixed("fn" | "struct" | "extern"))
}

/// Opened less closed, or `None` if there is no brace outside strings and comments.
fn open_braces(text: &str) -> Option<isize> {
    let steps = lexer::tokens(text).into_iter().filter_map(|token| match token.kind {
        Kind::Fixed("{") => Some(1),
        Kind::Fixed("}") => Some(-1),
        _ => None,
    });
    steps.reduce(|depth, step| depth + step)
}

/// The declarations kept so far.
#[derive(Debug, Default)]
pub struct Environment {
    kept: Vec<Item>,
    entries: usize,
}

impl Environment {
    /// Keeps a declaration, or makes of a line a whole program to run. An error changes nothing.
    pub fn enter(&mut self, entry: &Entry) -> Result<Option<Program>, Diagnostics> {
        self.entries += 1;
        let (Entry::Declaration(text) | Entry::Line(text)) = entry;
        let source = Source::new(format!("<repl:{}>", self.entries), text);
        match entry {
            Entry::Declaration(_) => self.declare(&source).map(|()| None),
            Entry::Line(_) => {
                check::line(&source, &self.kept, &syntax::parse_line(&source)?).map(Some)
            }
        }
    }

    /// A declaration replaces any of its name, provided that all the others still compile.
    fn declare(&mut self, source: &Source) -> Result<(), Diagnostics> {
        let new = syntax::parse_items(source)?;
        let survives = |old: &&Item| !new.iter().any(|item| item.clashes_with(old));
        let mut items: Vec<Item> = self.kept.iter().filter(survives).cloned().collect();
        items.extend(new);
        check::line(source, &items, &Line::default())?;
        self.kept = items;
        Ok(())
    }
}
