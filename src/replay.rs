//! `course lab replay`, which a working copy's `build/replay` runs.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use cxx::sanitizer::Detail;
use grader::working_copy::Replay;
use support::style::FAINT;
use support::{Problem, Result, text};

use crate::exit::Exit;
use crate::output;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[arg(hide = true)]
    lab: String,
    #[arg(hide = true)]
    product: PathBuf,

    /// As `course test` names it, such as jit.pbl/1/eager-O0
    case: String,

    /// The seed that `course test` was given
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Take only these steps of a generated history, such as 1,4-6
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = places)]
    steps: Option<Vec<Vec<usize>>>,

    /// Give a pass only the function that a report has shrunk its input to
    #[arg(long, value_name = "WAY", value_delimiter = '.')]
    shrunk: Option<Vec<usize>>,

    /// Have the sanitizers record whole stacks, also inside LLVM. This is slow
    #[arg(long)]
    sanitize: bool,
}

impl Args {
    pub(crate) fn run(&self, course: Option<&Path>) -> Result<Exit> {
        let lab = labs::find(course, &self.lab)?;
        let replay = Replay {
            lab: &lab,
            product: &self.product,
            case: &self.case,
            seed: self.seed.unwrap_or(lab.manifest.seed),
            kept: self.steps.as_ref().map(|runs| runs.concat()),
            shrunk: self.shrunk.clone(),
            detail: if self.sanitize { Detail::Full } else { Detail::Quick },
        };
        let (mut command, description) = replay.set_up()?;
        output::tell(format_args!("{FAINT}{}{FAINT:#}\n\n", text::printable(&description)));
        Err(Problem::machine(format!("cannot run the case: {}", command.exec())))
    }
}

/// From 0, of the steps `N` or `N-M`, which count from 1.
fn places(text: &str) -> Result<Vec<usize>, String> {
    let number =
        |text: &str| text.parse::<std::num::NonZeroU16>().map_err(|error| error.to_string());
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Ok((usize::from(number(first)?.get()) - 1..number(last)?.get().into()).collect())
}
