//! The submission completes a CMake project, whose own tests are the cases.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use contain::{End, Job, MachineFault, Outcome, Signal};
use cxx::{Builder, Built, Compiler, Made, Observer};
use suite::{Cmake, Project, Tools, Verdict};
use support::{Result, text};

use super::seam::{Format, Product};
use crate::case::Case;
use crate::check::RunnersVerdict;
use crate::hosting::host_arguments;
use crate::manifest::{Expect, Manifest, Mistakes, Recipe, Test};
use crate::{Files, Layout};

/// The folder of a lab that holds its CMake project, without the student's files.
pub(crate) const PROJECT: &str = "project";

#[derive(Debug)]
pub(crate) struct CmakeProject {
    layout: Layout,
    cmake: Cmake,
    /// The project without the files of hidden tests, which no other job may be able to read.
    open: Files,
    /// Those files, by the script that needs them.
    private: BTreeMap<String, Files>,
    starter: Files,
    needs_lit: bool,
    has_one_mode: bool,
    /// The requirements that have points.
    valuable: BTreeSet<String>,
}

impl CmakeProject {
    pub(crate) fn of(manifest: &Manifest, files: &Files) -> Option<Self> {
        let (cmake, mut open) = (manifest.build.cmake.clone()?, files.below(PROJECT));
        let layout = Layout::in_project(cmake.student.clone(), &open, files);
        let private = private_files(manifest, &open);
        for name in private.values().flat_map(|files| files.keys()) {
            open.remove(name);
        }
        let requirements = manifest.parts().iter().flat_map(|it| manifest.rubric(*it).requirements);
        Some(Self {
            layout,
            cmake,
            open,
            private,
            starter: files.below("starter"),
            needs_lit: manifest
                .all_tests()
                .flat_map(|it| &it.cases)
                .any(|it| it.run.program == "lit"),
            has_one_mode: manifest.modes.len() == 1,
            valuable: requirements.filter(|it| it.points > 0).map(|it| it.id.clone()).collect(),
        })
    }

    pub(crate) fn project(&self, compiler: &Compiler) -> Result<Project> {
        let trees = [&self.open, &self.starter].map(|files| (**files).clone());
        let host = host_arguments(Some(suite::CODE));
        Project::new(&self.cmake, trees, &Tools::find(self.needs_lit)?, compiler, host)
    }
}

impl Format for CmakeProject {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn product(&self) -> Product<'_> {
        Product { name: suite::ARCHIVE, is_hosted: false, is_debuggable: false }
    }

    fn validate(&self, recipe: &Recipe, at: &str, mistakes: &mut Mistakes<'_>) {
        let expects_more = recipe.expect.as_ref().is_some_and(Expect::is_particular);
        if expects_more || recipe.stdin.is_some() || !recipe.steps.is_empty() {
            let mistake = "only its runner judges a project's test, so it takes no `expect`, `stdin` or `steps`";
            mistakes.note(at, mistake);
        }
        let at = &format!("{at}/run");
        mistakes.require(at, "test runner", &recipe.run.program, &suite::RUNNERS.into());
        if let Some(file) = script(recipe)
            && !file.starts_with("build/")
            && !self.open.contains_key(file)
            && !self.private.get(file).is_some_and(|files| files.contains_key(file))
        {
            let names = self.open.keys().map(String::as_str).collect();
            mistakes.require(at, "file in project/ named", file, &names);
        }
    }

    fn allows_any_name(&self, test: &Test) -> bool {
        !test.needs_transcript()
    }

    fn adapt(&self, case: &mut Case<'_>) {
        if self.has_one_mode && case.test.cases.len() == 1 {
            case.id.clone_from(&case.test.name);
        }
        let script = script(&case.recipe);
        let private = script.and_then(|name| self.private.get(name));
        case.inputs = private.cloned().unwrap_or_default().inside(suite::GIVEN);
        let is_worthless = !case.test.requirements.iter().any(|id| self.valuable.contains(id));
        case.checks =
            vec![Arc::new(RunnersVerdict { is_skip_free: script.is_some() || is_worthless })];
    }

    fn surroundings(&self) -> Files {
        self.open.clone()
    }

    fn tools(&self) -> Option<Result<Tools>> {
        Some(Tools::find(self.needs_lit))
    }

    /// Its precompiled headers have the project's own flags, and are made as the starter is built.
    fn prepare(&self, _: &Builder) -> Result<()> {
        Ok(())
    }

    fn build(&self, builder: &Builder, files: &Files, observer: &Observer<'_>) -> Made<Built> {
        self.project(builder.compiler())?.build(builder, files, observer)
    }

    fn launch(&self, compiler: &Compiler, path: &Path) -> Result<Job> {
        Ok(self.project(compiler)?.job(path))
    }

    fn job(&self, launch: &Job, case: &Case<'_>) -> Job {
        let mut job = case.job_from(launch);
        job.args.extend(case.words());
        suite::allow_for_unpacking(&mut job);
        job
    }

    fn observe(&self, _: &Case<'_>, mut ran: Outcome) -> Result<Outcome, MachineFault> {
        Project::check_staging(&ran)?;
        if matches!(Verdict::of_report(&ran.report), Some(Verdict::Failed(it)) if it.is_reported) {
            ran.end = End::Signalled(Signal::ABRT);
        }
        Ok(ran)
    }
}

/// The file of a lit test.
fn script(recipe: &Recipe) -> Option<&String> {
    recipe.run.arguments.first().filter(|_| recipe.run.program == "lit")
}

/// For each hidden lit test, its own file and those that it names and only hidden tests do.
fn private_files(manifest: &Manifest, project: &Files) -> BTreeMap<String, Files> {
    let scripts = |hidden: bool| -> BTreeSet<&String> {
        let tests = manifest.all_tests().filter(|test| test.hidden == hidden);
        tests.flat_map(|test| &test.cases).filter_map(script).collect()
    };
    let (hidden, visible) = (scripts(true), scripts(false));
    let is_named_by = |name: &str, content: &[u8]| {
        let word = name.rsplit('/').next().unwrap_or(name);
        word.contains('.') && text::decode(content).contains(word)
    };
    let is_named_openly = |name: &String| {
        let mut open =
            project.iter().filter(|(other, _)| *other != name && !hidden.contains(other));
        open.any(|(_, content)| is_named_by(name, content))
    };
    let needs = |script: &String, name: &String| {
        let is_a_test = hidden.contains(name) || visible.contains(name);
        let is_named = project.get(script).is_some_and(|content| is_named_by(name, content));
        name == script || (is_named && !is_a_test && !is_named_openly(name))
    };
    let files_of = |script: &String| {
        let needed = project.iter().filter(|(name, _)| needs(script, name));
        needed.map(|(name, content)| (name.clone(), content.clone())).collect()
    };
    hidden.iter().map(|script| ((*script).clone(), files_of(script))).collect()
}
