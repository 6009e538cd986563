//! Grades a whole class, from the LMS download to the gradebook.
//!
//! A [`Download`] says whose files are whose, and [`intake`] finds the submission in each upload.
//! A [`Round`] grades what changed and keeps a [`Record`] for each upload in a [`Store`]. The
//! [`Summary`], the page and the [`Gradebook`] are made from those records and the staff's [`Rules`].

#![forbid(unsafe_code)]

mod arrival;
mod cells;
mod decisions;
mod doubt;
mod download;
mod gradebook;
pub mod intake;
mod lateness;
mod marks;
mod origin;
mod page;
mod paths;
mod preview;
mod reckoning;
mod record;
mod returns;
mod roll;
mod round;
mod rules;
mod shard;
mod state;
mod store;
mod student;
mod summary;
mod terminal;
mod time;
mod tree;

pub use download::Download;
pub use gradebook::{Filled, Gradebook};
pub use intake::Upload;
pub use reckoning::Mark;
pub use record::{Grading, Record, Standing};
pub use returns::Address;
pub use round::{Round, Work};
pub use rules::{Rules, Terms};
pub use shard::Shard;
pub use store::Store;
pub use student::Student;
pub use summary::Summary;
