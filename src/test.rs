//! `course test`

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use class::intake::{self, Refusal};
use grader::render::{self, Audience};
use grader::working_copy::{self, Watcher};
use grader::{Event, Grader, Lab, Report, Selection, Settings, Submission};
use support::progress::{self, ProgressBar};
use support::style::{FAINT, NOTE};
use support::{Context, Problem, Result, program, text};

use crate::caller;
use crate::exit::Exit;
use crate::output::{self, warn};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The lab, such as 24
    lab: String,

    /// The folder that holds src/, or a zip of it [default: the one around here, else the one in work/]
    dir: Option<PathBuf>,

    /// Test the reference solution
    #[arg(long, conflicts_with = "dir")]
    solution: bool,

    /// Run the command-line tests on a program that you built yourself
    #[arg(long, value_name = "PATH", conflicts_with_all = ["dir", "solution", "watch"])]
    bin: Option<PathBuf>,

    /// Run only the tests with this label or requirement
    #[arg(long, value_name = "LABEL")]
    label: Vec<String>,

    /// Run only the tests with this in their name
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,

    /// Generate other programs [default: the lab's own seed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Test again at each save
    #[arg(long, conflicts_with = "solution")]
    watch: bool,

    /// Run this many processes at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    jobs: Option<u8>,

    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Junit,
    Gradescope,
}

/// What is tested.
enum Subject {
    Folder(PathBuf),
    /// Anything else that a student might hand in, read as `course grade` would.
    Upload(PathBuf),
    Solution,
    Starter,
    Executable(PathBuf),
}

impl Args {
    pub fn run(&self, course: Option<&Path>) -> Result<Exit> {
        let lab = labs::find(course, &self.lab)?;
        let subject = self.subject(&lab)?;
        let defaults = Settings::new(&lab)?;
        let settings = Settings {
            jobs: self.jobs.map_or(defaults.jobs, usize::from),
            seed: self.seed.unwrap_or(defaults.seed),
            // Gradescope itself holds hidden tests back until grades are published.
            hidden: self.solution || self.format == Format::Gradescope,
            selection: Selection { filters: self.filter.clone(), labels: self.label.clone() },
            ..defaults
        };
        let run = Run { args: self, lab: &lab, grader: caller::grader(&lab, settings)? };
        match (&subject, self.watch) {
            (Subject::Folder(folder), true) => run.watch(folder),
            (_, true) => {
                Err(Problem::input("there is no working copy to watch").help(how_to_begin(&lab)))
            }
            (_, false) => run.once(&subject),
        }
    }

    fn subject(&self, lab: &Lab) -> Result<Subject> {
        if let Some(path) = &self.bin {
            return executable(path).map(Subject::Executable);
        }
        if let Some(path) = self.dir.clone() {
            // A working copy is trusted: its links are followed, and a build is left in it.
            let is_own = path.join("src").is_dir() && self.format != Format::Gradescope;
            return Ok(if is_own { Subject::Folder(path) } else { Subject::Upload(path) });
        }
        if self.solution {
            return Ok(Subject::Solution);
        }
        let here = std::env::current_dir().or_machine("find the current directory")?;
        let found = working_copy::find(lab, &here).map(|folder| match folder.strip_prefix(&here) {
            Ok(relative) => Path::new(".").join(relative),
            Err(_) => folder,
        });
        Ok(found.map_or(Subject::Starter, Subject::Folder))
    }
}

struct Run<'a> {
    args: &'a Args,
    lab: &'a Lab,
    grader: Grader<'a>,
}

impl Run<'_> {
    fn once(&self, subject: &Subject) -> Result<Exit> {
        let spinner = progress::spinner("Testing");
        let observer = |event| show(&spinner, event);
        let (submission, products) = match subject {
            Subject::Executable(path) => {
                let report = self.grader.test_executable(path, &observer)?;
                drop(spinner);
                return self.print(&report, None);
            }
            Subject::Folder(folder) => {
                (Submission::read(folder, self.lab)?, working_copy::products_folder(folder))
            }
            Subject::Upload(path) => (self.receive(path)?, self.grader.scratch_folder("upload")),
            Subject::Solution => (self.lab.reference()?, self.grader.scratch_folder("solution")),
            Subject::Starter => (self.lab.starter()?, self.grader.scratch_folder("starter")),
        };
        let built = self.grader.make(&submission, &observer)?;
        let replay =
            built.as_ref().ok().map(|built| self.grader.leave_products(built.path(), &products));
        let report = self.grader.examine(&built, &observer)?;
        drop(spinner);

        // A folder that cannot be written to is still tested.
        let replay = replay.and_then(|left| left.inspect_err(|problem| warn(&problem.cause)).ok());
        if !report.protections.isolates_files() {
            warn(&format!("the code ran with {}, and could reach your files", report.protections));
        }
        let exit = self.print(&report, replay.as_deref())?;
        if matches!(subject, Subject::Starter) {
            let begin = program::respell(&how_to_begin(self.lab));
            self.aside(&format!("\nThat was the untouched starter.\nTo begin, {begin}.\n"))?;
        }
        Ok(exit)
    }

    fn receive(&self, path: &Path) -> Result<Submission> {
        let flag = match intake::read(path, self.lab) {
            Ok(intake) => {
                intake.notes.iter().for_each(|note| warn(note));
                return Ok(intake.submission);
            }
            Err(Refusal::Failed(problem)) => return Err(problem),
            Err(Refusal::Flagged(flag)) => flag,
        };
        let problem = Problem::input(format_args!("{} is {flag}", path.display()));
        if self.args.format == Format::Gradescope {
            let problem = problem.clone().help("hand in the zip that `course pack` makes");
            output::print_json(&render::gradescope_refusal(&problem))?;
        }
        Err(problem
            .help(format_args!("name the folder that holds src/, or {}", how_to_begin(self.lab))))
    }

    fn watch(&self, folder: &Path) -> Result<Exit> {
        let read = || Submission::read(folder, self.lab);
        let mut tested = Ok(read()?);
        let watcher = Watcher::start(folder)?;
        loop {
            if let Err(problem) = self.once(&Subject::Folder(folder.to_owned())) {
                output::tell(problem.styled());
            }
            output::tell(format_args!("\n{FAINT}Waiting for a change. Ctrl-C stops.{FAINT:#}\n"));
            // The build writes into the folder too, and so do editors.
            tested = loop {
                watcher.wait()?;
                let saved = read();
                if saved != tested {
                    break saved;
                }
            };
            output::tell(format_args!("\n{FAINT}{}{FAINT:#}\n", "─".repeat(text::WIDTH)));
        }
    }

    fn print(&self, report: &Report, replay: Option<&Path>) -> Result<Exit> {
        let replay = replay.map(|program| {
            let seed =
                self.args.seed.into_iter().flat_map(|seed| ["--seed".into(), seed.to_string()]);
            let program: PathBuf = program.components().collect();
            [program.display().to_string()].into_iter().chain(seed).collect()
        });
        match self.args.format {
            Format::Text => output::print(render::terminal(report, &Audience::Student { replay })),
            Format::Json => output::print_json(report),
            Format::Junit => output::print(render::junit(report)?),
            Format::Gradescope => output::print_json(&render::gradescope(report)),
        }?;
        Ok(Exit::success_if(report.passed()))
    }

    /// Part of a text report, which any other format has no place for.
    fn aside(&self, text: &str) -> Result<()> {
        if self.args.format == Format::Text {
            return output::print(text);
        }
        output::tell(text);
        Ok(())
    }
}

fn show(spinner: &ProgressBar, event: Event) {
    match event {
        Event::Compiling if spinner.message() != "Testing" => {}
        Event::Compiling => spinner.set_message("Compiling"),
        Event::Precompiling => {
            spinner.set_message("Precompiling LLVM's headers, which happens once");
        }
        Event::FirstErrors(errors) => spinner.suspend(|| {
            let errors = text::printable(&errors);
            output::tell(format_args!(
                "{errors}\n{NOTE}note:{NOTE:#} confirming that with a full compile\n\n"
            ));
        }),
        Event::Ran { of } => {
            spinner.inc(1);
            spinner.set_message(format!("Running the cases: {}/{of}", spinner.position()));
        }
    }
}

fn how_to_begin(lab: &Lab) -> String {
    format!("make a working copy with `course start {}`", lab.manifest.id)
}

fn executable(path: &Path) -> Result<PathBuf> {
    use std::os::unix::fs::PermissionsExt;
    let file = path.metadata().or_input(format_args!("run {}", path.display()))?;
    if !file.is_file() || file.permissions().mode() & 0o111 == 0 {
        return Err(Problem::input(format!("{} is not an executable file", path.display())).help(
            "--bin names the program itself; to test sources, name their folder without it",
        ));
    }
    std::path::absolute(path).or_machine("find the current directory")
}
