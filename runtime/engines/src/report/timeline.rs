//! One engine's events, a line each.

use support::style::{BAD, CODE, FAINT, GOOD, WARNING};
use support::text::{count, printable, wrap};

use super::{Entry, entries};
use crate::insight::{Insight, Link, Stub, UnitView};
use crate::isolated::{Ending, Execution};
use crate::{Error, Event, Unit};

/// The most lines that are shown of one stretch of output.
const SHOWN_LINES: usize = 200;
const SHOWN_COLUMNS: usize = 500;

pub fn render(outcome: &Execution, insight: &Insight) -> String {
    let processes = insight.pids.map(|(jit, executor)| {
        format!("{FAINT}compiles in process {jit}, runs in process {executor}{FAINT:#}\n")
    });
    let events: String =
        processes.into_iter().chain(entries(outcome, insight).iter().map(Entry::styled)).collect();
    let ending = match &outcome.ending {
        Ending::Returned(_) => String::new(),
        Ending::Exited(status) => format!("  the program called exit({status})\n"),
        Ending::Failed(failure) if insight.outlived_executor && !failure.is_refusal() => {
            let words = format!("the executor {failure}. The JIT survived");
            line(&format!("  {BAD}failed:{BAD:#} "), &words)
        }
        Ending::Failed(failure) => line(&format!("  {BAD}failed:{BAD:#} "), &failure.to_string()),
    };
    events + &quoted("stderr |", &outcome.stderr) + &ending
}

impl Entry<'_> {
    /// What happened, without what a closer look adds to a compile.
    pub fn headline(&self) -> String {
        match *self {
            Self::Event {
                event: Event::Compiled(unit),
                view: Some(UnitView { thread: Some(n), .. }),
            } => line(
                &format!("  {CODE}[compile]{CODE:#} "),
                &format!("{} (thread {n})", contents(unit)),
            ),
            Self::Event { event: it, .. } => event(it),
            Self::Stub(Stub { function, address, before, target }) => {
                let words = match before {
                    None => format!("{function} at {address} jumps to {target}"),
                    Some(before) => {
                        format!("{function} now jumps to {target}, not to {}", before.address)
                    }
                };
                line(&format!("  {CODE}[stub]{CODE:#} "), &words)
            }
        }
    }

    fn styled(&self) -> String {
        let Self::Event { view: Some(view), .. } = self else { return self.headline() };
        let listing = |label: &str, text: &Option<String>| {
            let line = |line| format!("    {FAINT}{label} |{FAINT:#} {}\n", printable(line));
            text.iter().flat_map(|text| text.lines()).map(line).collect::<String>()
        };
        let links = view.links.iter().flatten().map(|Link { symbol, target }| {
            line(&format!("    {CODE}[link]{CODE:#} "), &format!("{symbol} is bound to {target}"))
        });
        self.headline()
            + &listing("ir", &view.ir)
            + &listing("asm", &view.asm)
            + &links.collect::<String>()
    }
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
