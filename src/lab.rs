//! `course lab`

use std::path::{Path, PathBuf};

use grader::working_copy::Replay;
use grader::{Settings, verify};
use serde_json::json;
use support::style::FAINT;
use support::{Result, progress, text};

use crate::exit::Exit;
use crate::output::Format;
use crate::{bundle, caller, output};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Prove that the starter fails, each right solution passes and each mutant is caught
    Verify {
        /// The lab, such as 24
        lab: String,

        /// Generate other programs [default: the lab's own seed]
        #[arg(long, value_name = "N")]
        seed: Option<u64>,

        #[arg(long, value_enum, default_value_t = Format::Text)]
        format: Format,
    },

    /// Make the zip that Gradescope builds an autograder from
    Bundle(bundle::Args),

    /// Build a lab's harness and precompiled headers now, so that no submission waits for them
    FillCache {
        /// The lab, such as 24
        lab: String,
    },

    /// Run one of a lab's programs on a built submission
    #[command(hide = true)]
    Host {
        #[arg(long)]
        code: Option<String>,
        library: PathBuf,
        #[arg(required = true)]
        command: Vec<String>,
    },

    /// Run one case in this process, where a debugger can see it
    #[command(hide = true, override_usage = "replay [--seed N] CASE")]
    Replay {
        #[arg(hide = true)]
        lab: String,
        #[arg(hide = true)]
        library: PathBuf,
        /// As `course test` names it, such as jit.pbl/1/eager-O0
        case: String,
        #[arg(long, value_name = "N")]
        seed: Option<u64>,
    },
}

impl Command {
    pub fn run(&self, course: Option<&Path>) -> Result<Exit> {
        match self {
            Self::Verify { lab, seed, format } => verify(&labs::find(course, lab)?, *seed, *format),
            Self::Bundle(args) => args.run(course),
            Self::FillCache { lab } => {
                let lab = labs::find(course, lab)?;
                caller::grader(&lab, Settings::new(&lab)?)?.fill_cache().map(|()| Exit::Success)
            }
            Self::Host { code, library, command } => {
                labs::host(code.as_deref(), library, command).map(Exit::Program)
            }
            Self::Replay { lab, library, case, seed } => {
                let lab = labs::find(course, lab)?;
                let seed = seed.unwrap_or(lab.manifest.seed);
                let replay = Replay::enter(&lab, seed, case, &library.with_file_name("case"))?;
                output::tell(format_args!(
                    "{FAINT}{}{FAINT:#}\n\n",
                    text::printable(&replay.description)
                ));
                labs::host(lab.manifest.code.as_deref(), library, &replay.command)
                    .map(Exit::Program)
            }
        }
    }
}

fn verify(lab: &grader::Lab, seed: Option<u64>, format: Format) -> Result<Exit> {
    let specimens = lab.specimens()?;
    let defaults = Settings::new(lab)?;
    let settings = Settings { seed: seed.unwrap_or(defaults.seed), hidden: true, ..defaults };
    let bar = progress::bar("Grading", specimens.len());
    let proof = verify::grade_all(&caller::grader(lab, settings)?, specimens, || bar.inc(1))?;
    drop(bar);
    let flaws = proof.flaws();
    match format {
        Format::Text => output::print(proof.styled()),
        Format::Json => output::print_json(&json!({
            "version": 1,
            "lab": lab.manifest.id,
            "flaws": flaws,
            "idle_tests": proof.idle_tests(),
            "specimens": proof.trials,
        })),
    }?;
    Ok(Exit::success_if(flaws.is_empty()))
}
