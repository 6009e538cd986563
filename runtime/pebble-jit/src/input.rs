//! The REPL's lines, from a line editor on a terminal and plainly from anything else.

use std::io::{BufRead, IsTerminal, Read, stderr, stdin};

use pebble::limits::SOURCE_MIB;
use rustyline::error::ReadlineError;
use rustyline::{Behavior, Config, DefaultEditor};
use support::style::FAINT;
use support::{Context, Problem, Result, text};

use crate::tell;

const WELCOME: &str =
    "Declarations are kept; variables last for one line. Try :help. Ctrl-D leaves.";

pub(crate) enum Typed {
    /// One line, or several that were pasted together.
    Text(String),
    Interrupt,
    End,
}

pub(crate) enum Input {
    Editor(Box<DefaultEditor>),
    Plain,
}

impl Input {
    pub(crate) fn open() -> Result<Self> {
        // On a dumb terminal the editor would write its prompts to stdout.
        let dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        if dumb || !stdin().is_terminal() || !stderr().is_terminal() {
            return Ok(Self::Plain);
        }
        tell(format_args!("{FAINT}{WELCOME}{FAINT:#}\n"));
        let config =
            Config::builder().behavior(Behavior::PreferTerm).auto_add_history(true).build();
        let editor = DefaultEditor::with_config(config).or_machine("set up the terminal")?;
        Ok(Self::Editor(editor.into()))
    }

    pub(crate) fn read(&mut self, prompt: &str) -> Result<Typed> {
        let Self::Editor(editor) = self else { return read_plainly(prompt) };
        match editor.readline(prompt) {
            Ok(line) => Ok(Typed::Text(line + "\n")),
            Err(ReadlineError::Interrupted) => Ok(Typed::Interrupt),
            Err(ReadlineError::Eof) => Ok(Typed::End),
            Err(error) => Err(error).or_machine("read the terminal"),
        }
    }
}

fn read_plainly(prompt: &str) -> Result<Typed> {
    // With no echo to end the prompt's line, it would run into the next trace, trap or error.
    let echoed = stdin().is_terminal() && stderr().is_terminal();
    tell(format_args!("{prompt}{}", if echoed { "" } else { "\n" }));
    let mut line = Vec::new();
    let mut bounded = stdin().lock().take((SOURCE_MIB << 20) + 1);
    bounded.read_until(b'\n', &mut line).or_input("read stdin")?;
    if bounded.limit() == 0 {
        return Err(Problem::input(format!("a line is over the limit of {SOURCE_MIB} MiB")));
    }
    Ok(if line.is_empty() { Typed::End } else { Typed::Text(text::decode(&line)) })
}
