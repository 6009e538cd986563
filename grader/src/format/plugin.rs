//! The submission and any harness become a plugin, which LLVM's own `opt` loads.

use std::path::Path;

use contain::{Input, Job, Program};
use cxx::sanitizer::{self, Detail};
use cxx::{Builder, Built, Compiler, Made, Observer};
use support::Result;

use super::seam::{Format, Product};
use crate::case::Case;
use crate::manifest::{Build, Limits, Manifest, Mistakes, Precompile, Recipe};
use crate::observation::LIBRARY;
use crate::{Artifact, Files, Layout};

/// What a pass is likely to include, the slowest to compile first.
const HEADERS: [&str; 3] =
    ["llvm/Passes/PassBuilder.h", "llvm/IR/IRBuilder.h", "llvm/IR/Instructions.h"];

#[derive(Debug)]
pub(super) struct Plugin {
    layout: Layout,
}

impl Plugin {
    pub(super) fn of(manifest: &Manifest, files: &Files) -> Option<Self> {
        let layout = Layout::in_src(&manifest.build.compiler, files);
        manifest.build.plugin.as_ref().map(|_| Self { layout })
    }
}

impl Format for Plugin {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn product(&self) -> Product<'_> {
        Product { name: LIBRARY, is_hosted: false, is_debuggable: true }
    }

    fn complete(&self, build: &mut Build) {
        if !build.flags.iter().any(|flag| flag == sanitizer::FLAG) {
            build.flags.push(sanitizer::FLAG.into());
        }
        if build.precompile.is_empty() {
            let alone = |header: &str| Precompile { headers: vec![header.into()], warm_up: vec![] };
            build.precompile = HEADERS.map(alone).into();
        }
    }

    fn validate(&self, Recipe { run, .. }: &Recipe, at: &str, mistakes: &mut Mistakes<'_>) {
        let at = &format!("{at}/run");
        mistakes.require(at, "program", &run.program, &["opt"].into());
        mistakes.require_arguments(at, &run.arguments);
    }

    fn build(&self, builder: &Builder, files: &Files, observer: &Observer<'_>) -> Made<Built> {
        builder.plugin(files, observer)
    }

    fn launch(&self, compiler: &Compiler, path: &Path) -> Result<Job> {
        let opt = Program::Executable(compiler.llvm.tool("opt")?);
        let mut job = Job::new(opt, Limits::default().into());
        job.args = vec!["-load-pass-plugin".into(), format!("./{LIBRARY}")];
        job.inputs.push(Input::lent(LIBRARY, path));
        job.readable.push(compiler.llvm.prefix.clone());
        if let Some(sanitizers) = compiler.active_sanitizers() {
            job.env = sanitizers.environment(Detail::Quick, None);
            // They read their own process's maps.
            job.readable.push("/proc".into());
        }
        Ok(job)
    }

    fn job(&self, built: &Artifact, case: &Case<'_>) -> Job {
        let mut job = case.job_from(&built.launch);
        job.args.extend(case.words().split_off(1));
        job
    }
}
