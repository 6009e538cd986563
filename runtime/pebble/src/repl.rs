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
    unfinished: Option<Draft>,
}

impl Reader {
    pub fn is_inside_declaration(&self) -> bool {
        self.unfinished.is_some()
    }

    /// The entries that `line` completes.
    pub fn read(&mut self, line: &str) -> Vec<Entry> {
        let first = &lexer::tokens(line)[0];
        let mut draft = match self.unfinished.take() {
            // A heading with no brace yet must not swallow the lines after it.
            Some(heading) if heading.open_braces.is_none() && !first.is("{") => {
                let heading = Entry::Declaration(heading.text);
                return std::iter::once(heading).chain(self.read(line)).collect();
            }
            Some(draft) => draft,
            None if first.kind == Kind::End => return Vec::new(),
            None if starts_declaration(first) => Draft::default(),
            None => return vec![Entry::Line(line.to_owned())],
        };
        draft.add(line);
        if draft.is_complete() {
            return vec![Entry::Declaration(draft.text)];
        }
        self.unfinished = Some(draft);
        Vec::new()
    }

    /// Takes the declaration that is still open, when the input ends or is interrupted.
    pub fn finish(&mut self) -> Option<Entry> {
        self.unfinished.take().map(|draft| Entry::Declaration(draft.text))
    }
}

fn starts_declaration(token: &Token) -> bool {
    matches!(token.kind, Kind::Fixed("fn" | "struct" | "extern"))
}

/// A declaration that is being typed.
#[derive(Debug, Default)]
struct Draft {
    text: String,
    /// Opened less closed, or `None` before the first brace outside strings and comments.
    open_braces: Option<isize>,
    /// Where a block comment starts that is not closed yet.
    open_comment: Option<usize>,
}

impl Draft {
    /// Reads only what is new, or a long declaration would take quadratic time.
    fn add(&mut self, line: &str) {
        let start = self.open_comment.unwrap_or(self.text.len());
        self.text.extend([if self.text.is_empty() { "" } else { "\n" }, line]);
        if self.open_comment.is_some() && !line.contains("*/") {
            return;
        }
        self.open_comment = None;
        for token in lexer::tokens(&self.text[start..]) {
            let offset = start + token.span.start;
            match token.kind {
                Kind::Fixed("{") => *self.open_braces.get_or_insert(0) += 1,
                Kind::Fixed("}") => *self.open_braces.get_or_insert(0) -= 1,
                Kind::Invalid(_) if self.text[offset..].starts_with("/*") => {
                    self.open_comment = Some(offset);
                }
                _ => {}
            }
        }
    }

    fn is_complete(&self) -> bool {
        let has_no_body = |token: &Token| token.is("extern") || token.is(";");
        self.text.len() as u64 > limits::SOURCE_MIB << 20
            || match self.open_braces {
                Some(depth) => depth <= 0,
                None => lexer::tokens(&self.text).iter().any(has_no_body),
            }
    }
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
