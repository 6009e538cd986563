//! The rules of the REPL: where an entry ends, what is kept, and what is run. No input or output.

use std::collections::{BTreeMap, BTreeSet};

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

/// Up to this many declarations, a line's program holds them all even in a sparing environment.
const FEW: usize = 64;

/// The declarations kept so far.
#[derive(Debug, Default)]
pub struct Environment {
    /// By their order of arrival.
    kept: BTreeMap<usize, Kept>,
    /// A struct and a function may share a name.
    places: BTreeMap<String, Vec<usize>>,
    entries: usize,
    is_sparing: bool,
}

#[derive(Debug)]
struct Kept {
    item: Item,
    /// Every name in the entry that declared it.
    mentions: BTreeSet<String>,
}

impl Environment {
    /// One whose programs leave out what their line cannot reach, once there are many declarations.
    pub fn sparing() -> Self {
        Self { is_sparing: true, ..Self::default() }
    }

    pub fn declarations(&self) -> usize {
        self.kept.len()
    }

    /// Keeps a declaration, or makes of a line a whole program to run. An error changes nothing.
    pub fn enter(&mut self, entry: &Entry) -> Result<Option<Program>, Diagnostics> {
        self.entries += 1;
        let (Entry::Declaration(text) | Entry::Line(text)) = entry;
        let source = Source::new(format!("<repl:{}>", self.entries), text);
        match entry {
            Entry::Declaration(_) => self.declare(&source).map(|()| None),
            Entry::Line(_) => {
                let line = syntax::parse_line(&source)?;
                let spares = self.is_sparing && self.kept.len() > FEW;
                self.check(&source, &[], &line, spares).map(Some)
            }
        }
    }

    /// A program of all the declarations, which does nothing.
    pub fn program(&self) -> Result<Program, Diagnostics> {
        self.check(&Source::new("<repl>", ""), &[], &Line::default(), false)
    }

    /// A declaration replaces any of its name, provided that all the others still compile.
    fn declare(&mut self, source: &Source) -> Result<(), Diagnostics> {
        let new = syntax::parse_items(source)?;
        let is_news = new.iter().all(|item| !self.places.contains_key(&item.name.text));
        self.check(source, &new, &Line::default(), is_news)?;
        for item in new {
            let place = self.kept.last_key_value().map_or(0, |(last, _)| last + 1);
            let namesakes = self.places.entry(item.name.text.clone()).or_default();
            let replaced = namesakes.extract_if(.., |old| self.kept[old].item.clashes_with(&item));
            for old in replaced.collect::<Vec<_>>() {
                self.kept.remove(&old);
            }
            namesakes.push(place);
            self.kept.insert(place, Kept { item, mentions: names_in(source) });
        }
        Ok(())
    }

    /// An error is found again among all the declarations, so that it can suggest any of them.
    fn check(
        &self,
        source: &Source,
        new: &[Item],
        line: &Line,
        spares: bool,
    ) -> Result<Program, Diagnostics> {
        let places =
            if spares { self.reached_from(source) } else { self.kept.keys().copied().collect() };
        let old = places.iter().map(|place| &self.kept[place].item);
        let survives = |old: &&Item| !new.iter().any(|item| item.clashes_with(old));
        let items: Vec<_> = old.filter(survives).chain(new).cloned().collect();
        match check::line(source, &items, line) {
            Err(_) if spares => self.check(source, new, line, false),
            checked => checked,
        }
    }

    fn reached_from(&self, source: &Source) -> BTreeSet<usize> {
        let (names, mut reached) = (names_in(source), BTreeSet::new());
        let mut pending: Vec<_> = names.iter().collect();
        while let Some(name) = pending.pop() {
            for &place in self.places.get(name).into_iter().flatten() {
                if reached.insert(place) {
                    pending.extend(&self.kept[&place].mentions);
                }
            }
        }
        reached
    }
}

fn names_in(source: &Source) -> BTreeSet<String> {
    let names = lexer::tokens(source.text()).into_iter().filter(|token| token.kind == Kind::Name);
    names.map(|token| source.text()[token.span.range()].to_owned()).collect()
}
