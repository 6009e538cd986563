//! What a change puts at stake.
//!
//! It is read from the two bodies alone, so it is the same whoever proposed the change. A body is
//! made of sections, and the title of each says what it holds.

use std::collections::{BTreeMap, BTreeSet};

use strum::{Display, EnumString};

/// The weightiest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Stake {
    Grade,
    Key,
    Question,
    Wording,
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
    let each = stakes.iter().map(|stake| format!("a {stake}"));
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
    // What stands under no title is a transcript, which students are graded against.
    let mut stake = Stake::Grade;
    for line in body.lines().filter(|line| !line.is_empty()) {
        stake = title(line).map_or(stake, |title| title.parse().unwrap_or(Stake::Wording));
        lines.entry(stake).or_default().push(line);
    }
    lines
}
