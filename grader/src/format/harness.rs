//! The submission and the lab's harness become one library, which a fork of `course` loads.

use std::path::Path;
use std::time::Duration;

use contain::{End, Input, Job, MachineFault, Program};
use cxx::sanitizer::Detail;
use cxx::{Builder, Built, Compiler, Made, Observer};
use support::{Problem, Result};

use super::seam::{Format, Product, Rehearsal};
use crate::hosting::{CANNOT_LOAD, PROBE, RESTART, host_arguments};
use crate::manifest::{Limits, Manifest, Mistakes, Recipe};
use crate::observation::LIBRARY;
use crate::{Artifact, Code, Files, Layout};

/// A load that takes longer may be waiting for the loader's own lock.
const PATIENCE: Duration = Duration::from_secs(1);

/// What a job calls its copy of `course`.
const HOST: &str = ".host";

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

    fn rehearse(&self, built: &mut Artifact, rehearsal: Rehearsal<'_>) -> Result<(), MachineFault> {
        let (launch, Rehearsal { builder, exe, .. }) = (&mut built.launch, rehearsal);
        let probe = |launch: &Job| {
            let mut job = launch.clone();
            job.args.push(PROBE.into());
            (job.limits.cpu, job.limits.wall) = (PATIENCE, PATIENCE);
            builder.runner().run_or_retry(&job, &|_| true)
        };
        if probe(launch)?.end == End::Exited(0) {
            return Ok(());
        }
        launch.inputs.push(Input::lent(HOST, exe));
        launch.env.push((RESTART.into(), format!("./{HOST}")));
        launch.readable.push(builder.compiler().llvm.prefix.clone());
        if let Some(sanitizers) = builder.compiler().active_sanitizers() {
            launch.env.extend(sanitizers.environment(Detail::Quick, None));
            // They read their own process's maps.
            launch.readable.push("/proc".into());
        }
        let said = String::from_utf8_lossy(&probe(launch)?.stderr).into_owned();
        let is_the_loaders =
            |it: &&str| it.contains(CANNOT_LOAD) || it.contains("error while loading");
        match said.lines().find(is_the_loaders) {
            Some(why) => Err(Problem::machine(why.trim_start_matches("error: "))
                .help("run `course doctor`")
                .into()),
            None => Ok(()),
        }
    }
}
