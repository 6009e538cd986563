//! Builds, runs, judges and reports on lab submissions. It knows no lab in particular.
//!
//! A [`Lab`] and a seed give a plan of cases. A [`Grader`] has the lab's format build a
//! [`Submission`] into an [`Artifact`], and runs each case on it in a contained process. The case's
//! checks give it a credit, and the credits become the score of a [`Report`].

#![forbid(unsafe_code)]

mod artifact;
mod calibration;
mod case;
mod check;
mod code;
pub mod costs;
pub mod delivery;
mod explain;
mod files;
mod format;
mod grader;
pub mod hosting;
pub mod import;
pub mod lab;
mod layout;
pub mod manifest;
mod memory;
mod observation;
pub mod pipeline;
mod plan;
pub mod record;
pub mod render;
pub mod report;
mod run;
mod schedule;
mod score;
mod selection;
mod settings;
mod submission;
pub mod survey;
mod transcript;
mod transformation;
mod verdicts;
pub mod verify;
pub mod working_copy;
mod workshop;

pub use crate::artifact::Artifact;
pub use crate::code::{Code, Generated};
pub use crate::files::Files;
pub use crate::grader::Grader;
pub use crate::lab::Lab;
pub use crate::layout::Layout;
pub use crate::manifest::Part;
pub use crate::memory::Recall;
pub use crate::report::{Goal, Report};
pub use crate::selection::Selection;
pub use crate::settings::{Event, Observer, Purpose, Settings};
pub use crate::submission::Submission;
pub use crate::transcript::Transcript;
