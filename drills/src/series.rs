//! Papers that differ only by their seeds: one level of a drill, or a quiz.

use std::fmt;

use support::Result;

use crate::{Cover, Exercise, Paper, Variant};

pub struct Series<'a> {
    /// One word, such as `jit-compile-set` or `quiz-10`.
    pub name: String,
    /// It says nothing from which a key could be looked up.
    pub cover: Cover,
    /// No more papers than this differ.
    pub(crate) size: usize,
    pub(crate) pose: Box<dyn Fn(u64) -> Result<Exercise> + Sync + 'a>,
}

impl Series<'_> {
    pub fn paper(&self, seed: u64) -> Result<Paper> {
        Ok(Paper { cover: self.cover.clone().seeded(seed), exercise: (self.pose)(seed)? })
    }
}

impl Variant {
    /// Its own seed plays no part.
    pub fn series(self) -> Series<'static> {
        Series {
            name: self.drill.name.into(),
            cover: self.seedless_cover(),
            size: usize::MAX,
            pose: Box::new(move |seed| self.with_seed(seed).pose()),
        }
    }
}

impl fmt::Debug for Series<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Series").field(&self.cover).finish()
    }
}
