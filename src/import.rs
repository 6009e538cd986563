//! `course lab import`

use std::path::{Path, PathBuf};

use grader::import::{Entry, Import, Imported, Request, Standing};
use support::style::{CODE, HEADING};
use support::text::{self, printable};
use support::{Context, Problem, Result, progress};

use crate::exit::Exit;
use crate::{next_step, output};

const STANDINGS: [(Standing, &str); 5] = [
    (Standing::GivenAway, "These pass with no student code, so they start at 0 points"),
    (Standing::Skipped, "These are skipped or unsupported here, and count for nobody"),
    (Standing::Fails, "These fail with the project's own code, and count for nobody"),
    (
        Standing::Vacuous,
        "These pass only because the output repeats their CHECK lines, and count for nobody",
    ),
    (
        Standing::Disputed,
        "It is our fault that these give another result here than in a plain run, so each keeps its \
         point. `test --solution` shows ours. A test runs alone here, so it may need DEPENDS",
    ),
];

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The folder of a project that builds and passes its tests
    project: PathBuf,

    /// The new lab's name
    #[arg(long)]
    id: String,

    /// The files and folders of the project that students write
    #[arg(long, value_name = "PATH", required = true, num_args = 1..)]
    student: Vec<String>,

    /// The files and folders of the project that only grading may have
    #[arg(long, value_name = "PATH", num_args = 1..)]
    hidden: Vec<String>,

    /// A copy of the project with the students' files as they get them [default: empty files]
    #[arg(long, value_name = "DIR")]
    starter: Option<PathBuf>,

    /// Give CMake this variable
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    definitions: Vec<String>,

    /// Build the project with this shell command, and not with CMake
    #[arg(long, value_name = "COMMAND", conflicts_with = "definitions")]
    build: Option<String>,

    /// Add a test that passes if this shell command succeeds
    #[arg(long = "test", value_name = "COMMAND")]
    tests: Vec<String>,

    /// Repeat each --test for every file that matches, with `{}` for its path less the extension
    #[arg(long, value_name = "PATTERN", requires = "tests")]
    each: Option<String>,
}

impl Args {
    pub(crate) fn run(&self, course: Option<&Path>) -> Result<Exit> {
        let import = Import::read(Request {
            folder: &self.project,
            id: &self.id,
            student: &self.student,
            hidden: &self.hidden,
            starter: self.starter.as_deref(),
            definitions: &self.definitions,
            build: self.build.as_deref(),
            tests: &self.tests,
            each: self.each.as_deref(),
        })?;
        let top = course.unwrap_or(Path::new("."));
        let (labs, id) = (top.join("labs"), &self.id);
        let folder = labs.join(id);
        if folder.exists() || labs::find(course.filter(|_| labs.is_dir()), id).is_ok() {
            return Err(Problem::input(format!("there is a lab `{id}` already"))
                .help("give the new one another --id"));
        }
        let spinner = progress::spinner("Importing");
        let imported = import.run(output::warn, |step| spinner.set_message(step.to_owned()))?;
        drop(spinner);

        let action = format!("write {}", folder.display());
        let draft = std::fs::create_dir_all(&labs)
            .and_then(|()| tempfile::tempdir_in(&labs))
            .or_input(&action)?;
        imported.files.write(&draft.path().join(id))?;
        std::fs::rename(draft.path().join(id), &folder).or_input(action)?;
        output::print(self.account(&imported, &folder, top))?;
        let is_disputed = imported.tests.iter().any(|it| it.standing == Standing::Disputed);
        Ok(if is_disputed { Exit::Broken } else { Exit::Success })
    }

    fn account(&self, imported: &Imported, folder: &Path, course: &Path) -> String {
        let Imported { tests, passed, kept, left_out, .. } = imported;
        let names = |is_wanted: &dyn Fn(&Entry) -> bool| {
            Vec::from_iter(tests.iter().filter(|it| is_wanted(it)).map(|it| it.listed.name.clone()))
        };
        let groups = [
            ("These are hidden", names(&|it| it.is_hidden)),
            ("These are tests, so they stay the lab's and students get them", kept.clone()),
            ("These were left by a build or a test, and are left out", left_out.clone()),
        ];
        let standings =
            STANDINGS.map(|(standing, heading)| (heading, names(&|it| it.standing == standing)));
        let folder = printable(&folder.to_string_lossy()).into_owned();
        let count = text::count(tests.len(), "test");
        let mut account = format!("Wrote {folder}, with {count}. The project passes {passed}.\n");
        for (heading, names) in groups.into_iter().chain(standings).filter(|it| !it.1.is_empty()) {
            let names = text::wrap("  ", &printable(&names.join(", ")));
            account += &format!("\n{}:\n{names}\n", text::wrap("", heading));
        }

        let mut steps = Vec::new();
        if self.starter.is_none() {
            steps.push(format!(
                "Make the starter. Its files in {folder}/starter/ are empty: copy\n     \
                 those of solutions/reference/ over them, and take the answers out."
            ));
        }
        if !self.hidden.is_empty() && !tests.iter().any(|it| it.is_hidden) {
            steps.push(
                "No test is hidden, so no grade uses what is in hidden/. Give\n     \
                 `hidden: true` to each test in lab.yaml that is to run it."
                    .into(),
            );
        }
        steps.push("Students get all of project/, so look through it.".into());
        let verify = next_step(Some(course), &text::command(["lab", "verify", &self.id]));
        steps.push(format!("Run {CODE}{}{CODE:#}", printable(&verify)));
        let steps: String =
            steps.iter().zip(1..).map(|(step, number)| format!("  {number}. {step}\n")).collect();
        format!("{account}\n{HEADING}Next{HEADING:#}\n{steps}")
    }
}
