//! `pebble-jit`: runs a Pebble program, or a REPL, on any [`Session`], ours or a student's.

mod input;
mod repl;
mod session;

use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};

pub use engines::Ir;
use pebble::pir::Program;
use pebble::{Diagnostics, Level, Linking, Source};
use support::text::printable;
use support::{Blame, Problem};

pub use crate::session::{EngineSession, Options, Session};

#[derive(Debug, Clone, clap::Args)]
#[command(args_override_self = true)]
pub struct Args {
    /// Compile each function at its first call
    #[arg(long)]
    pub lazy: bool,

    /// Optimize: -O0, -O1 or -O2
    #[arg(short = 'O', value_name = "LEVEL", default_value_t)]
    pub level: Level,

    /// Name each function on stderr as it is compiled
    #[arg(long)]
    pub jit_trace: bool,

    /// Count the compiled functions on stderr at exit
    #[arg(long)]
    pub jit_stats: bool,

    /// Read declarations, statements and expressions from stdin
    #[arg(long, conflicts_with = "program")]
    pub repl: bool,

    /// The .pbl file to run
    #[arg(required_unless_present = "repl")]
    pub program: Option<PathBuf>,
}

/// Does all that `args` ask, and returns the exit status. A trap does not return.
pub fn main<S: Session>(args: &Args, create: impl FnOnce(Options) -> Result<S, String>) -> u8 {
    let status = || {
        let program = args.program.as_deref().map(load).transpose()?;
        let options = Options { lazy: args.lazy, trace: args.jit_trace };
        let mut session = create(options).map_err(Failure::Session)?;
        let status = match &program {
            Some(program) => run(&mut session, program, args.level),
            None => repl::converse(&mut session, args.level).map(|()| 0),
        };
        let status = status.unwrap_or_else(Failure::report);
        if args.jit_stats {
            tell(format_args!(
                "pebble-jit: compiled {} function(s)\n",
                session.compiled_functions()
            ));
        }
        Ok(status)
    };
    status().unwrap_or_else(Failure::report)
}

fn load(path: &Path) -> Result<Program, Failure> {
    pebble::check(&Source::read(path)?).map_err(Failure::Compile)
}

/// The program's result, modulo 256.
fn run(session: &mut impl Session, program: &Program, level: Level) -> Result<u8, Failure> {
    let module = pebble::compile(program, Linking::Jit, level)?;
    session.run(module, pebble::ENTRY).map(|result| result as u8).map_err(Failure::Session)
}

enum Failure {
    Compile(Diagnostics),
    Session(String),
    Other(Problem),
}

impl Failure {
    /// Says what went wrong, and gives the exit status for it.
    fn report(self) -> u8 {
        let (message, status) = match self {
            Self::Compile(diagnostics) => (diagnostics.to_string(), 1),
            Self::Session(why) => {
                (format!("pebble-jit: error: {}\n", printable(why.trim_end())), 1)
            }
            Self::Other(problem) => {
                (problem.styled(), if problem.blame == Blame::Input { 2 } else { 3 })
            }
        };
        tell(message);
        status
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Other(problem)
    }
}

/// Writes to stderr, whose own failure has nowhere to be reported.
fn tell(styled: impl Display) {
    let _ = anstream::stderr().write_all(styled.to_string().as_bytes());
}
