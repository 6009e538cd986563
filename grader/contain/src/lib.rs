//! Runs untrusted processes under limits.
//!
//! Three processes take part in a [`Job`]:
//!
//! - The caller holds a [`Warden`], fills the job's folder and takes the outputs from it.
//! - The warden, a fresh copy of `course`, forks the job, watches it and kills what it leaves.
//!   The job inherits its memory, so it never sees an expected value or an input's text.
//! - The job confines itself before any untrusted code runs.
//!
//! How a job went is an [`Outcome`]. Trouble that says nothing of the job is a [`MachineFault`].

pub mod attended;
mod capture;
mod child;
mod fault;
mod folder;
mod group;
mod job;
mod outcome;
mod pool;
mod protections;
mod resources;
mod serve;
mod signals;
mod supervise;
mod warden;
mod wire;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod platform;

pub use child::{Entry, REPORT_FD, inherited};
pub use fault::MachineFault;
pub use job::{Content, Input, Isolation, Job, Limits, Output, Program, STAND_INS};
pub use outcome::{End, Limit, Outcome, Signal};
pub use pool::{Pool, Runner};
pub use protections::{NO_LANDLOCK, Protections};
pub use resources::Shortage;
pub use serve::serve;
pub use warden::Warden;
