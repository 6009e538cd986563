//! Shows each pending change, and takes one key for it.

use std::path::Path;

use console::{Key, Term};
use snapshots::{Change, Store, render};
use support::style::{FAINT, HEADING};
use support::text::WIDTH;
use support::{Context, Result};

use super::suggest;
use crate::output;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Decision {
    Accept,
    Reject,
    Skip,
    Quit,
}

/// With nobody at the keyboard, the diffs are only printed.
pub fn run(course: &Path, store: &Store, changes: &[Change]) -> Result<()> {
    let attended = output::is_attended();
    let (mut accepted, mut rejected) = (0, 0);
    for (change, number) in changes.iter().zip(1..) {
        let place = format!("── {number} of {} ", changes.len());
        output::print(format!("{FAINT}{place:─<WIDTH$}{FAINT:#}\n{}\n", render::diff(change)))?;
        match if attended { ask(change)? } else { Decision::Skip } {
            Decision::Accept => store.accept(change.name()).map(|()| accepted += 1)?,
            Decision::Reject => store.reject(change.name()).map(|()| rejected += 1)?,
            Decision::Skip => {}
            Decision::Quit => break,
        }
    }
    let left = changes.len() - accepted - rejected;
    output::print(match attended {
        true => format!("{accepted} accepted, {rejected} rejected, {left} still pending.\n"),
        false => {
            format!("{left} pending. Decide with `{}`.\n", suggest(course, "accept|reject NAME"))
        }
    })
}

fn ask(change: &Change) -> Result<Decision> {
    let keys = ["accept", "reject", "skip", "quit"].map(|word| {
        let (key, rest) = word.split_at(1);
        format!("[{HEADING}{key}{HEADING:#}]{rest}")
    });
    // Said again, since a long diff pushes its own heading off the screen.
    output::tell(format!("{}: {}? ", render::headline(change), keys.join(" ")));
    let (decision, echo) = loop {
        break match Term::stdout().read_key_raw().or_machine("read the terminal")? {
            Key::Char('a' | 'A') => (Decision::Accept, "accepted"),
            Key::Char('r' | 'R') => (Decision::Reject, "rejected"),
            Key::Char('s' | 'S') => (Decision::Skip, "skipped"),
            Key::Char('q' | 'Q' | '\x04') | Key::CtrlC => (Decision::Quit, "quit"),
            _ => continue,
        };
    };
    output::tell(format!("{echo}\n\n"));
    Ok(decision)
}
