//! One part of a class, for a job array.

use std::str::FromStr;

use derive_more::Display;

/// The Kth of N parts, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display)]
#[display("{part}/{parts}")]
pub struct Shard {
    part: usize,
    parts: usize,
}

impl Shard {
    /// Deals the items out like cards, so that the parts differ in size by one at most.
    pub fn of<T>(self, items: &[T]) -> impl Iterator<Item = &T> {
        items.iter().skip(self.part - 1).step_by(self.parts)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = || {
            let (part, parts) = text.split_once('/')?;
            Some(Self { part: part.trim().parse().ok()?, parts: parts.trim().parse().ok()? })
        };
        let shard = read().filter(|shard| (1..=shard.parts).contains(&shard.part));
        shard.ok_or("write K/N with K from 1 to N, such as 1/4")
    }
}
