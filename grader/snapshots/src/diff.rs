//! The lines of a change that are worth showing, for any renderer.

use similar::{ChangeTag, DiffOp, TextDiff};
use support::text::printable;

use crate::{Change, stake};

const CONTEXT_LINES: usize = 3;

pub(crate) struct Hunk {
    /// The title of the section in which its first change lies.
    pub section: Option<String>,
    pub blocks: Vec<Block>,
}

/// Lines that were replaced, or with `same` lines that were kept and so stand on both sides.
pub(crate) struct Block {
    pub same: bool,
    pub old: Vec<Line>,
    pub new: Vec<Line>,
}

/// Pieces of text, each with whether it is among the words that changed.
pub(crate) type Line = Vec<(bool, String)>;

impl Block {
    pub(crate) fn side_by_side(&self) -> impl Iterator<Item = [Option<&Line>; 2]> {
        (0..self.old.len().max(self.new.len())).map(|row| [self.old.get(row), self.new.get(row)])
    }
}

pub(crate) fn hunks(change: &Change) -> Vec<Hunk> {
    let (old, new) = change.texts();
    let diff = TextDiff::from_lines(&old, &new);
    let hunk = |operations: &Vec<DiffOp>| {
        let first = operations.iter().find(|operation| !matches!(operation, DiffOp::Equal { .. }));
        let above = old.lines().take(first.map_or(0, |first| first.old_range().start));
        let section = above.filter_map(stake::title).last().map(|title| printable(title).into());
        Hunk { section, blocks: operations.iter().map(|it| block(&diff, it)).collect() }
    };
    diff.grouped_ops(CONTEXT_LINES).iter().map(hunk).collect()
}

/// All of two short texts.
pub(crate) fn blocks(old: &str, new: &str) -> Vec<Block> {
    let diff = TextDiff::from_lines(old, new);
    diff.ops().iter().map(|operation| block(&diff, operation)).collect()
}

fn block(diff: &TextDiff<'_, '_, str>, operation: &DiffOp) -> Block {
    let same = matches!(operation, DiffOp::Equal { .. });
    let mut block = Block { same, old: Vec::new(), new: Vec::new() };
    for line in diff.iter_inline_changes(operation) {
        let pieces = line.iter_strings_lossy();
        let shown = |text: &str| printable(text.trim_end_matches('\n')).into_owned();
        let pieces: Line = pieces.map(|(changed, text)| (changed, shown(&text))).collect();
        if line.tag() != ChangeTag::Insert {
            block.old.push(pieces.clone());
        }
        if line.tag() != ChangeTag::Delete {
            block.new.push(pieces);
        }
    }
    block
}
