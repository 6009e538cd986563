//! Names the cause of a run that ended badly.

use std::time::Duration;

use derive_more::Display;

use super::{MEMORY_LIMIT_MIB, OUTPUT_LIMIT_MIB};
use crate::{Engine, Error, Event};

#[derive(Debug, Clone, PartialEq, Eq, Display)]
pub enum Failure {
    /// LLVM returned an error, or aborted with one.
    Llvm(Error),
    #[display("the interpreter lacks the intrinsic `{_0}`")]
    Intrinsic(String),
    #[display("the interpreter lacks the instruction `{_0}`")]
    Instruction(String),
    /// The process died of this signal.
    #[display("crashed with {}", meaning(*_0).map_or(format!("signal {_0}"), Into::into))]
    Crashed(i32),
    #[display("crashed with a stack overflow")]
    StackOverflow,
    #[display("ran out of its {MEMORY_LIMIT_MIB} MiB of memory")]
    OutOfMemory,
    #[display("wrote more than {OUTPUT_LIMIT_MIB} MiB of output")]
    TooMuchOutput,
    #[display("timed out after {} s", _0.as_secs_f64())]
    TimedOut(Duration),
}

impl Failure {
    /// From the message with which LLVM aborted.
    pub(super) fn of_fatal(reason: &str) -> Self {
        let after = |prefix| Some(reason.strip_prefix(prefix)?.trim_matches(['\'', '!', '\n']));
        let missing = after("Tried to execute an unknown external function: ")
            .or_else(|| after("Could not resolve external global address: "));
        if let Some(symbol) = missing {
            Self::Llvm(Error::NotFound(vec![symbol.to_owned()]))
        } else if let Some(name) = after("Code generator does not support intrinsic function ") {
            Self::Intrinsic(name.to_owned())
        } else {
            Self::Llvm(Error::other(format_args!("LLVM aborted: {reason}")))
        }
    }

    /// From a signal, and the last words of whichever runtime raised it.
    pub(super) fn of_signal(signal: i32, engine: Engine, stderr: &str, events: &[Event]) -> Self {
        let unresolved = events.iter().find_map(|event| match event {
            Event::Unresolved { symbols } => Some(symbols.clone()),
            _ => None,
        });
        let said = |words| signal == libc::SIGABRT && stderr.contains(words);
        // The interpreter prints an instruction that it lacks, then runs off the end of a function.
        let last_line = stderr.lines().last().unwrap_or_default();
        if let Some(symbols) = unresolved {
            Self::Llvm(Error::NotFound(symbols))
        } else if signal == libc::SIGXFSZ {
            Self::TooMuchOutput
        } else if said("has overflowed its stack") {
            Self::StackOverflow
        } else if said("std::bad_alloc") || said("LLVM ERROR: out of memory") {
            Self::OutOfMemory
        } else if engine == Engine::Interpreter && last_line.starts_with("  %") {
            Self::Instruction(last_line.trim().to_owned())
        } else {
            Self::Crashed(signal)
        }
    }

    /// A fixed word for scripts.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Llvm(Error::NotFound(_)) => "missing-symbol",
            Self::Llvm(Error::Duplicate(_)) => "duplicate-symbol",
            Self::Llvm(Error::Other(_)) => "llvm-error",
            Self::Intrinsic(_) | Self::Instruction(_) => "unsupported",
            Self::Crashed(_) | Self::StackOverflow => "crash",
            Self::OutOfMemory => "memory-limit",
            Self::TooMuchOutput => "output-limit",
            Self::TimedOut(_) => "timeout",
        }
    }

    /// Whether the engine could not take the program, rather than the program going wrong.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Llvm(_) | Self::Intrinsic(_) | Self::Instruction(_))
    }

    /// What to try next, when `engines` failed in this way.
    pub fn help(&self, engines: &[Engine]) -> Option<&'static str> {
        Some(match self {
            Self::Crashed(libc::SIGSEGV) if engines == [Engine::Interpreter] => {
                "if the program hands C a callback, as `qsort` takes, only a JIT can run it"
            }
            Self::Llvm(Error::NotFound(names)) if names.iter().all(|it| is_toolchains(it)) => {
                "a compiler's runtime or a native linker defines that, and no file of yours; \
                 compile without the feature that needs it, such as a sanitizer or profiling"
            }
            Self::Llvm(Error::NotFound(_)) => {
                "add the file that has the definition, or name its shared library in LD_PRELOAD"
            }
            Self::Llvm(Error::Duplicate(_)) => "keep one definition, or make one internal or weak",
            Self::Intrinsic(_) | Self::Instruction(_) => "a JIT can run it: try --engine lljit",
            Self::StackOverflow | Self::OutOfMemory => "look for a recursion that never ends",
            Self::TooMuchOutput => "look for a loop that never ends",
            Self::TimedOut(_) => "look for an endless loop, or allow longer with --timeout SECONDS",
            Self::Llvm(Error::Other(_)) | Self::Crashed(_) => return None,
        })
    }
}

/// C reserves such names.
fn is_toolchains(name: &str) -> bool {
    name.starts_with("__") || name.starts_with("_GLOBAL_") || name.starts_with("llvm_")
}

fn meaning(signal: i32) -> Option<&'static str> {
    Some(match signal {
        libc::SIGSEGV => "SIGSEGV (segmentation fault: a bad memory access)",
        libc::SIGBUS => "SIGBUS (a bad memory access)",
        libc::SIGFPE => "SIGFPE (integer division by zero, or its overflow)",
        libc::SIGILL => "SIGILL (an illegal instruction, such as `llvm.trap`)",
        libc::SIGTRAP => "SIGTRAP (a trap or a breakpoint)",
        libc::SIGABRT => "SIGABRT (`abort`, or a failed assertion)",
        libc::SIGKILL => "SIGKILL (killed from outside, perhaps for its memory)",
        _ => return None,
    })
}
