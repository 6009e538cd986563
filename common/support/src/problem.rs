//! The one error type that reaches a person.

use std::fmt::{self, Display};

use crate::program::respell;
use crate::style::{ERROR, NOTE};
use crate::text::printable;

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// Whose trouble a [`Problem`] is, which decides the exit code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blame {
    /// What the user gave cannot be used.
    Input,
    /// This program or its machine failed.
    Machine,
}

/// Why a command cannot go on, and what to do next.
///
/// A wrong answer or a failed test is an outcome, never a `Problem`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub blame: Blame,
    pub cause: String,
    pub help: Option<String>,
}

impl Problem {
    pub fn input(cause: impl Display) -> Self {
        Self { blame: Blame::Input, cause: cause.to_string(), help: None }
    }

    pub fn machine(cause: impl Display) -> Self {
        Self { blame: Blame::Machine, cause: cause.to_string(), help: None }
    }

    /// A command in it is written `` `course ARGUMENTS` ``, which a terminal gets [`respell`]ed.
    #[must_use]
    pub fn help(self, next_step: impl Display) -> Self {
        Self { help: Some(next_step.to_string()), ..self }
    }

    /// With the `place` where it arose, or what it has led to, before its cause.
    #[must_use]
    pub fn within(self, place: impl Display) -> Self {
        Self { cause: format!("{place}: {}", self.cause), ..self }
    }

    /// The `error:` and `help:` lines, styled for a terminal.
    pub fn styled(&self) -> String {
        let error = format!("{ERROR}error:{ERROR:#} {}\n", printable(&self.cause));
        match &self.help {
            Some(help) => format!("{error}{NOTE}help:{NOTE:#} {}\n", printable(&respell(help))),
            None => error,
        }
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

impl std::error::Error for Problem {}

/// Turns a library's error into a [`Problem`] that reads "cannot *action*: *error*".
pub trait Context<T> {
    fn or_input(self, action: impl Display) -> Result<T>;
    fn or_machine(self, action: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn or_input(self, action: impl Display) -> Result<T> {
        self.map_err(|error| Problem::input(format_args!("cannot {action}: {error}")))
    }

    fn or_machine(self, action: impl Display) -> Result<T> {
        self.map_err(|error| Problem::machine(format_args!("cannot {action}: {error}")))
    }
}
