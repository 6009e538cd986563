//! `lab.yaml` and `stretch.yaml`. `docs/writing-a-lab.md` describes each key.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::hint::Hint;
use super::syntax::Pattern;
use super::test::{Recipe, Test};

pub(crate) const VERSION: u32 = 1;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub version: u32,
    pub id: String,
    #[serde(default)]
    pub aliases: Vec<String>,
    pub title: String,
    /// The built-in code that hosts the lab's programs and generates its cases.
    pub code: Option<String>,
    /// Labels that every test has.
    #[serde(default)]
    pub labels: Vec<String>,
    #[serde(default = "first_seed")]
    pub seed: u64,
    pub build: Build,
    #[serde(default)]
    pub limits: Limits,
    #[serde(default)]
    pub requirements: Vec<Requirement>,
    #[serde(default)]
    pub milestones: Vec<String>,
    #[serde(default = "one_mode")]
    pub modes: Vec<Mode>,
    #[serde(default)]
    pub stderr: Vec<Channel>,
    /// Lines that are left out where stderr is shown.
    pub noise: Option<Pattern>,
    pub tests: Vec<Test>,
    #[serde(default)]
    pub hints: Vec<Hint>,
    #[serde(default)]
    pub by_hand: Vec<Item>,
    #[serde(skip)]
    pub(crate) bonus: Option<Bonus>,
}

fn first_seed() -> u64 {
    1
}

fn one_mode() -> Vec<Mode> {
    vec![Mode { name: "result".into(), flags: Vec::new(), milestone: 0 }]
}

/// `stretch.yaml`, whose requirements are the stretch goals.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Bonus {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    pub requirements: Vec<Requirement>,
    pub tests: Vec<Test>,
    #[serde(default)]
    pub hints: Vec<Hint>,
}

/// What a requirement counts toward.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Part {
    #[default]
    Score,
    /// It earns all of its points or none, since some of its cases pass with no work done.
    Bonus,
}

impl Part {
    /// The label of every bonus test. The names of their solutions start with it too.
    pub const STRETCH: &str = "stretch";

    /// The lab's file that declares it.
    pub fn file(self) -> &'static str {
        match self {
            Self::Score => "lab.yaml",
            Self::Bonus => "stretch.yaml",
        }
    }
}

/// The requirements of one part, with their tests and hints.
#[derive(Debug, Clone, Copy)]
pub struct Rubric<'a> {
    pub part: Part,
    pub requirements: &'a [Requirement],
    pub tests: &'a [Test],
    pub hints: &'a [Hint],
}

impl Rubric<'_> {
    pub fn points(self) -> u32 {
        self.requirements.iter().map(|requirement| u32::from(requirement.points)).sum()
    }
}

impl Manifest {
    pub fn is_called(&self, name: &str) -> bool {
        self.aliases.iter().chain([&self.id]).any(|own| own.eq_ignore_ascii_case(name))
    }

    pub fn points_by_hand(&self) -> u32 {
        self.by_hand.iter().map(|item| u32::from(item.points)).sum()
    }

    pub fn parts(&self) -> &'static [Part] {
        if self.bonus.is_some() { &[Part::Score, Part::Bonus] } else { &[Part::Score] }
    }

    pub fn rubric(&self, part: Part) -> Rubric<'_> {
        let (requirements, tests, hints) = match (part, &self.bonus) {
            (Part::Score, _) => (&*self.requirements, &*self.tests, &*self.hints),
            (Part::Bonus, Some(it)) => (&*it.requirements, &*it.tests, &*it.hints),
            (Part::Bonus, None) => Default::default(),
        };
        Rubric { part, requirements, tests, hints }
    }

    /// Those of every part.
    pub fn all_tests(&self) -> impl Iterator<Item = &Test> + Clone {
        self.parts().iter().flat_map(|part| self.rubric(*part).tests)
    }

    /// The labels that `test` has, besides its requirements.
    pub(crate) fn labels_of(&self, part: Part, test: &Test) -> Vec<String> {
        match part {
            Part::Score => [&self.labels[..], &test.labels].concat(),
            Part::Bonus => [&[Part::STRETCH.to_owned()][..], &test.labels].concat(),
        }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Build {
    /// One of LLVM's own tools, or else a program on the `PATH`.
    #[serde(default = "clang")]
    pub compiler: String,
    #[serde(default)]
    pub flags: Vec<String>,
    /// The most useful first.
    #[serde(default)]
    pub precompile: Vec<Precompile>,
    /// The executables that a build leaves for the student.
    #[serde(default)]
    pub programs: Vec<String>,
    /// The pipeline that `opt` runs with the submission as its plugin.
    pub plugin: Option<String>,
    #[serde(alias = "cmake")]
    pub project: Option<suite::Setup>,
}

fn clang() -> String {
    "clang++".into()
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Precompile {
    /// A source must include all of these to use it.
    pub headers: Vec<String>,
    /// Files of the lab that use the headers' templates, and include nothing else.
    #[serde(default)]
    pub warm_up: Vec<String>,
}

/// The limits on one case.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    cpu_ms: u64,
    wall_ms: u64,
    memory_mib: u64,
    processes: u64,
    file_mib: u64,
    output_kib: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            cpu_ms: 2000,
            wall_ms: 3000,
            memory_mib: 1024,
            processes: 256,
            file_mib: 16,
            output_kib: 1024,
        }
    }
}

impl Limits {
    pub fn cap_memory(&mut self, mib: u64) {
        self.memory_mib = self.memory_mib.min(mib);
    }
}

impl From<Limits> for contain::Limits {
    fn from(limits: Limits) -> Self {
        Self {
            cpu: Duration::from_millis(limits.cpu_ms),
            wall: Duration::from_millis(limits.wall_ms),
            memory: limits.memory_mib.saturating_mul(1 << 20),
            processes: limits.processes,
            file_size: limits.file_mib.saturating_mul(1 << 20),
            output: limits.output_kib.saturating_mul(1 << 10),
        }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Requirement {
    pub id: String,
    pub title: String,
    pub points: u16,
}

/// Something that the staff mark by hand.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Item {
    pub id: String,
    pub title: String,
    pub points: u16,
    /// What students hand in for it, named from their working copy.
    #[serde(default)]
    pub files: Vec<String>,
}

/// A column of the matrix.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mode {
    pub name: String,
    #[serde(default)]
    pub flags: Vec<String>,
    /// No case in this mode belongs to an earlier milestone.
    #[serde(default)]
    pub milestone: usize,
}

impl Mode {
    pub(crate) fn runs(&self, recipe: &Recipe) -> bool {
        recipe.modes.is_empty() || recipe.modes.iter().any(|it| self.is_selected_by(it))
    }

    /// Whether every word of `selector` is in this mode's name: `lazy` selects `lazy -O2`.
    pub fn is_selected_by(&self, selector: &str) -> bool {
        selector.split_whitespace().all(|word| self.name.split_whitespace().any(|own| own == word))
    }
}

/// A kind of line on stderr that is graded. Lines of no kind are the student's own affair.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Channel {
    pub name: String,
    /// Matches a whole line. The first group that took part is what gets compared.
    pub line: Pattern,
    pub except: Option<Pattern>,
    /// For a channel of names, how to introduce those that are too many and too few.
    pub wording: Option<Wording>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    pub extra: String,
    pub missing: String,
}
