//! How a test went.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use support::text::clip;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Passed,
    Skipped,
    Failed(Failure),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// The same for tests that fail in the same way.
    pub symptom: String,
    /// The RUN line, or the place of the assertion.
    pub action: String,
    pub expected: String,
    pub actual: String,
    /// Whether a sanitizer's report ends what the test said.
    pub is_reported: bool,
}

impl Verdict {
    pub fn failed(symptom: &str, action: &str, expected: &str, actual: &str) -> Self {
        let [symptom, action, expected, actual] =
            [symptom, action, expected, actual].map(|it| clip(it.trim()));
        Self::Failed(Failure { symptom, action, expected, actual, is_reported: false })
    }

    /// Of several results, the one with the least stands for them all.
    pub(crate) fn rank(&self) -> u8 {
        match self {
            Self::Failed(_) => 0,
            Self::Passed => 1,
            Self::Skipped => 2,
        }
    }

    pub(crate) fn note_sanitizer(&mut self) {
        let failure = if let Self::Failed(it) = self { it.clone() } else { Failure::default() };
        *self = Self::Failed(Failure { is_reported: true, actual: String::new(), ..failure });
    }
}

/// A test that has run.
#[derive(Debug)]
pub(crate) struct Ran {
    pub verdict: Verdict,
    /// All that it said.
    pub whole: String,
    /// What of that matters, and is not in the verdict.
    pub gist: String,
}

impl Ran {
    pub(crate) fn missing(what: &str, why: &str) -> Self {
        let action = format!("RUN: {what}");
        let verdict = Verdict::failed("the runner has no such test", &action, "a result", "none");
        Self { verdict, whole: why.into(), gist: why.into() }
    }
}

/// What a job answers, which is the last line of its `report`.
pub fn answer_in<T: DeserializeOwned>(report: &[u8]) -> Option<T> {
    serde_json::from_slice(report.trim_ascii_end().rsplit(|byte| *byte == b'\n').next()?).ok()
}
