//! Starts a worker, waits for it, and pieces together what it did.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use contain::{End, Limit, Signal, attended};
use rustix::io::{FdFlags, fcntl_setfd};
use support::{Context, Problem, Result};

use super::places::Places;
use super::protocol::{self, Message};
use super::{Ending, Execution, Failure, Job, MEMORY_LIMIT_MIB, OUTPUT_LIMIT_MIB};
use crate::event::is_llvms_own;
use crate::place::{Address, Stub};
use crate::shim::Detail;
use crate::{Engine, Event, View};

/// How to start a process that calls [`super::serve`] with its last argument.
#[derive(Debug, Clone)]
pub struct Worker {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    /// For each engine, by the clock on the wall.
    pub timeout: Duration,
}

/// All that is left of a worker.
struct WorkerOutput {
    messages: Vec<Message>,
    stdout: Vec<u8>,
    stderr: String,
    end: End,
}

impl Worker {
    /// An engine's failure is an [`Execution`]. A job that no engine could take is a [`Problem`].
    pub fn run(&self, engine: Engine, job: &Job, stdin: Stdio) -> Result<Execution> {
        let output = self.work(engine, job, stdin).or_machine(format_args!("start {engine}"))?;
        output.execution(engine, &job.options.views, self.timeout)
    }

    // Files and not pipes: nothing blocks when they fill, or when a grandchild keeps them open.
    fn work(&self, engine: Engine, job: &Job, stdin: Stdio) -> io::Result<WorkerOutput> {
        let (channel, stdout, stderr) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        let start = protocol::write_job(&channel, engine, job)?;
        let descriptor = channel.as_raw_fd();
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).arg(descriptor.to_string());
        command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        // SAFETY: `fcntl` may be called between fork and exec, and the channel is open until after.
        unsafe {
            command.pre_exec(move || {
                Ok(fcntl_setfd(BorrowedFd::borrow_raw(descriptor), FdFlags::empty())?)
            });
        }
        let (memory, file_size) = (MEMORY_LIMIT_MIB << 20, start + (OUTPUT_LIMIT_MIB << 20));
        let end = attended::run(command, self.timeout, memory, file_size)?;
        Ok(WorkerOutput {
            messages: protocol::read_messages(&channel, start)?,
            stdout: contents(stdout)?,
            stderr: String::from_utf8_lossy(&contents(stderr)?).into_owned(),
            end,
        })
    }
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl WorkerOutput {
    fn execution(
        mut self,
        engine: Engine,
        views: &BTreeSet<View>,
        timeout: Duration,
    ) -> Result<Execution> {
        let places = Places::of(&self.messages);
        let mut timeline = Timeline { events: Vec::new(), stdout: &self.stdout, shown: 0 };
        let (mut step, mut modules, mut said) = (None, None, None);
        let (mut references, mut processes, mut executor) = (Vec::new(), None, None);
        for message in self.messages {
            match message {
                Message::Loading(what) => step = Some(what),
                Message::Rejected { cause, help } => {
                    return Err(Problem { help, ..Problem::input(cause) });
                }
                Message::Loaded(outlines) => modules = Some(outlines),
                Message::Event { event, printed } => timeline.push(event, printed),
                Message::References(found) => references.extend(found),
                Message::Processes(both) => processes = Some(both),
                Message::Detail(detail) => timeline.note(detail, views, &places),
                Message::ExecutorEnded(status) => executor = Some(ExitStatus::from_raw(status)),
                Message::Fatal(reason) => said = Some(Ending::Failed(Failure::of_fatal(&reason))),
                Message::Finished(Ok(times)) => said = Some(Ending::Returned(times)),
                Message::Finished(Err(error)) => said = Some(Ending::Failed(Failure::Llvm(error))),
            }
        }
        timeline.show_output(u64::MAX);
        let signalled = |signal| Failure::of_signal(signal, engine, &self.stderr, &timeline.events);
        let ending = match executor.map_or(self.end, End::from) {
            End::Exited(status) => said.unwrap_or(Ending::Exited(status.into())),
            End::Signalled(Signal(signal)) => Ending::Failed(signalled(signal)),
            End::Exceeded(Limit::FileSize) => Ending::Failed(signalled(libc::SIGXFSZ)),
            End::Exceeded(_) => Ending::Failed(Failure::TimedOut(timeout)),
        };
        let Some(modules) = modules else {
            return Err(died_loading(step, &ending, &self.stderr));
        };
        if ending == Ending::Failed(Failure::StackOverflow) {
            // Those last words were Rust's, not the program's.
            self.stderr.truncate(self.stderr.rfind("\nthread '").unwrap_or(self.stderr.len()));
        }
        Ok(Execution {
            engine,
            modules,
            events: timeline.events,
            output: String::from_utf8_lossy(&self.stdout).into_owned(),
            stderr: self.stderr,
            ending,
            references,
            processes,
            outlived_executor: executor.is_some(),
        })
    }
}

fn died_loading(step: Option<String>, ending: &Ending, stderr: &str) -> Problem {
    let reason = match ending {
        Ending::Failed(failure) => format!("{failure}\n{stderr}"),
        _ => stderr.to_owned(),
    };
    match step {
        Some(step) => Problem::input(format!("LLVM could not {step}: {}", reason.trim_end())),
        None => {
            Problem::machine(format!("the engine's process did not start: {}", reason.trim_end()))
        }
    }
}

/// Events, with the program's output in its place among them.
struct Timeline<'r> {
    events: Vec<Event>,
    stdout: &'r [u8],
    shown: usize,
}

impl Timeline<'_> {
    fn push(&mut self, event: Event, printed: u64) {
        self.show_output(printed);
        self.events.push(event);
    }

    fn note(&mut self, detail: Detail, views: &BTreeSet<View>, places: &Places) {
        match detail {
            Detail::Linked { unit, asm, links } => {
                let mut units = self.events.iter_mut().filter_map(|event| match event {
                    Event::Compiled(unit) => Some(unit),
                    _ => None,
                });
                let Some(unit) = units.nth(unit) else { return };
                if views.contains(&View::Asm) {
                    unit.asm = Some(asm);
                }
                if views.contains(&View::Links) {
                    unit.links = Some(links.into_iter().map(|it| places.link(it)).collect());
                }
            }
            Detail::Stub { function, address, before, target }
                if views.contains(&View::Stubs) && !is_llvms_own(&function) =>
            {
                self.events.push(Event::Stub(Stub {
                    function,
                    address: Address(address),
                    before: before.map(|address| places.stub_target(address)),
                    target: places.stub_target(target),
                }));
            }
            Detail::Stub { .. } | Detail::Placed { .. } => {}
        }
    }

    fn show_output(&mut self, printed: u64) {
        let end = (printed as usize).clamp(self.shown, self.stdout.len());
        if end > self.shown {
            let text = String::from_utf8_lossy(&self.stdout[self.shown..end]).into_owned();
            self.events.push(Event::Output { text });
            self.shown = end;
        }
    }
}
