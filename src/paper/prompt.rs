//! The line editor at which a drill is answered.

use drills::session::Terminal;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{Behavior, CompletionType, Config, Editor, Helper};
use rustyline::{highlight::Highlighter, hint::Hinter, validate::Validator};
use support::{Context, Result};

use crate::output;

pub(crate) struct Prompt(Editor<Words, DefaultHistory>);

impl Prompt {
    pub(crate) fn new() -> Result<Self> {
        let config = Config::builder()
            .behavior(Behavior::PreferTerm)
            .auto_add_history(true)
            .completion_type(CompletionType::List);
        Editor::with_config(config.build()).map(Self).or_machine("open the terminal")
    }
}

impl Terminal for Prompt {
    fn ask(&mut self, prompt: &str, words: &[&str]) -> Result<Option<String>> {
        self.0.set_helper(Some(Words(words.iter().map(|&word| word.into()).collect())));
        match self.0.readline(prompt) {
            Err(ReadlineError::Eof | ReadlineError::Interrupted) => Ok(None),
            line => line.map(Some).or_machine("read the terminal"),
        }
    }

    fn show(&mut self, styled: &str) -> Result<()> {
        output::print(styled)
    }
}

/// What Tab completes.
struct Words(Vec<String>);

impl Completer for Words {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..cursor].trim_end_matches(char::is_alphanumeric).len();
        let typed = line[start..cursor].to_lowercase();
        let fits = |word: &&String| word.to_lowercase().starts_with(&typed);
        Ok((start, self.0.iter().filter(fits).cloned().collect()))
    }
}

impl Helper for Words {}
impl Highlighter for Words {}
impl Validator for Words {}
impl Hinter for Words {
    type Hint = String;
}
