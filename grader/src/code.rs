//! What a lab needs that data cannot say.

use std::path::Path;

use support::Result;

use crate::Files;
use crate::manifest::Recipe;

#[derive(Debug)]
pub struct Code {
    pub name: &'static str,
    /// Programs that tests may run, besides those that a build leaves for the student.
    pub programs: &'static [&'static str],
    /// Sources and their names, to build beside those in the lab's `harness/`.
    pub harness: &'static [(&'static str, &'static str)],
    /// Flags of its programs, each with the variable that it sets to 1 before the submission loads.
    pub switches: &'static [(&'static str, &'static str)],
    pub generators: &'static [(&'static str, Generator)],
    /// With one, a generated case that fails is cut to the steps that matter.
    pub model: Option<Model>,
    /// Runs a program, whose name is the first argument, on a built submission.
    pub host: fn(library: &Path, arguments: &[String]) -> Result<u8>,
}

pub(crate) type Generator = fn(seed: u64) -> Generated;

/// What some of the actions of a generated case must do in a mode, if they make sense together.
pub(crate) type Model =
    fn(generator: &str, seed: u64, mode: &str, actions: &[&str]) -> Option<Recipe>;

#[derive(Debug, Default)]
pub struct Generated {
    pub inputs: Files,
    pub cases: Vec<Recipe>,
}
