//! Stores, compares and shows reviewed outputs, in insta's format. It knows no drill and no lab.
//!
//! A [`Store`] is offered fresh [`Snapshot`]s and keeps each [`Change`] on disk until a person
//! accepts or rejects it, with the rest of its [`Group`].
//!
//! insta itself is not used: its macros panic, and obey the environment.

#![forbid(unsafe_code)]

mod change;
mod diff;
mod group;
mod ledger;
pub mod render;
mod selection;
mod snapshot;
mod stake;
mod store;

pub use change::Change;
pub use group::{Cause, Group, Move};
pub use ledger::Facts;
pub use selection::Selection;
pub use snapshot::{Info, Snapshot};
pub use stake::{Stake, section};
pub use store::{Store, damaged};
