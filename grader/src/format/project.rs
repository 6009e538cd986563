//! The submission completes a project, whose own tests are the cases.
//!
//! Hidden tests run on a second build, which has `hidden/` laid over the project. So no job whose
//! words a student may read ever has one of their files.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use contain::{End, Input, Job, Limits, MachineFault, Outcome, Signal};
use cxx::{Builder, Built, Compiler, Made, Observer};
use suite::{ARCHIVE, KNOWN, Project, Setup, Tools, Verdict};
use support::cache::Key;
use support::{Context, Result, parallel};

use super::seam::{Format, Product};
use crate::case::Case;
use crate::check::RunnersVerdict;
use crate::hosting::host_arguments;
use crate::manifest::{Expect, Manifest, Mistakes, Recipe, Test};
use crate::{Files, Layout};

/// The folder of a lab that holds its project, without the student's files.
pub(crate) const PROJECT: &str = "project";

/// The folder that is laid over that one for hidden tests.
pub(crate) const HIDDEN: &str = "hidden";

/// The symptom of every hidden test when that build fails.
pub(crate) const UNFIT_FOR_HIDDEN: &str = "the code does not build with the hidden tests";

/// The names of a launch's inputs that only some cases get start so.
const FOR_SOME: &str = "for/";

#[derive(Debug)]
pub(crate) struct OwnProject {
    layout: Layout,
    setup: Setup,
    open: Files,
    /// With any hidden lit test that still lies in the project.
    hidden: Files,
    starter: Files,
    /// Each case's command, with whether it is hidden.
    commands: BTreeSet<(bool, Vec<String>)>,
    limits: Limits,
    has_one_mode: bool,
    /// The requirements that have points.
    valuable: BTreeSet<String>,
}

impl OwnProject {
    pub(crate) fn of(manifest: &Manifest, files: &Files) -> Option<Self> {
        let (setup, mut open) = (manifest.build.project.clone()?, files.below(PROJECT));
        let cases =
            manifest.all_tests().flat_map(|test| test.cases.iter().map(|it| (test.hidden, it)));
        let commands: BTreeSet<_> = cases.map(|(hidden, it)| (hidden, it.run.words(&[]))).collect();
        let scripts = |hidden: bool| -> BTreeSet<&String> {
            commands.iter().filter(|it| it.0 == hidden).filter_map(|it| script(&it.1)).collect()
        };
        let (secret, visible) = (scripts(true), scripts(false));
        // With what it would call `%s.expected`.
        let is_misplaced = |name: &String, _: &mut Vec<u8>| {
            let is_of =
                |script: &&String| name == *script || name.starts_with(&format!("{script}."));
            secret.iter().any(is_of) && !visible.contains(name)
        };
        let misplaced: Files = open.extract_if(.., is_misplaced).collect();
        let hidden = misplaced.and(files.below(HIDDEN));
        let requirements = manifest.parts().iter().flat_map(|it| manifest.rubric(*it).requirements);
        Some(Self {
            layout: Layout::in_project(
                setup.student.clone(),
                open.keys().chain(hidden.keys()).chain(&setup.generated),
                files,
            ),
            setup,
            open,
            hidden,
            starter: files.below("starter"),
            commands,
            limits: manifest.limits.into(),
            has_one_mode: manifest.modes.len() == 1,
            valuable: requirements.filter(|it| it.points > 0).map(|it| it.id.clone()).collect(),
        })
    }

    pub(crate) fn project(&self, compiler: &Compiler, with_hidden: bool) -> Result<Project> {
        let mut files = (*self.open).clone();
        if with_hidden {
            files.extend(self.hidden.clone());
        }
        let (trees, host) = ([files, (*self.starter).clone()], host_arguments(Some(suite::CODE)));
        Project::new(&self.setup, trees, &self.find_tools()?, compiler, host)
    }

    fn find_tools(&self) -> Result<Tools> {
        Tools::find(&self.setup, self.commands.iter().any(|(_, words)| words[0] == "lit"))
    }

    /// The verdicts of the gtest cases that are `hidden` or not, from one run of each program.
    fn known(
        &self,
        builder: &Builder,
        launch: &Job,
        hidden: bool,
    ) -> Result<Vec<Input>, MachineFault> {
        let own = self.commands.iter().filter(|it| it.0 == hidden).map(|(_, words)| &words[..]);
        let cases =
            own.filter(|words| words.len() == 3 && ["ctest", "gtest"].contains(&&*words[0]));
        let groups = Vec::from_iter(BTreeSet::from_iter(cases.map(|words| &words[..2])));
        let job = Job { limits: self.limits, ..launch.clone() };
        let runs =
            parallel::map(groups.len(), &groups, |it| Project::together(builder, job.clone(), it));
        let mut inputs = Vec::new();
        for (group, verdicts) in groups.into_iter().zip(runs) {
            for (case, verdict) in verdicts? {
                inputs.push(known_input(hidden, &[group, &[case]].concat(), &verdict)?);
            }
        }
        Ok(inputs)
    }
}

impl Format for OwnProject {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn product(&self) -> Product<'_> {
        Product { name: ARCHIVE, is_hosted: false, is_debuggable: false }
    }

    fn validate(&self, recipe: &Recipe, at: &str, mistakes: &mut Mistakes<'_>) {
        if recipe.transform.is_some() {
            return mistakes.require(
                &format!("{at}/run"),
                "program",
                &recipe.run.program,
                &["opt"].into(),
            );
        }
        let expects_more = recipe.expect.as_ref().is_some_and(Expect::is_particular);
        if expects_more || recipe.stdin.is_some() || !recipe.steps.is_empty() {
            let mistake = "only its runner judges a project's test, so it takes no `expect`, `stdin` or `steps`";
            mistakes.note(at, mistake);
        }
        let (at, words) = (&format!("{at}/run"), recipe.run.words(&[]));
        mistakes.require(at, "test runner", &recipe.run.program, &suite::RUNNERS.into());
        let Some(file) = script(&words)
            .filter(|file| !file.starts_with("build/") && !self.open.contains_key(*file))
        else {
            return;
        };
        if !self.hidden.contains_key(file) {
            let names = self.open.keys().map(String::as_str).collect();
            mistakes.require(at, "file in project/ named", file, &names);
        } else if self.commands.contains(&(false, words.clone())) {
            mistakes.note(at, format!("{file} is in {HIDDEN}/, so its test needs `hidden: true`"));
        }
    }

    fn allows_any_name(&self, test: &Test) -> bool {
        !test.needs_transcript()
    }

    fn adapt(&self, case: &mut Case<'_>) {
        if case.transformation.is_some() {
            return;
        }
        if self.has_one_mode && case.test.cases.len() == 1 {
            case.id.clone_from(&case.test.name);
        }
        let is_worthless = !case.test.requirements.iter().any(|id| self.valuable.contains(id));
        case.checks = vec![Arc::new(RunnersVerdict { is_skip_free: is_worthless })];
    }

    fn surroundings(&self) -> Files {
        self.open.clone()
    }

    fn tools(&self) -> Option<Result<Tools>> {
        Some(self.find_tools())
    }

    /// Its precompiled headers have the project's own flags, and are made as the starter is built.
    fn prepare(&self, builder: &Builder) -> Result<()> {
        if !self.hidden.is_empty() {
            // Only what is built on the way matters.
            let _ = self.project(builder.compiler(), true)?.build(builder, &self.starter, &drop)?;
        }
        Ok(())
    }

    fn build(&self, builder: &Builder, files: &Files, observer: &Observer<'_>) -> Made<Built> {
        self.project(builder.compiler(), false)?.build(builder, files, observer)
    }

    fn launch(&self, compiler: &Compiler, path: &Path) -> Result<Job> {
        Ok(self.project(compiler, false)?.job(path))
    }

    fn rehearse(
        &self,
        mut launch: Job,
        builder: &Builder,
        files: &Files,
        with_hidden: bool,
    ) -> Result<Job, MachineFault> {
        let mut inputs = self.known(builder, &launch, false)?;
        let hidden =
            Vec::from_iter(self.commands.iter().filter(|(hidden, _)| *hidden && with_hidden));
        if !hidden.is_empty() {
            let project = self.project(builder.compiler(), true)?;
            match project.build(builder, files, &drop)? {
                Ok(Built { path, .. }) => {
                    inputs.extend(self.known(builder, &project.job(&path), true)?);
                    inputs.push(Input::lent(&format!("{FOR_SOME}{ARCHIVE}"), path));
                }
                Err(rejection) => {
                    let verdict = Verdict::failed(
                        UNFIT_FOR_HIDDEN,
                        "RUN: the build",
                        "success",
                        &rejection.errors,
                    );
                    for (_, words) in hidden {
                        inputs.push(known_input(true, words, &verdict)?);
                    }
                }
            }
        }
        launch.inputs.extend(inputs);
        Ok(launch)
    }

    fn job(&self, launch: &Job, case: &Case<'_>) -> Job {
        let (mut job, is_hidden) = (case.job_from(launch), case.test.hidden);
        job.args.extend(case.words());
        let for_some: Vec<_> =
            job.inputs.extract_if(.., |it| it.name.starts_with(FOR_SOME)).collect();
        let find = |name: &str, new_name: &str| {
            let input = for_some.iter().find(|it| it.name == name)?;
            Some(Input { name: new_name.into(), ..input.clone() })
        };
        let known = find(&known_name(is_hidden, &case.words()), KNOWN);
        if is_hidden {
            let archive = find(&format!("{FOR_SOME}{ARCHIVE}"), ARCHIVE);
            if archive.is_some() || known.is_some() {
                job.inputs.retain(|input| input.name != ARCHIVE);
                job.inputs.extend(archive);
            } else {
                // A replay has only the one build.
                let given = self.hidden.clone().inside(suite::GIVEN).into_iter();
                job.inputs.extend(given.map(|(name, content)| Input::bytes(&name, content)));
            }
        }
        job.inputs.extend(known);
        suite::allow_for_unpacking(&mut job);
        job
    }

    fn observe(&self, case: &Case<'_>, mut ran: Outcome) -> Result<Outcome, MachineFault> {
        Project::check_staging(&ran)?;
        let is_reported = match case.transformation {
            Some(_) => cxx::sanitizer::ends_a_report(&ran.stderr),
            None => {
                matches!(Verdict::of_report(&ran.report), Some(Verdict::Failed(it)) if it.is_reported)
            }
        };
        if is_reported {
            ran.end = End::Signalled(Signal::ABRT);
        }
        Ok(ran)
    }
}

/// The file of a lit test.
pub(crate) fn script(command: &[String]) -> Option<&String> {
    command.get(1).filter(|_| command[0] == "lit")
}

fn known_name(hidden: bool, command: &[String]) -> String {
    format!("{FOR_SOME}{hidden}/{}", Key::default().all(command))
}

fn known_input(hidden: bool, command: &[String], verdict: &Verdict) -> Result<Input> {
    Ok(Input::bytes(
        &known_name(hidden, command),
        serde_json::to_vec(verdict).or_machine("write JSON")?,
    ))
}
