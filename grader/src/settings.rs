//! How a grader is to work, and what it tells of on the way.

use std::path::PathBuf;

use support::{Context, Result};

use crate::Lab;
use crate::memory::Recall;

#[derive(Debug, Clone)]
pub struct Settings {
    /// The `course` program, which hosts each case.
    pub exe: PathBuf,
    /// How many compilers and cases may run at once.
    pub jobs: usize,
    pub seed: u64,
    /// Whether hidden tests take part.
    pub hidden: bool,
    pub purpose: Purpose,
    /// Tells of something that failed and changed no verdict.
    pub warn: fn(&str),
}

impl Settings {
    /// This program, every core, the lab's own seed and all of its visible tests.
    pub fn new(lab: &Lab, warn: fn(&str)) -> Result<Self> {
        Ok(Self {
            exe: std::env::current_exe().or_machine("find this program")?,
            jobs: std::thread::available_parallelism().map_or(1, usize::from),
            seed: lab.manifest.seed,
            hidden: false,
            purpose: Purpose::Grading,
            warn,
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Grading,
    /// A student is waiting, who is told of the first failure and may want a debugger.
    Practice,
    /// The lab's own specimens are tried, whose outcomes are remembered.
    Proof(Recall),
    /// Mechanical mutants are tried, of which many do not build and none needs a second compile.
    Survey,
}

/// What happens on the way to a report.
#[derive(Debug)]
pub enum Event {
    Building(cxx::Progress),
    Ran { of: usize },
    FirstFailure { cause: String, case: String },
}

pub type Observer<'a> = dyn Fn(Event) + Sync + 'a;
