//! Builds, runs, judges and reports on lab submissions. It knows no lab in particular.
//!
//! A [`Lab`] and a seed give a plan of cases. A [`Grader`] builds a [`Submission`], runs each case
//! in a contained process, and judges what it saw there. The result is a [`Report`].

#![forbid(unsafe_code)]

mod build;
mod cache;
mod diagnose;
mod files;
mod grader;
mod judge;
pub mod lab;
mod matrix;
mod observation;
mod plan;
pub mod pool;
pub mod render;
pub mod report;
mod score;
mod submission;
mod transcript;
mod verdicts;
pub mod verify;
pub mod working_copy;

pub use crate::build::{Built, Compiler};
pub use crate::cache::Cache;
pub use crate::files::Files;
pub use crate::grader::{Event, Grader, Observer, Settings};
pub use crate::lab::Lab;
pub use crate::observation::describe;
pub use crate::plan::Selection;
pub use crate::report::Report;
pub use crate::submission::{Submission, is_source};
pub use crate::transcript::Transcript;
