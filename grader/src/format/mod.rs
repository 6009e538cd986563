//! The kinds of lab, a file for each. Nothing outside them asks which kind a lab is.

mod cmake;
mod harness;
mod program;
mod seam;

use std::sync::Arc;

pub(crate) use self::cmake::{CmakeProject, PROJECT};
use self::harness::Harness;
use self::program::Executable;
pub(crate) use self::seam::Format;
use crate::manifest::Manifest;
use crate::{Code, Files};

pub(crate) fn choose(manifest: &Manifest, files: &Files, code: Option<&Code>) -> Arc<dyn Format> {
    if let Some(project) = CmakeProject::of(manifest, files) {
        return Arc::new(project);
    }
    if let Some(program) = Executable::of(manifest, files) {
        return Arc::new(program);
    }
    Arc::new(Harness::new(manifest, files, code))
}
