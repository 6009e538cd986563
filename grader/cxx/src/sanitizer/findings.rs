//! Reads the sanitizers' reports, and those of `Checks.cpp`, out of a process's stderr.

use contain::{End, Signal};

use super::stacks::{Frame, Role, Stack, stacks};
use crate::errors::has_place;

const BLOCK: &str = "==course== ";
const BLOCK_END: &str = "==course== end\n";

/// What a register holds once it is loaded from freed memory, and from fresh memory.
const FREED_FILLING: &str = "= 0x55555555555";
const FRESH_FILLINGS: [&str; 2] = ["= 0xbebebebebeb", "= 0xaaaaaaaaaaa"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub(super) kind: Kind,
    /// The signal that the process would have died of without the sanitizers.
    signal: Option<Signal>,
    /// What happened, as the rest of a sentence that starts "It".
    pub(super) event: String,
    /// Where it happened first, and then the memory's history.
    pub(super) stacks: Vec<Stack>,
    /// The variable on the stack that was misused, and the line that declares it.
    pub(super) variable: Option<(String, u32)>,
    /// Of the `llvm::Error` that ended the process.
    pub message: Option<String>,
    /// Whether a register pointed to freed memory, and only more detail can tell who freed it.
    pub is_unresolved: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    UseAfterFree,
    DeadContext,
    UseAfterScope,
    Overflow,
    BadFree,
    NullPointer,
    Uninitialized,
    StackExhausted,
    Undefined,
    Abort,
    Crash,
    FailedError,
    Leak,
    DroppedError,
}

impl Finding {
    /// `stderr` without the reports in it, and what they say. `library` is the submission's name.
    pub fn take_all(stderr: &str, end: End, library: &str) -> (String, Vec<Self>) {
        let (mut rest, mut blocks) = (String::new(), Vec::new());
        let mut unread = stderr;
        while let Some((before, block)) = unread.split_once(BLOCK)
            && let Some((block, after)) = block.split_once(BLOCK_END)
        {
            rest += before;
            blocks.extend(block.split_once('\n'));
            unread = after;
        }
        rest += unread;

        let mut findings = Vec::new();
        for &(what, text) in &blocks {
            let (kind, event) = match what {
                "leak" => (Kind::Leak, "never frees a block"),
                "dropped error" => (Kind::DroppedError, "drops an llvm::Error"),
                _ => continue,
            };
            findings.push(Self::new(kind, event, stacks(text, library)));
        }
        let block =
            |wanted: &str| blocks.iter().find(|(what, _)| *what == wanted).map(|(_, it)| *it);
        // A report ends in an abort, so other text that looks like one is the student's own.
        if let Some(start) = report_start(&rest).filter(|_| end == End::Signalled(Signal::ABRT)) {
            let finding = Self::of_report(&rest.split_off(start), library);
            findings.push(match block("failed expected").or_else(|| failed_call(&rest)) {
                Some(message) => finding.caused_by(message),
                None => finding.with_registers(|what| Some(stacks(block(what)?, library))),
            });
        } else if let Some(stack) = block("exit on error") {
            let finding = Self::new(Kind::FailedError, "exits", stacks(stack, library));
            findings.push(finding.caused_by(rest.trim_end().lines().last().unwrap_or_default()));
        }
        (rest, findings)
    }

    fn new(kind: Kind, event: &str, stacks: Vec<Stack>) -> Self {
        let (signal, variable, message) = Default::default();
        Self { kind, signal, event: event.into(), stacks, variable, message, is_unresolved: false }
    }

    fn caused_by(self, message: &str) -> Self {
        Self { kind: Kind::FailedError, message: Some(message.trim().replace('\n', " ")), ..self }
    }

    /// `history` is that of a block that a register pointed into, by who freed it.
    fn with_registers(mut self, history: impl Fn(&str) -> Option<Vec<Stack>>) -> Self {
        let Some(signal) = self.signal else { return self };
        let innermost = self.stacks.first().and_then(|stack| stack.frames.first());
        // The sanitizer itself would have seen the submission's own code use freed memory.
        if matches!(innermost, Some(Frame::Submission(_))) && self.kind != Kind::UseAfterFree {
            return self;
        }
        if self.kind == Kind::NullPointer && innermost == Some(&Frame::Llvm) {
            (self.kind, self.event) = (Kind::Crash, format!("crashes with {signal}"));
        }
        if let Some(history) = history("freed with a context") {
            self.kind = Kind::DeadContext;
            self.event = format!("crashes with {signal}, on what a destroyed LLVMContext owned");
            self.stacks.extend(history);
        } else if let Some(history) = history("freed by the submission") {
            self.kind = Kind::UseAfterFree;
            self.event = format!("crashes with {signal}, on an object that has been freed");
            self.stacks.extend(history);
        }
        Self { is_unresolved: history("freed by somebody").is_some(), ..self }
    }

    fn of_report(report: &str, library: &str) -> Self {
        let after = |label: &str| report.split_once(label)?.1.lines().next();
        let name = after("SUMMARY: AddressSanitizer: ").and_then(|line| line.split(' ').next());
        let access = [("READ of size ", "reads"), ("WRITE of size ", "writes")];
        let access = access.into_iter().find(|(label, _)| report.contains(label));
        let verb = access.map_or("uses", |(_, verb)| verb);
        let signal = match name {
            Some("stack-overflow") => Some(Signal::SEGV),
            name => name.and_then(|name| Signal::named(&format!("SIG{name}"))),
        };
        let (kind, event) = match (name, signal) {
            (None, _) => undefined(after("runtime error: ").unwrap_or_default()),
            (Some("stack-overflow"), _) => (Kind::StackExhausted, "runs out of stack".into()),
            (_, Some(signal)) => crash(signal, report),
            (Some("heap-use-after-free"), _) => {
                (Kind::UseAfterFree, format!("{verb} memory that has been freed"))
            }
            (Some("stack-use-after-return" | "stack-use-after-scope"), _) => {
                (Kind::UseAfterScope, format!("{verb} a variable that has gone out of scope"))
            }
            (Some("double-free"), _) => (Kind::BadFree, "frees memory a second time".into()),
            (Some(name), _) if name.contains("-buffer-") || name == "unknown-crash" => {
                (Kind::Overflow, format!("{verb} beyond the bounds of its memory"))
            }
            (Some(name), _) if name.ends_with("-free") || name.ends_with("-mismatch") => {
                (Kind::BadFree, format!("frees memory in a way that it was not allocated ({name})"))
            }
            (Some(name), _) => (Kind::Undefined, format!("is stopped for {name}")),
        };
        let finding = Self::new(kind, &event, stacks(report, library));
        Self { signal, variable: variable(report), ..finding }
    }

    /// Whether it ended the process. Any other costs nothing.
    pub fn is_fatal(&self) -> bool {
        !matches!(self.kind, Kind::Leak | Kind::DroppedError)
    }

    pub fn signal(&self) -> Option<Signal> {
        self.signal
    }

    /// Whether [`Detail::Full`](super::Detail::Full) could say more of it.
    pub fn has_history(&self) -> bool {
        let is_heap = self.stacks.iter().any(|stack| stack.role == Role::Allocated);
        is_heap
            || self.is_unresolved
            || matches!(self.kind, Kind::UseAfterFree | Kind::DeadContext | Kind::BadFree)
    }

    /// The same for every submission with such a finding.
    pub fn headline(&self) -> &'static str {
        match self.kind {
            Kind::UseAfterFree => "memory is used after it was freed",
            Kind::DeadContext => "a context is destroyed while it is in use",
            Kind::UseAfterScope => "a variable is used after its scope has ended",
            Kind::Overflow => "a buffer overflows",
            Kind::BadFree => "memory is freed wrongly",
            Kind::NullPointer => "a null pointer is followed",
            Kind::Uninitialized => "something is used before it has a value",
            Kind::StackExhausted => "the stack overflows",
            Kind::Undefined => "the behaviour is undefined",
            Kind::Abort => "the process aborts",
            Kind::Crash => "the process crashes",
            Kind::FailedError => "an error from LLVM ends the process",
            Kind::Leak => "memory is leaked",
            Kind::DroppedError => "an llvm::Error is dropped",
        }
    }

    pub fn advice(&self) -> &'static str {
        match self.kind {
            Kind::UseAfterFree => {
                "Something still points to an object whose owner has destroyed it. Members are \
                 destroyed in the reverse order of their declarations, and so are locals."
            }
            Kind::DeadContext => {
                "A context destroys the modules that it still has. It must outlive each of them, \
                 and whatever holds one."
            }
            Kind::UseAfterScope => {
                "A reference, a view or a lambda's capture has outlived what it refers to. Keep a copy."
            }
            Kind::Overflow => "Look for a fixed size or an index that some input can exceed.",
            Kind::BadFree => {
                "Look for two owners of one object, or a `delete` that does not fit its `new`."
            }
            Kind::NullPointer => {
                "It may never have been set, have been moved from, or come from a search that failed."
            }
            Kind::Uninitialized => "Give each member and each local an initial value.",
            Kind::StackExhausted => "Look for a recursion that never ends.",
            Kind::FailedError => {
                "Test each Expected and each Error, and return the failure to your caller."
            }
            Kind::Abort => "Its last words on stderr may say why.",
            Kind::Undefined | Kind::Crash | Kind::Leak | Kind::DroppedError => "",
        }
    }
}

/// The message of the error that `cantFail` was given, which it prints last.
fn failed_call(stderr: &str) -> Option<&str> {
    let (said, place) = stderr.rsplit_once("\nUNREACHABLE executed at ")?;
    said.trim_end().lines().last().filter(|_| place.contains("llvm/Support/Error.h:"))
}

fn report_start(stderr: &str) -> Option<usize> {
    let mut start = 0;
    for line in stderr.split_inclusive('\n') {
        let by_asan = line.find("AddressSanitizer:DEADLYSIGNAL").or(line.find(&"=".repeat(65)));
        if by_asan.is_some() || (has_place(line) && line.contains(": runtime error: ")) {
            return Some(start + by_asan.unwrap_or(0));
        }
        start += line.len();
    }
    None
}

fn crash(signal: Signal, report: &str) -> (Kind, String) {
    let holds = |filling: &&str| report.contains(filling);
    let (kind, how) = if signal == Signal::ABRT {
        return (Kind::Abort, "aborts".into());
    } else if holds(&FREED_FILLING) {
        (Kind::UseAfterFree, ", on a pointer that was read from freed memory")
    } else if report.contains("dereference of a high value") && FRESH_FILLINGS.iter().any(holds) {
        (Kind::Uninitialized, ", on a pointer that was never set")
    } else if report.contains("address points to the zero page") && !report.contains("high value") {
        (Kind::NullPointer, ", on a null pointer")
    } else {
        (Kind::Crash, "")
    };
    (kind, format!("crashes with {signal}{how}"))
}

/// From UBSan's message, in which an address would differ from run to run.
fn undefined(message: &str) -> (Kind, String) {
    let is_fresh = ["0xbebebebe", "0xaaaaaaaa", "load of value 190,", "load of value 170,"];
    let kind = match message {
        _ if is_fresh.iter().any(|filling| message.contains(filling)) => Kind::Uninitialized,
        _ if message.contains("0x5555555555555") => Kind::UseAfterFree,
        _ if message.contains("null pointer") => Kind::NullPointer,
        _ if message.contains("out of bounds") => Kind::Overflow,
        _ => Kind::Undefined,
    };
    let words = message.split(' ').filter(|word| !word.starts_with("0x"));
    let message = support::text::clip(&words.collect::<Vec<_>>().join(" "));
    (kind, format!("does what C++ leaves undefined ({message})"))
}

/// From a line such as `[32, 36) 'Count' (line 105) <== Memory access`.
fn variable(report: &str) -> Option<(String, u32)> {
    let line = report.lines().find(|line| line.contains("<== Memory access"))?;
    let number =
        line.split_once("(line ").and_then(|(_, rest)| rest.split_once(')')?.0.parse().ok());
    Some((line.split('\'').nth(1)?.to_owned(), number.unwrap_or(0)))
}
