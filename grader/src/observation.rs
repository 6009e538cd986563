//! What a case did, reduced to what is graded.

use std::collections::BTreeMap;

use contain::{End, Limit, Outcome};

use crate::lab::manifest::Channel;

pub const STDOUT: &str = "stdout";

/// Lines by stream: `stdout`, or one of the lab's channels on stderr.
pub type Streams = BTreeMap<String, Vec<String>>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Observation {
    pub end: End,
    /// An empty stream has no entry.
    pub streams: Streams,
    /// One for each step that was finished.
    pub answers: Vec<String>,
    /// All of it, which is shown and not graded.
    pub stderr: String,
}

impl Observation {
    pub fn new(outcome: &Outcome, channels: &[Channel]) -> Self {
        let mut streams = Streams::new();
        let mut record = |stream: &str, line: String| {
            streams.entry(stream.to_owned()).or_default().push(line);
        };
        for line in String::from_utf8_lossy(&outcome.stdout).split_inclusive('\n') {
            let whole = line.strip_suffix('\n').map(str::to_owned);
            record(STDOUT, whole.unwrap_or_else(|| format!("{line} (no newline)")));
        }
        let stderr = steady(&portable(&String::from_utf8_lossy(&outcome.stderr)));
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
        Self { end: outcome.end, streams, answers, stderr }
    }
}

/// Names each library header as it is included, wherever this machine keeps it.
pub fn portable(text: &str) -> String {
    let words = text.split_inclusive(char::is_whitespace);
    let shorten = |word| Some(str::strip_prefix(word, '/')?.rsplit_once("/include/")?.1);
    words.map(|word| shorten(word).unwrap_or(word)).collect()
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
                let mut names: Vec<&str> = names.split(", ").collect();
                names.sort_unstable();
                steadied.extend([&piece[..open + 2], &names.join(", "), &piece[piece.len() - 2..]]);
            }
            None => steadied.push_str(piece),
        }
    }
    steadied
}

/// How a process ended, as the rest of a sentence that starts "it".
pub fn describe(end: End) -> String {
    match end {
        End::Exited(status) => format!("exited with status {status}"),
        End::Signalled(signal) => format!("crashed with {signal}"),
        End::Exceeded(Limit::Cpu) => "ran out of CPU time".into(),
        End::Exceeded(Limit::Wall) => "ran out of time while waiting".into(),
        End::Exceeded(Limit::Memory) => "went over the memory limit".into(),
        End::Exceeded(Limit::Processes) => "went over the limit on processes and threads".into(),
        End::Exceeded(Limit::FileSize) => "went over the limit on file size".into(),
        End::Exceeded(Limit::Output) => "went over the limit on output".into(),
    }
}

#[test]
fn only_orcs_lists_of_names_are_sorted() {
    assert_eq!(
        steady("not found: [ b, a ]\n{ (m, { y, x }) }"),
        "not found: [ a, b ]\n{ (m, { x, y }) }"
    );
    assert_eq!(steady("[b, a] [ ] é] [ é"), "[b, a] [ ] é] [ é");
}
