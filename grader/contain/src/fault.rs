//! Trouble that is never a job's own doing, and so can never cost a point.

use derive_more::From;
use support::Problem;

use crate::{Shortage, Signal};

#[derive(Debug, Clone, PartialEq, Eq, From)]
pub enum MachineFault {
    /// Something outside ended a job, and then its second try.
    Killed(Signal),
    /// A job failed on a machine that cannot give it what its limits allow.
    Short(Shortage),
    /// A job was kept waiting for a processor many times longer than it may run.
    Overloaded,
    /// Something of ours did not work.
    #[from]
    Failed(Problem),
}

impl From<MachineFault> for Problem {
    fn from(fault: MachineFault) -> Self {
        match fault {
            MachineFault::Killed(signal) => {
                Self::machine(format_args!("a process was sent {signal} from outside, twice"))
                    .help("if memory is short, try again with a lower --jobs")
            }
            MachineFault::Short(Shortage::Disk(folder)) => {
                Self::machine(format_args!("the disk that holds {} is full", folder.display()))
                    .help("free some space or set TMPDIR, and try again")
            }
            MachineFault::Short(Shortage::Ulimit(flag)) => {
                Self::machine(format_args!("this shell's `ulimit -{flag}` is too low"))
                    .help("try again in a shell where it is higher")
            }
            MachineFault::Overloaded => Self::machine("the machine is too busy to run a test")
                .help("try again later, or with a lower --jobs"),
            MachineFault::Failed(problem) => problem,
        }
    }
}
