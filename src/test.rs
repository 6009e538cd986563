//! `course test`

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use class::intake::{self, Refusal};
use grader::render::{self, Audience, Replayer};
use grader::working_copy::{self, leave_programs, scratch_folder};
use grader::{
    Artifact, Grader, Lab, Observer, Part, Purpose, Report, Selection, Settings, Submission,
};
use support::style::FAINT;
use support::{Context, Problem, Result, parallel, program, text};

use crate::exit::Exit;
use crate::grading;
use crate::output::{self, warn};
use crate::screen::Screen;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The lab, such as 24 [default: that of the working copy around here]
    lab: Option<String>,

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

    /// Let no case use more memory than this, whatever the lab allows
    #[arg(long, value_name = "MIB", hide = true)]
    case_mib: Option<u64>,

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
    pub(crate) fn run(&self, course: Option<&Path>) -> Result<Exit> {
        let mut lab = labs::find_here(course, self.lab.as_deref())?;
        if let Some(mib) = self.case_mib {
            lab.manifest.limits.cap_memory(mib);
        }
        let subject = self.subject(&lab)?;
        let defaults = grading::settings(&lab)?;
        let settings = Settings {
            jobs: self.jobs.map_or(defaults.jobs, usize::from),
            seed: self.seed.unwrap_or(defaults.seed),
            // Gradescope itself holds hidden tests back until grades are published.
            hidden: self.solution || self.format == Format::Gradescope,
            purpose: Purpose::Practice,
            ..defaults
        };
        let (filters, labels) = (self.filter.clone(), self.label.clone());
        let asked = Selection { part: Part::Score, filters, labels };
        let selections = asked.divide(&lab.manifest, settings.hidden)?;
        let tester =
            Tester { args: self, lab: &lab, grader: grading::start(&lab, settings)?, selections };
        match (&subject, self.watch) {
            (Subject::Folder(folder), true) => tester.watch(folder),
            (_, true) => {
                Err(Problem::input("there is no working copy to watch").help(how_to_begin(&lab)))
            }
            (_, false) => tester.once(&subject),
        }
    }

    fn subject(&self, lab: &Lab) -> Result<Subject> {
        if let Some(path) = &self.bin {
            return executable(path).map(Subject::Executable);
        }
        if let Some(path) = self.dir.clone() {
            // A working copy is trusted: its links are followed, and a build is left in it.
            let is_own = lab.layout().has_work_in(&path) && self.format != Format::Gradescope;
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

impl Subject {
    fn working_copy(&self) -> Option<&Path> {
        if let Self::Folder(folder) = self { Some(folder) } else { None }
    }
}

struct Tester<'a> {
    args: &'a Args,
    lab: &'a Lab,
    grader: Grader<'a>,
    /// One for each part that is asked for.
    selections: Vec<Selection>,
}

impl Tester<'_> {
    fn once(&self, subject: &Subject) -> Result<Exit> {
        let screen = Screen::new(self.args.format == Format::Text);
        let (mut reports, replay) = self.examine(subject, &|event| screen.show(event))?;
        screen.close(&mut reports[0]);

        let protections = reports[0].protections;
        if !protections.isolates_files() && !matches!(subject, Subject::Executable(_)) {
            warn(&format!("the code ran with {protections}, and could reach your files"));
        }
        let exit = Exit::success_if(reports.iter().all(Report::passed));
        self.print(reports, replay)?;
        if let Some(folder) = subject.working_copy() {
            self.warn_if_outdated(folder);
        }
        if matches!(subject, Subject::Starter) {
            let begin = program::respell(&how_to_begin(self.lab));
            self.aside(&format!("\nThat was the untouched starter.\nTo begin, {begin}.\n"))?;
        }
        Ok(exit)
    }

    /// A report for each selection, unless the code does not build.
    fn examine(
        &self,
        subject: &Subject,
        observer: &Observer<'_>,
    ) -> Result<(Vec<Report>, Option<Replayer>)> {
        let (grader, first, others) = (&self.grader, &self.selections[0], &self.selections[1..]);
        let (submission, products) = match subject {
            Subject::Executable(path) => {
                return Ok((vec![grader.examine_executable(path, first, observer)?], None));
            }
            Subject::Folder(folder) => (
                Submission::read(folder, self.lab.layout())?,
                working_copy::products_folder(folder),
            ),
            Subject::Upload(path) => (self.receive(path)?, scratch_folder(grader, "upload")),
            Subject::Solution => {
                let furthest = others.last().unwrap_or(first).part;
                (self.lab.reference(furthest)?, scratch_folder(grader, "solution"))
            }
            Subject::Starter => (self.lab.starter()?, scratch_folder(grader, "starter")),
        };
        let built = grader.build(&submission, observer)?;
        let (replay, report) = parallel::both(
            || self.equip(subject.working_copy(), &submission, built.as_ref().ok(), &products),
            || grader.examine(&built, first, observer),
        );
        let mut reports = vec![report?];
        for selection in others.iter().filter(|_| built.is_ok()) {
            reports.push(grader.examine(&built, selection, &drop)?);
        }
        let is_goal_asked_for = self.selections.iter().any(|it| it.part == Part::Bonus);
        if self.args.format == Format::Gradescope && !is_goal_asked_for {
            reports[0].goals = grader.goals(&built)?;
        }
        Ok((reports, replay))
    }

    /// Leaves what an editor and a debugger need. A folder that cannot be written to is still tested.
    fn equip(
        &self,
        own: Option<&Path>,
        submission: &Submission,
        built: Option<&Artifact>,
        products: &Path,
    ) -> Option<Replayer> {
        if let Some(Err(problem)) =
            own.map(|it| working_copy::update_database(self.lab, it, submission))
        {
            warn(&problem.cause);
        }
        let left = leave_programs(&self.grader, built?, own, products);
        let mut replay = left.map_err(|problem| warn(&problem.cause)).ok()?;
        if let Some(seed) = self.args.seed {
            replay.command.extend(["--seed".into(), seed.to_string()]);
        }
        Some(replay)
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
                for note in &intake.notes {
                    warn(note);
                }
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
        let (path, begin) = (&self.lab.layout().paths()[0], how_to_begin(self.lab));
        Err(problem.help(format!("name the folder that holds {path}, or {begin}")))
    }

    fn watch(&self, folder: &Path) -> Result<Exit> {
        let read = || Submission::read(folder, self.lab.layout());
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

    fn print(&self, mut reports: Vec<Report>, replay: Option<Replayer>) -> Result<()> {
        // Only text has room for a second report.
        if self.args.format != Format::Text && reports.len() > 1 {
            reports[0].goals = reports.remove(1).goals;
        }
        match self.args.format {
            Format::Text => {
                let audience = Audience::Student { replay };
                let texts = reports.iter().map(|report| render::terminal(report, &audience));
                output::print(Vec::from_iter(texts).join("\n"))
            }
            Format::Json => output::print_json(&render::json(&reports[0])),
            Format::Junit => output::print(render::junit(&reports[0])?),
            Format::Gradescope => output::print_json(&render::gradescope(&reports[0])),
        }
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

fn how_to_begin(lab: &Lab) -> String {
    format!("make a working copy with `course start {}`", lab.manifest.id)
}

fn executable(path: &Path) -> Result<PathBuf> {
    use std::os::unix::fs::PermissionsExt;
    let file = path.metadata().or_input(format_args!("run {}", path.display()))?;
    if !file.is_file() || file.permissions().mode() & 0o111 == 0 {
        let help = "--bin names the program itself; to test sources, name their folder without it";
        return Err(
            Problem::input(format!("{} is not an executable file", path.display())).help(help)
        );
    }
    std::path::absolute(path).or_machine("find the current directory")
}
