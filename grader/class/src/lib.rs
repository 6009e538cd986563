//! Grades a whole class, from the LMS download to the gradebook.
//!
//! A [`Download`] says whose files are whose, and [`intake`] finds the submission in each upload.
//! A [`Run`] grades what changed and keeps a [`Record`] for each upload in a [`Store`]. The
//! [`Summary`], the page and the [`Gradebook`] are made from those records and the staff's [`Rules`].

#![forbid(unsafe_code)]

mod decisions;
mod deprecated;
mod download;
mod gradebook;
pub mod intake;
mod page;
mod preview;
mod publish;
mod reckoning;
mod record;
mod returns;
mod roll;
mod rules;
mod run;
mod shard;
mod store;
mod summary;
mod terminal;
mod time;
mod tree;

#[allow(deprecated)]
pub use deprecated::Outcome;
pub use download::{Download, Student, Upload};
pub use gradebook::{Filled, Gradebook};
pub use preview::Preview;
pub use publish::publish;
pub use record::{Grading, Record, Standing};
pub use returns::Address;
pub use rules::{Rules, Terms};
pub use run::{Run, Work};
pub use shard::Shard;
pub use store::Store;
pub use summary::Summary;
