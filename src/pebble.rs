//! `course pebble`: compile and run Pebble programs.

use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{self, ExitStatus};

use pebble::{Level, Linking, Program, Source};
use support::{Context, Problem, Result};

use crate::exit::Exit;
use crate::output;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Compile a program to native code and run it
    Run(Input),
    /// Make a native executable
    Build {
        #[command(flatten)]
        input: Input,
        /// Where to write it [default: the program's name, without .pbl, in this folder]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Show a program as LLVM IR or as PIR
    Emit {
        #[command(flatten)]
        input: Input,
        /// Show PIR, the typed form that comes before LLVM IR
        #[arg(long)]
        pir: bool,
    },
    /// Run a program or a REPL in a JIT, as Lab 24.2's pebble-jit does
    Jit(pebble_jit::Args),
}

#[derive(Debug, clap::Args)]
pub(crate) struct Input {
    /// The .pbl file
    program: PathBuf,
    /// Optimize: -O0, -O1 or -O2
    #[arg(short = 'O', value_name = "LEVEL", default_value_t)]
    level: Level,
}

impl Command {
    pub(crate) fn run(&self) -> Result<Exit> {
        match self {
            Self::Run(input) => input.compile(|program| execute(program, input.level)),
            Self::Build { input, output } => input.compile(|program| {
                let executable = input.executable(output.as_deref())?;
                pebble::build_executable(program, input.level, &executable).map(|()| Exit::Success)
            }),
            Self::Emit { input, pir } => input.compile(|program| {
                let text = match pir {
                    true => program.to_string(),
                    false => pebble::compile(program, Linking::Jit, input.level)?.text(),
                };
                output::print(text).map(|()| Exit::Success)
            }),
            Self::Jit(args) => {
                Ok(Exit::Program(pebble_jit::main(args, pebble_jit::EngineSession::create)))
            }
        }
    }
}

impl Input {
    fn compile(&self, then: impl FnOnce(&Program) -> Result<Exit>) -> Result<Exit> {
        match pebble::check(&Source::read(&self.program)?) {
            Ok(program) => then(&program),
            Err(diagnostics) => {
                output::tell(diagnostics);
                Ok(Exit::Wrong)
            }
        }
    }

    fn executable(&self, chosen: Option<&Path>) -> Result<PathBuf> {
        let path = chosen.unwrap_or(Path::new(self.program.file_stem().unwrap_or_default()));
        if path.canonicalize().is_ok_and(|path| self.program.canonicalize().ok() == Some(path)) {
            return Err(Problem::input(format!("{} is the program's source", path.display()))
                .help("name another file with `-o`"));
        }
        Ok(path.to_owned())
    }
}

fn execute(program: &Program, level: Level) -> Result<Exit> {
    let folder = tempfile::tempdir().or_machine("make a temporary folder")?;
    let executable = folder.path().join("program");
    pebble::build_executable(program, level, &executable)?;
    let mut child = process::Command::new(executable).spawn().or_machine("start the program")?;
    // Removed while the program runs, so that Ctrl-C leaves nothing behind.
    drop(folder);
    child.wait().or_machine("wait for the program").map(exit_like)
}

/// A signal becomes the status that a shell would report for it.
fn exit_like(status: ExitStatus) -> Exit {
    if status.signal() == Some(contain::Signal::SEGV.0) {
        let problem = Problem::input("the program crashed with a segmentation fault")
            .help("look for endless recursion, or a wrong `extern` declaration");
        output::tell(problem.styled());
    }
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    Exit::Program(code.unwrap_or_default() as u8)
}
