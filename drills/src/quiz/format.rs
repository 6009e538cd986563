//! A quiz's YAML file, as it is written. `docs/quiz.md` describes each key.

use std::collections::BTreeMap;

use engines::Engine;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_yaml::with::singleton_map;
use support::{Problem, Result};

use crate::Answer;

pub(crate) const VERSION: u32 = 1;

pub(crate) fn parse<T: DeserializeOwned>(document: &str) -> Result<T> {
    serde_yaml::from_str(document).map_err(Problem::input)
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a quiz, which starts with `version: 1`")]
pub(crate) struct Quiz {
    #[serde(rename = "version")]
    _version: u32,
    pub title: String,
    /// Filled in before this is read.
    #[serde(default, rename = "values")]
    _values: BTreeMap<String, serde::de::IgnoredAny>,
    pub questions: Vec<Question>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Question {
    pub id: String,
    #[serde(default)]
    pub tags: Vec<String>,
    pub text: Option<String>,
    pub code: Option<String>,
    #[serde(default)]
    pub modules: Vec<Module>,
    #[serde(default)]
    pub calls: Vec<String>,
    /// Calls that follow those only to make the lazy JIT compile, as a thread would ahead of need.
    #[serde(default)]
    pub ahead: Vec<String>,
    #[serde(default)]
    pub passes: String,
    #[serde(default)]
    pub own_dylibs: bool,
    pub ask: String,
    pub kind: Kind,
    #[serde(with = "singleton_map")]
    pub key: Source,
    #[serde(default)]
    pub options: Vec<Offer>,
    #[serde(default)]
    pub unit: String,
    #[serde(default)]
    pub tolerance: f64,
    #[serde(default)]
    pub hints: Vec<String>,
    #[serde(default)]
    pub misconceptions: Vec<WrongIdea>,
    #[serde(default)]
    pub explanation: String,
    pub points: Option<u16>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Module {
    pub name: String,
    pub ir: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Choice,
    Set,
    Order,
    Number,
}

impl Kind {
    /// Any answer of this kind, which tells a part how to read the others.
    pub(crate) fn specimen(self) -> Answer {
        match self {
            Self::Choice => Answer::Choice(String::new()),
            Self::Set => Answer::Set(Default::default()),
            Self::Order => Answer::Order(Vec::new()),
            Self::Number => Answer::Number(0.0),
        }
    }
}

/// Where an answer comes from.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) enum Source {
    /// The author, who writes it as a student would.
    Given(String),
    /// The functions that this engine compiles for the question's calls, or their number.
    CompiledBy(Engine),
    /// What the last call returns on this engine.
    ReturnedBy(Engine),
    /// The functions whose calls this engine can run.
    RunsOn(Engine),
    /// The options whose `when` is a word that `llvm-config` prints for these arguments.
    LlvmConfig(Vec<String>),
    /// Proposition 10.8.12.
    Crossover { compile_ms: f64, interpreted_ns: f64, native_ns: f64 },
}

/// An option, or what is said of a function that is one.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Offer {
    pub name: String,
    #[serde(default)]
    pub text: String,
    #[serde(default)]
    pub aliases: Vec<String>,
    #[serde(default)]
    pub reason: String,
    pub when: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WrongIdea {
    pub id: String,
    pub idea: String,
    pub truth: String,
    #[serde(with = "singleton_map")]
    pub answer: Source,
    /// These two stand in for the question's.
    pub passes: Option<String>,
    pub calls: Option<Vec<String>>,
}

/// What can be read of a quiz before its values are filled in.
#[derive(Debug, Deserialize)]
pub(crate) struct Outline {
    pub questions: Vec<Topic>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Topic {
    pub id: String,
    #[serde(default)]
    pub misconceptions: Vec<Named>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Named {
    pub id: String,
    pub idea: String,
}
