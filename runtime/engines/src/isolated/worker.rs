//! The child process.

use std::ffi::{CStr, CString, c_char};
use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::process;
use std::sync::{Arc, OnceLock};

use llvm_sys::error_handling::LLVMInstallFatalErrorHandler;
use llvm_sys::support::LLVMAddSymbol;
use support::{Problem, Result};

use super::protocol::{self, Message};
use super::{Job, Processes, load};
use crate::reference::references;
use crate::run::{Hosting, Loaded, Program};
use crate::{Event, Session, View, shim};

/// The channel, and the process that it belongs to. LLVM's fatal error handler has no other way
/// to find it.
static CHANNEL: OnceLock<(File, u32)> = OnceLock::new();

/// Turns this process into a worker. `channel` is the descriptor that [`super::Worker`] names.
/// A program can also call `symbols`, which are names and addresses.
pub fn serve(channel: File, symbols: &[(&str, usize)]) -> ! {
    let (channel, _) = CHANNEL.get_or_init(|| (channel, process::id()));
    let (engine, job) = protocol::read_job(channel).expect("the parent wrote a job");
    // SAFETY: the handler has the right type, and does not return.
    unsafe { LLVMInstallFatalErrorHandler(Some(on_fatal_error)) };
    shim::engines_unbuffer_stdout();

    let program = prepare(&job).unwrap_or_else(|Problem { cause, help, .. }| {
        send(&Message::Rejected { cause, help });
        process::exit(0)
    });
    offer_to_older_engines(symbols);
    let on_detail = |detail| send(&Message::Detail(detail));
    let hosting = Hosting { is_worker: true, remote: job.remote, symbols, on_detail };
    let started = Loaded::start(engine, &job.options, program, Arc::new(send_event), &hosting);
    let loaded = started.unwrap_or_else(|error| {
        send(&Message::Finished(Err(error)));
        process::exit(0)
    });
    let session = loaded.session();
    if let Some(executor_pid) = session.and_then(Session::executor) {
        send(&Message::Processes(Processes { jit_pid: process::id(), executor_pid }));
    }
    let finished = loaded.finish();
    // How an executor ended by itself says more than the JIT's error on losing it.
    if !session.is_some_and(Session::has_lost_executor) {
        send(&Message::Finished(finished));
    }
    if let Some(status) = session.and_then(Session::end_executor) {
        send(&Message::ExecutorEnded(status.into_raw()));
        // SAFETY: ending the process is always sound. Exit handlers would run under ORC's threads.
        unsafe { libc::_exit(0) }
    }
    loaded.exit()
}

/// The interpreter and MCJIT look in a table of LLVM's, and have nobody to define `__dso_handle`.
fn offer_to_older_engines(symbols: &[(&str, usize)]) {
    static DSO_HANDLE: u8 = 0;
    let dso_handle = ("__dso_handle", (&raw const DSO_HANDLE).expose_provenance());
    for (name, address) in symbols.iter().copied().chain([dso_handle]) {
        let Ok(name) = CString::new(name) else { continue };
        // SAFETY: LLVM copies the name, and only the program follows the address.
        unsafe { LLVMAddSymbol(name.as_ptr(), std::ptr::with_exposed_provenance_mut(address)) };
    }
}

fn prepare(job: &Job) -> Result<Program> {
    let mut modules = Vec::new();
    for source in &job.sources {
        send(&Message::Loading(format!("read {}", source.name)));
        let mut ir = source.parse()?;
        if let Some(pipeline) = &job.passes {
            send(&Message::Loading(format!("run the passes `{pipeline}` on {}", source.name)));
            load::optimize(&mut ir, pipeline)?;
        }
        if job.options.views.contains(&View::References) {
            send(&Message::References(ir.with(references)));
        }
        modules.push(ir);
    }
    let outlines = modules.iter().map(load::outline).collect();
    // SAFETY: this process is there to be lost, and nothing that it says is relied on for safety.
    let trusted = modules.into_iter().map(|ir| unsafe { ir.assume_trusted() });
    let program = Program::check(trusted.collect(), &job.calls)?;
    send(&Message::Loaded(outlines));
    Ok(program)
}

fn send_event(event: Event) {
    let printed = rustix::fs::tell(std::io::stdout()).unwrap_or(0);
    send(&Message::Event { event, printed });
}

fn send(message: &Message) {
    let (channel, worker) = CHANNEL.get().expect("only a worker sends messages");
    // A program that forks has copies that return through this code too. If a program closes the
    // channel, the parent hears no more, and reports how the process ended.
    if process::id() == *worker {
        let _ = protocol::write_line(channel, message);
    }
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    send(&Message::Fatal(unsafe { CStr::from_ptr(reason) }.to_string_lossy().into_owned()));
    // SAFETY: ending the process is always sound. Exit handlers would run inside a broken LLVM.
    unsafe { libc::_exit(1) }
}
