//! Ways to see what a session really does, for the stretch goals. None depends on how fast it is.

use std::io::{PipeReader, PipeWriter, Write, pipe};
use std::os::fd::AsRawFd;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use inkwell::AddressSpace;
use pebble_jit::Ir;
use support::{Context, Result};

/// Threads that have slept for this many polls are taken to have nothing left to do.
const QUIET_POLLS: u32 = 20;
const POLL: Duration = Duration::from_millis(5);

/// Long enough for the next step to meet the compiler that is held, which no right session minds.
const GATE_DELAY: Duration = Duration::from_millis(150);

/// Compiled code asks for these too, and has no other way to reach them.
static PIPES: Mutex<Pipes> = Mutex::new(Pipes { witnesses: Vec::new(), gate: None, opener: None });

struct Pipes {
    witnesses: Vec<PipeReader>,
    /// The assembler reads on for as long as the writing end is open.
    gate: Option<(PipeReader, Option<PipeWriter>)>,
    opener: Option<JoinHandle<()>>,
}

fn pipes() -> MutexGuard<'static, Pipes> {
    PIPES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `text`, with a pipe in the place of each file `WITNESS` or `GATE` that it has assembled.
pub(super) fn plant_pipes(mut text: String) -> Result<String> {
    for name in ["WITNESS", "GATE"] {
        let marker = format!("\\22{name}\\22");
        while text.contains(&marker) {
            let (reader, mut writer) = pipe().or_machine("make a pipe")?;
            writer.write_all(&[0x90; 4]).or_machine("fill a pipe")?;
            text = text.replacen(&marker, &format!("\\22/dev/fd/{}\\22", reader.as_raw_fd()), 1);
            match name {
                "GATE" => pipes().gate = Some((reader, Some(writer))),
                _ => pipes().witnesses.push(reader),
            }
        }
    }
    Ok(text)
}

/// Gives `module` the addresses of the driver's functions that it declares, which no JIT could find.
pub(super) fn bind_hooks(module: &Ir) {
    extern "C" fn settle_if(is_wanted: bool) {
        if is_wanted {
            settle();
        }
    }
    extern "C" fn count_witnesses() -> usize {
        witnesses()
    }
    let hooks =
        [("course_settle", settle_if as *const ()), ("course_witnesses", count_witnesses as _)];
    module.with(|module| {
        let context = module.get_context();
        for (name, hook) in hooks {
            let Some(declared) = module.get_function(name) else { continue };
            let address = context.i64_type().const_int(hook.expose_provenance() as u64, false);
            let address = address.const_to_pointer(context.ptr_type(AddressSpace::default()));
            declared.as_global_value().as_pointer_value().replace_all_uses_with(address);
        }
    });
}

/// How many of the marked bodies the code generator has read.
pub(super) fn witnesses() -> usize {
    pipes().witnesses.iter().filter(|pipe| is_drained(pipe)).count()
}

pub(super) fn is_gate_reached() -> bool {
    pipes().gate.as_ref().is_some_and(|(pipe, _)| is_drained(pipe))
}

pub(super) fn open_gate_soon() {
    let mut pipes = pipes();
    let writer = pipes.gate.as_mut().and_then(|(_, writer)| writer.take());
    pipes.opener = Some(thread::spawn(move || {
        thread::sleep(GATE_DELAY);
        drop(writer);
    }));
}

fn is_drained(pipe: &PipeReader) -> bool {
    rustix::io::ioctl_fionread(pipe) == Ok(0)
}

/// Waits until no other thread has work to do. One that waits for a processor has.
pub(super) fn settle() {
    let opener = pipes().opener.take();
    if let Some(opener) = opener {
        opener.join().expect("it only sleeps and closes a pipe");
    }
    let mut quiet = 0;
    while quiet < QUIET_POLLS {
        quiet = match thread_states() {
            Some(states) if states.len() == 1 => return,
            // This thread is one of those that run.
            Some(states) if states.iter().filter(|state| "RD".contains(**state)).count() > 1 => 0,
            _ => quiet + 1,
        };
        thread::sleep(POLL);
    }
}

fn thread_states() -> Option<Vec<char>> {
    let state = |task: std::fs::DirEntry| {
        let stat = std::fs::read(task.path().join("stat")).ok()?;
        String::from_utf8_lossy(&stat).rsplit_once(") ")?.1.chars().next()
    };
    Some(std::fs::read_dir("/proc/self/task").ok()?.flatten().filter_map(state).collect())
}

/// Code can be read and not written. Freed memory is unmapped, or writable again for its next use.
pub(super) fn holds_code(address: i64) -> Result<bool> {
    let (reader, writer) = pipe().or_machine("make a pipe")?;
    let byte = std::ptr::with_exposed_provenance_mut(address as usize);
    // SAFETY: the kernel checks the address, and the byte that it may write is the one it has read.
    Ok(unsafe {
        libc::write(writer.as_raw_fd(), byte, 1) == 1 && libc::read(reader.as_raw_fd(), byte, 1) < 0
    })
}

/// AddressSanitizer holds freed memory back until much more has been freed. A real allocator would
/// hand it out again at once.
pub(super) fn release_freed_memory() {
    const TOTAL: usize = 48 << 20;
    const EACH: usize = 128 << 10;
    for _ in 0..TOTAL / EACH {
        drop(std::hint::black_box(Vec::<u8>::with_capacity(EACH)));
    }
}

/// From which call on optimized code ran, given a bit for each of up to 40 calls.
pub(super) fn tier(bits: i64) -> String {
    const CALLS: u32 = 40;
    let first = bits.trailing_zeros() + 1;
    let verdict = match first {
        65 => return "never".into(),
        ..10 => "early",
        _ if first + bits.count_ones() != CALLS + 1 => "unsteady",
        10..=16 => "on time",
        _ => "late",
    };
    format!("{verdict}: from call {first}")
}
