//! `course pack`: the zip to hand in, tested as it will be graded.

use std::path::{Path, PathBuf};

use class::intake::{self, Refusal, Wanted};
use grader::render::{self, Audience};
use grader::{Files, Lab, Selection, Submission, working_copy};
use support::style::{HEADING, WARNING};
use support::text::{self, printable};
use support::{Context, Problem, Result, file, progress};

use crate::exit::Exit;
use crate::{grading, output};

/// An upload may be 64 MiB in all.
const PAPER_MIB: u64 = 24;
const MOST_NAMED: usize = 20;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The lab, such as 24 [default: that of the working copy around here]
    lab: Option<String>,

    /// The folder that holds src/ [default: the one around here, else the one in work/]
    dir: Option<PathBuf>,

    /// Where to write the zip [default: beside src/]
    #[arg(short, long, value_name = "FILE.zip")]
    output: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(&self, course: Option<&Path>) -> Result<Exit> {
        let lab = labs::find_here(course, self.lab.as_deref())?;
        let folder = self.folder(&lab)?;
        let beside = || folder.join(format!("{}.zip", lab.folder_name()));
        let zip = self.output.clone().unwrap_or_else(beside);
        if zip.extension().is_none_or(|extension| extension != "zip") {
            return Err(Problem::input(format_args!("{} does not end in .zip", zip.display()))
                .help("a grader knows an archive by its name"));
        }
        let contents = Contents::of(&lab, &folder, &zip)?;
        file::write(&zip, file::zip(contents.files.clone().inside(lab.folder_name()))?)?;

        let spinner = progress::spinner("Testing the zip");
        let packed = match intake::read(&zip, &lab) {
            Ok(intake) => intake.submission,
            Err(Refusal::Failed(problem)) => return Err(problem),
            Err(Refusal::Flagged(flag)) => {
                let cause = format!("{} would not be graded, as it is {flag}", zip.display());
                return Err(Problem::input(cause));
            }
        };
        let report = grading::start(&lab, grading::settings(&lab)?)?
            .grade(&packed, &Selection::default())?;
        drop(spinner);

        output::print(render::terminal(&report, &Audience::Student { replay: None }))?;
        let zip = printable(&zip.to_string_lossy()).into_owned();
        output::print(format_args!("\n{HEADING}Hand in {zip}{HEADING:#}\n{}", contents.styled()))?;
        Ok(Exit::success_if(report.passed()))
    }

    fn folder(&self, lab: &Lab) -> Result<PathBuf> {
        let here = std::env::current_dir().or_machine("find the current directory")?;
        self.dir.clone().or_else(|| working_copy::find(lab, &here)).ok_or_else(|| {
            let id = &lab.manifest.id;
            Problem::input("there is no working copy here to pack")
                .help(format!("name its folder, or make one with `course start {id}`"))
        })
    }
}

/// What of a working copy is handed in, and what is not.
struct Contents {
    files: Files,
    /// The files that the lab marks by hand and the student has not written.
    missing: Vec<String>,
    left_out: Vec<String>,
}

impl Contents {
    fn of(lab: &Lab, folder: &Path, zip: &Path) -> Result<Self> {
        let mut files = Submission::read(folder, lab.layout())?.files().clone();
        let (mut left_out, mut missing) = (working_copy::own_files(lab, folder)?, Vec::new());
        let wanted = Wanted::of(lab);
        for name in wanted.names() {
            let Some(found) = wanted.matches(name, left_out.iter()).first().map(|it| (*it).clone())
            else {
                missing.push(name.clone());
                continue;
            };
            files.insert(name.clone(), text::read_file(&folder.join(&found), PAPER_MIB)?);
            left_out.retain(|it| *it != found);
        }
        let own_zip = zip.file_name().unwrap_or_default();
        left_out.retain(|name| !files.contains_key(name) && own_zip != name.as_str());
        Ok(Self { files, missing, left_out })
    }

    fn styled(&self) -> String {
        let line = |prose: String| text::wrap("", &printable(&prose)) + "\n";
        let files = text::list(self.files.keys());
        let mut told = line(format!("It holds {files}, and the score above is the zip's."));
        if !self.left_out.is_empty() {
            told += &line(format!("It leaves out {}.", text::some_of(&self.left_out, MOST_NAMED)));
        }
        if !self.missing.is_empty() {
            let missing =
                line(format!("Missing, and marked by hand: {}.", text::list(&self.missing)));
            told += &format!("{WARNING}{}{WARNING:#}\n", missing.trim_end());
        }
        told
    }
}
