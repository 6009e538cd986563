//! Which of a lab's files leave the instructor's hands: those that something calls for, and no other.

use std::collections::BTreeSet;

use serde_yaml::Value;
use support::{Context, Result};

use super::manifest::{Recipe, Test};
use super::{Lab, PROJECT, stretch};
use crate::Files;

const HANDOUT: &str = "README.md";
const MANIFEST: &str = "lab.yaml";

impl Lab {
    /// The lab as students get it, with no trace of its hidden tests.
    pub fn student_files(&self) -> Result<Files> {
        let mut files = self.called_for(|test| !test.hidden);
        for name in [MANIFEST, stretch::FILE].into_iter().filter(|it| self.files.contains_key(*it))
        {
            let action = format!("take the hidden tests out of {name}");
            // Written anew even if no test is hidden, since a comment may hold one that was.
            let document = serde_yaml::from_str(&self.files.text(name).unwrap_or_default());
            let mut document: Value = document.or_machine(&action)?;
            if let Some(written) = document["tests"].as_sequence_mut() {
                written.retain(|test| test["hidden"] != true);
            }
            files.insert(name.into(), serde_yaml::to_string(&document).or_machine(action)?.into());
        }
        Ok(files)
    }

    /// The lab as an autograder needs it.
    pub fn grading_files(&self) -> Files {
        self.called_for(|_| true).and(self.files.below(PROJECT).inside(PROJECT))
    }

    /// What a working copy holds that is not the student's to write.
    pub(crate) fn reading_files(&self) -> Files {
        let mut files = self.called_for(|test| !test.hidden);
        let is_ours = |name: &str| {
            [MANIFEST, stretch::FILE].contains(&name)
                || is_in(name, &["starter", "harness", "src", PROJECT])
        };
        files.retain(|name, _| !is_ours(name));
        self.open_project().and(files)
    }

    /// The files of `inputs/` that `test` reads, by their names there.
    pub fn inputs_of(&self, test: &Test) -> BTreeSet<String> {
        let generated = self.generate(test, self.manifest.seed);
        let words = test.cases.iter().chain(&generated.cases).flat_map(Recipe::words);
        let matchers = self.details.matchers.iter().filter(|((name, _), _)| *name == test.name);
        let words = words.chain(matchers.flat_map(|(_, matcher)| matcher.inputs()));
        let is_file = |word: &&str| self.files.contains_key(&format!("inputs/{word}"));
        words.filter(is_file).map(str::to_owned).collect()
    }

    fn called_for(&self, is_shipped: fn(&Test) -> bool) -> Files {
        let tests = [self].into_iter().chain(self.stretch()).flat_map(|lab| &lab.manifest.tests);
        let tests = tests.filter(|test| is_shipped(test));
        let read: BTreeSet<_> = tests.flat_map(|test| self.inputs_of(test)).collect();
        let handout = self.files.text(HANDOUT).unwrap_or_default();
        let warm_up = self.manifest.build.precompile.iter().flat_map(|set| &set.warm_up);
        let named: Vec<_> =
            warm_up.map(String::as_str).chain([HANDOUT, MANIFEST, stretch::FILE]).collect();
        let mut files = self.files.clone();
        files.retain(|name, _| match name.strip_prefix("inputs/") {
            Some(input) => read.contains(input) || names(&handout, name) || names(&handout, input),
            None if name.starts_with("starter/") => {
                !cxx::sources::is_output(name) && *name != format!("starter/{}.zip", self.name)
            }
            None if is_in(name, &[PROJECT]) => false,
            None => {
                is_in(name, &["include", "harness"])
                    || named.contains(&name.as_str())
                    || names(&handout, name)
            }
        });
        files.and(self.open_project().inside(PROJECT))
    }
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
