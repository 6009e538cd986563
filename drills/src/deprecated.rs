//! Released names, which forward to what has replaced them.

#![allow(deprecated)]

use std::ops::{ControlFlow, RangeInclusive};

use support::Result;

use crate::homework::Student;
use crate::session::{self, Sitting, Terminal};
use crate::{Paper, Variant};

#[deprecated = "use `session::sit`"]
pub fn run(paper: &Paper, terminal: &mut dyn Terminal) -> Result<Sitting> {
    session::sit(paper, terminal, &mut |_, _| ())
}

#[deprecated = "use `Series::distinct`"]
pub fn distinct<T: Send>(
    first: Variant,
    count: usize,
    reduce: impl Fn(Variant, Paper) -> Result<T> + Sync,
    deliver: impl FnMut(T) -> Result<ControlFlow<()>>,
) -> Result<()> {
    first.series().distinct(
        first.seed,
        count,
        |seed, it| reduce(first.with_seed(seed), it),
        deliver,
    )
}

#[deprecated = "use `Series::homework`"]
#[derive(Debug)]
pub struct Homework {
    pub family: Variant,
    pub secret: String,
}

impl Homework {
    pub fn paper(&self, student: &Student) -> Result<Paper> {
        self.family.series().homework(&self.secret, student)
    }
}

#[deprecated = "renamed to `Moment`"]
pub type Step = crate::Moment;

#[deprecated = "renamed to `Sitting`"]
pub type Outcome = Sitting;

#[deprecated = "renamed to `MarkSheet`"]
pub type Report = crate::homework::MarkSheet;

impl Variant {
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
