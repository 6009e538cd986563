//! Results go to stdout. Progress, prompts and errors go to stderr.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write, stdin, stdout};
use std::ops::ControlFlow;

use serde::Serialize;
use support::progress::ProgressBar;
use support::{Context, Result, text};

/// For a result that has no forms of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// Whether a person is at the keyboard, and reads what we print.
pub fn is_attended() -> bool {
    stdin().is_terminal() && stdout().is_terminal()
}

/// Writes a result. A reader that has seen enough, such as `head`, is not an error.
pub fn print(styled: impl Display) -> Result<()> {
    write(styled).map(drop)
}

/// Writes one piece of a long result while `bar` is showing. Breaks off once nobody is reading.
pub fn print_beside(bar: &ProgressBar, styled: impl Display) -> Result<ControlFlow<()>> {
    if stdout().is_terminal() { bar.suspend(|| write(styled)) } else { write(styled) }
}

fn write(styled: impl Display) -> Result<ControlFlow<()>> {
    match anstream::stdout().write_all(styled.to_string().as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(ControlFlow::Break(())),
        written => written.map(ControlFlow::Continue).or_machine("write the output"),
    }
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(value).or_machine("write JSON")? + "\n")
}

pub fn warn(message: &str) {
    tell(text::warning(message));
}

/// Writes to stderr, whose own failure has nowhere to be reported.
pub fn tell(styled: impl Display) {
    let _ = anstream::stderr().write_all(styled.to_string().as_bytes());
}
