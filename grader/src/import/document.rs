//! The files of an imported lab.

use suite::{Listed, Setup};
use support::{Context, Result, text};

use super::sorting::Sorted;
use crate::Files;
use crate::format::{HIDDEN, PROJECT};

/// Worth precompiling, the largest first.
const LARGE_HEADERS: [&str; 5] = [
    "llvm/Passes/PassBuilder.h",
    "llvm/ExecutionEngine/Orc/LLJIT.h",
    "llvm/IR/IRBuilder.h",
    "llvm/IR/PassManager.h",
    "llvm/IR/Module.h",
];

/// A test gets this many times what the slowest took, and at least so many seconds.
const TIME_FACTOR: f64 = 5.0;
const LEAST_SECONDS: f64 = 8.0;

#[derive(Debug)]
pub struct Entry {
    pub listed: Listed,
    pub is_hidden: bool,
    pub standing: Standing,
}

/// How a test went at import, which decides what it is worth.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Earned,
    /// It passes with no student code.
    GivenAway,
    Skipped,
    Fails,
    /// The project passes it only by repeating its CHECK lines.
    Vacuous,
    /// Its own runner and we do not agree on it.
    Disputed,
}

#[derive(Debug)]
pub(super) struct Draft {
    pub id: String,
    pub setup: Setup,
    pub files: Sorted,
    pub starter: Files,
    pub tests: Vec<Entry>,
    /// Of the slowest test.
    pub seconds: f64,
}

impl Draft {
    /// All but the solution and the handout.
    pub(super) fn lab_files(&self) -> Result<Files> {
        let Sorted { project, hidden, .. } = &self.files;
        let folders = [(PROJECT, project), (HIDDEN, hidden), ("starter", &self.starter)];
        let files = folders.into_iter().flat_map(|(name, files)| files.clone().inside(name));
        Ok(files.chain([("lab.yaml".into(), self.manifest()?.into_bytes())]).collect())
    }

    pub(super) fn handout(&self) -> String {
        let (id, paths) =
            (&self.id, text::list(self.setup.student.iter().map(|it| format!("`{it}`"))));
        format!(
            "# {id}\n\nWrite {paths}. `course test {id}` builds the project and runs its tests.\n"
        )
    }

    fn manifest(&self) -> Result<String> {
        let setup = serde_yaml::to_string(&self.setup).or_machine("write YAML")?;
        let setup: String = setup.lines().map(|line| format!("    {line}\n")).collect();
        let code = self.files.project.clone().and(self.files.reference.clone());
        let included = cxx::sources::included(&code);
        let headers = LARGE_HEADERS.iter().filter(|it| included.contains(**it)).take(2);
        let precompile =
            Vec::from_iter(headers.map(|it| format!("{{ headers: [{it}] }}"))).join(", ");
        let cpu = (self.seconds * TIME_FACTOR).max(LEAST_SECONDS).ceil() as u64 * 1000;
        let (id, wall) = (quoted(&self.id), cpu * 3 / 2);
        let tests: String = self.tests.iter().map(Entry::line).collect();
        Ok(format!(
            "# docs/writing-a-lab.md describes each key.\nversion: 1\nid: {id}\ntitle: {id}\n\n\
             build:\n  precompile: [{precompile}]\n  project:\n{setup}\n\
             limits: {{ cpu_ms: {cpu}, wall_ms: {wall} }}\n\ntests:\n{tests}"
        ))
    }
}

impl Entry {
    fn line(&self) -> String {
        let (points, waived) = match self.standing {
            Standing::Earned | Standing::Disputed => (1, ""),
            Standing::GivenAway => (0, ""),
            Standing::Skipped | Standing::Fails | Standing::Vacuous => (0, ", waived: true"),
        };
        let hidden = if self.is_hidden { " hidden: true," } else { "" };
        let (name, run) = (quoted(&self.listed.name), quoted(&text::command(&self.listed.command)));
        format!("  - {{ name: {name},{hidden} points: {points}, run: {run}{waived} }}\n")
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
