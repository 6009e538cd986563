//! Shows each group of pending changes, and takes one key for it.

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;

use console::{Key, Term};
use snapshots::{Change, Group, Store, render};
use support::style::{FAINT, HEADING};
use support::text::{self, WIDTH, printable};
use support::{Context, Result};

use super::suggest;
use crate::output;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Decision {
    Accept,
    Reject,
    Diffs,
    Skip,
    Back,
    Quit,
}
use Decision::*;

const ON_A_GROUP: [Decision; 5] = [Accept, Reject, Diffs, Skip, Quit];
const ON_A_DIFF: [Decision; 5] = [Accept, Reject, Skip, Back, Quit];

/// With nobody at the keyboard, the groups are only printed.
pub(super) fn run(course: &Path, store: &Store, groups: &[Group], diffs: bool) -> Result<()> {
    let total: usize = groups.iter().map(|group| group.changes.len()).sum();
    let mut review = Review { store, accepted: 0, rejected: 0 };
    for (group, number) in groups.iter().zip(1..) {
        rule(&format!("cause {number} of {}: {}", groups.len(), group.cause.id))?;
        if !output::is_attended() && diffs {
            output::print(format!("{}\n\n", render::cause(group)))?;
            group.changes.iter().try_for_each(|it| output::print(render::diff(it) + "\n"))?;
            continue;
        }
        output::print(render::group(group) + "\n")?;
        if output::is_attended() && review.group(group, diffs)?.is_break() {
            break;
        }
    }
    let Review { accepted, rejected, .. } = review;
    let left = total - accepted - rejected;
    output::print(match output::is_attended() {
        true => format!("{accepted} accepted, {rejected} rejected, {left} still pending.\n"),
        false => format!(
            "{left} pending, for {}. `--diffs` shows each.\nDecide with `{}`.\n",
            text::count(groups.len(), "decision"),
            suggest(course, "accept|reject --cause ID")
        ),
    })
}

struct Review<'a> {
    store: &'a Store,
    accepted: usize,
    rejected: usize,
}

impl Review<'_> {
    fn group(&mut self, group: &Group, mut open_diffs: bool) -> Result<ControlFlow<()>> {
        let mut left: Vec<_> = group.changes.iter().collect();
        while !left.is_empty() {
            // Said again, since a long diff pushes its own heading off the screen.
            let mut question = render::cause(group);
            if left.len() < group.changes.len() {
                question += &format!("\n{} left", left.len());
            }
            let decision = if open_diffs { Diffs } else { ask(&question, ON_A_GROUP)? };
            open_diffs = false;
            match decision {
                Diffs if self.singly(&mut left)?.is_break() => return Ok(Break(())),
                Diffs => {}
                Quit => return Ok(Break(())),
                _ => return self.carry_out(decision, &left).map(Continue),
            }
        }
        Ok(Continue(()))
    }

    /// Takes those that are decided out of `left`.
    fn singly(&mut self, left: &mut Vec<&Change>) -> Result<ControlFlow<()>> {
        let all = left.clone();
        for (change, number) in all.iter().zip(1..) {
            rule(&format!("diff {number} of {}", all.len()))?;
            output::print(render::diff(change) + "\n")?;
            match ask(&render::headline(change), ON_A_DIFF)? {
                Quit => return Ok(Break(())),
                Back => break,
                Skip => {}
                decision => {
                    self.carry_out(decision, &[change])?;
                    left.retain(|other| other != change);
                }
            }
        }
        Ok(Continue(()))
    }

    fn carry_out(&mut self, decision: Decision, changes: &[&Change]) -> Result<()> {
        let names: Vec<_> = changes.iter().map(|change| change.name()).collect();
        match decision {
            Accept => self.store.accept_all(&names).map(|()| self.accepted += names.len()),
            Reject => self.store.reject_all(&names).map(|()| self.rejected += names.len()),
            _ => Ok(()),
        }
    }
}

fn rule(label: &str) -> Result<()> {
    output::print(format!("{FAINT}{:─<WIDTH$}{FAINT:#}\n", format!("── {} ", printable(label))))
}

fn ask(question: &str, choices: [Decision; 5]) -> Result<Decision> {
    let words = choices.map(|choice| format!("{choice:?}").to_lowercase());
    let keys = words.each_ref().map(|it| format!("[{HEADING}{}{HEADING:#}]{}", &it[..1], &it[1..]));
    output::tell(format!("{question}\n{}? ", keys.join(" ")));
    loop {
        let letter = match Term::stdout().read_key_raw().or_machine("read the terminal")? {
            Key::Char('\x04') | Key::CtrlC => 'q',
            Key::Char(letter) => letter.to_ascii_lowercase(),
            _ => continue,
        };
        if let Some(at) = words.iter().position(|word| word.starts_with(letter)) {
            output::tell(format!("{}\n\n", words[at]));
            return Ok(choices[at]);
        }
    }
}
