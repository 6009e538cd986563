//! Submissions whose verdict is known: the starter, the right solutions and the mutants.

use serde::Serialize;
use support::{Context, Problem, Result, text};
use walkdir::WalkDir;

use super::loaded::{Lab, reference_name};
use crate::manifest::{Part, Rubric};
use crate::{Files, Submission};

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

/// Those that prove `part`: the starter, the reference, the other solutions, then the mutants.
pub fn specimens(lab: &Lab, part: Part) -> Result<Vec<Specimen>> {
    let reference = lab.reference(part)?;
    let starter = match part {
        Part::Score => lab.starter()?,
        // Work on the stretch goals starts from a finished lab.
        Part::Bonus => lab.reference(Part::Score)?,
    };
    let first = vec![
        Specimen { name: "starter".into(), role: Role::Starter, submission: starter },
        Specimen { name: "reference".into(), role: Role::Solution, submission: reference.clone() },
    ];
    Ok([first, other_solutions(lab, part)?, mutants(lab, part, &reference)?].concat())
}

fn other_solutions(lab: &Lab, part: Part) -> Result<Vec<Specimen>> {
    let mut solutions = Vec::new();
    let folders = WalkDir::new(lab.private_folder("solutions")?).min_depth(1).max_depth(1);
    for folder in folders.sort_by_file_name() {
        let folder = folder.or_input("list the solutions")?;
        let name = folder.file_name().to_string_lossy().into_owned();
        let solves_it = part == Part::Score || name.starts_with(Part::STRETCH);
        if solves_it && name != reference_name(part) && lab.layout().has_work_in(folder.path()) {
            let submission = Submission::read(folder.path(), lab.layout())?;
            solutions.push(Specimen { name, role: Role::Solution, submission });
        }
    }
    Ok(solutions)
}

fn mutants(lab: &Lab, part: Part, reference: &Submission) -> Result<Vec<Specimen>> {
    // A lab that is still being written has no mutants yet.
    let Ok(folder) = lab.private_folder("mutants") else { return Ok(Vec::new()) };
    let mut mutants = Vec::new();
    for (path, patch) in Files::read(&folder)? {
        let (own_part, file) = match path.split_once('/') {
            Some((Part::STRETCH, file)) => (Part::Bonus, file),
            _ => (Part::Score, &*path),
        };
        let Some(name) = file.strip_suffix(".patch").filter(|_| own_part == part) else { continue };
        let mutated = mutate(lab.manifest.rubric(part), reference.files(), &text::decode(&patch));
        let (role, files) = mutated.map_err(|problem| {
            Problem::input(format!("{}: {}", folder.join(&path).display(), problem.cause))
                .help("docs/writing-a-lab.md shows how to make a mutant")
        })?;
        let submission = Submission::new(files, lab.layout())?;
        mutants.push(Specimen { name: name.into(), role, submission });
    }
    Ok(mutants)
}

fn mutate(rubric: Rubric<'_>, reference: &Files, patch: &str) -> Result<(Role, Files)> {
    let field = |label: &str| {
        let value = patch.lines().find_map(|line| line.strip_prefix(label));
        let missing = || Problem::input(format!("no line starts with `{label}`"));
        value.map(|value| value.trim().to_owned()).ok_or_else(missing)
    };
    let (requirement, mistake) = (field("Requirement:")?, field("Mistake:")?);
    if !rubric.requirements.iter().any(|known| known.id == requirement) {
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
