//! `.state`, which holds all that defines how a class is graded.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};
use support::{Problem, Result};

use crate::lateness::Deadline;
use crate::paths::STATE;
use crate::reckoning::Mark;
use crate::record::{Pin, Standing, VERSION};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub version: u32,
    pub lab: String,
    pub seed: Option<u64>,
    /// What the last summary said. Moved scores are counted from here, not from the results, so a
    /// killed run or a shard hides none.
    pub reported: BTreeMap<String, Standing>,
    /// Likewise, where it was not what the tests gave.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub finals: BTreeMap<String, Mark>,
    #[serde(flatten)]
    pub kept: Kept,
    /// The column to fill in the export.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub git_ref: Option<String>,
}

/// What the rules of one run leave for the next.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Kept {
    #[serde(flatten)]
    pub deadline: Deadline,
    /// The upload that each score and each mark was given to.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub pins: BTreeMap<String, Pin>,
    /// The fingerprints of the graders that the reference has not been seen to pass.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub unproven: BTreeSet<String>,
    #[serde(default)]
    pub has_decisions: bool,
    #[serde(default)]
    pub has_marks: bool,
}

impl State {
    pub(crate) fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(STATE);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => {
                read.map_err(|error| unfit(format!("cannot use {}: {error}", folder.display())))?
            }
        };
        let state: Self = serde_json::from_slice(&bytes).map_err(|error| {
            unfit(format!("{} is damaged, or from a later release: {error}", path.display()))
        })?;
        support::version::require(state.version, VERSION, folder.display())?;
        Ok(Some(state))
    }
}

pub(crate) fn unfit(why: String) -> Problem {
    Problem::input(why).help("name another folder with --out")
}
