//! Changes that have one cause, and so take one decision.

use std::collections::{BTreeMap, BTreeSet};

use crate::diff::{Block, blocks};
use crate::{Change, Stake};

/// A group of no more changes than this is shown whole.
const FEW: usize = 2;
/// The precedence of a cause that is not known.
const UNKNOWN: u8 = u8::MAX;

/// Something that was done to the course, as the maker of the snapshots tells it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cause {
    /// A change with several causes is decided with the one that has the least.
    pub precedence: u8,
    /// What `--cause` knows it by.
    pub id: String,
    pub title: String,
    /// Old text and new.
    pub rewording: Option<(String, String)>,
}

impl Cause {
    /// For changes that nothing accounts for, which must then speak for themselves.
    pub fn unknown(id: String, title: String) -> Self {
        Self { precedence: UNKNOWN, id, title, rewording: None }
    }
}

/// A score that a change moves.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Move {
    pub name: String,
    pub old: String,
    pub new: String,
    /// Why the instructor should think twice.
    pub alarm: Option<&'static str>,
}

#[derive(Debug, Clone)]
pub struct Group {
    pub cause: Cause,
    pub changes: Vec<Change>,
    /// The alarming ones first.
    pub(crate) moves: Vec<Move>,
    /// The titles of other causes, each with how many of these changes it has a part in.
    pub(crate) others: BTreeMap<String, usize>,
}

impl Group {
    /// The weightiest group comes first. `explain` gives at least one cause for each change.
    pub fn gather(
        changes: Vec<Change>,
        explain: impl Fn(&Change) -> (BTreeSet<Cause>, Option<Move>),
    ) -> Vec<Self> {
        let mut groups = BTreeMap::<Cause, Self>::new();
        for change in changes {
            let (mut causes, moved) = explain(&change);
            let cause = causes.pop_first().expect("every change has a cause");
            let group = groups.entry(cause.clone()).or_insert_with(|| Self::empty(cause));
            for other in causes {
                *group.others.entry(other.title).or_default() += 1;
            }
            group.moves.extend(moved);
            group.changes.push(change);
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        for group in &mut groups {
            group.moves.sort_by_key(|it| it.alarm.is_none());
        }
        groups.sort_by_cached_key(|group| {
            let weightiest = group.alters().first().copied().unwrap_or(Stake::Wording);
            (group.alarms().next().is_none(), weightiest)
        });
        groups
    }

    fn empty(cause: Cause) -> Self {
        Self { cause, changes: Vec::new(), moves: Vec::new(), others: BTreeMap::new() }
    }

    pub(crate) fn alters(&self) -> BTreeSet<Stake> {
        self.changes.iter().flat_map(Change::alters).collect()
    }

    pub(crate) fn alarms(&self) -> impl Iterator<Item = &Move> {
        self.moves.iter().filter(|it| it.alarm.is_some())
    }

    pub(crate) fn rewording(&self) -> Vec<Block> {
        let wrapped = |text: &str| textwrap::fill(text, support::text::WIDTH - 2) + "\n";
        let texts = self.cause.rewording.iter();
        texts.flat_map(|(old, new)| blocks(&wrapped(old), &wrapped(new))).collect()
    }

    /// Whether neither the cause nor the scores tell of `change` well enough.
    pub(crate) fn is_to_read(&self, change: &Change) -> bool {
        let is_edit = |change: &&Change| matches!(change, Change::Changed { .. });
        let has_summary = self.cause.rewording.is_some() && self.others.is_empty();
        let is_shown_whole = self.changes.len() <= FEW || change.is_transcript();
        let alters_key = is_edit(&change) && change.alters().contains(&Stake::Key);
        let is_sample =
            self.cause.precedence == UNKNOWN && self.changes.iter().find(is_edit) == Some(change);
        (is_shown_whole && !has_summary) || alters_key || is_sample
    }

    /// Those to read, marked true, and then the rest. Neither list is empty.
    pub(crate) fn by_urgency(&self) -> impl Iterator<Item = (bool, Vec<&Change>)> {
        let (urgent, rest) = self.changes.iter().partition(|it| self.is_to_read(it));
        [(true, urgent), (false, rest)].into_iter().filter(|(_, list)| !Vec::is_empty(list))
    }

    /// "47 snapshots, in which 17 totals move."
    pub(crate) fn extent(&self) -> String {
        let snapshots = support::text::count(self.changes.len(), "snapshot");
        match self.moves.len() {
            0 if !self.alters().contains(&Stake::Grade) => format!("{snapshots}."),
            0 => format!("{snapshots}, in which no total moves."),
            1 => format!("{snapshots}, in which 1 total moves."),
            moves => format!("{snapshots}, in which {moves} totals move."),
        }
    }
}
