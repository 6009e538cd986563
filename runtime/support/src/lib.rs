//! Errors, styles and text handling that every crate shares.

#![forbid(unsafe_code)]

pub mod file;
mod problem;
pub mod program;
pub mod progress;
pub mod style;
pub mod table;
pub mod text;

pub use problem::{Blame, Context, Problem, Result};
