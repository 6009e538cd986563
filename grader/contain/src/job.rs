//! What to run.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// In a job that is given a [folder](Input::folder), a program in this one is run in place of any
/// other of its name.
pub const STAND_INS: &str = ".own/bin";

/// One run of a program, in a fresh folder that is its only writable place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Job {
    pub program: Program,
    pub args: Vec<String>,
    /// Set after `PATH`, `LC_ALL`, `HOME`, `PWD` and `TMPDIR`. Nothing else is inherited.
    pub env: Vec<(String, String)>,
    pub stdin: Vec<u8>,
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
    /// Files and folders to read and run besides the system's. A folder that has a `bin` is a
    /// prefix, of which only the programs, libraries and headers are opened up.
    pub readable: Vec<PathBuf>,
    pub limits: Limits,
    pub isolation: Isolation,
}

impl Job {
    /// A job with no arguments, input or output.
    pub fn new(program: Program, limits: Limits) -> Self {
        Self {
            program,
            args: Vec::new(),
            env: Vec::new(),
            stdin: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            readable: Vec::new(),
            limits,
            isolation: Isolation::default(),
        }
    }

    /// Whether it is kept from the machine and given a [folder](Input::folder), as a build system needs.
    pub(crate) fn builds_a_tree(&self) -> bool {
        self.isolation == Isolation::Full
            && self.inputs.iter().any(|input| input.name.ends_with('/'))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Program {
    /// An absolute path, or `./NAME` for one of the job's inputs.
    Executable(PathBuf),
    /// `course` itself, entered without an exec, which saves loading LLVM again.
    Course,
}

/// How far a job is kept from the machine. Its limits hold either way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Isolation {
    /// Every protection that the machine offers.
    #[default]
    Full,
    /// For the user's own program, which keeps their id and reaches all that they can.
    LimitsOnly,
}

/// A file that the job finds in its folder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Input {
    /// Relative to the job's folder. It may name subfolders.
    pub name: String,
    pub content: Content,
}

impl Input {
    pub fn bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), content: Content::Bytes(bytes.into()) }
    }

    /// An empty folder. A job that is given one may make folders and symbolic links, and can reach
    /// its own by its whole path. Its changes of modes and times succeed, and do nothing. Its
    /// processes may signal one another, and have a `/tmp` of their own.
    pub fn folder(name: &str) -> Self {
        Self::bytes(&format!("{name}/"), [])
    }

    pub fn lent(name: &str, file: impl Into<PathBuf>) -> Self {
        Self { name: name.into(), content: Content::File(file.into()) }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    Bytes(Vec<u8>),
    /// Lent for reading. It is copied only if its mode keeps other users from reading it.
    File(PathBuf),
}

/// A file to move out of the job's folder, if the job leaves a regular one of that name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Output {
    pub name: String,
    pub to: PathBuf,
}

/// Each limit covers the job and its descendants together. Sizes are in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub cpu: Duration,
    /// On Linux, time spent waiting for a processor is left out.
    pub wall: Duration,
    /// Resident memory.
    pub memory: u64,
    /// Processes and threads.
    pub processes: u64,
    /// All that the job writes into its folder.
    pub file_size: u64,
    /// Each of stdout, stderr and the report.
    pub output: u64,
}
