//! The warden process.

use std::convert::Infallible;
use std::io::{self, BufReader, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Entry;
use crate::platform::Confinement;
use crate::signals::Signals;
use crate::supervise::Supervisor;
use crate::wire::{self, Order, Reply, WARDEN_ARGUMENT};

/// A job is a fork that keeps the warden's arguments, and it enters the program from the top.
static SERVING: AtomicBool = AtomicBool::new(false);

/// If this process was started as a warden, serves its caller and exits. Otherwise returns.
///
/// Call it before any thread is started: the warden forks.
pub fn serve(entry: Entry) {
    let arguments: Vec<_> = std::env::args_os().collect();
    let [_, first, home] = &arguments[..] else { return };
    if first != WARDEN_ARGUMENT || SERVING.swap(true, Ordering::Relaxed) {
        return;
    }
    // The service ends only in an error, normally that the caller has hung up. Any other
    // reaches the caller as our own hanging up.
    let Err(_) = take_orders(Path::new(home), entry);
    // SAFETY: `_exit` has no preconditions. It spares the caller LLVM's static destructors.
    unsafe { libc::_exit(0) }
}

fn take_orders(home: &Path, entry: Entry) -> io::Result<Infallible> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    // Only a real caller gives us a socket, and only then is `home` ours to remove.
    socket.local_addr()?;
    let _home = RemovedOnDrop(home);
    let signals = Signals::catch()?;
    let confinement = Confinement::probe()?;
    wire::send(&socket, &confinement.protections())?;

    let supervisor = Supervisor { entry, confinement, signals, caller: socket.as_fd() };
    let mut orders = BufReader::new(&socket);
    loop {
        supervisor.signals.wait_for(socket.as_fd())?;
        let order: Order = wire::receive(&mut orders)?;
        match supervisor.run(&order)? {
            Ok((summary, streams)) => {
                wire::send(&socket, &Reply::Ok(summary))?;
                streams.iter().try_for_each(|stream| (&socket).write_all(stream.bytes()))?;
            }
            Err(cause) => wire::send(&socket, &Reply::Err(cause))?,
        }
    }
}

struct RemovedOnDrop<'a>(&'a Path);

impl Drop for RemovedOnDrop<'_> {
    fn drop(&mut self) {
        // Nobody is left to tell of a failure.
        let _ = std::fs::remove_dir_all(self.0);
    }
}
