//! The submission has a `main`, and becomes an executable that a case may put in a pipeline.

use std::path::Path;
use std::sync::Arc;

use contain::{End, Input, Job, MachineFault, Outcome, Program, Signal};
use cxx::sanitizer::{LEAK_NOTES, REPORTED, ends_a_report};
use cxx::{Builder, Built, Compiler, Made, Observer};
use regex_lite::Regex;
use support::Result;

use super::seam::{Format, Product};
use crate::case::Case;
use crate::check::EarlierStages;
use crate::hosting::host_arguments;
use crate::manifest::{Command, Limits, Manifest, Mistakes, Recipe};
use crate::pipeline::{self, Stage};
use crate::{Artifact, Files, Layout};

#[derive(Debug)]
pub(super) struct Executable {
    layout: Layout,
    /// It has each of these.
    names: Vec<String>,
}

impl Executable {
    /// A lab that has only lost its harness must not pass for one, which would fail everyone.
    pub(super) fn of(manifest: &Manifest, files: &Files) -> Option<Self> {
        let main = Regex::new(r"\bmain\s*\(").expect("it is valid");
        let has_main = |source: &Vec<u8>| main.is_match(&String::from_utf8_lossy(source));
        let has_harness = manifest.code.is_some() || !files.below("harness").is_empty();
        if has_harness || !files.below("starter").values().any(has_main) {
            return None;
        }
        let layout = Layout::in_src(&manifest.build.compiler, files);
        Some(Self { layout, names: manifest.build.programs.clone() })
    }
}

impl Format for Executable {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn product(&self) -> Product<'_> {
        let name = self.names.first().map_or("program", String::as_str);
        Product { name, is_hosted: false, is_debuggable: true }
    }

    fn validate(&self, Recipe { run, .. }: &Recipe, at: &str, mistakes: &mut Mistakes<'_>) {
        let at = &format!("{at}/run");
        // It may come later in a pipeline.
        if !run.arguments.iter().any(|word| self.names.contains(word)) {
            let names = self.names.iter().map(String::as_str).collect();
            mistakes.require(at, "program", &run.program, &names);
        }
        mistakes.require_arguments(at, &run.arguments);
    }

    fn adapt(&self, case: &mut Case<'_>) {
        case.checks.insert(0, Arc::new(EarlierStages));
        case.has_own_output = true;
    }

    fn build(&self, builder: &Builder, files: &Files, observer: &Observer<'_>) -> Made<Built> {
        builder.program(files, observer)
    }

    fn launch(&self, compiler: &Compiler, path: &Path) -> Result<Job> {
        let mut job = Job::new(Program::Course, Limits::default().into());
        job.inputs.extend(self.names.iter().map(|name| Input::lent(name, path)));
        job.inputs.push(Input::folder("linker"));
        // The machine may have no other.
        job.inputs.push(Input::lent("linker/ld", &compiler.linker));
        let search = format!("/proc/self/cwd:.:{}:/usr/bin:/bin", compiler.llvm.bin_dir.display());
        job.env = vec![("PATH".into(), search), ("COMPILER_PATH".into(), "linker".into())];
        job.readable.push(compiler.llvm.prefix.clone());
        if let Some(sanitizers) = compiler.active_sanitizers() {
            let environment =
                sanitizers.environment_of_children(compiler.symbolizer().ok().as_deref());
            job.env.extend(environment.into_iter().filter(|(name, _)| name.ends_with("_OPTIONS")));
            job.env.push((LEAK_NOTES.into(), "offsets".into()));
            // They read their own process's maps.
            job.readable.push("/proc".into());
        }
        Ok(job)
    }

    fn job(&self, built: &Artifact, case: &Case<'_>) -> Job {
        let (mut job, mut words) = (case.job_from(&built.launch), case.words());
        if self.names.contains(&words[0]) && !words.iter().any(|it| Command::is_operator(it)) {
            let program = Program::Executable(format!("./{}", words.remove(0)).into());
            return Job { program, args: words, ..job };
        }
        // A note on stderr would become part of what is judged.
        if words.iter().any(|word| word == "2>&1") {
            job.env.push((LEAK_NOTES.into(), "none".into()));
        }
        Job {
            args: [host_arguments(Some(pipeline::CODE)), vec!["-".into()], words].concat(),
            ..job
        }
    }

    fn observe(&self, case: &Case<'_>, mut ran: Outcome) -> Result<Outcome, MachineFault> {
        let wanted = case.recipe.expect.as_ref().and_then(|expect| expect.status);
        // The last stage's signal is a crash, unless it is expected as a shell would give it.
        if let Some(Stage { end: end @ End::Signalled(signal), is_last: true, .. }) =
            Stage::of_report(&ran.report)
            && matches!(ran.end, End::Exited(status) if Some(status) != wanted)
            && !case.recipe.needs_transcript()
            && !signal.is_termination()
        {
            ran.end = end;
        }
        // A pipeline's status may be that of a later part.
        if (ran.end == End::Exited(REPORTED) && wanted != Some(REPORTED))
            || ends_a_report(&ran.stderr)
        {
            ran.end = End::Signalled(Signal::ABRT);
        }
        Ok(ran)
    }
}
