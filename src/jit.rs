//! `course jit`: what each of LLVM's engines does with the user's own IR.

use std::collections::BTreeSet;
use std::os::fd::RawFd;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use clap::ValueEnum;
use engines::isolated::{Execution, Job, Source, Worker};
use engines::report::Comparison;
use engines::{Call, Engine, Options, Partition, View};
use support::{Context, Problem, Result, parallel, progress, text};

use crate::exit::Exit;
use crate::output;

/// The hidden subcommand that each engine runs in.
pub(crate) const WORKER: &str = "jit-worker";

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Modules as .ll or .bc files, or - for stdin
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Run on this engine; may be repeated [default: all four, or ORC's two for what only they do]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    engine: Vec<Engine>,

    /// Make this call, such as 'entry(5)'; may be repeated [default: main]
    #[arg(long)]
    call: Vec<Call>,

    /// Run this pipeline on each module first, such as 'default<O2>'
    #[arg(long, value_name = "PIPELINE")]
    passes: Option<String>,

    /// What the lazy JIT compiles at a function's first call
    #[arg(long, default_value = "function")]
    partition: Partition,

    /// The code generator's level, 0 to 3
    #[arg(long, value_name = "LEVEL", default_value = "0", value_parser = codegen)]
    codegen: u8,

    /// Show each engine's start-up, compile and run time
    #[arg(long)]
    time: bool,

    /// Compile here, and run the code in another process
    #[arg(long)]
    remote: bool,

    /// Compile on up to this many threads, and show which compiles what
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    threads: Option<u8>,

    /// Look closer; may be repeated
    #[arg(long, value_name = "WHAT", value_delimiter = ',', ignore_case = true)]
    show: Vec<View>,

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
enum Format {
    Text,
    Json,
    /// One self-contained page that steps through the run
    Html,
}

fn codegen(text: &str) -> Result<u8, &'static str> {
    text.parse().ok().filter(|level| *level <= 3).ok_or("the levels are 0, 1, 2 and 3")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.trim_end_matches('s').parse().ok();
    let limit = number.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    limit.filter(|limit| !limit.is_zero()).ok_or("give a positive number of seconds")
}

impl Args {
    pub(crate) fn run(self) -> Result<Exit> {
        let (engines, mut job) = (self.engines()?, self.job()?);
        let mut ran = self.run_engines(&engines, &job);
        if ran.is_err() && self.call.is_empty() {
            // What `course pebble emit` writes has an entry of another name.
            job.calls = vec![Call::new(pebble::ENTRY, [])];
            ran = self.run_engines(&engines, &job).or(ran);
        }
        let outcomes = ran?;
        let report = Comparison { outcomes: &outcomes, calls: &job.calls, timed: self.time };
        match self.format {
            Format::Text => output::print(report.text())?,
            Format::Json => output::print_json(&report.json())?,
            Format::Html => {
                let modules = text::some_of(outcomes[0].modules.iter().map(|it| &it.name), 4);
                let title = text::one_line(&format!("{} in {modules}", text::list(&job.calls)));
                output::print(drills::render::runs::page(&title, &outcomes))?;
            }
        }
        let problems = report.problems();
        for problem in &problems {
            output::tell(problem.styled());
        }
        if report.all_refused() {
            return Ok(Exit::BadInput);
        }
        Ok(Exit::success_if(problems.is_empty()))
    }

    fn job(&self) -> Result<Job> {
        let program = self.files[0].to_string_lossy().into_owned();
        let options = Options {
            codegen: self.codegen,
            partition: self.partition,
            command_line: [program].into_iter().chain(self.arguments.clone()).collect(),
            threads: self.threads.unwrap_or(0),
            views: self.views(),
            own_dylibs: false,
        };
        let sources = Source::read_all(&self.files)?;
        let calls =
            if self.call.is_empty() { vec![Call::new("main", [])] } else { self.call.clone() };
        Ok(Job { sources, passes: self.passes.clone(), calls, options, remote: self.remote })
    }

    fn views(&self) -> BTreeSet<View> {
        match self.format {
            Format::Html => {
                [View::Ir, View::Asm, View::Stubs, View::Links, View::References].into()
            }
            _ => self.show.iter().copied().collect(),
        }
    }

    fn engines(&self) -> Result<Vec<Engine>> {
        let needs_orc = self.remote || self.threads.is_some() || !self.views().is_empty();
        let can = |engine: &Engine| !needs_orc || engine.is_orc();
        if let Some(engine) = self.engine.iter().filter(|engine| !can(engine)).min() {
            let cause = format!("{engine} has no --remote, --threads, --show or --format html");
            return Err(Problem::input(cause).help("those are ORC's: use --engine lljit,lazy"));
        }
        let is_wanted = |engine: &Engine| self.engine.is_empty() || self.engine.contains(engine);
        Ok(Engine::ALL.into_iter().filter(can).filter(is_wanted).collect())
    }

    fn run_engines(&self, engines: &[Engine], job: &Job) -> Result<Vec<Execution>> {
        let worker = worker(self.timeout)?;
        if let [engine] = *engines {
            return Ok(vec![worker.run(engine, job, Stdio::inherit())?]);
        }
        let _spinner = progress::spinner("running the engines");
        // Timed, they run one at a time, so that none slows another.
        let at_once = if self.time { 1 } else { engines.len() };
        let run = |&engine: &Engine| worker.run(engine, job, Stdio::null());
        parallel::map(at_once, engines, run).into_iter().collect()
    }
}

pub(crate) fn worker(timeout: Duration) -> Result<Worker> {
    let program = std::env::current_exe().or_machine("find this program's own file")?;
    Ok(Worker { program, arguments: vec![WORKER.into()], timeout })
}

#[derive(Debug, clap::Args)]
pub(crate) struct WorkerArgs {
    channel: RawFd,
}

impl WorkerArgs {
    pub(crate) fn run(self) -> Result<Exit> {
        let channel = contain::inherited(self.channel).or_input("open the channel")?;
        engines::isolated::serve(channel, &pebble_runtime::symbols())
    }
}
