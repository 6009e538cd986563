//! Runs the user's own program, which keeps their terminal, folder and files, and so needs no warden.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::Resource;

use crate::{End, Limit, platform, resources};

/// Runs `command` for at most `wall`. The sizes are in bytes, and the program dies if we do.
pub fn run(mut command: Command, wall: Duration, memory: u64, file_size: u64) -> io::Result<End> {
    // SAFETY: these are bare system calls, which may be made between fork and exec.
    unsafe {
        command.pre_exec(move || {
            // macOS may refuse this one, and the other limits still hold.
            resources::set(Resource::Data, memory)
                .or_else(|error| if cfg!(target_os = "linux") { Err(error) } else { Ok(()) })?;
            resources::set(Resource::Core, 0)?;
            resources::set(Resource::Fsize, file_size)?;
            platform::die_with_parent()
        });
    }
    let (mut child, began) = (command.spawn()?, Instant::now());
    while began.elapsed() < wall {
        if let Some(status) = child.try_wait()? {
            return Ok(status.into());
        }
        thread::sleep(Duration::from_millis(2));
    }
    child.kill()?;
    child.wait().map(|_| End::Exceeded(Limit::Wall))
}
