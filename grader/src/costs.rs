//! What the reference solution makes of each transformation, for those who do not have it.
//!
//! ```text
//! saves/1/result 0f3a9c1d52e7b804: 24 16 ? 0 8
//! ```
//!
//! A line has a case, a digest of all that it is given, and the cost of each function.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::str::FromStr;

use itertools::Itertools;
use support::text;

/// What the file is called among a lab's transcripts. No test can have this name.
pub const NAME: &str = "_costs";

/// The cost of each function, or `None` where the judge could not follow it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Baseline(pub Vec<Option<u64>>);

impl Baseline {
    pub(crate) fn of(&self, function: usize) -> Option<u64> {
        self.0.get(function).copied().unwrap_or(Some(0))
    }
}

/// By their digests, each with its case's id.
#[derive(Debug, Clone, Default)]
pub struct Costs(pub(crate) BTreeMap<String, (String, Baseline)>);

impl Costs {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// As the snapshot of the lab whose folder has this name.
    pub fn snapshot(&self, lab: &str) -> snapshots::Snapshot {
        let name = format!("labs/{lab}/transcripts/{NAME}");
        let command = text::command(["./course", "snapshots", "show", &name]);
        let about = "What each function costs after the reference solution, for those who lack it.";
        snapshots::Snapshot::new(name, about, command, &self.to_string())
    }
}

impl Display for Baseline {
    /// Zeros at the end are left out.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let length = self.0.iter().rposition(|cost| *cost != Some(0)).map_or(0, |last| last + 1);
        self.0[..length].iter().try_for_each(|cost| match cost {
            Some(cost) => write!(f, " {cost}"),
            None => f.write_str(" ?"),
        })
    }
}

impl FromStr for Baseline {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let cost = |word: &str| if word == "?" { Ok(None) } else { word.parse().map(Some) };
        text.split_whitespace().map(cost).collect::<Result<_, _>>().map(Self)
    }
}

impl Display for Costs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.0.iter().map(|(key, (id, costs))| format!("{id} {key}:{costs}\n"));
        f.write_str(&lines.sorted().join(""))
    }
}

impl FromStr for Costs {
    type Err = String;

    fn from_str(body: &str) -> Result<Self, String> {
        let entry = |line: &str| {
            let (case, costs) = line.rsplit_once(':')?;
            let (id, key) = case.rsplit_once(' ')?;
            Some((key.to_owned(), (id.to_owned(), costs.parse().ok()?)))
        };
        let entry = |line| {
            entry(line).ok_or_else(|| format!("it has the stray line `{}`", text::clip(line)))
        };
        body.lines().map(entry).collect::<Result<_, _>>().map(Self)
    }
}
