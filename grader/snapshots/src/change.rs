//! A difference between what was accepted and what the program does now.

use std::collections::BTreeSet;

use crate::{Snapshot, Stake, stake};

#[derive(Debug, Clone, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Change {
    New(Snapshot),
    Changed {
        old: Snapshot,
        new: Snapshot,
    },
    /// Nothing produces it any more.
    Orphaned(Snapshot),
}

impl Change {
    pub(crate) fn between(old: Option<Snapshot>, new: Option<Snapshot>) -> Option<Self> {
        match (old, new) {
            (Some(old), Some(new)) => (old != new).then_some(Self::Changed { old, new }),
            (None, new) => new.map(Self::New),
            (old, None) => old.map(Self::Orphaned),
        }
    }

    /// The newer of its two sides.
    pub fn latest(&self) -> &Snapshot {
        let (Self::New(latest) | Self::Changed { new: latest, .. } | Self::Orphaned(latest)) = self;
        latest
    }

    pub fn name(&self) -> &str {
        &self.latest().name
    }

    pub fn kind(&self) -> &'static str {
        self.into()
    }

    /// Whether grading reads it. Only a transcript has no sections.
    pub fn is_transcript(&self) -> bool {
        self.latest().body.lines().next().and_then(stake::title).is_none()
    }

    /// What it alters beyond wording.
    pub fn alters(&self) -> BTreeSet<Stake> {
        let (old, new) = self.bodies();
        let mut stakes = stake::between(old, new);
        stakes.remove(&Stake::Wording);
        stakes
    }

    /// "alters a key and a question", or "only wording".
    pub fn verdict(&self) -> String {
        stake::verdict(&self.alters())
    }

    /// The weightiest changes sort first. Transcripts come before the feedback that they cause.
    pub(crate) fn rank(&self) -> impl Ord + use<> {
        let weightiest = self.alters().first().copied().unwrap_or(Stake::Wording);
        (weightiest, !self.is_transcript(), self.verdict(), self.name().to_owned())
    }

    /// The old text and the new. The headers are part of them only where they differ.
    pub(crate) fn texts(&self) -> (String, String) {
        let whole = |body: &str| if body.is_empty() { String::new() } else { format!("{body}\n") };
        match self {
            Self::Changed { old, new }
                if old.description != new.description || old.info != new.info =>
            {
                (old.file(), new.file())
            }
            _ => (whole(self.bodies().0), whole(self.bodies().1)),
        }
    }

    /// The old and the new. One that is not there is empty.
    pub fn bodies(&self) -> (&str, &str) {
        match self {
            Self::New(new) => ("", &new.body),
            Self::Changed { old, new } => (&old.body, &new.body),
            Self::Orphaned(old) => (&old.body, ""),
        }
    }
}
