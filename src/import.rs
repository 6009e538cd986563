//! `course lab import`

use std::path::{Path, PathBuf};

use grader::import::{Import, Imported};
use grader::report::Status;
use support::style::{CODE, HEADING};
use support::text::{self, printable};
use support::{Context, Problem, Result, progress};

use crate::exit::Exit;
use crate::{next_step, output};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder of a CMake project that builds and passes its tests
    project: PathBuf,

    /// The new lab's name
    #[arg(long)]
    id: String,

    /// The files and folders of the project that students write
    #[arg(long, value_name = "PATH", required = true, num_args = 1..)]
    student: Vec<String>,

    /// Give CMake this variable
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    definitions: Vec<String>,
}

impl Args {
    pub fn run(&self, course: Option<&Path>) -> Result<Exit> {
        let import = Import::read(&self.project, &self.id, &self.student, &self.definitions)?;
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
        Ok(Exit::Success)
    }

    fn account(
        &self,
        Imported { reference, given_away, .. }: &Imported,
        folder: &Path,
        course: &Path,
    ) -> String {
        let with = |status| {
            reference.tests.iter().filter(move |it| it.status == status).map(|it| it.name.clone())
        };
        let groups = [
            (
                "These pass with no student code, so consider `points: 0` for them",
                given_away.clone(),
            ),
            (
                "These are skipped or unsupported here, and count for nobody",
                with(Status::Skipped).collect(),
            ),
            (
                "These fail with the project's own code, so they are worth 0",
                with(Status::Failed).collect(),
            ),
        ];
        let group = |(heading, names): (&str, Vec<String>)| {
            (!names.is_empty()).then(|| {
                format!("\n{heading}:\n{}\n", text::wrap("  ", &printable(&names.join(", "))))
            })
        };
        let (folder, tests) =
            (folder.to_string_lossy(), text::count(reference.tests.len(), "test"));
        let folder = printable(&folder);
        format!(
            "Wrote {folder}, with {tests}. The project passes {}.\n{}\n{HEADING}Next{HEADING:#}\n  \
             1. Make the starter. Its files in {folder}/starter/ are empty: copy\n     \
             those of solutions/reference/ over them, and take the answers out.\n  \
             2. Students get all of project/ but its hidden tests, so look through it.\n  \
             3. Run {CODE}{}{CODE:#}\n",
            reference.count(Status::Passed),
            groups.into_iter().filter_map(group).collect::<String>(),
            printable(&next_step(Some(course), &text::command(["lab", "verify", &self.id]))),
        )
    }
}
