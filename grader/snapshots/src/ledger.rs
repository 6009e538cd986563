//! What a folder's accepted snapshots were made from, so that a later change can be traced to its
//! cause. It never decides whether a snapshot has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use support::{Context, Result, file, text};

use crate::store::{LIMIT_MIB, damaged};
use crate::{Selection, Store};

const ACCEPTED: &str = "/made-from.yaml";
const PROPOSED: &str = "/made-from.yaml.new";
const VERSION: u32 = 1;

/// A text or a digest, by kind and then by name.
pub type Facts = BTreeMap<String, BTreeMap<String, String>>;

#[derive(Serialize, Deserialize)]
struct Ledger {
    version: u32,
    facts: Facts,
}

impl Store {
    /// `None` until the snapshots in `folder` have once been found in order.
    pub fn facts(&self, folder: &str) -> Result<Option<Facts>> {
        let path = self.path(folder, ACCEPTED);
        if !path.exists() {
            return Ok(None);
        }
        let read = serde_yaml::from_str(&text::read(&path, LIMIT_MIB)?);
        let Ledger { version, facts } = read.map_err(|why| damaged(&path, why))?;
        support::version::require(version, VERSION, path.display())?;
        Ok(Some(facts))
    }

    /// After all of `folder` has been proposed. `facts` hold once none of that is pending.
    pub fn propose_facts(&self, folder: &str, facts: Facts) -> Result<()> {
        if self.facts(folder)?.as_ref() == Some(&facts) {
            return file::remove(&self.path(folder, PROPOSED));
        }
        let ledger = serde_yaml::to_string(&Ledger { version: VERSION, facts });
        file::write(&self.path(folder, PROPOSED), ledger.or_machine("write YAML")?)?;
        self.settle(folder)
    }

    pub fn accept_all(&self, names: &[&str]) -> Result<()> {
        names.iter().try_for_each(|name| self.accept(name))?;
        folders(names).try_for_each(|folder| self.settle(folder))
    }

    pub fn reject_all(&self, names: &[&str]) -> Result<()> {
        folders(names).try_for_each(|folder| file::remove(&self.path(folder, PROPOSED)))?;
        names.iter().try_for_each(|name| self.reject(name))
    }

    fn settle(&self, folder: &str) -> Result<()> {
        let (proposed, below) = (self.path(folder, PROPOSED), Selection::new(&[folder.into()]));
        if !proposed.exists() || !self.pending_names(&below)?.is_empty() {
            return Ok(());
        }
        let accepted = self.path(folder, ACCEPTED);
        std::fs::rename(proposed, &accepted).or_input(format_args!("write {}", accepted.display()))
    }
}

fn folders<'a>(names: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let above = names.iter().flat_map(|name| Path::new(*name).ancestors().skip(1));
    BTreeSet::from_iter(above.filter_map(Path::to_str)).into_iter().filter(|it| !it.is_empty())
}
