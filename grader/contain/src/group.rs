//! A job's processes, which form one process group.

use std::io::{self, ErrorKind};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid,
};

/// What a group's processes use together.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Usage {
    pub cpu: Duration,
    pub memory: u64,
    pub threads: u64,
    /// The longest that one of them was ready to run while the machine did other work.
    pub queued: Duration,
}

/// Dropping it kills every member.
#[derive(Debug)]
pub(crate) struct Group {
    leader: Pid,
    is_reaped: bool,
}

impl Group {
    /// Runs `body` in a fork, which exits with the code that it returns.
    pub(crate) fn fork(body: impl FnOnce() -> u8) -> io::Result<Self> {
        // SAFETY: the warden has one thread, so its fork may do all that it could.
        match unsafe { bare_fork()() } {
            0 => {
                // A panic must not unwind into the warden's frames, whose drops clean up.
                let code = std::panic::catch_unwind(std::panic::AssertUnwindSafe(body));
                // SAFETY: `_exit` has no preconditions.
                unsafe { libc::_exit(code.unwrap_or(101).into()) }
            }
            -1 => Err(io::Error::last_os_error()),
            pid => Ok(Self { leader: Pid::from_raw(pid).expect("not zero"), is_reaped: false }),
        }
    }

    pub(crate) fn leader(&self) -> Pid {
        self.leader
    }

    /// The leader is not reaped, so its id cannot pass to a stranger before the group is killed.
    pub(crate) fn leader_has_ended(&self) -> io::Result<bool> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(waitid(WaitId::Pid(self.leader), options)?.is_some())
    }

    /// Kills every member, and returns how the leader ended and what they all used.
    pub(crate) fn kill(&mut self) -> io::Result<(ExitStatus, Usage)> {
        // The leader may not have made its group yet, and either may have ended.
        let _ = kill_process(self.leader, Signal::KILL);
        let _ = kill_process_group(self.leader, Signal::KILL);
        self.wait()
    }

    /// Waits for the leader, and for the members that were orphaned to us.
    pub(crate) fn wait(&mut self) -> io::Result<(ExitStatus, Usage)> {
        self.is_reaped = true;
        let leader = self.leader.as_raw_nonzero().get();
        let mut usage = Usage::default();
        let status = reap(leader, &mut usage)?;
        while reap(-leader, &mut usage).is_ok() {}
        Ok((status, usage))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if !self.is_reaped {
            // This happens on the way out with an earlier error.
            let _ = self.kill();
        }
    }
}

/// glibc's `_Fork`, if there is one. It skips the handlers that only threads need, and
/// AddressSanitizer's walks four megabytes.
fn bare_fork() -> unsafe extern "C" fn() -> libc::pid_t {
    // SAFETY: the name is a C string, and the function that has it has this type.
    let found: Option<unsafe extern "C" fn() -> libc::pid_t> =
        unsafe { std::mem::transmute(libc::dlsym(libc::RTLD_DEFAULT, c"_Fork".as_ptr())) };
    found.unwrap_or(libc::fork)
}

fn reap(selector: libc::pid_t, total: &mut Usage) -> io::Result<ExitStatus> {
    let mut status = 0;
    // SAFETY: `rusage` is plain integers.
    let mut used: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live values of the right types.
    while unsafe { libc::wait4(selector, &mut status, 0, &mut used) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != ErrorKind::Interrupted {
            return Err(error);
        }
    }
    for time in [used.ru_utime, used.ru_stime] {
        total.cpu += Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    }
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    total.memory = total.memory.max(used.ru_maxrss as u64 * unit);
    Ok(ExitStatus::from_raw(status))
}
