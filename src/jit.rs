//! `course jit`: what each of LLVM's engines does with the user's own IR.

use std::os::fd::RawFd;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use clap::ValueEnum;
use engines::isolated::{Execution, Job, Source, Worker};
use engines::report::Comparison;
use engines::{Call, CodeGen, Engine, Options, Partition};
use support::{Context, Result, progress};

use crate::exit::Exit;
use crate::output::{self, Format};

/// The hidden subcommand that each engine runs in.
pub const WORKER: &str = "jit-worker";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Modules as .ll or .bc files, or - for stdin
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Run on this engine; may be repeated [default: all four]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    engine: Vec<EngineName>,

    /// Make this call, such as 'entry(5)'; may be repeated
    #[arg(long, default_value = "main")]
    call: Vec<Call>,

    /// Run this pipeline on each module first, such as 'default<O2>'
    #[arg(long, value_name = "PIPELINE")]
    passes: Option<String>,

    /// What the lazy JIT compiles at a function's first call
    #[arg(long, default_value = "function")]
    partition: PartitionName,

    /// The code generator's level, 0 to 3
    #[arg(long, value_name = "LEVEL", default_value = "0", value_parser = codegen)]
    codegen: CodeGen,

    /// Comparison each engine's start-up, compile and run time
    #[arg(long)]
    time: bool,

    /// Stop an engine after this long
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,

    /// How to print the result
    #[arg(long, default_value = "text")]
    format: Format,

    /// Arguments for a main that takes argc and argv
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum EngineName {
    #[value(alias = "interp")]
    Interpreter,
    Mcjit,
    #[value(aliases = ["orc", "eager"])]
    Lljit,
    #[value(aliases = ["orc-lazy", "lllazyjit"])]
    Lazy,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum PartitionName {
    #[value(alias = "per-function")]
    Function,
    WholeModule,
}

fn codegen(text: &str) -> Result<CodeGen, &'static str> {
    let levels = [CodeGen::None, CodeGen::Less, CodeGen::Default, CodeGen::Aggressive];
    let level = text.parse().ok().and_then(|level: usize| levels.get(level).copied());
    level.ok_or("the levels are 0, 1, 2 and 3")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.trim_end_matches('s').parse().ok();
    let limit = number.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    limit.filter(|limit| !limit.is_zero()).ok_or("give a positive number of seconds")
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let outcomes = self.run_engines(&self.job()?)?;
        let report = Comparison { outcomes: &outcomes, calls: &self.call, timed: self.time };
        match self.format {
            Format::Text => output::print(report.text())?,
            Format::Json => output::print_json(&report.json())?,
        }
        let problems = report.problems();
        problems.iter().for_each(|problem| output::tell(problem.styled()));
        Ok(if report.all_refused() {
            Exit::BadInput
        } else {
            Exit::success_if(problems.is_empty())
        })
    }

    fn job(&self) -> Result<Job> {
        let program = self.files[0].to_string_lossy().into_owned();
        let options = Options {
            codegen: self.codegen,
            partition: match self.partition {
                PartitionName::Function => Partition::Function,
                PartitionName::WholeModule => Partition::WholeModule,
            },
            command_line: [program].into_iter().chain(self.arguments.clone()).collect(),
        };
        let sources = Source::read_all(&self.files)?;
        Ok(Job { sources, passes: self.passes.clone(), calls: self.call.clone(), options })
    }

    fn run_engines(&self, job: &Job) -> Result<Vec<Execution>> {
        let wanted = |name| self.engine.is_empty() || self.engine.contains(name);
        let named = EngineName::value_variants().iter().zip(Engine::ALL);
        let engines: Vec<_> = named.filter(|(name, _)| wanted(name)).map(|(_, it)| it).collect();
        let worker = worker(self.timeout)?;
        if let [engine] = engines[..] {
            return Ok(vec![worker.run(engine, job, Stdio::inherit())?]);
        }
        let _spinner = progress::spinner("running the engines");
        if self.time {
            // One at a time, so that none slows another.
            engines.iter().map(|&engine| worker.run(engine, job, Stdio::null())).collect()
        } else {
            worker.run_together(&engines, job)
        }
    }
}

pub fn worker(timeout: Duration) -> Result<Worker> {
    let program = std::env::current_exe().or_machine("find this program's own file")?;
    Ok(Worker { program, arguments: vec![WORKER.into()], timeout })
}

#[derive(Debug, clap::Args)]
pub struct WorkerArgs {
    channel: RawFd,
}

impl WorkerArgs {
    pub fn run(self) -> Result<Exit> {
        engines::isolated::serve_on(contain::inherited(self.channel).or_input("open the channel")?)
    }
}
