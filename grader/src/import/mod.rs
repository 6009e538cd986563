//! Makes a lab of a working project, and holds our verdicts on it to those of its own runners.

mod document;
mod sorting;

use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;
use regex_lite::Regex;
use suite::{Listed, Plain, REPEATS_ITS_CHECKS, Setup, Verdict};
use support::{Context, Problem, Result};

use self::document::Draft;
pub use self::document::{Entry, Standing};
use self::sorting::{Sorted, is_compiled};
use crate::case::Attempt;
use crate::format::{OwnProject, script};
use crate::lab::is_plain_name;
use crate::layout::{is_build_file, lies_in};
use crate::manifest::{each_match, with_stem};
use crate::report::Status;
use crate::{Artifact, Files, Grader, Lab, Part, Selection, Settings, Submission};

/// What an instructor says of a project. Paths are from its folder.
#[derive(Debug)]
pub struct Request<'a> {
    pub folder: &'a Path,
    pub id: &'a str,
    pub student: &'a [String],
    pub hidden: &'a [String],
    pub starter: Option<&'a Path>,
    /// CMake's `NAME=VALUE`.
    pub definitions: &'a [String],
    pub build: Option<&'a str>,
    pub tests: &'a [String],
    /// The files for which `{}` stands in `tests`.
    pub each: Option<&'a str>,
}

#[derive(Debug)]
pub struct Import<'a> {
    request: Request<'a>,
    draft: Draft,
    /// Those of the request, written out.
    commands: Vec<String>,
}

/// A lab that is ready to be written, and how its tests went.
#[derive(Debug)]
pub struct Imported {
    pub files: Files,
    pub tests: Vec<Entry>,
    /// How many of them the project passes here.
    pub passed: usize,
    /// The tests' files that lie among the student's.
    pub kept: Vec<String>,
    /// What a build or a test had left in the project.
    pub left_out: Vec<String>,
}

impl<'a> Import<'a> {
    pub fn read(request: Request<'a>) -> Result<Self> {
        let Request { folder, id, build, .. } = request;
        if !is_plain_name(id) {
            return Err(Problem::input(format!("`{id}` cannot be a lab's id"))
                .help("use letters, digits, `.`, `_` and `-`"));
        }
        if build.is_none() && !folder.join("CMakeLists.txt").is_file() {
            return Err(Problem::input(format!("{} has no CMakeLists.txt", folder.display()))
                .help("name the project's top folder, or its own commands: --build make --test 'make check'"));
        }
        let files = Sorted::read(folder, request.student, request.hidden)?;
        let prefix = toolchain::Llvm::find()?.prefix.to_string_lossy();
        let given =
            request.definitions.iter().map(|it| format!("-D{}", it.replace(&*prefix, "{llvm}")));
        let guessed = llvm_variables(&files.project).into_iter().filter(|_| build.is_none());
        let setup = Setup {
            student: files.student.clone(),
            generated: Vec::new(),
            command: build.map(Into::into),
            options: guessed.map(|it| format!("-D{it}={{llvm}}")).chain(given).collect(),
            lit_parameters: Vec::new(),
            folders: folders(&request, &files),
        };
        let commands = commands(&request, &files.project.clone().and(files.hidden.clone()))?;
        let starter = files.starter(request.starter)?;
        let draft = Draft { id: id.into(), setup, files, starter, tests: Vec::new(), seconds: 0.0 };
        Ok(Self { request, draft, commands })
    }

    pub fn run(mut self, warn: fn(&str), tell: impl Fn(&str)) -> Result<Imported> {
        tell("Building and testing the project in the plain way");
        let plain = self.try_plainly(warn)?;
        let kept = self.sort_by(&plain)?;
        let is_the_labs = |listed: &Listed| {
            script(&listed.command).is_none_or(|it| !self.draft.files.reference.contains_key(it))
        };
        let (tests, verdicts): (Vec<_>, Vec<_>) =
            plain.tests.into_iter().filter(|it| is_the_labs(&it.0)).unzip();
        if tests.is_empty() {
            return Err(Problem::input("the project has no test of lit, CTest or gtest")
                .help("name the commands that test it with --test"));
        }
        // Worth nothing so far, so that a skip shows as one.
        let entry = |listed| Entry { listed, is_hidden: false, standing: Standing::GivenAway };
        self.draft.tests = tests.into_iter().map(entry).collect();

        tell("Building it as a lab");
        self.find_hidden(warn)?;
        let lab = self.lab()?;
        let grader = Grader::start(&lab, Settings { hidden: true, ..Settings::new(&lab, warn)? })?;
        let reference = Submission::new(self.draft.files.reference.clone(), lab.layout())?;
        let built = grader.build(&reference, &drop)?.map_err(|rejection| {
            Problem::machine(format!(
                "the project builds by itself, but not as a lab, which is our fault:\n{rejection}"
            ))
            .help("docs/containment.md says what a build may not do")
        })?;
        tell("Running its tests");
        let cases = grader.plan(Part::Score).selected(&Selection::default());
        let ours = grader.rig().attempt(&built, &cases)?;
        tell("Running them with no student code");
        let given_away = self.given_away(&grader)?;
        for ((entry, plain), ours) in self.draft.tests.iter_mut().zip(&verdicts).zip(&ours) {
            entry.standing = standing(plain, ours, given_away.contains(&entry.listed.name));
        }

        let mut draft = self.draft;
        let handout =
            draft.files.project.remove("README.md").unwrap_or_else(|| draft.handout().into());
        let files = draft.lab_files()?.and(Files::from_iter([("README.md", handout)]));
        Ok(Imported {
            files: files.and(draft.files.reference.inside("solutions/reference")),
            tests: draft.tests,
            passed: ours.iter().filter(|it| it.status() == Status::Passed).count(),
            kept,
            left_out: draft.files.left_out,
        })
    }

    fn try_plainly(&self, warn: fn(&str)) -> Result<Plain> {
        let (lab, files) = (self.lab()?, &self.draft.files);
        let needs_lit = files.project.keys().any(|it| suite::is_lit_configuration(it));
        suite::Tools::find(&self.draft.setup, needs_lit)?;
        let grader = Grader::start(&lab, Settings::new(&lab, warn)?)?;
        let original = std::path::absolute(self.request.folder).or_input("find the project")?;
        let (whole, builder) = (whole_project(&grader)?, &grader.workshop.builder);
        whole.try_plainly(builder, &original, &files.reference, &self.commands)
    }

    /// Sorts the files by what the build and the runners have shown. Returns the tests that are kept.
    fn sort_by(&mut self, plain: &Plain) -> Result<Vec<String>> {
        let Draft { setup, files, starter, seconds, .. } = &mut self.draft;
        // Such a project builds among its sources.
        let builds_in_place = setup.command.is_some() || !self.commands.is_empty();
        let is_library = |name: &str| name.ends_with(".so") || name.ends_with(".a");
        files.leave_out(|name, content| {
            (plain.products.contains(name) && !is_build_file(name))
                || (builds_in_place && is_compiled(name, content) && !is_library(name))
        });
        // lit lists any file with the right ending, and fails one that is no test.
        let working =
            plain.tests.iter().filter(|(_, verdict)| !matches!(verdict, Verdict::Failed(_)));
        let scripts = working.filter_map(|(listed, _)| script(&listed.command));
        let kept = files.keep_tests(&Vec::from_iter(scripts.chain(&plain.test_sources)))?;
        *starter = files.starter(self.request.starter)?;
        starter.retain(|name, _| !plain.products.contains(name));
        files.require_no_copies(starter)?;
        let products = plain.products.iter().filter(|it| lies_in(it, &setup.student));
        setup.generated = products.cloned().collect();
        setup.folders = folders(&self.request, files);
        setup.lit_parameters.clone_from(&plain.lit_parameters);
        *seconds = plain.seconds;
        Ok(kept)
    }

    /// A test is hidden if the project lacks it without its hidden files.
    fn find_hidden(&mut self, warn: fn(&str)) -> Result<()> {
        if self.draft.files.hidden.is_empty() {
            return Ok(());
        }
        let tests = std::mem::take(&mut self.draft.tests);
        let (lab, files) = (self.lab()?, &self.draft.files);
        let grader = Grader::start(&lab, Settings::new(&lab, warn)?)?;
        let mut visible = lab.format.open_tests(&grader.workshop.builder, &files.reference)?;
        for line in commands(&self.request, &files.project).unwrap_or_default() {
            if !files.is_hidden_command(&line) {
                visible.insert(vec!["sh".into(), line]);
            }
        }
        let marked =
            |entry: Entry| Entry { is_hidden: !visible.contains(&entry.listed.command), ..entry };
        self.draft.tests = tests.into_iter().map(marked).collect();
        Ok(())
    }

    /// The names of the tests that pass on empty files, or on the starter.
    fn given_away(&self, grader: &Grader<'_>) -> Result<BTreeSet<String>> {
        let (project, mut names) = (whole_project(grader)?, BTreeSet::new());
        let cases = grader.plan(Part::Score).selected(&Selection::default());
        let mut nothings = vec![self.draft.files.starter(None)?, self.draft.starter.clone()];
        nothings.dedup();
        for files in nothings {
            let Ok(built) = project.attempt(&grader.workshop.builder, &files)? else { continue };
            let launch = project.job(&built.path);
            let attempts = grader.rig().attempt(&Artifact::bare(built.path, launch), &cases)?;
            let passed = attempts.iter().filter(|it| it.status() == Status::Passed);
            names.extend(passed.map(|it| it.case.test.name.clone()));
        }
        Ok(names)
    }

    fn lab(&self) -> Result<Lab> {
        Lab::of_files(&self.draft.id, self.draft.lab_files()?)
    }
}

fn whole_project(Grader { lab, workshop, .. }: &Grader<'_>) -> Result<suite::Project> {
    let format = OwnProject::of(&lab.manifest, lab.files()).expect("it has `build.project`");
    format.project(workshop.builder.compiler(), true)
}

fn standing(plain: &Verdict, ours: &Attempt<'_>, is_given_away: bool) -> Standing {
    let is_vacuous = ours.judgement.symptom.as_deref() == Some(REPEATS_ITS_CHECKS);
    match (plain, ours.status()) {
        (Verdict::Passed, Status::Passed) if is_given_away => Standing::GivenAway,
        (Verdict::Passed, Status::Passed) => Standing::Earned,
        (Verdict::Passed, Status::Failed) if is_vacuous => Standing::Vacuous,
        (Verdict::Skipped, Status::Skipped) => Standing::Skipped,
        (Verdict::Failed(_), Status::Failed) => Standing::Fails,
        _ => Standing::Disputed,
    }
}

/// Those that the project is to find empty. CMake makes its own `build/`.
fn folders(request: &Request<'_>, files: &Sorted) -> Vec<String> {
    let mut folders = files.empty_folders(request.folder);
    if request.build.is_some() && request.folder.join("build").is_dir() {
        folders.push("build/".into());
    }
    folders
}

/// The request's tests, of which one that has `{}` stands for one on each of `files` that matches.
fn commands(request: &Request<'_>, files: &Files) -> Result<Vec<String>> {
    let Some(each) = request.each else { return Ok(request.tests.to_vec()) };
    let stems = each_match(each, files);
    let for_each =
        |line| stems.iter().map(move |stem| with_stem(line, &support::text::command([stem])));
    let lines = request.tests.iter().flat_map(|it| for_each(it)).dedup().collect_vec();
    if lines.is_empty() {
        return Err(Problem::input(format!("no file of the project matches {each}"))
            .help("--each takes a path with one `*`, in quotes, such as 'test/*.c'"));
    }
    Ok(lines)
}

/// The project's own names for the folder in which LLVM is installed.
fn llvm_variables(project: &Files) -> BTreeSet<String> {
    let cached = r#"(?i)set\(\s*(\w*LLVM\w*(?:INSTALL|ROOT|PREFIX|HOME)\w*)\s+\S+\s+CACHE\s"#;
    let cached = Regex::new(cached).expect("it is valid");
    let rules = project.text("CMakeLists.txt").unwrap_or_default();
    cached.captures_iter(&rules).map(|it| it[1].to_owned()).collect()
}
