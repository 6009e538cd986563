//! A user of the job's own, when we are root.

use std::io;
use std::os::unix::fs::chown;
use std::path::Path;

use rustix::process::{Gid, Uid, geteuid, getpid};
use rustix::thread::{
    CapabilitiesSecureBits, CapabilitySet, CapabilitySets, configure_capability_in_ambient_set,
    set_capabilities, set_capabilities_secure_bits, set_no_new_privs, set_thread_groups,
    set_thread_res_gid, set_thread_res_uid,
};
use support::{Context, Result};

use crate::folder::set_mode;

#[derive(Debug, Clone, Copy)]
pub(super) struct User {
    id: u32,
    /// Whether it passes through private folders, to a toolchain in root's home for one.
    /// Landlock must then be what decides which files it opens.
    passes_modes: bool,
}

impl User {
    /// The users to try, best first. The ids follow from the warden's process id, so that
    /// wardens which run together share no files and no process limit.
    pub(super) fn candidates(files_are_isolated: bool) -> impl Iterator<Item = Self> {
        let pid = getpid().as_raw_nonzero().get().unsigned_abs();
        // A rootless container has only 16 bits of ids. These are systemd's transient ones.
        let ids = [0x7000_0000 + pid, 61_184 + pid % 4336];
        ids.into_iter()
            .flat_map(|id| [true, false].map(|passes_modes| Self { id, passes_modes }))
            .filter(move |user| geteuid().is_root() && (files_are_isolated || !user.passes_modes))
    }

    /// Makes `folder` this user's alone.
    pub(super) fn take(self, folder: &Path) -> io::Result<()> {
        set_mode(folder, 0o700)?;
        chown(folder, Some(self.id), Some(self.id))
    }

    pub(super) fn assume(self) -> Result<()> {
        self.try_assume().or_machine(format!("become user {}", self.id))
    }

    fn try_assume(self) -> rustix::io::Result<()> {
        let (uid, gid) = (Uid::from_raw(self.id), Gid::from_raw(self.id));
        if self.passes_modes {
            set_capabilities_secure_bits(CapabilitiesSecureBits::NO_SETUID_FIXUP)?;
        }
        set_thread_groups(&[])?;
        set_thread_res_gid(gid, gid, gid)?;
        set_thread_res_uid(uid, uid, uid)?;
        if !self.passes_modes {
            return keep_only(CapabilitySet::empty());
        }
        keep_only(CapabilitySet::DAC_READ_SEARCH)?;
        configure_capability_in_ambient_set(CapabilitySet::DAC_READ_SEARCH, true)
    }
}

pub(super) fn drop_capabilities() -> Result<()> {
    keep_only(CapabilitySet::empty()).or_machine("drop capabilities")
}

fn keep_only(kept: CapabilitySet) -> rustix::io::Result<()> {
    set_no_new_privs(true)?;
    set_capabilities(None, CapabilitySets { effective: kept, permitted: kept, inheritable: kept })
}
