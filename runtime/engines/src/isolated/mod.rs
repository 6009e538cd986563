//! Runs anyone's IR in a child process, so that no crash, abort or endless loop is ours.
//!
//! This contains accidents. It is no sandbox: the program can do whatever its user can.

mod failure;
mod load;
mod parent;
mod places;
mod protocol;
mod worker;

use serde::{Deserialize, Serialize};

pub use failure::Failure;
pub use load::Source;
pub use parent::Worker;
pub use worker::serve;

use crate::{Call, Engine, Event, Options, Reference, Times, event};

/// The most that a program may write to its output, or to any one file.
const OUTPUT_LIMIT_MIB: u64 = 16;
/// The most that an engine and its program may allocate.
const MEMORY_LIMIT_MIB: u64 = 2048;

/// A program, and what to do with it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Job {
    pub sources: Vec<Source>,
    /// A pipeline to run on each module first, as `opt -passes` spells it.
    pub passes: Option<String>,
    pub calls: Vec<Call>,
    pub options: Options,
    /// Whether ORC runs the code in yet another process.
    pub remote: bool,
}

/// The functions that a module defines when it reaches the engine.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    pub name: String,
    pub functions: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    /// Every call returned.
    Returned(Times),
    /// The program called `exit` with this status.
    Exited(i32),
    Failed(Failure),
}

/// What one engine did with a job, up to its end, whatever that was.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Execution {
    pub engine: Engine,
    pub modules: Vec<Outline>,
    pub events: Vec<Event>,
    /// What the program wrote to stdout, which `events` also has in pieces.
    pub output: String,
    /// What the program and LLVM wrote to stderr.
    pub stderr: String,
    pub ending: Ending,
    /// Empty unless that view was asked for.
    pub references: Vec<Reference>,
    /// If the job was remote.
    pub processes: Option<Processes>,
    /// Whether the JIT was still there to report once the executor had ended.
    pub outlived_executor: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Processes {
    pub jit_pid: u32,
    pub executor_pid: u32,
}

impl Execution {
    pub fn compiled(&self) -> Vec<&str> {
        event::compiled(&self.events)
    }

    pub fn results(&self) -> Vec<i64> {
        event::results(&self.events)
    }

    pub fn failure(&self) -> Option<&Failure> {
        match &self.ending {
            Ending::Failed(failure) => Some(failure),
            _ => None,
        }
    }

    pub fn times(&self) -> Option<Times> {
        match self.ending {
            Ending::Returned(times) => Some(times),
            _ => None,
        }
    }

    pub(crate) fn has_compiled(&self, module: &str, function: &str) -> bool {
        event::units(&self.events)
            .any(|unit| unit.module == module && unit.functions.iter().any(|name| name == function))
    }
}
