//! `course lab replay`, which a working copy's `build/replay` runs.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use cxx::sanitizer::{self, Detail};
use grader::Lab;
use grader::working_copy::{Replay, command_in_the_open};
use support::style::FAINT;
use support::{Context, Problem, Result, text};

use crate::caller::Course;
use crate::exit::Exit;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(hide = true)]
    lab: String,
    #[arg(hide = true)]
    library: PathBuf,

    /// As `course test` names it, such as jit.pbl/1/eager-O0
    case: String,

    /// The seed that `course test` was given
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Take only these steps of a generated history, such as 1,4-6
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = places)]
    steps: Option<Vec<Vec<usize>>>,

    /// Have the sanitizers record whole stacks, also inside LLVM. This is slow
    #[arg(long)]
    sanitize: bool,
}

impl Args {
    pub fn run(&self, course: Option<&Path>) -> Result<Exit> {
        let lab = labs::find(course, &self.lab)?;
        if self.sanitize {
            return Err(restart_in_full_detail(&lab)?);
        }
        let (seed, kept) =
            (self.seed.unwrap_or(lab.manifest.seed), self.steps.as_ref().map(|it| it.concat()));
        let folder = self.library.with_file_name("case");
        let test = self.case.split('/').next();
        let has_it = |lab: &&Lab| lab.manifest.tests.iter().any(|it| Some(&*it.name) == test);
        let lab = lab.stretch().filter(has_it).unwrap_or(&lab);
        let replay = Replay::enter_steps(lab, seed, &self.case, kept.as_deref(), &folder)?;
        output::tell(format_args!("{FAINT}{}{FAINT:#}\n\n", text::printable(&replay.description)));
        if let Some(mut command) =
            command_in_the_open(lab, &Course, seed, &self.case, &self.library)?
        {
            return Err(Problem::machine(format!("cannot run the case: {}", command.exec())));
        }
        labs::host(lab.manifest.code.as_deref(), &self.library, &replay.command).map(Exit::Program)
    }
}

/// The sanitizers read their options once, as a program starts. Returns only if that fails.
fn restart_in_full_detail(lab: &Lab) -> Result<Problem> {
    let compiler = lab.compiler()?;
    let not_asked = || {
        Problem::input("this lab is built without sanitizers")
            .help(format!("its author can add {} to `build.flags`", sanitizer::FLAG))
    };
    let sanitizers =
        compiler.sanitizers.clone().ok_or_else(not_asked)?.or_machine("use the sanitizers")?;
    let error = Command::new(std::env::current_exe().or_machine("find this program")?)
        .args(std::env::args_os().skip(1).filter(|argument| argument != "--sanitize"))
        .envs(sanitizers.environment(Detail::Full, compiler.symbolizer().ok().as_deref()))
        .exec();
    Ok(Problem::machine(format!("cannot start again: {error}")))
}

/// From 0, of the steps `N` or `N-M`, which count from 1.
fn places(text: &str) -> Result<Vec<usize>, String> {
    let number =
        |text: &str| text.parse::<std::num::NonZeroU16>().map_err(|error| error.to_string());
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Ok((usize::from(number(first)?.get()) - 1..number(last)?.get().into()).collect())
}
