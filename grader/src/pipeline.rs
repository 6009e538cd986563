//! Runs a case's pipeline inside its job. A shell would hide which stage failed, and add words of its own.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::process::Command;

use contain::{End, Signal};
use serde::{Deserialize, Serialize};
use support::{Context, Result};

/// The name under which a host is asked for [`serve`].
pub const CODE: &str = "pipeline";

/// What a shell gives for a command that it cannot start.
const NOT_STARTED: u8 = 127;

/// A stage that did not succeed, as the last line of the job's report has it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Stage {
    pub program: String,
    pub end: End,
    pub is_last: bool,
}

impl Stage {
    /// Any line counts, so that the student's code cannot talk over it.
    pub(crate) fn of_report(report: &[u8]) -> Option<Self> {
        let stages = report.split(|byte| *byte == b'\n').flat_map(serde_json::from_slice::<Self>);
        stages.min_by_key(|stage| stage.is_last)
    }

    /// As a shell gives it.
    pub(crate) fn status(&self) -> u8 {
        match self.end {
            End::Exited(status) => status,
            End::Signalled(Signal(number)) => 128 + (number as u8 & 127),
            End::Exceeded(_) => u8::MAX,
        }
    }
}

/// Reports the first stage that fails, and returns its status.
pub fn serve(words: &[String]) -> Result<u8> {
    let pipelines: Vec<_> = words.split(|word| word == "&&").collect();
    for (at, pipeline) in pipelines.iter().enumerate() {
        let Some(mut stage) = run(pipeline).or_machine("run a pipeline")? else { continue };
        stage.is_last &= at + 1 == pipelines.len();
        let is_plain = stage.is_last && matches!(stage.end, End::Exited(_));
        if !is_plain && std::env::var_os(suite::IN_THE_OPEN).is_none() {
            let line = serde_json::to_string(&stage).or_machine("write JSON")?;
            let report = contain::inherited(contain::REPORT_FD);
            report.and_then(|mut it| writeln!(it, "\n{line}")).or_machine("report")?;
        }
        return Ok(stage.status());
    }
    Ok(0)
}

fn run(pipeline: &[String]) -> io::Result<Option<Stage>> {
    let stages: Vec<_> = pipeline.split(|word| word == "|").collect();
    let (mut stdin, mut children) = (io::stdin().as_fd().try_clone_to_owned()?, Vec::new());
    for (at, words) in stages.iter().enumerate() {
        let (next, pipe) = io::pipe()?;
        let is_last = at + 1 == stages.len();
        let stdout = if is_last { io::stdout().as_fd().try_clone_to_owned()? } else { pipe.into() };
        let program = words.first().cloned().unwrap_or_default();
        let child = start(words, std::mem::replace(&mut stdin, next.into()), stdout);
        let child = child.inspect_err(|error| eprintln!("{program}: {error}"));
        children.push((child, program, is_last));
    }
    let mut failed = None;
    for (child, program, is_last) in children {
        let end = match child {
            Ok(mut child) => child.wait()?.into(),
            Err(_) => End::Exited(NOT_STARTED),
        };
        // Whether a stage meets a closed pipe depends only on which of two is quicker.
        let is_fine = end == End::Exited(0) || (!is_last && end == End::Signalled(Signal::PIPE));
        if !is_fine {
            failed.get_or_insert(Stage { program, end, is_last });
        }
    }
    Ok(failed)
}

fn start(
    words: &[String],
    mut stdin: OwnedFd,
    mut stdout: OwnedFd,
) -> io::Result<std::process::Child> {
    let (mut arguments, mut stderr) = (Vec::new(), io::stderr().as_fd().try_clone_to_owned()?);
    let mut words = words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        match word {
            "<" => stdin = File::open(words.next().unwrap_or_default())?.into(),
            ">" => stdout = File::create(words.next().unwrap_or_default())?.into(),
            "2>&1" => stderr = stdout.try_clone()?,
            _ => arguments.push(word),
        }
    }
    let (program, arguments) = arguments.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    Command::new(program).args(arguments).stdin(stdin).stdout(stdout).stderr(stderr).spawn()
}
