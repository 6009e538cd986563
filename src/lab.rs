//! `course lab`

use std::path::{Path, PathBuf};

use grader::lab::specimens;
use grader::verify::Proof;
use grader::{Lab, Part, Purpose, Settings, pipeline, survey, verify};
use serde_json::json;
use support::{Context, Result, progress};

use crate::exit::Exit;
use crate::output::Format;
use crate::{bundle, grading, import, output, replay};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Prove that the starter fails, each right solution passes and each mutant is caught
    Verify {
        /// The lab, such as 24
        lab: String,

        /// Generate other programs [default: the lab's own seed]
        #[arg(long, value_name = "N")]
        seed: Option<u64>,

        /// Instead, try every small change to the right solutions, or those with TEXT in their name
        #[arg(long, value_name = "TEXT", num_args = 0..)]
        mutate: Option<Vec<String>>,

        #[arg(long, value_enum, default_value_t = Format::Text)]
        format: Format,
    },

    /// Make a lab of a project and its own tests
    Import(import::Args),

    /// Make the zip that Gradescope builds an autograder from
    Bundle(bundle::Args),

    /// Build a lab's harness and precompiled headers now, so that no submission waits for them
    FillCache {
        /// The lab, such as 24
        lab: String,
    },

    /// Run one of a lab's programs on a built submission
    #[command(hide = true)]
    Host(Host),

    /// Compare the IR before and after a pass, as JSON on stdin asks
    #[command(hide = true)]
    Judge,

    /// Run one case in this process, where a debugger can see it
    #[command(hide = true, override_usage = "replay [OPTIONS] CASE")]
    Replay(replay::Args),
}

#[derive(Debug, clap::Parser)]
pub(crate) struct Host {
    #[arg(long)]
    code: Option<String>,
    library: PathBuf,
    #[arg(required = true)]
    command: Vec<String>,
}

impl Host {
    pub(crate) fn run(&self) -> Result<Exit> {
        let status = match self.code.as_deref() {
            Some(suite::CODE) => suite::serve(&self.library, &self.command),
            Some(pipeline::CODE) => pipeline::serve(&self.command),
            code => labs::host(code, &self.library, &self.command),
        };
        status.map(Exit::Program)
    }
}

impl Command {
    pub(crate) fn run(&self, course: Option<&Path>) -> Result<Exit> {
        match self {
            Self::Verify { lab, seed, mutate, format } => {
                let lab = labs::find(course, lab)?;
                let defaults = grading::settings(&lab)?;
                let settings =
                    Settings { seed: seed.unwrap_or(defaults.seed), hidden: true, ..defaults };
                match mutate {
                    Some(filters) => survey(&lab, settings, filters, *format),
                    None => verify(&lab, settings, *format),
                }
            }
            Self::Import(args) => args.run(course),
            Self::Bundle(args) => args.run(course),
            Self::FillCache { lab } => {
                let lab = labs::find(course, lab)?;
                grading::start(&lab, grading::settings(&lab)?)?.fill_cache().map(|()| Exit::Success)
            }
            Self::Host(host) => host.run(),
            Self::Judge => {
                let request = std::io::read_to_string(std::io::stdin()).or_input("read stdin")?;
                let request: passes::Request =
                    serde_json::from_str(&request).or_input("read JSON")?;
                output::print_json(&request.judge()).map(|()| Exit::Success)
            }
            Self::Replay(args) => args.run(course),
        }
    }
}

fn survey(lab: &Lab, settings: Settings, filters: &[String], format: Format) -> Result<Exit> {
    let mutants = survey::mutants(lab, filters)?;
    let bar = progress::bar("Trying mutants", mutants.len());
    let grader = grading::start(lab, Settings { purpose: Purpose::Survey, ..settings })?;
    let survey = survey::run(&grader, &mutants, || bar.inc(1))?;
    drop(bar);
    match format {
        Format::Text => output::print(survey.styled()),
        Format::Json => {
            output::print_json(&json!({ "version": 1, "lab": lab.manifest.id, "survey": survey }))
        }
    }?;
    Ok(Exit::success_if(survey.survivors().next().is_none()))
}

fn verify(lab: &Lab, settings: Settings, format: Format) -> Result<Exit> {
    let grader = grading::start(lab, settings)?;
    let prove = |part| {
        let specimens = specimens(lab, part)?;
        let bar = progress::bar("Grading", specimens.len());
        verify::grade_all(&grader, part, &specimens, || bar.inc(1))
    };
    let has_goals = lab.manifest.parts().contains(&Part::Bonus);
    let (proof, of_goals) =
        (prove(Part::Score)?, has_goals.then(|| prove(Part::Bonus)).transpose()?);
    let flaws: Vec<_> = [&proof].into_iter().chain(&of_goals).flat_map(Proof::flaws).collect();
    match format {
        Format::Text => {
            let goals = of_goals.map(|proof| format!("\nStretch goals\n\n{}", proof.styled()));
            output::print(proof.styled() + &goals.unwrap_or_default())
        }
        Format::Json => output::print_json(&json!({
            "version": 1,
            "lab": lab.manifest.id,
            "flaws": flaws,
            "starter_score": proof.report_on_starter().map(|report| report.score),
            "idle_tests": proof.idle_tests(),
            "specimens": proof.trials,
            "stretch_specimens": of_goals.map(|proof| proof.trials),
        })),
    }?;
    Ok(Exit::success_if(flaws.is_empty()))
}
