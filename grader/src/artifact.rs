//! A built submission.

use std::path::PathBuf;

use contain::Job;

use crate::Files;

#[derive(Debug, Clone)]
pub struct Artifact {
    pub(crate) path: PathBuf,
    /// What the job of each case starts as.
    pub(crate) launch: Job,
    /// What it was built from.
    pub(crate) sources: Files,
    /// The compiler's, about those.
    pub(crate) warnings: Vec<String>,
}
