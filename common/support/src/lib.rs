//! Errors, text, files and randomness that every crate shares.

#![forbid(unsafe_code)]

pub mod cache;
pub mod dice;
pub mod file;
pub mod parallel;
mod problem;
pub mod program;
pub mod progress;
pub mod style;
pub mod table;
pub mod text;
pub mod typed;
pub mod version;

pub use problem::{Blame, Context, Problem, Result};

/// What every page has inline, as a module: stepping, panels and the order of a table.
pub const PAGE_SCRIPT: &str = include_str!("page.js");
