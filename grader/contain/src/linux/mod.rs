//! Confinement by the Linux kernel, with no namespaces: containers and old kernels lack them.

mod files;
pub(crate) mod own;
mod steward;
mod syscalls;
mod usage;
mod user;

use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::Mode;
use rustix::process::{Resource, Signal, getpid, set_parent_process_death_signal};
use support::{Context, Result};

pub(crate) use self::usage::usage;
use self::user::User;
use crate::group::Group;
use crate::wire::Order;
use crate::{Isolation, NO_LANDLOCK, Protections, resources};

pub(crate) const OPEN_DESCRIPTORS: &str = "/proc/self/fd";

/// The protections that work on this machine.
#[derive(Debug)]
pub(crate) struct Confinement {
    landlock: bool,
    seccomp: bool,
    user: Option<User>,
}

impl Confinement {
    /// Tries each protection in a process of its own.
    pub(crate) fn probe() -> io::Result<Self> {
        rustix::process::set_child_subreaper(Some(getpid()))?;
        let switched_off = std::env::var_os(NO_LANDLOCK).is_some_and(|value| !value.is_empty());
        let landlock = !switched_off && works(|| files::Rules::of_system()?.enforce());
        let seccomp = works(|| syscalls::restrict(false, false));
        let user = User::candidates(landlock && seccomp).find(|user| works(|| user.assume()));
        Ok(Self { landlock, seccomp, user })
    }

    pub(crate) fn protections(&self) -> Protections {
        Protections {
            resource_limits: true,
            landlock: self.landlock,
            seccomp: self.seccomp,
            separate_user: self.user.is_some(),
        }
    }

    /// Confines this process, whose descriptors are in place, for good.
    pub(crate) fn enter(&self, order: &Order) -> Result<()> {
        resources::set(Resource::Nproc, self.most_threads(order)).or_machine("limit processes")?;
        if order.isolation == Isolation::LimitsOnly {
            return die_with_parent().or_machine("follow the warden");
        }
        let rules = self.landlock.then(|| files::Rules::of_job(order)).transpose()?;
        for pipe in [rustix::stdio::stdout(), rustix::stdio::stderr()] {
            // Writing to `/dev/stderr` opens the pipe again, perhaps as another user.
            rustix::fs::fchmod(pipe, Mode::from_raw_mode(0o622)).or_machine("share a pipe")?;
        }
        match self.user {
            Some(user) => {
                // Without Landlock, its whole path is open to other jobs too.
                if order.builds_a_tree && !self.landlock {
                    user.take(&order.folder).or_machine("give the job its folder")?;
                }
                user.assume()?;
            }
            None => user::drop_capabilities()?,
        }
        // After the change of user, which would clear it.
        die_with_parent().or_machine("follow the warden")?;
        rules.map_or(Ok(()), files::Rules::enforce)?;
        if self.seccomp {
            syscalls::restrict(order.builds_a_tree, self.user.is_some())?;
        }
        Ok(())
    }

    /// The kernel counts by user, so this only stops a fork bomb until the warden's next reading.
    fn most_threads(&self, order: &Order) -> u64 {
        let others = match (self.user, order.isolation) {
            (Some(_), Isolation::Full) => 0,
            _ => u64::from(rustix::system::sysinfo().procs) + 1024,
        };
        order.limits.processes.saturating_add(others + 1)
    }
}

pub(crate) fn die_with_parent() -> io::Result<()> {
    Ok(set_parent_process_death_signal(Some(Signal::KILL))?)
}

fn works(attempt: impl FnOnce() -> Result<()>) -> bool {
    let ended = Group::fork(|| attempt().is_err().into()).and_then(|mut group| group.wait());
    ended.is_ok_and(|(status, _)| status.success())
}

/// A name that needs no right to the folders above, and is the same for every job. Compilers
/// take it from `PWD`, so the paths that they record hold in the next job too.
pub(crate) fn folder_as_seen_by_job(_folder: &Path) -> &Path {
    Path::new("/proc/self/cwd")
}

/// Opening a file through its descriptor needs no right to the folders above it.
pub(crate) fn lent_path(_source: &Path, fd: usize) -> PathBuf {
    Path::new(OPEN_DESCRIPTORS).join(fd.to_string())
}
