//! Program text, and places in it.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use derive_more::Display;

use crate::limits;

/// A named text. Clones share it.
#[derive(Debug, Clone)]
pub struct Source {
    name: Arc<str>,
    text: Arc<str>,
}

impl Source {
    /// `name` is what errors and traps call the file.
    pub fn new(name: impl AsRef<str>, text: impl AsRef<str>) -> Self {
        Self { name: name.as_ref().into(), text: text.as_ref().into() }
    }

    pub fn read(path: &Path) -> support::Result<Self> {
        Ok(Self::new(path.to_string_lossy(), support::text::read(path, limits::SOURCE_MIB)?))
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

/// A line and a column, in characters, both counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display)]
#[display("{line}:{column}")]
pub(crate) struct Position {
    pub line: u32,
    pub column: u32,
}

impl Position {
    pub(crate) const START: Self = Self { line: 1, column: 1 };

    pub(crate) fn after(self, text: &str) -> Self {
        text.chars().fold(self, |Self { line, column }, character| match character {
            '\n' => Self { line: line + 1, column: 1 },
            _ => Self { line, column: column + 1 },
        })
    }
}

/// A range of bytes in a [`Source`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub(crate) const START: Self = Self::at(0);

    pub(crate) const fn at(offset: usize) -> Self {
        Self { start: offset, end: offset }
    }

    pub(crate) fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start..self.end
    }
}
