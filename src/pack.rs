//! `course pack`: the zip to hand in, tested as it will be graded.

use std::path::{Path, PathBuf};

use class::intake::{self, Refusal};
use grader::render::{self, Audience};
use grader::{Lab, Selection, Submission, working_copy};
use support::style::HEADING;
use support::text::{self, printable};
use support::{Context, Problem, Result, file, progress};

use crate::exit::Exit;
use crate::{grading, output};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The lab, such as 24 [default: that of the working copy around here]
    lab: Option<String>,

    /// The folder that holds src/ [default: the one around here, else the one in work/]
    dir: Option<PathBuf>,

    /// Where to write the zip [default: beside src/]
    #[arg(short, long, value_name = "FILE.zip")]
    output: Option<PathBuf>,
}

impl Args {
    pub fn run(&self, course: Option<&Path>) -> Result<Exit> {
        let lab = labs::find_here(course, self.lab.as_deref())?;
        let folder = self.folder(&lab)?;
        let zip = self
            .output
            .clone()
            .unwrap_or_else(|| folder.join(format!("{}.zip", lab.folder_name())));
        if zip.extension().is_none_or(|extension| extension != "zip") {
            return Err(Problem::input(format_args!("{} does not end in .zip", zip.display()))
                .help("a grader knows an archive by its name"));
        }
        let content = intake::pack(&Submission::read(&folder, lab.layout())?, lab.folder_name())?;
        file::write(&zip, content)?;

        let spinner = progress::spinner("Testing the zip");
        let packed = match intake::read(&zip, &lab) {
            Ok(intake) => intake.submission,
            Err(Refusal::Failed(problem)) => return Err(problem),
            Err(Refusal::Flagged(flag)) => {
                return Err(Problem::input(format_args!(
                    "{} would not be graded, as it is {flag}",
                    zip.display()
                )));
            }
        };
        let report = grading::start(&lab, grading::settings(&lab)?)?
            .grade(&packed, &Selection::default())?;
        drop(spinner);

        let files = printable(&text::list(packed.files().keys())).into_owned();
        output::print(render::terminal(&report, &Audience::Student { replay: None }))?;
        output::print(format_args!(
            "\n{HEADING}Hand in {}{HEADING:#}\n{}\n",
            printable(&zip.to_string_lossy()),
            text::wrap("", &format!("It holds {files}, and the score above is the zip's."))
        ))?;
        Ok(Exit::success_if(report.passed()))
    }

    fn folder(&self, lab: &Lab) -> Result<PathBuf> {
        let here = std::env::current_dir().or_machine("find the current directory")?;
        self.dir.clone().or_else(|| working_copy::find(lab, &here)).ok_or_else(|| {
            Problem::input("there is no working copy here to pack").help(format_args!(
                "name its folder, or make one with `course start {}`",
                lab.manifest.id
            ))
        })
    }
}
