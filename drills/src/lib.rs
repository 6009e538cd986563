//! Generates, marks and explains drills and quizzes.
//!
//! A [`Drill`] turns a [`Variant`] into an [`Exercise`], which is plain data. Everything else here
//! (reading answers, marking, the prompt, class sets, homework, exports) works on any exercise and
//! knows no drill. Nothing here touches a terminal or a file.

#![deny(unsafe_code)]

pub mod answer;
pub mod class_set;
mod document;
mod exercise;
mod graph;
pub mod homework;
mod marking;
mod paper;
pub mod practice;
pub mod quiz;
pub mod render;
pub mod session;
mod toy;
mod variant;
mod words;

mod compile_set;
mod link_order;
mod module_lifetime;

pub use answer::Answer;
pub use document::{Block, Edge, EdgeKind, Listing, Moment, Picture, Trace};
pub use exercise::{Choice, Exercise, Group, IrModule, Kit, Misconception, Part};
pub use marking::{Mark, Marks, Mistake, MistakeKind};
pub use paper::{Cover, Paper, Series};
pub use variant::{Difficulty, Drill, Variant, random_seed};

/// Every drill. A new one is a module and a line here.
pub static DRILLS: &[&Drill] = &[&compile_set::DRILL, &link_order::DRILL, &module_lifetime::DRILL];

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
