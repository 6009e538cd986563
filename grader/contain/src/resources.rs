//! The kernel's limits on a process, and whether the user's own leave a job enough.

use std::io;
use std::path::PathBuf;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::Limits;

const STACK: u64 = 8 << 20;

/// Address space that a job's libraries take before it allocates anything.
const MAPPED: u64 = 1 << 30;

/// Something that a job may use, and that the machine cannot give it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Shortage {
    /// Space in this temporary folder.
    Disk(PathBuf),
    /// By the letter of its option.
    Ulimit(char),
}

impl Shortage {
    pub(crate) fn under(limits: &Limits) -> Option<Self> {
        let needs = [
            (Resource::Fsize, limits.file_size, 'f'),
            (Resource::Cpu, limits.cpu.as_secs() + 1, 't'),
            (Resource::As, limits.memory.saturating_add(MAPPED), 'v'),
            (Resource::Data, limits.memory, 'd'),
            (Resource::Nproc, limits.processes, 'u'),
            (Resource::Nofile, 64, 'n'),
            (Resource::Stack, STACK, 's'),
        ];
        let is_lower = |resource, need| getrlimit(resource).maximum.is_some_and(|most| most < need);
        let lowered = needs.into_iter().find(|&(resource, need, _)| is_lower(resource, need));
        let folder = std::env::temp_dir();
        let free = rustix::fs::statvfs(&folder).map(|disk| disk.f_bavail * disk.f_frsize);
        let is_full = free.is_ok_and(|free| free < limits.file_size);
        lowered.map(|(.., flag)| Self::Ulimit(flag)).or(is_full.then_some(Self::Disk(folder)))
    }
}

/// The warden enforces `limits`. These stand behind it, between two of its readings, and take the
/// place of the shell's.
pub(crate) fn set_for_job(limits: &Limits) -> io::Result<()> {
    set(Resource::Cpu, limits.cpu.as_secs().saturating_add(2))?;
    set(Resource::Fsize, limits.file_size.saturating_add(1))?;
    set(Resource::Nofile, 1024)?;
    for (resource, wanted) in
        [(Resource::As, None), (Resource::Data, None), (Resource::Stack, Some(STACK))]
    {
        let maximum = getrlimit(resource).maximum;
        let current = wanted.into_iter().chain(maximum).min();
        setrlimit(resource, Rlimit { current, maximum })?;
    }
    // Linux still pipes a core to a crash reporter at 0, but not at 1.
    set(Resource::Core, 1)
}

/// Sets a limit for good, as near as the user's own allows.
pub(crate) fn set(resource: Resource, limit: u64) -> io::Result<()> {
    let limit = Some(getrlimit(resource).maximum.map_or(limit, |most| most.min(limit)));
    Ok(setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}
