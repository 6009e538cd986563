//! The kinds of lab, a file for each. Nothing outside them asks which kind a lab is.

mod harness;
mod plugin;
mod program;
mod project;
mod seam;

use std::sync::Arc;

use self::harness::Harness;
use self::plugin::Plugin;
use self::program::Executable;
pub(crate) use self::project::{HIDDEN, OwnProject, PROJECT, UNFIT_FOR_HIDDEN, owners, script};
pub(crate) use self::seam::{Format, Rehearsal};
use crate::manifest::Manifest;
use crate::{Code, Files};

pub(crate) fn choose(manifest: &Manifest, files: &Files, code: Option<&Code>) -> Arc<dyn Format> {
    if let Some(project) = OwnProject::of(manifest, files) {
        return Arc::new(project);
    }
    if let Some(plugin) = Plugin::of(manifest, files) {
        return Arc::new(plugin);
    }
    if let Some(program) = Executable::of(manifest, files) {
        return Arc::new(program);
    }
    Arc::new(Harness::new(manifest, files, code))
}
