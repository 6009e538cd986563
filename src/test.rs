//! `course test`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use clap::ValueEnum;
use class::intake::{self, Refusal};
use grader::render::{self, Audience};
use grader::{Assessment, Event, Grader, Lab, Selection, Settings, Submission, working_copy};
use support::progress::{self, ProgressBar};
use support::style::{FAINT, NOTE};
use support::{Context, Problem, Result, parallel, program, text};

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
    #[arg(long, conflicts_with = "dir", help_heading = crate::STAFF)]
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
        let mut parts =
            lab.divide(Selection { filters: self.filter.clone(), labels: self.label.clone() });
        let (first, selection) = parts.remove(0);
        let settings = Settings {
            jobs: self.jobs.map_or(defaults.jobs, usize::from),
            seed: self.seed.unwrap_or(defaults.seed),
            // Gradescope itself holds hidden tests back until grades are published.
            hidden: self.solution || self.format == Format::Gradescope,
            selection,
            ..defaults
        };
        let grader = caller::grader(first, settings)?.for_debugging();
        let stretch = parts.pop().map(|(lab, selection)| grader.sibling(lab, selection));
        // Its reference is the one that meets the goals.
        let solved = lab.stretch().filter(|_| stretch.is_some()).unwrap_or(first);
        let run = Run { args: self, lab: &lab, solved, grader, stretch };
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
            let is_own = lab.has_work_in(&path) && self.format != Format::Gradescope;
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
    solved: &'a Lab,
    grader: Grader<'a>,
    /// For the stretch goals, if they are asked for beside other tests.
    stretch: Option<Grader<'a>>,
}

impl Run<'_> {
    fn once(&self, subject: &Subject) -> Result<Exit> {
        let spinner = progress::spinner("Testing");
        // Only where the report will follow on the same screen, and can then leave them out.
        let is_on_screen = std::io::stdout().is_terminal() && !spinner.is_hidden();
        let shown_errors = (is_on_screen && self.args.format == Format::Text).then(Mutex::default);
        let observer = |event| show(&spinner, shown_errors.as_ref(), event);
        let (submission, products) = match subject {
            Subject::Executable(path) => {
                let report = self.grader.test_executable(path, &observer)?;
                drop(spinner);
                return self.print(&report.into(), None);
            }
            Subject::Folder(folder) => {
                (Submission::read(folder, self.lab)?, working_copy::products_folder(folder))
            }
            Subject::Upload(path) => (self.receive(path)?, self.grader.scratch_folder("upload")),
            Subject::Solution => (self.solved.reference()?, self.grader.scratch_folder("solution")),
            Subject::Starter => (self.lab.starter()?, self.grader.scratch_folder("starter")),
        };
        let built = self.grader.make(&submission, &observer)?;
        let own_folder = if let Subject::Folder(folder) = subject { Some(&**folder) } else { None };
        let leave = |built| self.grader.leave_programs(built, own_folder, &products);
        let tell: &(dyn Fn(String) + Sync) =
            &|line| spinner.suspend(|| output::tell(format_args!("{line}\n\n")));
        let tell_first_failure = (self.args.format == Format::Text).then_some(tell);
        let (replay, assessment) = std::thread::scope(|scope| {
            let replay = scope.spawn(|| built.as_ref().ok().map(leave));
            let assessment = self.grader.examine(&built, &observer, tell_first_failure);
            (parallel::join(replay), assessment)
        });
        let mut assessment = assessment?;
        let stretch = self.stretch.as_ref().filter(|_| built.is_ok());
        let stretch = stretch.map(|grader| grader.examine(&built, &drop, None)).transpose()?;
        match (&stretch, &built, self.args.format) {
            (Some(_), _, Format::Text) => {}
            (Some(stretch), ..) => assessment.goals.clone_from(&stretch.goals),
            (None, Ok(artifact), Format::Gradescope) => {
                assessment.goals.extend(self.grader.goals(artifact)?);
            }
            _ => {}
        }
        drop(spinner);

        // A folder that cannot be written to is still tested.
        let replay = replay.and_then(|left| left.inspect_err(|problem| warn(&problem.cause)).ok());
        let updated = own_folder.map(|it| working_copy::update_database(self.lab, it, &submission));
        updated.and_then(Result::err).inspect(|problem| warn(&problem.cause));
        let protections = assessment.report.protections;
        if !protections.isolates_files() {
            warn(&format!("the code ran with {protections}, and could reach your files"));
        }
        let shown_errors: Vec<_> =
            shown_errors.and_then(|it| it.into_inner().ok()).unwrap_or_default();
        for cause in &mut assessment.report.causes {
            cause.errors.take_if(|errors| shown_errors.contains(errors));
        }
        let mut exit = self.print(&assessment, replay.as_deref())?;
        if let Some(stretch) = stretch {
            if self.args.format == Format::Text {
                output::print("\n").and_then(|()| self.print(&stretch, replay.as_deref()))?;
            }
            exit = Exit::success_if(exit == Exit::Success && stretch.report.passed());
        }
        own_folder.inspect(|folder| self.warn_if_outdated(folder));
        if matches!(subject, Subject::Starter) {
            let begin = program::respell(&how_to_begin(self.lab));
            self.aside(&format!("\nThat was the untouched starter.\nTo begin, {begin}.\n"))?;
        }
        Ok(exit)
    }

    fn warn_if_outdated(&self, folder: &Path) {
        let (id, shown) = (&self.lab.manifest.id, folder.components().collect::<PathBuf>());
        let update = text::command(["start", id, &shown.to_string_lossy(), "--update"]);
        match working_copy::outdated(self.lab, folder) {
            Ok(names) if names.is_empty() => {}
            Ok(names) => warn(&format!(
                "this working copy is out of date: the lab has changed {}. Run `{}`",
                text::some_of(names, 4),
                crate::next_step(self.lab.course(), &update)
            )),
            Err(problem) => warn(&problem.to_string()),
        }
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
        Err(problem.help(format_args!(
            "name the folder that holds {}, or {}",
            self.lab.student_paths()[0],
            how_to_begin(self.lab)
        )))
    }

    fn watch(&self, folder: &Path) -> Result<Exit> {
        let read = || Submission::read(folder, self.lab);
        let mut tested = Ok(read()?);
        loop {
            if let Err(problem) = self.once(&Subject::Folder(folder.to_owned())) {
                output::tell(problem.styled());
            }
            output::tell(format_args!("\n{FAINT}Waiting for a change. Ctrl-C stops.{FAINT:#}\n"));
            tested = working_copy::next_save(&tested, read);
            output::tell(format_args!("\n{FAINT}{}{FAINT:#}\n", "─".repeat(text::WIDTH)));
        }
    }

    fn print(&self, assessment: &Assessment, replay: Option<&Path>) -> Result<Exit> {
        let report = &assessment.report;
        let replay = replay.map(|program| {
            let seed =
                self.args.seed.into_iter().flat_map(|seed| ["--seed".into(), seed.to_string()]);
            let program: PathBuf = program.components().collect();
            [program.display().to_string()].into_iter().chain(seed).collect()
        });
        match self.args.format {
            Format::Text => {
                output::print(render::assessed(assessment, &Audience::Student { replay }))
            }
            Format::Json => output::print_json(assessment),
            Format::Junit => output::print(render::junit(report)?),
            Format::Gradescope => output::print_json(&render::gradescope_with_notes(assessment)),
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

fn show(spinner: &ProgressBar, shown_errors: Option<&Mutex<Vec<String>>>, event: Event) {
    match event {
        Event::Compiling if spinner.message() != "Testing" => {}
        Event::Compiling => spinner.set_message("Compiling"),
        Event::Precompiling => {
            spinner.set_message("Precompiling LLVM's headers, which happens once");
        }
        Event::FirstErrors(errors) => spinner.suspend(|| {
            if let Some(mut shown) = shown_errors.and_then(|shown| shown.lock().ok()) {
                output::tell(format_args!("{}\n", text::printable(&errors)));
                shown.push(errors);
            }
            output::tell(format_args!(
                "{NOTE}note:{NOTE:#} a quick compile failed; confirming that with a full compile\n\n"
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
