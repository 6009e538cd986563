//! Which of the kernel's protections a machine offers.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use support::text;

/// Set this environment variable to run as on a kernel that has no Landlock.
pub const NO_LANDLOCK: &str = "COURSE_NO_LANDLOCK";

/// What every job of one warden runs under, besides the limits on time and output.
///
/// Each was tried when the warden started. A job that then cannot get one does not run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Protections {
    /// Memory and processes are watched while the job runs.
    pub resource_limits: bool,
    /// Only the system's files and the job's own can be opened.
    pub landlock: bool,
    /// No network, no signals to others, and no way out of the process group.
    pub seccomp: bool,
    /// The job runs under a user id that nothing else has.
    pub separate_user: bool,
}

impl Protections {
    /// Whether a job is kept from every file that it was not given.
    ///
    /// A separate user can still read what everyone can, and Landlock alone allows `chmod`.
    pub fn isolates_files(&self) -> bool {
        self.landlock && self.seccomp
    }
}

impl Display for Protections {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = [
            (self.resource_limits, "resource limits"),
            (!self.resource_limits, "time and output limits"),
            (self.landlock, "Landlock"),
            (self.seccomp, "seccomp"),
            (self.separate_user, "a separate user"),
        ];
        f.write_str(&text::list(names.iter().filter(|(active, _)| *active).map(|(_, name)| name)))
    }
}
