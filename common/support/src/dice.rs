//! Randomness that is the same on every machine and in every release.
//!
//! Students quote seeds, so nothing here may change. New generators use [`Dice`].

use std::ops::RangeInclusive;

use rand::TryRng;
use rand::rngs::SysRng;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::{Context, Result};

/// A seed below `bound` that nobody can foresee.
pub fn fresh_seed(bound: u64) -> Result<u64> {
    Ok(SysRng.try_next_u64().or_machine("pick a seed")? % bound)
}

/// Takes only raw words from ChaCha8, whose stream is a standard. How `rand` turns words into
/// ranges and shuffles is not: it has changed between releases.
#[derive(Debug)]
pub struct Dice(ChaCha8Rng);

impl Dice {
    /// Dice with different purposes are unrelated, whatever their seeds.
    pub fn new(purpose: &str, seed: u64) -> Self {
        let key = blake3::hash(format!("{purpose}/{seed}").as_bytes());
        Self(ChaCha8Rng::from_seed(key.into()))
    }

    pub fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number in `0..count`.
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.0.next_u64()) * count as u128) >> 64) as usize
    }

    pub fn between(&mut self, range: RangeInclusive<i64>) -> i64 {
        range.start() + self.below((range.end() - range.start() + 1) as usize) as i64
    }

    /// True `percent` times in a hundred.
    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    /// One of `items`, which must not be empty.
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// One of `items`, if there are any.
    pub fn choose<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let items: Vec<T> = items.into_iter().collect();
        let index = self.below(items.len());
        items.into_iter().nth(index)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// What the labs' first generators draw through: the sampling of `rand` 0.10, fixed here.
#[derive(Debug)]
pub struct LabDiceV1(ChaCha8Rng);

impl LabDiceV1 {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn bits32(&mut self) -> u32 {
        self.0.next_u32()
    }

    pub fn bits64(&mut self) -> i64 {
        self.0.next_u64().cast_signed()
    }

    pub fn between32(&mut self, range: RangeInclusive<u32>) -> u32 {
        let count = range.end() - range.start() + 1;
        range.start() + scale(count.into(), 32, || self.0.next_u32().into()) as u32
    }

    pub fn between64(&mut self, range: RangeInclusive<i64>) -> i64 {
        let count = range.end() - range.start() + 1;
        range.start() + scale(count as u128, 64, || self.0.next_u64().into()) as i64
    }

    /// One draw serves as many places as fit in 32 bits.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        let mut choices = 2;
        while choices as usize <= items.len() {
            let (first, mut product) = (choices, 1u32);
            while let Some(larger) = product.checked_mul(choices) {
                (product, choices) = (larger, choices + 1);
            }
            let mut draw = self.between32(0..=product - 1);
            for count in first..choices.min(items.len() as u32 + 1) {
                items.swap(count as usize - 1, (draw % count) as usize);
                draw /= count;
            }
        }
    }
}

/// A number below `count` from words of `bits` bits. A second word settles a near carry.
fn scale(count: u128, bits: u32, mut word: impl FnMut() -> u128) -> u128 {
    let (product, whole) = (word() * count, 1 << bits);
    let may_carry = product % whole > whole - count;
    (product + if may_carry { (word() * count) >> bits } else { 0 }) >> bits
}
