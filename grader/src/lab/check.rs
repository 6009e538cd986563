//! Reads `lab.yaml`, and reports each mistake in it with its line.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use support::{Problem, Result, text};

use super::document::Details;
use super::manifest::{Manifest, Recipe, Test, VERSION};
use super::{Code, Command, Kind, PROJECT, locate};
use crate::Files;

const HELP: &str = "docs/writing-a-lab.md describes the format";

/// Checks only what a document says of itself. People know it as `origin`.
pub fn parse<T: DeserializeOwned>(document: &str, origin: &str) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    // First, since a later format may not parse at all.
    let version = serde_yaml::from_str(document).map_or(VERSION, |it: Versioned| it.version);
    if version != VERSION {
        return Err(Problem::input(format!("{origin} has format version {version}"))
            .help(format!("this `course` reads version {VERSION}; upgrade it")));
    }
    serde_yaml::from_str(document).map_err(|error| {
        let line = error.location().map_or(1, |location| location.line());
        Problem::input(format!("{origin}:{line}: {error}")).help(HELP)
    })
}

/// Checks that every name in `manifest` refers to something.
pub fn references(
    manifest: &Manifest,
    details: &Details,
    files: &Files,
    code: Option<&Code>,
    (origin, document): (&str, &str),
) -> Result<()> {
    let mut checker = Checker {
        manifest,
        details,
        kind: Kind::of(manifest, details, files),
        files,
        code,
        mistakes: Vec::new(),
    };
    checker.lab();
    if checker.mistakes.is_empty() {
        return Ok(());
    }
    let located = checker.mistakes.iter().map(|(path, mistake)| {
        format!("{origin}:{}: {mistake}", locate::line(document, path).unwrap_or(1))
    });
    Err(Problem::input(located.collect::<Vec<_>>().join("\n       ")).help(HELP))
}

struct Checker<'a> {
    manifest: &'a Manifest,
    details: &'a Details,
    kind: Kind<'a>,
    files: &'a Files,
    code: Option<&'a Code>,
    /// Each with the path of its value in the document.
    mistakes: Vec<(String, String)>,
}

impl Checker<'_> {
    fn lab(&mut self) {
        let Manifest { requirements, modes, tests, hints, build, .. } = self.manifest;
        if let (Some(name), None) = (&self.manifest.code, self.code) {
            self.note("code", format!("this `course` has no built-in code `{name}`"));
        }
        if modes.is_empty() {
            self.note("modes", "a lab needs at least one mode");
        }
        self.distinct("requirements", requirements.iter().map(|requirement| &requirement.id));
        self.distinct("modes", modes.iter().map(|mode| &mode.name));
        self.distinct("tests", tests.iter().map(|test| &test.name));

        for (index, entry) in build.precompile.iter().enumerate() {
            for file in &entry.warm_up {
                self.known(&format!("build/precompile/{index}"), "file", file, self.files.keys());
            }
        }
        for (index, requirement) in requirements.iter().enumerate() {
            let id = &requirement.id;
            if !tests.iter().any(|t| t.owns(id) || (!t.hidden && t.requirements.contains(id))) {
                let mistake = format!("no visible test checks {}", requirement.id);
                self.note(&format!("requirements/{index}"), mistake);
            }
        }
        for (index, mode) in modes.iter().enumerate() {
            self.milestone(&format!("modes/{index}"), mode.milestone);
        }
        for (index, test) in tests.iter().enumerate() {
            self.test(&format!("tests/{}", self.details.places.get(index).unwrap_or(&index)), test);
        }
        for place in &self.details.unmatched {
            self.note(&format!("tests/{place}/each"), "no file in inputs/ matches it");
        }
        for (index, hint) in hints.iter().enumerate() {
            for (n, cause) in hint.explains.iter().enumerate() {
                let causes = hints.iter().map(|hint| &hint.cause);
                self.known(&format!("hints/{index}/explains/{n}"), "cause", cause, causes);
            }
        }
    }

    fn test(&mut self, at: &str, test: &Test) {
        let fits_a_file_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
        let is_plain =
            test.name.starts_with(char::is_alphanumeric) && test.name.chars().all(fits_a_file_name);
        let is_the_projects = matches!(self.kind, Kind::Project(_)) && !test.needs_transcript();
        if test.name.is_empty() || !(is_plain || is_the_projects) {
            self.note(at, "a test's name has only letters, digits, `.`, `_` and `-`");
        }
        if test.requirements.is_empty() {
            self.note(
                &format!("{at}/requirements"),
                "a test needs a requirement, or `points`, to earn points",
            );
        }
        for (n, id) in test.requirements.iter().enumerate() {
            let ids = self.manifest.requirements.iter().map(|requirement| &requirement.id);
            self.known(&format!("{at}/requirements/{n}"), "requirement", id, ids);
        }
        self.milestone(at, test.milestone);
        let is_earned = |id: &String| {
            let earns =
                |case: &Recipe| case.requirements.is_empty() || case.requirements.contains(id);
            test.cases.is_empty() || test.cases.iter().any(earns)
        };
        if let Some(id) = test.requirements.iter().find(|id| !is_earned(id)) {
            self.note(&format!("{at}/requirements"), format!("none of the cases checks {id}"));
        }
        match &test.generate {
            Some(name) => {
                let generators = self.code.into_iter().flat_map(|code| code.generators);
                let names = generators.map(|(name, _)| name);
                self.known(&format!("{at}/generate"), "generator", name, names);
            }
            None if test.cases.is_empty() => self.note(at, "a test needs `cases` or `generate`"),
            None => {}
        }
        for (index, recipe) in test.cases.iter().enumerate() {
            let at = format!("{at}/cases/{index}");
            let matcher = self.details.matchers.get(&(test.name.clone(), index + 1));
            matcher
                .into_iter()
                .flat_map(super::document::Matcher::inputs)
                .for_each(|it| self.input(&format!("{at}/expect"), it));
            for id in &recipe.requirements {
                let (at, own) = (format!("{at}/requirements"), test.requirements.iter());
                self.known(&at, "requirement of this test named", id, own);
            }
            self.recipe(&at, recipe);
        }
    }

    fn recipe(&mut self, at: &str, recipe: &Recipe) {
        let Manifest { modes, stderr, .. } = self.manifest;
        self.command(&format!("{at}/run"), &recipe.run);
        self.milestone(at, recipe.milestone);

        for (n, selector) in recipe.modes.iter().enumerate() {
            if !modes.iter().any(|mode| mode.is_selected_by(selector)) {
                let names = modes.iter().map(|mode| &mode.name);
                self.known(&format!("{at}/modes/{n}"), "mode", selector, names);
            }
        }
        if recipe.stdin.is_some() && !recipe.steps.is_empty() {
            self.note(at, "a case reads either `stdin` or `steps`");
        }
        for (n, step) in recipe.steps.iter().enumerate() {
            self.inputs(&format!("{at}/steps/{n}"), step.action.split_whitespace());
        }
        if let Some(name) = &recipe.stdin {
            self.input(&format!("{at}/stdin"), name);
        }
        for expect in recipe.expect.iter() {
            for name in expect.stderr.keys().chain(&expect.any_order) {
                let channels = stderr.iter().map(|channel| &channel.name);
                self.known(&format!("{at}/expect/stderr/{name}"), "channel", name, channels);
            }
        }
    }

    fn command(&mut self, at: &str, Command { program, arguments }: &Command) {
        let harness_programs = self.code.into_iter().flat_map(|code| code.programs).copied();
        let programs =
            self.manifest.build.programs.iter().map(String::as_str).chain(harness_programs);
        let wants_a_shell = arguments.iter().any(|word| word.starts_with(['<', '>', '|']));
        match self.kind {
            Kind::Project(_) => {
                self.known(at, "test runner", program, suite::RUNNERS.iter());
                let file =
                    arguments.first().filter(|it| program == "lit" && !it.starts_with("build/"));
                let files =
                    self.files.keys().filter_map(|it| it.strip_prefix(PROJECT)?.strip_prefix('/'));
                return file
                    .into_iter()
                    .for_each(|it| self.known(at, "file in project/ named", it, files.clone()));
            }
            Kind::Harness if wants_a_shell => {
                self.note(at, "no shell runs this command; give its input as `stdin: FILE`");
            }
            Kind::Program
                if programs.clone().any(|own| arguments.iter().any(|word| word == own)) => {}
            _ => self.known(at, "program", program, programs),
        }
        let written =
            arguments.windows(2).filter(|it| it[0] == "-o" || it[0] == ">").map(|it| &it[1]);
        let written: Vec<_> = written.collect();
        self.inputs(
            at,
            arguments.iter().filter(|word| !written.contains(word)).map(String::as_str),
        );
    }

    /// A word is taken for a file's name if it ends as some input's name does.
    fn inputs<'w>(&mut self, at: &str, words: impl Iterator<Item = &'w str>) {
        for word in words {
            let extension = word.rfind('.').map(|dot| &word[dot..]);
            let alike = |name: &str| extension.is_some_and(|extension| name.ends_with(extension));
            if input_names(self.files).any(alike) {
                self.input(at, word);
            }
        }
    }

    fn input(&mut self, at: &str, name: &str) {
        self.known(at, "file in inputs/ named", name, input_names(self.files));
    }

    fn milestone(&mut self, at: &str, number: usize) {
        if number > self.manifest.milestones.len() {
            self.note(&format!("{at}/milestone"), format!("there is no milestone {number}"));
        }
    }

    fn distinct<'n>(&mut self, at: &str, names: impl Iterator<Item = &'n String>) {
        let names: Vec<_> = names.collect();
        for (index, name) in names.iter().enumerate() {
            if names[..index].contains(name) {
                self.note(&format!("{at}/{index}"), format!("`{name}` is declared twice"));
            }
        }
    }

    fn known(&mut self, at: &str, kind: &str, name: &str, all: impl Iterator<Item: AsRef<str>>) {
        let all: Vec<_> = all.collect();
        let names = || all.iter().map(AsRef::as_ref);
        if !names().any(|known| known == name) {
            let closest = text::closest(name, names());
            let guess = closest.map(|near| format!("; the closest is `{near}`"));
            self.note(at, format!("there is no {kind} `{name}`{}", guess.unwrap_or_default()));
        }
    }

    fn note(&mut self, at: &str, mistake: impl Into<String>) {
        self.mistakes.push((at.to_owned(), mistake.into()));
    }
}

fn input_names(files: &Files) -> impl Iterator<Item = &str> {
    files.keys().filter_map(|name| name.strip_prefix("inputs/"))
}
