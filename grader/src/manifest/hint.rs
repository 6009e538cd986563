//! What a lab knows of its students' mistakes.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::syntax::Pattern;

/// A known mistake. The first hint that fits a failure names its cause.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hint {
    pub cause: String,
    /// Alternatives, in each of which every pattern must find its clue.
    pub when: Vec<BTreeMap<Clue, Pattern>>,
    pub help: String,
    /// Causes that are only consequences when this one is present.
    #[serde(default)]
    pub explains: Vec<String>,
    /// Whether any other cause that is present explains this one.
    #[serde(default)]
    pub follows_others: bool,
    /// Whether the help says it all, so that no case is shown.
    #[serde(default)]
    pub brief: bool,
}

/// A fact about a failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Clue {
    /// What the compiler or the linker said.
    Build,
    Test,
    Mode,
    /// How the process ended, if that was wrong.
    Ending,
    /// The first step that went wrong.
    Step,
    /// The first stream that differs: `stdout`, or a channel.
    Stream,
    Expected,
    Actual,
    /// Why a rewrite of IR is wrong.
    Rule,
    /// `more` or `fewer`, if a number or a count of lines is wrong.
    Amount,
    /// The answers to the steps, and all of stderr.
    Said,
}
