//! Streams must have their whole lines.

use contain::{MachineFault, Runner};
use support::text::clip;

use super::judgement::{Check, Judgement, SURPLUS_LINES};
use crate::observation::{NO_NEWLINE, Observation};
use crate::report::Difference;
use crate::transcript::Streams;

#[derive(Debug)]
pub(super) struct Lines {
    /// All must hold, and the first that does not is told. A stream that is not listed is not
    /// graded, so that one mistake does not fail every test.
    pub expected: Vec<Streams>,
    pub any_order: Vec<String>,
    pub trims: bool,
}

impl Lines {
    fn difference(&self, stream: &str, expected: &Streams, seen: &Streams) -> Option<Difference> {
        let [expected, actual] = [expected, seen].map(|streams| self.as_compared(stream, streams));
        if expected == actual {
            return None;
        }
        let kept = actual.iter().take(expected.len() + SURPLUS_LINES);
        let actual = kept.map(|line| clip(line)).collect();
        Some(Difference::Lines { stream: stream.into(), expected, actual })
    }

    fn as_compared(&self, stream: &str, streams: &Streams) -> Vec<String> {
        let mut lines = streams.get(stream).cloned().unwrap_or_default();
        if self.any_order.iter().any(|name| name == stream) {
            lines.sort();
        }
        if self.trims {
            for line in &mut lines {
                line.truncate(line.trim_end_matches(NO_NEWLINE).trim_end().len());
            }
            while lines.pop_if(|last| last.is_empty()).is_some() {}
        }
        lines
    }
}

impl Check for Lines {
    fn judge(&self, seen: &Observation, _: &dyn Runner) -> Result<Judgement, MachineFault> {
        let mut differences = self.expected.iter().map(|expected| {
            let differ = |stream: &String| self.difference(stream, expected, &seen.streams);
            expected.keys().filter_map(differ).collect::<Vec<_>>()
        });
        Ok(Judgement::of(differences.find(|found| !found.is_empty()).unwrap_or_default()))
    }

    fn describe(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for streams in &self.expected {
            for name in streams.keys() {
                let order = if self.any_order.contains(name) { ", in any order" } else { "" };
                let wanted = self.as_compared(name, streams).join(" | ");
                lines.push(format!("{name}{order}: {wanted}"));
            }
        }
        lines
    }
}
