//! Lets a job's processes signal one another, and nobody else, where they have no user of their own.
//!
//! A seccomp filter cannot know which processes are the job's. So it asks the steward, one more
//! process of the job, which runs none of the job's code.

use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use libc::*;
use rustix::process::{DumpableBehavior, set_dumpable_behavior};

/// Starts one, and says whether the kernel allowed that. This process must have only one thread.
pub(super) fn start(asking: &seccompiler::BpfProgram) -> bool {
    let program =
        sock_fprog { len: asking.len() as u16, filter: asking.as_ptr().cast_mut().cast() };
    // SAFETY: `program` points to as many instructions as it says, which the kernel only reads.
    let listener = unsafe {
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &program)
    };
    if listener < 0 {
        return false;
    }
    // SAFETY: the descriptor is new. The job must not keep it, or it could answer for itself.
    let listener = unsafe { OwnedFd::from_raw_fd(listener as c_int) };
    // The job has the same user, and must not reach the steward through `/proc`.
    if set_dumpable_behavior(DumpableBehavior::NotDumpable).is_ok() {
        // SAFETY: a fork of one thread, as the warden's child so that the job never waits for it.
        if unsafe { syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0) } == 0 {
            answer_for_ever(&listener);
        }
        // Its next exec would do the same.
        let _ = set_dumpable_behavior(DumpableBehavior::Dumpable);
    }
    // If that failed, nobody listens, and each signal is refused.
    true
}

fn answer_for_ever(listener: &OwnedFd) -> ! {
    // SAFETY: each call gets plain numbers, or a zeroed structure of the type that it asks for.
    unsafe {
        loop {
            let mut call: seccomp_notif = std::mem::zeroed();
            if ioctl(listener.as_raw_fd(), SECCOMP_IOCTL_NOTIF_RECV, &mut call) < 0 {
                continue;
            }
            let group = getpgid(call.data.args[0] as pid_t);
            let reply = |error: c_int, flags| {
                let response = seccomp_notif_resp { id: call.id, val: 0, error: -error, flags };
                ioctl(listener.as_raw_fd(), SECCOMP_IOCTL_NOTIF_SEND, &response) == 0
            };
            // Before Linux 5.5 a call cannot be let through.
            if group != getpgid(0) || !reply(0, SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32) {
                reply(if group < 0 { ESRCH } else { EPERM }, 0);
            }
        }
    }
}
