//! `lab.yaml` as it is written, and the [`Manifest`] that its short forms stand for.

use std::collections::BTreeMap;

use serde::Deserialize;
use suite::Cmake;

use super::manifest::{
    Build, Channel, Expect, Hint, Limits, Manifest, Mode, Precompile, Recipe, Requirement, Test,
};
use super::{Command, Pattern, Step};
use crate::Files;

/// Stands for an input's path without its extension, in a test that has `each`.
const EACH: &str = "{}";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Document {
    version: u32,
    id: String,
    #[serde(default)]
    aliases: Vec<String>,
    title: String,
    code: Option<String>,
    #[serde(default)]
    labels: Vec<String>,
    seed: Option<u64>,
    build: BuildEntry,
    #[serde(default)]
    limits: Limits,
    #[serde(default)]
    requirements: Vec<Requirement>,
    #[serde(default)]
    milestones: Vec<String>,
    modes: Option<Vec<Mode>>,
    #[serde(default)]
    stderr: Vec<Channel>,
    noise: Option<Pattern>,
    tests: Vec<TestEntry>,
    #[serde(default)]
    hints: Vec<Hint>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct BuildEntry {
    compiler: Option<String>,
    flags: Vec<String>,
    precompile: Vec<Precompile>,
    programs: Vec<String>,
    cmake: Option<Cmake>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct TestEntry {
    name: String,
    about: String,
    requirements: Vec<String>,
    points: Option<u16>,
    labels: Vec<String>,
    milestone: usize,
    hidden: bool,
    each: Option<String>,
    cases: Vec<CaseEntry>,
    generate: Option<String>,
    /// One of a CMake project's own tests.
    run: Option<Command>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseEntry {
    run: Command,
    #[serde(default)]
    modes: Vec<String>,
    #[serde(default)]
    milestone: usize,
    #[serde(default)]
    requirements: Vec<String>,
    points: Option<u16>,
    stdin: Option<String>,
    #[serde(default)]
    steps: Vec<Step>,
    expect: Option<ExpectEntry>,
    #[serde(default)]
    transcript: bool,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ExpectEntry {
    status: Option<u8>,
    stdout: Option<Vec<String>>,
    stderr: BTreeMap<String, Vec<String>>,
    any_order: Vec<String>,
    file: Option<String>,
    check: Option<String>,
    pattern: Option<Pattern>,
    trim: bool,
}

/// How a case's stdout is judged, beyond its whole lines.
#[derive(Debug, Clone, Default)]
pub struct Matcher {
    /// The input that has the lines.
    pub file: Option<String>,
    /// The input that has FileCheck's directives.
    pub check: Option<String>,
    pub pattern: Option<Pattern>,
    pub trims: bool,
    /// The name of the entry whose `each` made the test.
    pub family: Option<String>,
}

/// What a manifest has no place for.
#[derive(Debug, Clone, Default)]
pub struct Details {
    pub cmake: Option<Cmake>,
    /// By the test's name and the case's number, from 1.
    pub matchers: BTreeMap<(String, usize), Matcher>,
    /// The place in the document of each of the manifest's tests.
    pub places: Vec<usize>,
    /// The places of tests whose `each` matches no input.
    pub unmatched: Vec<usize>,
}

impl Document {
    pub fn expand(self, files: &Files) -> (Manifest, Details) {
        let BuildEntry { compiler, flags, precompile, programs, cmake } = self.build;
        let compiler = compiler.unwrap_or("clang++".into());
        let mut manifest = Manifest {
            version: self.version,
            id: self.id,
            aliases: self.aliases,
            title: self.title,
            code: self.code,
            labels: self.labels,
            seed: self.seed.unwrap_or(1),
            build: Build { compiler, flags, precompile, programs },
            limits: self.limits,
            requirements: self.requirements,
            milestones: self.milestones,
            modes: self.modes.unwrap_or(vec![Mode {
                name: "result".into(),
                flags: Vec::new(),
                milestone: 0,
            }]),
            stderr: self.stderr,
            noise: self.noise,
            tests: Vec::new(),
            hints: self.hints,
        };
        let (mut details, inputs) =
            (Details { cmake, ..Details::default() }, files.below("inputs"));
        for (place, entry) in self.tests.iter().enumerate() {
            let stems = entry.stems(&inputs);
            details.unmatched.extend(stems.is_empty().then_some(place));
            for stem in stems {
                entry.add(stem, &inputs, &mut manifest, &mut details);
                details.places.push(place);
            }
        }
        (manifest, details)
    }
}

impl TestEntry {
    /// Those of the inputs that `each` matches. Without it there is one test, which has none.
    fn stems<'a>(&self, inputs: &'a Files) -> Vec<Option<&'a str>> {
        let Some(each) = &self.each else { return vec![None] };
        let (start, end) = each.split_once('*').unwrap_or((each, ""));
        let names = inputs.keys().filter(|name| name.starts_with(start) && name.ends_with(end));
        names.map(|name| Some(name.rsplit_once('.').map_or(&**name, |(stem, _)| stem))).collect()
    }

    fn add(
        &self,
        stem: Option<&str>,
        inputs: &Files,
        manifest: &mut Manifest,
        details: &mut Details,
    ) {
        let fill = |text: &String| stem.map_or(text.clone(), |stem| text.replace(EACH, stem));
        let name = match stem.and_then(|stem| stem.rsplit('/').next()) {
            Some(own) => format!("{}.{own}", self.name),
            None => self.name.clone(),
        };
        let mut own_requirement = |id: String, points| {
            let title = if self.about.is_empty() { id.clone() } else { self.about.clone() };
            manifest.requirements.push(Requirement { id: id.clone(), title, points });
            vec![id]
        };
        let shared = match self
            .points
            .or(self.run.as_ref().and(self.requirements.is_empty().then_some(1)))
        {
            Some(points) => own_requirement(name.clone(), points),
            None => self.requirements.clone(),
        };
        let whole = self.run.clone().map(|run| Recipe {
            run,
            expect: Some(Expect::default()),
            ..Recipe::of_steps("", &[], Vec::new())
        });
        let (mut requirements, mut cases) = (shared.clone(), Vec::from_iter(whole));
        let has_own_points = self.cases.iter().any(|case| case.points.is_some());
        for case in &self.cases {
            let number = cases.len() + 1;
            let own = case.points.map(|points| own_requirement(format!("{name}/{number}"), points));
            requirements.extend(own.iter().flatten().cloned());
            let expect = case.expect.clone().map(|it| {
                let [file, check] = [it.file, it.check].map(|name| name.as_ref().map(fill));
                let lines = file
                    .as_ref()
                    .and_then(|file| inputs.text(file))
                    .map(|it| crate::observation::lines(&it));
                let family = stem.map(|_| self.name.clone());
                let matcher = Matcher { file, check, pattern: it.pattern, trims: it.trim, family };
                details.matchers.insert((name.clone(), number), matcher);
                Expect {
                    status: it.status,
                    stdout: it.stdout.or(lines),
                    stderr: it.stderr,
                    any_order: it.any_order,
                }
            });
            let is_unmarked = has_own_points && case.requirements.is_empty();
            cases.push(Recipe {
                run: Command {
                    arguments: case.run.arguments.iter().map(fill).collect(),
                    ..case.run.clone()
                },
                modes: case.modes.clone(),
                milestone: case.milestone,
                requirements: own
                    .unwrap_or(if is_unmarked { &shared } else { &case.requirements }.clone()),
                stdin: case.stdin.as_ref().map(fill),
                steps: case.steps.clone(),
                expect,
                transcript: case.transcript,
            });
        }
        manifest.tests.push(Test {
            name,
            about: self.about.clone(),
            requirements,
            labels: self.labels.clone(),
            milestone: self.milestone,
            hidden: self.hidden,
            cases,
            generate: self.generate.clone(),
        });
    }
}

impl Matcher {
    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        self.file.iter().chain(&self.check).map(String::as_str)
    }
}

impl Test {
    /// Whether the requirement `id` stands for points of this test's own, or of one of its cases.
    pub(crate) fn owns(&self, id: &str) -> bool {
        is_own(&self.name, id)
    }
}

pub fn is_own(test: &str, requirement: &str) -> bool {
    let rest = requirement.strip_prefix(test);
    rest.is_some_and(|it| {
        it.is_empty() || it.strip_prefix('/').is_some_and(|it| it.parse::<u32>().is_ok())
    })
}
