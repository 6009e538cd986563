//! Every stored format states its version.

use std::fmt::Display;

use serde::Deserialize;

use crate::{Problem, Result};

/// Refuses a `document` in YAML or JSON that states a version other than `known`. This comes before
/// reading it, since a later format may not parse at all. People know it as `origin`.
pub fn check(document: &str, known: u32, origin: impl Display) -> Result<()> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    // What is wrong with a document that states none is for its own reader to say.
    let stated = serde_yaml::from_str(document).map_or(known, |it: Versioned| it.version);
    require(stated, known, origin)
}

pub fn require(stated: u32, known: u32, origin: impl Display) -> Result<()> {
    if stated == known {
        return Ok(());
    }
    let cause = format!("{origin} has format version {stated}, so it may be from a later release");
    Err(Problem::input(cause).help(format!("this `course` reads version {known}; upgrade it")))
}
