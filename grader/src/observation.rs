//! What a case did, reduced to what is graded.

use contain::{End, Outcome};
use cxx::portable;
use cxx::sanitizer::Finding;
use itertools::Itertools;

use crate::manifest::Channel;
use crate::transcript::Streams;

/// The name of a built library, wherever it is put.
pub(crate) const LIBRARY: &str = "submission.so";

pub(crate) const STDOUT: &str = "stdout";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Observation {
    pub end: End,
    /// An empty stream has no entry.
    pub streams: Streams,
    /// One for each step that was finished.
    pub answers: Vec<String>,
    /// All of it but the findings, which is shown and not graded.
    pub stderr: String,
    /// The sanitizers'. One that ended the process comes last.
    pub findings: Vec<Finding>,
    /// As it was written, for a tool to read.
    pub stdout: Vec<u8>,
    /// Likewise, of descriptor 3.
    pub report: Vec<u8>,
}

pub(crate) const NO_NEWLINE: &str = " (no newline)";

/// Output as it is compared.
pub(crate) fn lines(text: &str) -> Vec<String> {
    let line =
        |it: &str| it.strip_suffix('\n').map_or_else(|| format!("{it}{NO_NEWLINE}"), str::to_owned);
    text.split_inclusive('\n').map(line).collect()
}

impl Observation {
    pub(crate) fn new(outcome: Outcome, channels: &[Channel]) -> Self {
        let mut streams = Streams::new();
        let mut record = |stream: &str, line: String| {
            streams.entry(stream.to_owned()).or_default().push(line);
        };
        for line in lines(&String::from_utf8_lossy(&outcome.stdout)) {
            record(STDOUT, line);
        }
        let stderr = String::from_utf8_lossy(&outcome.stderr);
        let (stderr, mut findings) = Finding::take_all(&stderr, outcome.end, LIBRARY);
        for message in findings.iter_mut().flat_map(|finding| &mut finding.message) {
            *message = steady(message);
        }
        let stderr = steady(&portable(&stderr));
        for line in stderr.lines() {
            let found =
                channels.iter().find_map(|channel| Some((channel, channel.line.payload(line)?)));
            if let Some((channel, payload)) = found
                && channel.except.as_ref().is_none_or(|except| except.payload(payload).is_none())
            {
                record(&channel.name, payload.to_owned());
            }
        }
        let answers = String::from_utf8_lossy(&outcome.report).lines().map(steady).collect();
        let end = findings.last().and_then(Finding::signal).map_or(outcome.end, End::Signalled);
        let Outcome { stdout, report, .. } = outcome;
        Self { end, streams, answers, stderr, findings, stdout, report }
    }

    pub(crate) fn fatal_finding(&self) -> Option<&Finding> {
        self.findings.last().filter(|finding| finding.is_fatal())
    }

    /// How the process ended, as the rest of a sentence that starts "it".
    pub(crate) fn ending(&self) -> String {
        match self.fatal_finding().filter(|it| it.signal().is_none() && it.message.is_none()) {
            Some(_) => "was stopped by a sanitizer".to_owned(),
            None => self.end.to_string(),
        }
    }
}

/// ORC's messages list names in an order that changes from run to run. This sorts them.
fn steady(text: &str) -> String {
    let mut steadied = String::new();
    for piece in text.split_inclusive([']', '}']) {
        let list = piece.rfind(['[', '{']).and_then(|open| {
            let inside = piece[open + 1..].strip_suffix([']', '}'])?;
            Some((open, inside.strip_prefix(' ')?.strip_suffix(' ')?))
        });
        match list.filter(|(_, names)| !names.contains('\n')) {
            Some((open, names)) => {
                let names = names.split(", ").sorted().join(", ");
                steadied.extend([&piece[..open + 2], &names, &piece[piece.len() - 2..]]);
            }
            None => steadied.push_str(piece),
        }
    }
    steadied
}

#[test]
fn only_orcs_lists_of_names_are_sorted() {
    assert_eq!(
        steady("not found: [ b, a ]\n{ (m, { y, x }) }"),
        "not found: [ a, b ]\n{ (m, { x, y }) }"
    );
    assert_eq!(steady("[b, a] [ ] é] [ é"), "[b, a] [ ] é] [ é");
}
