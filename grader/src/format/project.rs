//! The submission completes a project, whose own tests are the cases.
//!
//! Hidden tests run on a second build, which has `hidden/` laid over the project. So no job whose
//! words a student may read ever has one of their files.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use contain::{End, Input, Job, Limits, MachineFault, Outcome, Signal};
use cxx::{Builder, Built, Compiler, Made, Observer, Rejection};
use suite::{ARCHIVE, KNOWN, Project, Setup, Tools, Verdict};
use support::{Context, Problem, Result, parallel};

use super::seam::{Format, Product, Rehearsal};
use crate::case::Case;
use crate::check::RunnersVerdict;
use crate::hosting::host_arguments;
use crate::manifest::{Expect, Manifest, Mistakes, Names, Recipe, Test};
use crate::{Artifact, Files, Layout};

/// The folder of a lab that holds its project, without the student's files.
pub(crate) const PROJECT: &str = "project";

/// The folder that is laid over that one for hidden tests.
pub(crate) const HIDDEN: &str = "hidden";

/// The symptom of every hidden test when that build fails.
pub(crate) const UNFIT_FOR_HIDDEN: &str = "the code does not build with the hidden tests";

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
        let scripts = |hidden: bool| -> BTreeSet<&str> {
            let own = commands.iter().filter(|it| it.0 == hidden);
            own.filter_map(|it| script(&it.1)).map(String::as_str).collect()
        };
        let (secret, visible) = (scripts(true), scripts(false));
        let is_misplaced = |name: &String, _: &mut Vec<u8>| {
            owners(name).any(|script| secret.contains(script)) && !visible.contains(&**name)
        };
        let misplaced: Files = open.extract_if(.., is_misplaced).collect();
        let hidden = misplaced.and(files.below(HIDDEN));
        let requirements = manifest.parts().iter().flat_map(|it| manifest.rubric(*it).requirements);
        let own = open.keys().chain(hidden.keys()).chain(&setup.generated);
        Some(Self {
            layout: Layout::in_project(setup.student.clone(), own, files),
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
    ) -> Result<Vec<(String, Input)>, MachineFault> {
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
            let opt = Names::from(["opt"]);
            return mistakes.require(&format!("{at}/run"), "program", &recipe.run.program, &opt);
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

    fn runners(&self) -> &[&str] {
        &suite::RUNNERS
    }

    fn open_tests(&self, builder: &Builder, files: &Files) -> Result<BTreeSet<Vec<String>>> {
        let project = self.project(builder.compiler(), false)?;
        let built = project.build(builder, files, &drop)?.map_err(|errors| {
            Problem::input(format!(
                "the project does not build without its hidden files:\n{errors}"
            ))
        })?;
        Ok(project.list(builder, &built.path)?.into_iter().map(|test| test.command).collect())
    }

    fn writes_compile_commands(&self) -> bool {
        true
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

    fn rehearse(&self, built: &mut Artifact, rehearsal: Rehearsal<'_>) -> Result<(), MachineFault> {
        let Rehearsal { builder, with_hidden, .. } = rehearsal;
        built.extras.extend(self.known(builder, &built.launch, false)?);
        let hidden = Vec::from_iter(self.commands.iter().filter(|(is_hidden, _)| *is_hidden));
        if hidden.is_empty() || !with_hidden {
            return Ok(());
        }
        let project = self.project(builder.compiler(), true)?;
        match project.build(builder, &built.sources, &drop)? {
            Ok(Built { path, .. }) => {
                built.extras.extend(self.known(builder, &project.job(&path), true)?);
                built.extras.insert(HIDDEN.into(), Input::lent(ARCHIVE, path));
            }
            Err(Rejection { errors, .. }) => {
                let unfit = Verdict::failed(UNFIT_FOR_HIDDEN, "RUN: the build", "success", &errors);
                for (_, words) in hidden {
                    built.extras.extend([known_input(true, words, &unfit)?]);
                }
            }
        }
        Ok(())
    }

    fn job(&self, built: &Artifact, case: &Case<'_>) -> Job {
        let (mut job, is_hidden) = (case.job_from(&built.launch), case.test.hidden);
        job.args.extend(case.words());
        let known = built.extras.get(&known_key(is_hidden, &case.words()));
        let archive = built.extras.get(HIDDEN);
        if is_hidden && archive.is_none() && known.is_none() {
            // A replay has only the one build.
            let given = self.hidden.clone().inside(suite::GIVEN).into_iter();
            job.inputs.extend(given.map(|(name, content)| Input::bytes(&name, content)));
        } else if is_hidden {
            job.inputs.retain(|input| input.name != ARCHIVE);
            job.inputs.extend(archive.cloned());
        }
        job.inputs.extend(known.cloned());
        suite::allow_for_unpacking(&mut job);
        job
    }

    fn observe(&self, case: &Case<'_>, mut ran: Outcome) -> Result<Outcome, MachineFault> {
        Project::check_staging(&ran)?;
        let is_reported = match case.transformation {
            Some(_) => cxx::sanitizer::ends_a_report(&ran.stderr),
            None => {
                matches!(suite::answer_in(&ran.report), Some(Verdict::Failed(it)) if it.is_reported)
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

/// The file `name`, and those that it may belong to, as `a.ll.expected` does to `a.ll`.
pub(crate) fn owners(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('.').map(|(at, _)| &name[..at]).chain([name])
}

fn known_key(hidden: bool, command: &[String]) -> String {
    format!("{hidden} {command:?}")
}

fn known_input(hidden: bool, command: &[String], verdict: &Verdict) -> Result<(String, Input)> {
    let verdict = serde_json::to_vec(verdict).or_machine("write JSON")?;
    Ok((known_key(hidden, command), Input::bytes(KNOWN, verdict)))
}
