//! Builds, runs, judges and reports on lab submissions. It knows no lab in particular.
//!
//! A [`Lab`] and a seed give a plan of cases. A [`Grader`] builds a [`Submission`] into an
//! [`Artifact`], runs each case on it in a contained process, and judges what it saw there. The
//! lab's [`Rubric`] turns the verdicts into the score of a [`Report`].

#![forbid(unsafe_code)]

mod artifact;
pub mod delivery;
mod deprecated;
mod diagnose;
mod explain;
mod files;
mod goals;
mod grader;
pub mod import;
mod judge;
pub mod lab;
mod layout;
mod lookout;
mod memory;
mod observation;
mod observe;
mod plan;
pub mod render;
pub mod report;
mod rubric;
mod schedule;
mod shrink;
mod submission;
pub mod survey;
mod verdicts;
pub mod verify;
pub mod working_copy;

pub use crate::artifact::Artifact;
#[allow(deprecated)]
pub use crate::deprecated::{Built, Cache, Compiler, describe, is_source, pool};
pub use crate::files::Files;
pub use crate::goals::Goal;
pub use crate::grader::{Caller, Event, Grader, Observer, Settings};
pub use crate::lab::Lab;
pub use crate::lab::transcript::Transcript;
pub use crate::layout::Layout;
pub use crate::memory::Recall;
pub use crate::plan::Selection;
pub use crate::report::{Assessment, Report};
pub use crate::rubric::Rubric;
pub use crate::submission::Submission;
