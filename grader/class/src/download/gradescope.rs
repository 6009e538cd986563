//! Gradescope's export: folders `submission_<number>`, and a file that says whose they are.

use std::collections::BTreeMap;

use serde::Deserialize;
use support::{Context, Result, text};

use super::label::{Label, is_number};
use crate::origin::{Origin, Platform};
use crate::tree::Entry;

pub(super) const METADATA: &str = "submission_metadata.yml";

/// It holds the output of every past autograder run.
const METADATA_MIB: u64 = 256;

#[derive(Debug, Default)]
pub(super) struct Submitters(BTreeMap<String, Metadata>);

#[derive(Debug, Deserialize)]
struct Metadata {
    #[serde(rename = ":submitters", default)]
    submitters: Vec<Submitter>,
    #[serde(rename = ":created_at")]
    created_at: Option<String>,
}

#[derive(Debug, Deserialize)]
struct Submitter {
    #[serde(rename = ":name")]
    name: Option<String>,
    #[serde(rename = ":sid")]
    sid: Option<String>,
}

impl Submitters {
    pub(super) fn among(entries: &[Entry]) -> Result<Self> {
        let Some(file) = entries.iter().find(|entry| entry.name == METADATA) else {
            return Ok(Self::default());
        };
        let action = format!("read {METADATA}");
        let bytes = file.read(|reader| text::read_bytes(reader, METADATA, METADATA_MIB));
        // Real exports have document markers between their entries.
        let text = text::decode(&bytes.or_input(&action)??).replace("\n...\n", "\n");
        serde_yaml::from_str(&text).map(Self).or_input(action).map_err(|problem| {
            problem.help("export it again, or delete that file to grade by folder name")
        })
    }

    /// Also those whose folder is missing, as an empty one is from a zip.
    pub(super) fn everyone(&self) -> impl Iterator<Item = Label> {
        self.0.keys().flat_map(|folder| self.labels(folder))
    }

    /// A label for each member of the group, under the id that the gradebook knows them by.
    pub(super) fn labels(&self, folder: &str) -> Vec<Label> {
        let number = number(folder).unwrap_or(folder);
        let Some(Metadata { submitters: group, created_at }) = self.0.get(folder) else {
            return Vec::new();
        };
        let label = |(index, Submitter { name, sid }): (usize, &Submitter)| {
            let stand_in =
                if index == 0 { number.to_owned() } else { format!("{number}-{}", index + 1) };
            let sid = sid.as_deref().map(str::trim).filter(|sid| !sid.is_empty());
            let note =
                (group.len() > 1).then(|| format!("{folder} is by a group of {}", group.len()));
            let origin = Origin {
                submitted: created_at.clone(),
                group: (group.len() > 1).then(|| folder.to_owned()),
                ..Origin::of(Platform::Gradescope { has_id: sid.is_some() })
            };
            Label {
                note,
                origin,
                ..Label::new(sid.unwrap_or(&stand_in), name.as_deref().unwrap_or(""), "")
            }
        };
        group.iter().enumerate().map(label).collect()
    }
}

pub(super) fn number(folder: &str) -> Option<&str> {
    folder.strip_prefix("submission_").filter(|number| is_number(number))
}
