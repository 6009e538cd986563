//! A built submission.

use std::collections::BTreeMap;
use std::path::PathBuf;

use contain::{Input, Job};

use crate::Files;

#[derive(Debug, Clone)]
pub struct Artifact {
    pub(crate) path: PathBuf,
    /// What the job of each case starts as.
    pub(crate) launch: Job,
    /// The inputs that only some cases get, each under a key of the format's own.
    pub(crate) extras: BTreeMap<String, Input>,
    /// What it was built from.
    pub(crate) sources: Files,
    /// The compiler's, about those.
    pub(crate) warnings: Vec<String>,
}

impl Artifact {
    /// One of which no more is known than how it is started.
    pub(crate) fn bare(path: PathBuf, launch: Job) -> Self {
        let (extras, sources, warnings) = Default::default();
        Self { path, launch, extras, sources, warnings }
    }
}
