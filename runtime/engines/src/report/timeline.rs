//! One engine's events, a line each.

use support::style::{BAD, CODE, FAINT, GOOD, WARNING};
use support::text::{count, printable, wrap};

use crate::isolated::{Ending, Execution, Processes};
use crate::place::{Link, Stub};
use crate::{Error, Event, Unit};

/// The most lines that are shown of one stretch of output.
const SHOWN_LINES: usize = 200;
const SHOWN_COLUMNS: usize = 500;

pub(crate) fn render(outcome: &Execution) -> String {
    let processes = outcome.processes.map(|Processes { jit_pid, executor_pid }| {
        format!("{FAINT}compiles in process {jit_pid}, runs in process {executor_pid}{FAINT:#}\n")
    });
    let events = outcome.events.iter().map(|event| match event {
        Event::Compiled(unit) => event.headline() + &views(unit),
        _ => event.headline(),
    });
    let events: String = processes.into_iter().chain(events).collect();
    let ending = match &outcome.ending {
        Ending::Returned(_) => String::new(),
        Ending::Exited(status) => format!("  the program called exit({status})\n"),
        Ending::Failed(failure) if outcome.outlived_executor && !failure.is_refusal() => {
            let words = format!("the executor {failure}. The JIT survived");
            line(&format!("  {BAD}failed:{BAD:#} "), &words)
        }
        Ending::Failed(failure) => line(&format!("  {BAD}failed:{BAD:#} "), &failure.to_string()),
    };
    events + &quoted("stderr |", &outcome.stderr) + &ending
}

fn views(unit: &Unit) -> String {
    let listing = |label: &str, text: &Option<String>| {
        let line = |line| format!("    {FAINT}{label} |{FAINT:#} {}\n", printable(line));
        text.iter().flat_map(|text| text.lines()).map(line).collect::<String>()
    };
    let links = unit.links.iter().flatten().map(|Link { symbol, target }| {
        line(&format!("    {CODE}[link]{CODE:#} "), &format!("{symbol} is bound to {target}"))
    });
    listing("ir", &unit.ir) + &listing("asm", &unit.asm) + &links.collect::<String>()
}

impl Event {
    /// What happened, without the views of a unit.
    pub fn headline(&self) -> String {
        match self {
            Self::Lookup { function } => format!("lookup({})\n", printable(function)),
            Self::Compiled(unit) => line(&format!("  {CODE}[compile]{CODE:#} "), &contents(unit)),
            Self::Call(call) => format!("call {}\n", printable(&call.to_string())),
            Self::Result { value: Some(value) } => format!("  {GOOD}result {value}{GOOD:#}\n"),
            Self::Result { value: None } => format!("  {GOOD}returned{GOOD:#}\n"),
            Self::Unresolved { symbols } => {
                let error = Error::NotFound(symbols.clone());
                let label = format!("  {WARNING}warning:{WARNING:#} ");
                line(&label, &format!("{error}; MCJIT gives an address all the same"))
            }
            Self::Constructors => "run constructors\n".into(),
            Self::Destructors => "run destructors\n".into(),
            Self::Output { text } => quoted("|", text),
            Self::Stub(stub) => line(&format!("  {CODE}[stub]{CODE:#} "), &jump(stub)),
        }
    }
}

fn jump(Stub { function, address, before, target }: &Stub) -> String {
    match before {
        None => format!("{function} at {address} jumps to {target}"),
        Some(before) => format!("{function} now jumps to {target}, not to {}", before.address),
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
    if let Some(thread) = unit.thread {
        words.push(format!("(thread {thread})"));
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
