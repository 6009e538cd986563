//! Which of a lab's files leave the instructor's hands: those that something calls for, and no other.

use std::collections::BTreeSet;

use serde_yaml::Value;
use support::{Context, Result};

use super::loaded::Lab;
use crate::Files;
use crate::format::{HIDDEN, PROJECT};
use crate::manifest::Test;

const HANDOUT: &str = "README.md";

/// The lab as students get it, with no trace of its hidden tests.
pub fn student_files(lab: &Lab) -> Result<Files> {
    let mut files = called_for(lab, |test| !test.hidden);
    for name in documents(lab) {
        let action = format!("take the hidden tests out of {name}");
        // Written anew even if no test is hidden, since a comment may hold one that was.
        let document = serde_yaml::from_str(&lab.files().text(name).unwrap_or_default());
        let mut document: Value = document.or_machine(&action)?;
        if let Some(written) = document["tests"].as_sequence_mut() {
            written.retain(|test| test["hidden"] != true);
        }
        files.insert(name.into(), serde_yaml::to_string(&document).or_machine(action)?.into());
    }
    Ok(files)
}

/// The lab as an autograder needs it.
pub fn grading_files(lab: &Lab) -> Files {
    let [project, hidden] = [PROJECT, HIDDEN].map(|it| lab.files().below(it).inside(it));
    called_for(lab, |_| true).and(project).and(hidden)
}

/// What a working copy holds that is not the student's to write.
pub(crate) fn reading_files(lab: &Lab) -> Files {
    let mut files = called_for(lab, |test| !test.hidden);
    files.retain(|name, _| {
        documents(lab).all(|it| it != name) && !is_in(name, &["starter", "harness", "src", PROJECT])
    });
    if hides_tests_in_project(lab) { files } else { lab.format.surroundings().and(files) }
}

/// Whether none of its hidden tests has been moved, so that any file of its project may show one.
pub fn hides_tests_in_project(lab: &Lab) -> bool {
    let mut cases = lab.manifest.all_tests().filter(|it| it.hidden).flat_map(|it| &it.cases);
    cases.any(|case| lab.format.runners().contains(&&*case.run.program))
        && lab.files().below(HIDDEN).is_empty()
}

/// The files of `inputs/` that `test` reads, by their names there.
pub fn inputs_of(lab: &Lab, test: &Test) -> BTreeSet<String> {
    let generated = lab.generate(test, lab.manifest.seed);
    let recipes = test.cases.iter().chain(&generated.cases);
    let words = recipes.flat_map(|recipe| recipe.words().chain(recipe.expected_files()));
    words.filter(|word| lab.input(word).is_some()).map(str::to_owned).collect()
}

fn documents(lab: &Lab) -> impl Iterator<Item = &'static str> {
    lab.manifest.parts().iter().map(|part| part.file())
}

fn called_for(lab: &Lab, is_shipped: fn(&Test) -> bool) -> Files {
    let tests = lab.manifest.all_tests().filter(|test| is_shipped(test));
    let read: BTreeSet<_> = tests.flat_map(|test| inputs_of(lab, test)).collect();
    let handout = lab.files().text(HANDOUT).unwrap_or_default();
    let mut named: Vec<&str> = documents(lab).chain([HANDOUT]).collect();
    named.extend(lab.manifest.build.precompile.iter().flat_map(|it| &it.warm_up).map(|it| &**it));
    let packed = format!("starter/{}.zip", lab.folder_name());
    let mut files = lab.files().clone();
    files.retain(|name, _| match name.split_once('/') {
        Some(("inputs", input)) => {
            read.contains(input) || names(&handout, name) || names(&handout, input)
        }
        Some(("starter", _)) => !cxx::sources::is_output(name) && *name != packed,
        Some(("include" | "harness", _)) => true,
        Some((PROJECT | HIDDEN, _)) => false,
        _ => named.contains(&name.as_str()) || names(&handout, name),
    });
    files.and(lab.format.surroundings().inside(PROJECT))
}

fn is_in(name: &str, folders: &[&str]) -> bool {
    name.split_once('/').is_some_and(|(folder, _)| folders.contains(&folder))
}

/// Whether `prose` has `file` as a whole name. One with no dot or slash could be any word, so it
/// must stand in backticks.
fn names(prose: &str, file: &str) -> bool {
    if !file.contains(['.', '/']) {
        return prose.contains(&format!("`{file}`"));
    }
    let continues = |c: char| c.is_alphanumeric() || "_-".contains(c);
    prose.match_indices(file).any(|(at, _)| {
        let (before, after) = (&prose[..at], &prose[at + file.len()..]);
        let in_other_folder =
            before.ends_with('/') && !file.contains('/') && !before.ends_with("./");
        !(before.ends_with(|c| continues(c) || c == '.')
            || in_other_folder
            || after.strip_prefix('.').unwrap_or(after).starts_with(continues))
    })
}

#[test]
fn only_a_whole_name_is_named() {
    let prose = "Run `a.ll`, inputs/b.ll and my-c.ll, or d.ll.bak in secret. See old/e.ll, f.ll.";
    let files = ["a.ll", "inputs/b.ll", "c.ll", "d.ll", "secret", "e.ll", "f.ll"];
    assert_eq!(
        files.map(|file| names(prose, file)),
        [true, true, false, false, false, false, true]
    );
}
