//! Submissions whose verdict is known: the starter, the right solutions and the mutants.

use std::path::{Path, PathBuf};

use serde::Serialize;
use support::{Context, Problem, Result, text};
use walkdir::WalkDir;

use super::Lab;
use super::stretch::LABEL;
use crate::{Files, Submission};

const REFERENCE: &str = "reference";

#[derive(Debug, Clone)]
pub struct Specimen {
    pub name: String,
    pub role: Role,
    pub submission: Submission,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
pub enum Role {
    Starter,
    Solution,
    /// The reference with one mistake, which a test of `requirement` must catch.
    Mutant {
        requirement: String,
        mistake: String,
    },
}

impl Lab {
    pub fn starter(&self) -> Result<Submission> {
        Submission::new(self.files.below("starter"), self)
    }

    /// Whether the lab came with its solutions, readable or not.
    pub fn has_solutions(&self) -> bool {
        let folder = |course: &Path| course.join("labs").join(&self.name).join("solutions");
        self.course().is_some_and(|course| folder(course).symlink_metadata().is_ok())
    }

    pub fn reference(&self) -> Result<Submission> {
        Submission::read(&self.private_folder("solutions")?.join(self.reference_folder()), self)
    }

    fn reference_folder(&self) -> &str {
        if self.is_stretch { LABEL } else { REFERENCE }
    }

    /// The starter, the reference, the other solutions, then the mutants.
    pub fn specimens(&self) -> Result<Vec<Specimen>> {
        let specimen =
            |name: &str, role, submission| Specimen { name: name.into(), role, submission };
        let reference = self.reference()?;
        // Work on the stretch goals starts from a finished lab.
        let starter = match self.is_stretch {
            true => Submission::read(&self.private_folder("solutions")?.join(REFERENCE), self),
            false => self.starter(),
        };
        let mut specimens = vec![
            specimen("starter", Role::Starter, starter?),
            specimen(REFERENCE, Role::Solution, reference.clone()),
        ];

        let solutions = WalkDir::new(self.private_folder("solutions")?).min_depth(1).max_depth(1);
        for entry in solutions.sort_by_file_name() {
            let entry = entry.or_input("list the solutions")?;
            let name = entry.file_name().to_string_lossy();
            let is_ours = !self.is_stretch || name.starts_with(LABEL);
            if self.has_work_in(entry.path()) && is_ours && name != self.reference_folder() {
                specimens.push(specimen(
                    &name,
                    Role::Solution,
                    Submission::read(entry.path(), self)?,
                ));
            }
        }

        // A lab that is still being written has no mutants yet.
        let Ok(folder) = self.private_folder("mutants") else { return Ok(specimens) };
        for (file, patch) in Files::read(&folder)? {
            let of_goals = file.strip_prefix(&format!("{LABEL}/"));
            let own = if self.is_stretch { of_goals } else { of_goals.xor(Some(&file)) };
            let Some(name) = own.and_then(|file| file.strip_suffix(".patch")) else { continue };
            let (role, files) =
                self.mutate(reference.files(), &text::decode(&patch)).map_err(|p| {
                    Problem::input(format!("{}: {}", folder.join(&file).display(), p.cause))
                        .help("docs/writing-a-lab.md shows how to make a mutant")
                })?;
            specimens.push(specimen(name, role, Submission::new(files, self)?));
        }
        Ok(specimens)
    }

    fn mutate(&self, reference: &Files, patch: &str) -> Result<(Role, Files)> {
        let field = |label: &str| {
            let value = patch.lines().find_map(|line| line.strip_prefix(label));
            let missing = || Problem::input(format!("no line starts with `{label}`"));
            value.map(|value| value.trim().to_owned()).ok_or_else(missing)
        };
        let (requirement, mistake) = (field("Requirement:")?, field("Mistake:")?);
        if !self.manifest.requirements.iter().any(|known| known.id == requirement) {
            return Err(Problem::input(format!("the lab has no requirement `{requirement}`")));
        }

        let diff = diffy::Patch::from_str(patch).or_input("read the patch")?;
        let name = diff.modified().unwrap_or_default().trim_start_matches("b/");
        let absent = || Problem::input(format!("the reference has no file `{name}`"));
        let original = reference.text(name).ok_or_else(absent)?;
        let mut files = reference.clone();
        files.insert(name.into(), diffy::apply(&original, &diff).or_input("apply it")?.into());
        Ok((Role::Mutant { requirement, mistake }, files))
    }

    pub(crate) fn private_folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.course().map(|course| course.join("labs").join(&self.name).join(name));
        folder.filter(|folder| folder.is_dir()).ok_or_else(|| {
            let lab = &self.manifest.id;
            Problem::input(format!("this needs the course folder, which has lab {lab}'s {name}"))
                .help("instructors name it with `--course DIR`")
        })
    }
}
