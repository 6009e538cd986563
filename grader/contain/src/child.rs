//! The job's first process, from the fork to the untrusted code.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use rustix::io::fcntl_dupfd_cloexec;
use support::{Context, Result};

use crate::platform::{self, Confinement};
use crate::wire::{FIRST_LENT_FD, Order};
use crate::{Isolation, Program, resources, signals};

/// The whole program, from its arguments to its exit code.
pub type Entry = fn(Vec<OsString>) -> u8;

/// The descriptor that a job writes its report to.
pub const REPORT_FD: RawFd = 3;

/// A copy of the descriptor `number` that this process was started with, if that is open.
pub fn inherited(number: RawFd) -> io::Result<File> {
    // SAFETY: `fcntl` takes any number, and leaves what it names as it is.
    match unsafe { libc::fcntl(number, libc::F_DUPFD_CLOEXEC, REPORT_FD) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the copy is new, so nothing else owns it.
        copy => Ok(unsafe { File::from_raw_fd(copy) }),
    }
}

/// Confines this process and runs the job. A failure to start is written to `complaints`, which
/// is closed before the job could forge one.
pub(crate) fn run(
    order: &Order,
    confinement: &Confinement,
    entry: Entry,
    streams: [OwnedFd; 3],
    complaints: OwnedFd,
) -> u8 {
    let first_free = (FIRST_LENT_FD + order.lent.len()) as RawFd;
    let Ok(moved) = fcntl_dupfd_cloexec(&complaints, first_free) else { return 1 };
    drop(complaints);
    let mut complaints = File::from(moved);

    let problem =
        match (prepare(order, confinement, streams, complaints.as_raw_fd()), &order.program) {
            (Err(problem), _) => problem.cause,
            (Ok(()), Program::Executable(path)) => {
                let error = Command::new(path).args(&order.args).exec();
                format!("cannot run {}: {error}", path.display())
            }
            (Ok(()), Program::Course) => {
                drop(complaints);
                let arguments = ["course"].into_iter().chain(order.args.iter().map(String::as_str));
                // A full exit, so that streams with buffers of their own, like LLVM's, are flushed.
                std::process::exit(entry(arguments.map(OsString::from).collect()).into())
            }
        };
    // If this fails too, the exit code is all that can be said.
    let _ = complaints.write_all(problem.as_bytes());
    1
}

fn prepare(
    order: &Order,
    confinement: &Confinement,
    streams: [OwnedFd; 3],
    complaints: RawFd,
) -> Result<()> {
    signals::reset();
    rustix::process::setsid().or_machine("start a session")?;
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
    std::env::set_current_dir(&order.folder).or_machine("enter the job's folder")?;
    set_environment(order);

    let open = |path: &Path| {
        File::open(path).map(OwnedFd::from).or_machine(format!("open {}", path.display()))
    };
    let mut fds = vec![open(&order.stdin)?];
    fds.extend(streams);
    for path in &order.lent {
        fds.push(open(path)?);
    }
    keep_only(fds, complaints).or_machine("pass descriptors to the job")?;
    resources::set_for_job(&order.limits).or_machine("set the job's limits")?;
    confinement.enter(order)
}

fn set_environment(order: &Order) {
    let here = match order.isolation {
        Isolation::Full => platform::folder_as_seen_by_job(&order.folder),
        Isolation::LimitsOnly => &order.folder,
    };
    // SAFETY: this process has one thread.
    unsafe {
        for (name, _) in std::env::vars_os().filter(|(name, _)| name != "LD_LIBRARY_PATH") {
            std::env::remove_var(name);
        }
        std::env::set_var("PATH", "/usr/bin:/bin");
        std::env::set_var("LC_ALL", "C");
        for name in ["HOME", "PWD", "TMPDIR"] {
            std::env::set_var(name, here);
        }
        if let Some(library) = platform::own::preload(&order.folder).filter(|_| order.builds_a_tree)
        {
            std::env::set_var("LD_PRELOAD", library);
        }
        for (name, value) in &order.env {
            std::env::set_var(name, value);
        }
    }
}

/// Numbers `fds` from 0, and closes every other descriptor but `spared`, which lies above them.
fn keep_only(fds: Vec<OwnedFd>, spared: RawFd) -> io::Result<()> {
    let count = fds.len() as RawFd;
    // Out of the way first, or placing one could close another.
    let moved = fds.into_iter().map(|fd| Ok(fcntl_dupfd_cloexec(fd, count)?.into_raw_fd()));
    for (place, fd) in (0..).zip(moved.collect::<io::Result<Vec<_>>>()?) {
        // SAFETY: what `place` held belongs to the warden's frames, which this fork never
        // returns to.
        if unsafe { libc::dup2(fd, place) } < 0 {
            return Err(io::Error::last_os_error());
        }
    }
    let names = std::fs::read_dir(platform::OPEN_DESCRIPTORS)?.flatten();
    let open: Vec<RawFd> = names.filter_map(|fd| fd.file_name().to_str()?.parse().ok()).collect();
    for fd in open.into_iter().filter(|&fd| fd >= count && fd != spared) {
        // SAFETY: as above. The listing's own descriptor is closed already, which is harmless.
        unsafe { libc::close(fd) };
    }
    Ok(())
}
