//! An exercise as it is handed to somebody.

use serde_json::{Map, Value};
use support::Result;

use crate::Exercise;

#[derive(Debug)]
pub struct Paper {
    pub cover: Cover,
    pub exercise: Exercise,
}

/// Papers that differ only by their seeds: one level of a drill, or a quiz.
#[expect(missing_debug_implementations, reason = "it holds a closure")]
pub struct Series<'a> {
    /// One word, such as `jit-compile-set` or `quiz-10`.
    pub name: String,
    /// It says nothing from which a key could be looked up.
    pub cover: Cover,
    /// No more papers than this differ.
    pub(crate) size: usize,
    pub(crate) pose: Box<dyn Fn(u64) -> Result<Exercise> + Sync + 'a>,
}

impl Series<'_> {
    pub fn paper(&self, seed: u64) -> Result<Paper> {
        Ok(Paper { cover: self.cover.clone().seeded(seed), exercise: (self.pose)(seed)? })
    }
}

/// Says which paper, or which set of papers, this is.
#[derive(Debug, Clone, Default)]
pub struct Cover {
    /// What the papers of one set share, such as "jit-compile-set, medium".
    pub topic: String,
    /// What tells this one from the others, such as "seed 2". Empty for a set.
    pub copy: String,
    /// The same for programs. These are the first keys of the JSON.
    pub facts: Map<String, Value>,
}

impl Cover {
    pub fn new(topic: impl Into<String>) -> Self {
        Self { topic: topic.into(), ..Self::default() }
    }

    #[must_use]
    pub fn with(mut self, fact: &str, value: impl Into<Value>) -> Self {
        self.facts.insert(fact.into(), value.into());
        self
    }

    pub(crate) fn seeded(self, seed: u64) -> Self {
        Self { copy: format!("seed {seed}"), ..self }.with("seed", seed)
    }

    /// Whether the paper is homework, which bears its student's id.
    pub(crate) fn is_for_a_student(&self) -> bool {
        self.facts.contains_key("id")
    }

    pub fn title(&self) -> String {
        let Self { topic, copy, .. } = self;
        if copy.is_empty() { topic.clone() } else { format!("{topic}, {copy}") }
    }
}
