//! The submission and the lab's harness become one library, which a fork of `course` loads.

use std::path::Path;

use contain::{Input, Job, Program};
use cxx::{Builder, Built, Compiler, Made, Observer};
use support::Result;

use super::seam::{Format, Product, host_arguments};
use crate::manifest::{Limits, Manifest, Mistakes, Recipe};
use crate::observation::LIBRARY;
use crate::{Code, Files, Layout};

#[derive(Debug)]
pub(super) struct Harness {
    layout: Layout,
    programs: Vec<String>,
    code: Option<&'static str>,
}

impl Harness {
    pub(super) fn new(manifest: &Manifest, files: &Files, code: Option<&Code>) -> Self {
        let built_in = code.into_iter().flat_map(|code| code.programs).map(ToString::to_string);
        Self {
            layout: Layout::in_src(&manifest.build.compiler, files),
            programs: manifest.build.programs.iter().cloned().chain(built_in).collect(),
            code: code.map(|code| code.name),
        }
    }
}

impl Format for Harness {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn product(&self) -> Product<'_> {
        Product { name: LIBRARY, is_hosted: true, is_debuggable: true }
    }

    fn validate(&self, Recipe { run, .. }: &Recipe, at: &str, mistakes: &mut Mistakes<'_>) {
        let at = &format!("{at}/run");
        if run.arguments.iter().any(|word| word.starts_with(['<', '>', '|'])) {
            mistakes.note(at, "no shell runs this command; give its input as `stdin: FILE`");
        } else {
            let programs = self.programs.iter().map(String::as_str).collect();
            mistakes.require(at, "program", &run.program, &programs);
        }
        mistakes.require_arguments(at, &run.arguments);
    }

    fn build(&self, builder: &Builder, files: &Files, observer: &Observer<'_>) -> Made<Built> {
        builder.library(files, observer)
    }

    fn launch(&self, _: &Compiler, path: &Path) -> Result<Job> {
        Ok(Job {
            args: [host_arguments(self.code), vec![format!("./{LIBRARY}")]].concat(),
            inputs: vec![Input::lent(LIBRARY, path)],
            ..Job::new(Program::Course, Limits::default().into())
        })
    }
}
