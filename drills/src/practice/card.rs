//! What is known of one idea, and when it is next due.

use fsrs::{FSRS, FSRS6_DEFAULT_DECAY, MemoryState, current_retrievability};
use serde::{Deserialize, Serialize};

use super::{DAY, Time};

/// An idea is mastered after this many right answers in a row, each to another question.
pub(crate) const STREAK: u8 = 3;

/// An idea is due once the chance of recalling it has fallen to this.
const RETENTION: f32 = 0.9;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Card {
    /// The part that last gave evidence, its question's fingerprint and number, and its time.
    pub part: String,
    pub question: String,
    pub turn: u64,
    pub reviewed: Time,
    pub streak: u8,
    pub lapses: u32,
    /// Whether the last evidence was the very answer that the idea gives.
    pub is_held: bool,
    /// FSRS's stability, in days, and its difficulty.
    memory: Option<[f32; 2]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Standing {
    Weak,
    Due,
    Learning,
    Mastered,
}

impl Card {
    pub(crate) fn review(&mut self, is_right: bool, now: Time) {
        let days = self.days_since(now).round() as u32;
        let next = FSRS::default().next_states(self.memory(), RETENTION, days).ok();
        let memory = next.map(|it| if is_right { it.good.memory } else { it.again.memory });
        self.memory = memory.map(|it| [it.stability, it.difficulty]);
        self.streak = if is_right { self.streak.saturating_add(1).min(STREAK) } else { 0 };
        self.lapses = self.lapses.saturating_add((!is_right).into());
        (self.is_held, self.reviewed) = (!is_right, now);
    }

    /// From 0 to 1: the share of the streak, times the chance of recall.
    pub(crate) fn mastery(&self, now: Time) -> f32 {
        let recall = |it| current_retrievability(it, self.days_since(now), FSRS6_DEFAULT_DECAY);
        f32::from(self.streak.min(STREAK)) / f32::from(STREAK) * self.memory().map_or(0.0, recall)
    }

    pub(crate) fn days_until_due(&self, now: Time) -> f32 {
        let interval =
            |it: MemoryState| FSRS::default().next_interval(Some(it.stability), RETENTION, 0);
        self.memory().map_or(0.0, interval) - self.days_since(now)
    }

    pub(crate) fn standing(&self, now: Time) -> Standing {
        match self {
            Self { is_held: true, .. } => Standing::Weak,
            _ if self.days_until_due(now) <= 0.0 => Standing::Due,
            Self { streak: STREAK.., .. } => Standing::Mastered,
            _ => Standing::Learning,
        }
    }

    fn days_since(&self, now: Time) -> f32 {
        now.saturating_sub(self.reviewed) as f32 / DAY as f32
    }

    fn memory(&self) -> Option<MemoryState> {
        let [stability, difficulty] = self.memory.filter(|[stability, _]| *stability > 0.0)?;
        Some(MemoryState { stability, difficulty })
    }
}
