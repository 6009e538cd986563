//! Builds a project and runs its tests, each step as a contained job.
//!
//! A [`Project`] makes the jobs, and [`serve`] is what runs inside them. Between jobs the project
//! and its build travel as one archive, which each job unpacks onto a stage of its own.

#![forbid(unsafe_code)]

mod commands;
mod host;
mod objects;
mod plugins;
mod project;
mod runners;
mod setup;
mod stage;
mod tools;
mod verdict;

pub use host::{IN_THE_OPEN, KNOWN, Plain, serve};
pub use project::{Project, allow_for_unpacking};
pub use runners::{Listed, REPEATS_ITS_CHECKS, RUNNERS, is_lit_configuration};
pub use setup::Setup;
pub use stage::{ARCHIVE, GIVEN};
pub use tools::{Tools, file_check};
pub use verdict::{Failure, Verdict, answer_in};

/// The name under which a host is asked for [`serve`].
pub const CODE: &str = "cmake";
