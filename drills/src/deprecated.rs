//! Released names, which forward to what has replaced them.

#![allow(deprecated)]

use std::ops::RangeInclusive;

#[deprecated = "renamed to `Moment`"]
pub type Step = crate::Moment;

#[deprecated = "renamed to `Sitting`"]
pub type Outcome = crate::session::Sitting;

#[deprecated = "renamed to `MarkSheet`"]
pub type Report = crate::homework::MarkSheet;

impl crate::Variant {
    #[deprecated = "use `own_dice`"]
    pub fn dice(self) -> Dice {
        Dice(self.own_dice())
    }
}

#[deprecated = "moved to `support::dice`"]
#[derive(Debug)]
pub struct Dice(support::dice::Dice);

impl Dice {
    pub fn new(purpose: &str, seed: u64) -> Self {
        Self(support::dice::Dice::new(purpose, seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.below(count)
    }

    pub fn between(&mut self, range: RangeInclusive<i64>) -> i64 {
        self.0.between(range)
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.0.chance(percent)
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        self.0.pick(items)
    }

    pub fn choose<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        self.0.choose(items)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        self.0.shuffle(items);
    }
}
