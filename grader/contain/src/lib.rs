//! Runs untrusted processes under limits.
//!
//! Three processes take part in a [`Job`]:
//!
//! - The caller holds a [`Warden`], fills the job's folder and takes the outputs from it.
//! - The warden, a fresh copy of `course`, forks the job, watches it and kills what it leaves.
//!   The job inherits its memory, so it never sees an expected value or an input's text.
//! - The job confines itself before any untrusted code runs.

mod capture;
mod child;
mod folder;
mod group;
mod job;
mod outcome;
mod protections;
mod serve;
mod signals;
mod supervise;
mod warden;
mod wire;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod platform;

pub use job::{Content, Input, Isolation, Job, Limits, Output, Program};
pub use outcome::{End, Limit, Outcome, Signal};
pub use protections::Protections;
pub use serve::{Entry, serve};
pub use warden::{NO_LANDLOCK, Warden};
