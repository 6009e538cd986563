//! How a job went.

use std::fmt;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use derive_more::with_trait::Display;
use serde::{Deserialize, Serialize};
use signal_hook::low_level::signal_name;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    pub end: End,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// What the job wrote to descriptor 3.
    pub report: Vec<u8>,
    pub wall: Duration,
}

/// It is spelled as the rest of a sentence that starts "it". Labs' hints match these words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display)]
pub enum End {
    #[display("exited with status {_0}")]
    Exited(u8),
    #[display("crashed with {_0}")]
    Signalled(Signal),
    Exceeded(Limit),
}

impl End {
    pub fn is_timeout(self) -> bool {
        matches!(self, Self::Exceeded(Limit::Cpu | Limit::Wall))
    }
}

impl From<ExitStatus> for End {
    fn from(status: ExitStatus) -> Self {
        match status.signal() {
            Some(libc::SIGXFSZ) => Self::Exceeded(Limit::FileSize),
            Some(signal) => Self::Signalled(Signal(signal)),
            None => Self::Exited(status.code().unwrap_or_default() as u8),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display)]
pub enum Limit {
    #[display("ran out of CPU time")]
    Cpu,
    #[display("ran out of time while waiting")]
    Wall,
    #[display("went over the memory limit")]
    Memory,
    #[display("went over the limit on processes and threads")]
    Processes,
    #[display("went over the limit on file size")]
    FileSize,
    #[display("went over the limit on output")]
    Output,
}

/// A signal's number, shown by its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signal(pub i32);

impl Signal {
    pub const ABRT: Self = Self(libc::SIGABRT);
    pub const KILL: Self = Self(libc::SIGKILL);
    pub const PIPE: Self = Self(libc::SIGPIPE);
    pub const SEGV: Self = Self(libc::SIGSEGV);

    pub fn named(name: &str) -> Option<Self> {
        (1..32).find(|&number| signal_name(number) == Some(name)).map(Self)
    }

    /// Whether it is one that people and systems send to end a process, and not a crash.
    pub fn is_termination(self) -> bool {
        use libc::{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGXCPU};
        [SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGXCPU].contains(&self.0)
    }
}

impl Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match signal_name(self.0) {
            Some(name) => f.write_str(name),
            None => write!(f, "signal {}", self.0),
        }
    }
}
