//! `stretch.yaml`: optional goals, which make a second lab on the same build.

use serde::Deserialize;
use support::{Problem, Result};

use super::document::Details;
use super::manifest::{Hint, Manifest, Requirement, Test};
use super::{Lab, check};
use crate::Selection;

pub const FILE: &str = "stretch.yaml";

/// The label that every goal's tests have. The names of the goals' solutions start with it too.
pub const LABEL: &str = "stretch";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Goals {
    #[serde(rename = "version")]
    _version: u32,
    requirements: Vec<Requirement>,
    tests: Vec<Test>,
    #[serde(default)]
    hints: Vec<Hint>,
}

impl Lab {
    /// The lab whose requirements are this one's stretch goals.
    pub fn stretch(&self) -> Option<&Self> {
        self.stretch.as_deref()
    }

    pub fn is_stretch(&self) -> bool {
        self.is_stretch
    }

    /// What `selection` takes of this lab, and of its goals. A goal must be asked for.
    pub fn divide(&self, selection: Selection) -> Vec<(&Self, Selection)> {
        let Some(stretch) = self.stretch() else { return vec![(self, selection)] };
        let takes_any = |lab: &Self| lab.manifest.tests.iter().any(|it| selection.takes(lab, it));
        let is_ours = |label: &String| {
            let only = Selection { filters: Vec::new(), labels: vec![label.clone()] };
            self.manifest.tests.iter().any(|test| only.takes(self, test))
        };
        let (ours, others) = selection.labels.iter().cloned().partition(is_ours);
        let with = |labels| Selection { labels, ..selection.clone() };
        match (takes_any(self), takes_any(stretch)) {
            (true, true) if !Vec::is_empty(&others) => {
                vec![(self, with(ours)), (stretch, with(others))]
            }
            (false, true) => vec![(stretch, selection)],
            _ => vec![(self, selection)],
        }
    }

    pub(super) fn read_stretch(&self, origin: &str) -> Result<Option<Box<Self>>> {
        let Some(document) = self.files.text(FILE) else { return Ok(None) };
        let Goals { requirements, tests, mut hints, .. } = check::parse(&document, origin)?;
        if let Some(test) = tests.iter().find(|test| test.needs_transcript()) {
            return Err(Problem::input(format!("{origin}: {} needs a transcript", test.name))
                .help("give each case of a stretch goal `expect` or `steps`"));
        }
        hints.extend_from_slice(&self.manifest.hints);
        let mut manifest = Manifest {
            title: format!("{}: stretch goals", self.manifest.title),
            labels: vec![LABEL.into()],
            requirements,
            tests,
            hints,
            ..self.manifest.clone()
        };
        let is_used = |mode: &_| {
            let mut cases = manifest.tests.iter().flat_map(|test| &test.cases).peekable();
            cases.peek().is_none() || cases.any(|case| case.runs_in(mode))
        };
        let details = Details { cmake: self.details.cmake.clone(), ..Details::default() };
        check::references(&manifest, &details, &self.files, self.code, (origin, &document))?;
        manifest.modes = manifest.modes.iter().filter(|mode| is_used(mode)).cloned().collect();
        Ok(Some(Box::new(Self { manifest, details, is_stretch: true, ..self.clone() })))
    }
}
