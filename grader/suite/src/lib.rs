//! Builds a CMake project and runs its tests, each step as a contained job.
//!
//! A [`Project`] makes the jobs, and [`serve`] is what runs inside them. Between jobs the source and
//! build trees travel as one archive, which each job unpacks onto a stage of its own.

#![forbid(unsafe_code)]

mod host;
mod objects;
mod project;
mod runners;
mod stage;
mod tools;
mod verdict;

pub use host::{IN_THE_OPEN, serve};
pub use project::{Cmake, Project, allow_for_unpacking};
pub use runners::{Listed, Listing, RUNNERS};
pub use stage::{ARCHIVE, GIVEN};
pub use tools::{Tools, file_check};
pub use verdict::{Failure, Verdict};

/// The name under which a host is asked for [`serve`].
pub const CODE: &str = "cmake";
