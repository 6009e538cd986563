//! A lab's files, before they are understood.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use snapshots::Snapshot;
use support::{Problem, Result};

use crate::Files;
use crate::costs::{self, Costs};
use crate::manifest::{self, Bonus, Manifest, Part};
use crate::transcript::Transcript;

/// The folders of a lab that students never get.
pub const PRIVATE_FOLDERS: [&str; 2] = ["solutions", "mutants"];

#[derive(Debug)]
pub struct Source {
    /// The name of its folder below `labs/`.
    pub name: String,
    /// The course folder, unless the lab is built into the program.
    pub course: Option<PathBuf>,
    /// All but the private folders.
    pub files: Files,
    /// The files in `snapshots/labs/NAME/transcripts/`.
    pub transcripts: Files,
}

impl Source {
    /// Where the transcripts of the lab `name` are, from the course folder.
    pub fn transcripts_path(name: &str) -> String {
        format!("snapshots/labs/{name}/transcripts")
    }

    /// As it is written, which is enough to know the lab by.
    pub fn manifest(&self) -> Result<Manifest> {
        let origin = self.origin(Part::Score);
        let missing = || Problem::input(format!("{origin} is missing"));
        manifest::parse(&self.document(Part::Score).ok_or_else(missing)?, &origin)
    }

    pub(super) fn bonus(&self) -> Result<Option<Bonus>> {
        let document = self.document(Part::Bonus);
        document.map(|it| manifest::parse(&it, &self.origin(Part::Bonus))).transpose()
    }

    /// By the name of the test.
    pub(super) fn accepted(&self, manifest: &Manifest) -> Result<BTreeMap<String, Transcript>> {
        let mut transcripts = BTreeMap::new();
        for test in manifest.all_tests().filter(|test| test.needs_transcript()) {
            transcripts.extend(self.snapshot(&test.name)?.map(|it| (test.name.clone(), it)));
        }
        Ok(transcripts)
    }

    pub(super) fn costs(&self) -> Result<Costs> {
        Ok(self.snapshot(costs::NAME)?.unwrap_or_default())
    }

    fn snapshot<T: FromStr<Err = String>>(&self, name: &str) -> Result<Option<T>> {
        let file = format!("{name}.snap");
        let Some(text) = self.transcripts.text(&file) else { return Ok(None) };
        let path = self.path(&format!("{}/{file}", Self::transcripts_path(&self.name)));
        let parsed = Snapshot::parse("", &text).and_then(|it| it.body.parse());
        parsed.map(Some).map_err(|damage| snapshots::damaged(path.as_ref(), damage))
    }

    pub(super) fn document(&self, part: Part) -> Option<String> {
        self.files.text(part.file())
    }

    /// What people know that document as.
    pub(super) fn origin(&self, part: Part) -> String {
        self.path(&format!("labs/{}/{}", self.name, part.file()))
    }

    fn path(&self, relative: &str) -> String {
        self.course.as_deref().unwrap_or(Path::new("")).join(relative).display().to_string()
    }
}
