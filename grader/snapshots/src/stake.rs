//! What a change puts at stake.
//!
//! It is read from the two bodies alone, so it is the same whoever proposed the change. A body is
//! made of sections, and the title of each says what it holds.

use std::collections::{BTreeMap, BTreeSet};

/// The weightiest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stake {
    Grade,
    Key,
    Question,
    Wording,
}

impl Stake {
    pub fn name(self) -> &'static str {
        match self {
            Self::Grade => "grade",
            Self::Key => "key",
            Self::Question => "question",
            Self::Wording => "wording",
        }
    }

    /// What stands under no title is a transcript, which students are graded against.
    fn of(title: Option<&str>) -> Self {
        let Some(title) = title else { return Self::Grade };
        let mut weighty = [Self::Grade, Self::Key, Self::Question].into_iter();
        weighty.find(|stake| stake.name() == title).unwrap_or(Self::Wording)
    }
}

/// A section of a body, or nothing if `text` is empty. Any title but `grade`, `key` and `question`
/// holds only wording.
pub fn section(title: &str, text: &str) -> String {
    match text.trim_end() {
        "" => String::new(),
        text => format!("=== {title} ===\n{text}\n\n"),
    }
}

pub(crate) fn verdict(stakes: &BTreeSet<Stake>) -> String {
    if stakes.is_empty() {
        return "only wording".into();
    }
    let each = stakes.iter().map(|stake| format!("a {}", stake.name()));
    format!("alters {}", support::text::list(each))
}

pub(crate) fn title(line: &str) -> Option<&str> {
    line.trim_end().strip_prefix("=== ")?.strip_suffix(" ===")
}

/// The stakes of the sections in which two bodies differ.
pub(crate) fn between(old: &str, new: &str) -> BTreeSet<Stake> {
    let (old, new) = (by_stake(old), by_stake(new));
    old.keys().chain(new.keys()).filter(|stake| old.get(stake) != new.get(stake)).copied().collect()
}

fn by_stake(body: &str) -> BTreeMap<Stake, Vec<&str>> {
    let mut lines: BTreeMap<Stake, Vec<&str>> = BTreeMap::new();
    let mut current = None;
    for line in body.lines().filter(|line| !line.is_empty()) {
        current = title(line).or(current);
        lines.entry(Stake::of(current)).or_default().push(line);
    }
    lines
}
