//! One engine's events, a line each.

use support::style::{BAD, CODE, FAINT, GOOD, WARNING};
use support::text::{count, printable, wrap};

use crate::isolated::{Ending, Execution};
use crate::{Error, Event, Unit};

/// The most lines that are shown of one stretch of output.
const SHOWN_LINES: usize = 200;
const SHOWN_COLUMNS: usize = 500;

pub fn render(outcome: &Execution) -> String {
    let events: String = outcome.events.iter().map(event).collect();
    let ending = match &outcome.ending {
        Ending::Returned(_) => String::new(),
        Ending::Exited(status) => format!("  the program called exit({status})\n"),
        Ending::Failed(failure) => line(&format!("  {BAD}failed:{BAD:#} "), &failure.to_string()),
    };
    events + &quoted("stderr |", &outcome.stderr) + &ending
}

fn event(event: &Event) -> String {
    match event {
        Event::Lookup { function } => format!("lookup({})\n", printable(function)),
        Event::Compiled(unit) => line(&format!("  {CODE}[compile]{CODE:#} "), &contents(unit)),
        Event::Call(call) => format!("call {}\n", printable(&call.to_string())),
        Event::Result { value: Some(value) } => format!("  {GOOD}result {value}{GOOD:#}\n"),
        Event::Result { value: None } => format!("  {GOOD}returned{GOOD:#}\n"),
        Event::Unresolved { symbols } => {
            let error = Error::NotFound(symbols.clone());
            let label = format!("  {WARNING}warning:{WARNING:#} ");
            line(&label, &format!("{error}; MCJIT gives an address all the same"))
        }
        Event::Constructors => "run constructors\n".into(),
        Event::Destructors => "run destructors\n".into(),
        Event::Output { text } => quoted("|", text),
    }
}

fn line(label: &str, text: &str) -> String {
    wrap(label, &printable(text)) + "\n"
}

fn contents(unit: &Unit) -> String {
    let function = |name: &String| match unit.renamed.get(name) {
        Some(linked) => format!("{name} (as {linked})"),
        None => name.clone(),
    };
    let mut words: Vec<String> = unit.functions.iter().map(function).collect();
    if words.is_empty() {
        words.push("(no functions)".into());
    }
    if !unit.data.is_empty() {
        words.push(format!("| data: {}", unit.data.join(" ")));
    }
    format!("{}: {}", unit.module, words.join(" "))
}

fn quoted(margin: &str, text: &str) -> String {
    let quote = |line: &str| {
        let shown: String = line.chars().take(SHOWN_COLUMNS).collect();
        let cut = if shown.len() < line.len() { "..." } else { "" };
        format!("  {FAINT}{margin}{FAINT:#} {}{cut}\n", printable(&shown))
    };
    let shown: String = text.lines().take(SHOWN_LINES).map(quote).collect();
    match text.lines().count().saturating_sub(SHOWN_LINES) {
        0 => shown,
        more => {
            let more = count(more, "more line");
            format!("{shown}  {FAINT}{margin} ... {more}, which --format json has{FAINT:#}\n")
        }
    }
}
