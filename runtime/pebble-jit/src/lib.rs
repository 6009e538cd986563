//! `pebble-jit`: runs a Pebble program, or a REPL, on any [`Session`], ours or a student's.

mod input;
mod repl;
mod session;

use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};

use derive_more::From;
pub use engines::Ir;
use pebble::{Diagnostics, Level, Linking, Program, Source};
use support::text::{self, printable};
use support::{Blame, Context, Problem};

pub use crate::session::{EngineSession, Options, Session};

const IR_MIB: u64 = 16;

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

    /// The .pbl file to run, or a .ll or .bc file that defines `pebble_main` or `main`
    #[arg(required_unless_present = "repl")]
    pub program: Option<PathBuf>,
}

/// Does all that `args` ask, and returns the exit status. A trap does not return.
pub fn main<S: Session>(args: &Args, create: impl FnOnce(Options) -> Result<S, String>) -> u8 {
    drive(args, create).unwrap_or_else(Failure::report)
}

/// Reports a failure of the session's run itself, since the count comes after that.
fn drive<S: Session>(
    args: &Args,
    create: impl FnOnce(Options) -> Result<S, String>,
) -> Result<u8, Failure> {
    let program = args.program.as_deref().map(|path| load(path, args.level)).transpose()?;
    let options = Options { lazy: args.lazy, trace: args.jit_trace };
    let mut session = create(options).map_err(Failure::Session)?;
    let status = match program {
        Some(Loaded::Pebble(program)) => run(&mut session, &program, args.level),
        Some(Loaded::Ir(module, entry)) => {
            session.run(module, entry).map(|result| result as u8).map_err(Failure::Session)
        }
        None => repl::converse(&mut session, args).map(|()| 0),
    };
    let status = status.unwrap_or_else(Failure::report);
    if args.jit_stats {
        tell(format_args!("pebble-jit: compiled {} function(s)\n", session.compiled_functions()));
    }
    Ok(status)
}

enum Loaded {
    Pebble(Program),
    /// With the name of its entry.
    Ir(Ir, &'static str),
}

fn load(path: &Path, level: Level) -> Result<Loaded, Failure> {
    if path.extension().is_none_or(|extension| extension != "ll" && extension != "bc") {
        return pebble::check(&Source::read(path)?).map(Loaded::Pebble).map_err(Failure::Compile);
    }
    let (name, action) = (path.to_string_lossy(), format!("read {}", path.display()));
    let bytes = text::read_file(path, IR_MIB)?;
    let source = text::decode_if_text(&bytes).map_or(bytes, String::into_bytes);
    let mut module = Ir::parse(&name, &source).or_input(&action)?;
    level.optimize(&mut module)?;
    let has = |entry| module.with(|module| module.get_function(entry).is_some());
    let entry = if has("main") && !has(pebble::ENTRY) { "main" } else { pebble::ENTRY };
    Ok(Loaded::Ir(module, entry))
}

/// The program's result, modulo 256.
fn run(session: &mut impl Session, program: &Program, level: Level) -> Result<u8, Failure> {
    let module = pebble::compile(program, Linking::Jit, level)?;
    session.run(module, pebble::ENTRY).map(|result| result as u8).map_err(Failure::Session)
}

#[derive(From)]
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

/// Writes to stderr, whose own failure has nowhere to be reported.
fn tell(styled: impl Display) {
    let _ = anstream::stderr().write_all(styled.to_string().as_bytes());
}
