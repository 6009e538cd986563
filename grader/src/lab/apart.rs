//! Makes sure that a project's hidden tests lie apart from what students get.

use std::collections::BTreeSet;

use support::{Problem, Result, text};

use crate::format::{HIDDEN, OwnProject, PROJECT, script};
use crate::{Grader, Lab, Part, Settings};

/// Refuses a lab that cannot be handed out without a hidden test, and says how to mend it.
pub fn require_hidden_apart(lab: &Lab, settings: Settings) -> Result<()> {
    let Some(format) = OwnProject::of(&lab.manifest, lab.files()) else { return Ok(()) };
    let (project, open) = (lab.files().below(PROJECT), lab.format.surroundings());
    let mut exposed: BTreeSet<_> = project.keys().filter(|it| !open.contains_key(*it)).collect();
    let mut registered = Vec::new();
    for test in lab.manifest.all_tests().filter(|test| test.hidden) {
        for command in test.cases.iter().map(|it| it.run.words(&[])) {
            if command[0] == "sh" {
                // Nothing lists such a test, so only its files can be apart.
                if lab.files().below(HIDDEN).is_empty() {
                    exposed.insert(&test.name);
                }
            } else if script(&command).is_none_or(|file| file.starts_with("build/")) {
                registered.push((&test.name, command));
            }
        }
    }
    if !registered.is_empty() {
        let grader = Grader::start(lab, settings)?;
        let builder = &grader.workshop.builder;
        let code = if lab.has_solutions() { lab.reference(Part::Score)? } else { lab.starter()? };
        let open = format.project(builder.compiler(), false)?;
        let built = open.build(builder, code.files(), &drop)?.map_err(|rejection| {
            Problem::input(format!("{PROJECT}/ does not build without {HIDDEN}/:\n{rejection}"))
        })?;
        let listed = open.list(builder, &built.path)?;
        let overlaps = |it: &[String]| listed.iter().any(|test| test.command.starts_with(it));
        exposed.extend(registered.iter().filter(|(_, it)| overlaps(it)).map(|(name, _)| *name));
    }
    if exposed.is_empty() {
        return Ok(());
    }
    let (folder, exposed) = (lab.folder_name(), text::some_of(exposed, 12));
    Err(Problem::input(format!(
        "nothing was written, since students would get what lab {} hides: {exposed}",
        lab.manifest.id
    ))
    .help(format!(
        "move each hidden test, and every file that only it reads, from labs/{folder}/{PROJECT}/ to the \
         same path in labs/{folder}/{HIDDEN}/. Where it is part of a file, such as CMakeLists.txt, copy \
         that file there, and take the test out of the one in {PROJECT}/"
    )))
}
