//! The command line. Each subcommand has a file that parses, calls and prints.

#![forbid(unsafe_code)]

mod bundle;
mod control;
mod doctor;
mod drill;
mod edition;
mod exit;
mod grade;
mod grading;
mod import;
mod jit;
mod lab;
mod manual;
pub mod output;
mod pack;
mod paper;
mod pebble;
mod practice;
mod quiz;
mod refine;
mod replay;
mod screen;
mod snapshots;
mod start;
mod test;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Parser, Subcommand};
use support::{Result, program, text};

use crate::exit::Exit;

/// The heading of the options that a student can skip.
const STAFF: &str = "For instructors";

const ABOUT: &str = "\
Drills and lab tests for an LLVM compilers course, checked by the real JIT

  To revise:         course drill jit-compile-set --seed 2
  To test a lab:     course test 24
  As an instructor:  course snapshots review, and course grade";

#[derive(Debug, Parser)]
#[command(name = "course", about = ABOUT, version, max_term_width = 100)]
struct Cli {
    /// Read labs/, quizzes/ and snapshots/ from this folder
    #[arg(long, global = true, value_name = "DIR", env = "COURSE_DIR", display_order = 900)]
    course: Option<PathBuf>,

    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Answer a random question whose key comes from the real JITs
    Drill(drill::Args),
    /// Revise with questions that are picked for your weak spots
    Practice(practice::Args),
    /// Make a working copy of a lab
    Start(start::Args),
    /// Build your solution to a lab, and test it
    Test(test::Args),
    /// Zip your solution to hand in, and test the zip
    Pack(pack::Args),
    /// Take a chapter's quiz, or export it as flashcards
    Quiz(quiz::Args),
    /// Compile and run programs in Pebble, the course's language
    #[command(subcommand)]
    Pebble(pebble::Command),
    /// Show what each of LLVM's engines compiles and returns for .ll or .bc files
    Jit(jit::Args),
    #[command(name = jit::WORKER, hide = true)]
    JitWorker(jit::WorkerArgs),
    /// Look for an input on which a rewrite of LLVM IR is wrong
    Refine(refine::Args),
    Doctor(doctor::Doctor),
    /// Grade a whole class, from the LMS download to the gradebook
    Grade(grade::Args),
    /// Check or package a lab, as its author
    #[command(subcommand)]
    Lab(lab::Command),
    /// Review every change to what students see or are graded on
    #[command(subcommand)]
    Snapshots(snapshots::Command),
    /// Write the tree to give to students: no solution, hidden test or history
    Edition(edition::Args),
    Completions(manual::Completions),
    Man(manual::Man),
}

impl Cli {
    fn run(self) -> Result<Exit> {
        let course = self.course.as_deref();
        match self.command {
            Command::Drill(args) => args.run(),
            Command::Practice(args) => args.run(course),
            Command::Start(args) => args.run(course),
            Command::Test(args) => args.run(course),
            Command::Pack(args) => args.run(course),
            Command::Grade(args) => args.run(course),
            Command::Lab(command) => command.run(course),
            Command::Quiz(args) => args.run(course),
            Command::Pebble(command) => command.run(),
            Command::Jit(args) => args.run(),
            Command::JitWorker(args) => args.run(),
            Command::Refine(args) => args.run(),
            Command::Snapshots(command) => command.run(course),
            Command::Edition(args) => args.run(course),
            Command::Doctor(command) => command.run(course),
            Command::Completions(command) => command.run(),
            Command::Man(command) => command.run(),
        }
    }
}

/// What a command that we suggest needs at its end to use `course` again. The launcher names its
/// own checkout in the environment, so that one needs nothing.
fn course_flag(course: &Path) -> String {
    match std::env::var_os("COURSE_DIR").is_some_and(|implied| implied == course) {
        true => String::new(),
        false => format!(" --course {}", text::command([course.to_string_lossy()])),
    }
}

/// The command line to suggest for another step on the same course folder.
fn next_step(course: Option<&Path>, arguments: &str) -> String {
    program::command(format_args!("{arguments}{}", course.map(course_flag).unwrap_or_default()))
}

/// Runs one command line, the program's name first, and returns its exit code.
pub fn run(arguments: Vec<OsString>) -> u8 {
    contain::serve(run);
    // Describing all the commands would be a twentieth of a case's time.
    let exit = match &arguments[..] {
        [_, lab, host, ..] if lab == "lab" && host == "host" => {
            lab::Host::parse_from(&arguments[2..]).run()
        }
        _ => Cli::parse_from(arguments).run(),
    };
    let exit = exit.unwrap_or_else(|problem| {
        output::tell(problem.styled());
        problem.blame.into()
    });
    exit.code()
}
