//! What each folder of snapshots is made from, in the terms in which an instructor changes it.

use std::path::Path;

use grader::lab::{Specimen, specimens};
use grader::{Files, Lab, Part};
use serde_yaml::Value;
use snapshots::Facts;
use support::cache::Key;
use support::{Context, Result, text};
use toolchain::Llvm;

pub(super) const ABOUT: &str = "about";
pub(super) const FILE: &str = "file";
pub(super) const HINT: &str = "hint";
pub(super) const INPUT: &str = "input";
pub(super) const LLVM: &str = "llvm";
pub(super) const QUIZ: &str = "quiz";
pub(super) const SETTING: &str = "setting";
pub(super) const SPECIMEN: &str = "specimen";
pub(super) const TEST: &str = "test";
pub(super) const TITLE: &str = "title";

/// A folder below `snapshots/`.
#[derive(Debug)]
pub(super) struct Area {
    pub folder: String,
    pub lab: Option<Lab>,
    pub facts: Facts,
}

impl Area {
    pub(super) fn all(course: &Path) -> Result<Vec<Self>> {
        let mut quizzes = Self::new("quizzes".into());
        let folder = course.join("quizzes");
        let files = if folder.is_dir() { Files::read(&folder)? } else { Files::default() };
        for (name, content) in files {
            if let Some(chapter) = name.strip_suffix(".yaml") {
                quizzes.note(QUIZ, chapter, digest(text::decode(&content)));
            }
        }
        let labs = labs::all(Some(course))?.into_iter().map(Self::of_lab);
        [Ok(Self::new("drills".into())), Ok(quizzes)].into_iter().chain(labs).collect()
    }

    fn new(folder: String) -> Self {
        let mut area = Self { folder, lab: None, facts: Facts::new() };
        let version = Llvm::find().map_or(toolchain::MAJOR, |llvm| &llvm.version);
        area.note(LLVM, "version", version.into());
        area
    }

    /// Points are not among them, since every snapshot states its own.
    fn of_lab(lab: Lab) -> Result<Self> {
        let mut area = Self::new(format!("labs/{}", lab.folder_name()));
        let document = lab.files().text("lab.yaml").unwrap_or_default();
        let mut document: Value = serde_yaml::from_str(&document).or_input("read lab.yaml")?;
        for (at, hint) in lab.manifest.hints.iter().enumerate() {
            area.note(HINT, &hint.cause, hint.help.clone());
            (document["hints"][at]["cause"], document["hints"][at]["help"]) = Default::default();
        }
        for test in document["tests"].as_sequence_mut().into_iter().flatten() {
            let mut take = |key| test.as_mapping_mut()?.remove(key)?.as_str().map(str::to_owned);
            let (about, _) = (take("about").unwrap_or_default(), take("points"));
            let name = test["name"].as_str().unwrap_or_default();
            area.note(ABOUT, name, about);
            area.note(TEST, name, digest_of(test));
        }
        for requirement in &lab.manifest.requirements {
            area.note(TITLE, &requirement.id, requirement.title.clone());
        }
        for (key, value) in document.as_mapping().into_iter().flatten() {
            if let Some(key) = key.as_str().filter(|key| !["tests", "requirements"].contains(key)) {
                area.note(SETTING, key, digest_of(value));
            }
        }
        for (name, content) in lab.files().iter() {
            match name.split_once('/') {
                Some(("inputs", input)) => area.note(INPUT, input, digest(content)),
                Some(("include" | "harness" | "project", _)) => {
                    area.note(FILE, name, digest(content));
                }
                None if name == "stretch.yaml" => area.note(FILE, name, digest(content)),
                _ => {}
            }
        }
        if lab.has_solutions() {
            for Specimen { name, submission, role, .. } in specimens(&lab, Part::Score)? {
                area.note(SPECIMEN, &name, digest_of(&(submission.files().digest(), role)));
            }
        }
        Ok(Self { lab: Some(lab), ..area })
    }

    fn note(&mut self, kind: &str, name: &str, value: String) {
        self.facts.entry(kind.into()).or_default().insert(name.into(), value);
    }
}

fn digest(content: impl AsRef<[u8]>) -> String {
    format!("{:.12}", Key::default().with(content).to_string())
}

fn digest_of(value: &impl serde::Serialize) -> String {
    digest(serde_json::to_string(value).unwrap_or_default())
}
