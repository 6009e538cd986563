//! Turns signals into something to poll, on any Unix: old kernels have no `pidfd`.

use std::io::{self, ErrorKind, Read};
use std::os::fd::{AsFd, BorrowedFd, IntoRawFd};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;

static BELL: AtomicI32 = AtomicI32::new(-1);
static TOLD_TO_STOP: AtomicBool = AtomicBool::new(false);

extern "C" fn ring(signal: libc::c_int) {
    if signal != libc::SIGCHLD {
        TOLD_TO_STOP.store(true, Ordering::Relaxed);
    }
    // SAFETY: `catch` stored a descriptor that is never closed while this handler is set.
    let bell = unsafe { BorrowedFd::borrow_raw(BELL.load(Ordering::Relaxed)) };
    // A bell that is full has rung already.
    let _ = rustix::io::write(bell, &[0]);
}

#[derive(Debug)]
pub struct Signals {
    bell: UnixStream,
}

impl Signals {
    pub fn catch() -> io::Result<Self> {
        let (bell, rope) = UnixStream::pair()?;
        bell.set_nonblocking(true)?;
        rope.set_nonblocking(true)?;
        BELL.store(rope.into_raw_fd(), Ordering::Relaxed);
        for signal in [libc::SIGCHLD, libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM] {
            // SAFETY: `ring` uses only atomics and `write`, which are async-signal-safe.
            unsafe { libc::signal(signal, ring as extern "C" fn(_) as libc::sighandler_t) };
        }
        Ok(Self { bell })
    }

    /// Sleeps until one of `fds` can be read, a child ends or `timeout` passes, and says which
    /// can be read. Being told to stop is an error.
    pub fn poll(&self, fds: &[BorrowedFd], timeout: Option<Duration>) -> io::Result<Vec<bool>> {
        let watched = fds.iter().copied().chain([self.bell.as_fd()]);
        let mut polled: Vec<_> =
            watched.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
        match rustix::event::poll(&mut polled, timeout.as_ref()) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        // There is often nothing to read.
        let _ = (&self.bell).read(&mut [0; 64]);
        if TOLD_TO_STOP.load(Ordering::Relaxed) {
            return Err(ErrorKind::Interrupted.into());
        }
        Ok(polled[..fds.len()].iter().map(|fd| !fd.revents().is_empty()).collect())
    }

    pub fn wait_for(&self, fd: BorrowedFd) -> io::Result<()> {
        while self.poll(&[fd], None)? == [false] {}
        Ok(())
    }
}

/// Gives a job the signal handling of a freshly started program.
pub fn reset() {
    // SAFETY: the default action and an empty mask are always valid. The signals that cannot be
    // set are refused without harm.
    unsafe {
        for signal in 1..32 {
            libc::signal(signal, libc::SIG_DFL);
        }
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
    }
}
