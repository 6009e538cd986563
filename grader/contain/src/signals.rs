//! Turns signals into something to poll, on any Unix: old kernels have no `pidfd`.

use std::io::{self, ErrorKind, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use libc::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;

#[derive(Debug)]
pub(crate) struct Signals {
    /// Gets a byte for each signal.
    arrivals: UnixStream,
    told_to_stop: Arc<AtomicBool>,
}

impl Signals {
    pub(crate) fn catch() -> io::Result<Self> {
        let ((arrivals, sender), told_to_stop) = (UnixStream::pair()?, Arc::default());
        arrivals.set_nonblocking(true)?;
        for signal in [SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
            if signal != SIGCHLD {
                signal_hook::flag::register(signal, Arc::clone(&told_to_stop))?;
            }
            signal_hook::low_level::pipe::register(signal, sender.try_clone()?)?;
        }
        Ok(Self { arrivals, told_to_stop })
    }

    /// Sleeps until one of `fds` can be read, a child ends or `timeout` passes, and says which
    /// can be read. Being told to stop is an error.
    pub(crate) fn poll(
        &self,
        fds: &[BorrowedFd],
        timeout: Option<Duration>,
    ) -> io::Result<Vec<bool>> {
        let watched = fds.iter().copied().chain([self.arrivals.as_fd()]);
        let mut polled: Vec<_> =
            watched.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
        match rustix::event::poll(&mut polled, timeout.as_ref()) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        // There is often nothing to read.
        let _ = (&self.arrivals).read(&mut [0; 64]);
        if self.told_to_stop.load(Ordering::Relaxed) {
            return Err(ErrorKind::Interrupted.into());
        }
        Ok(polled[..fds.len()].iter().map(|fd| !fd.revents().is_empty()).collect())
    }

    pub(crate) fn wait_for(&self, fd: BorrowedFd) -> io::Result<()> {
        while self.poll(&[fd], None)? == [false] {}
        Ok(())
    }
}

/// Gives a job the signal handling of a freshly started program.
pub(crate) fn reset() {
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
