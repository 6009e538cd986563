//! What the reference solution did in one test, as the text that an instructor reviews.
//!
//! ```text
//! $ pebble-jit --repl < session.txt
//! modes: eager -O0, lazy -O0
//! stdout: 144
//! status: 0
//! ```

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::str::FromStr;

use crate::manifest::Step;

/// Lines by stream: `stdout`, or one of the lab's channels on stderr.
pub(crate) type Streams = BTreeMap<String, Vec<String>>;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Transcript {
    runs: Vec<(Vec<String>, Recording)>,
}

/// One command and its outcome, which several modes may share.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Recording {
    pub(crate) command: String,
    pub(crate) steps: Vec<Step>,
    pub streams: Streams,
    pub status: u8,
}

impl Transcript {
    /// What `command` did in `mode`, when it was given the actions of `steps`.
    pub(crate) fn run_of(&self, command: &str, steps: &[Step], mode: &str) -> Option<&Recording> {
        let actions = || steps.iter().map(|step| &step.action);
        let of_mode = self.runs.iter().filter(|(modes, _)| modes.iter().any(|own| own == mode));
        let mut of_command = of_mode.map(|(_, run)| run).filter(|run| run.command == command);
        of_command.find(|run| run.steps.iter().map(|step| &step.action).eq(actions()))
    }

    pub(crate) fn record(&mut self, mode: &str, run: Recording) {
        match self.runs.iter_mut().find(|(_, known)| *known == run) {
            Some((modes, _)) => modes.push(mode.to_owned()),
            None => self.runs.push((vec![mode.to_owned()], run)),
        }
    }
}

impl Display for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (modes, run)) in self.runs.iter().enumerate() {
            let gap = if index == 0 { "" } else { "\n" };
            writeln!(f, "{gap}$ {}\nmodes: {}", run.command, modes.join(", "))?;
            run.steps.iter().try_for_each(|step| writeln!(f, "step: {step}"))?;
            for (stream, lines) in &run.streams {
                lines.iter().try_for_each(|line| writeln!(f, "{stream}: {}", quote(line)))?;
            }
            writeln!(f, "status: {}", run.status)?;
        }
        Ok(())
    }
}

impl FromStr for Transcript {
    type Err = String;

    fn from_str(body: &str) -> Result<Self, String> {
        let mut runs = Vec::new();
        let mut open: Option<(Vec<String>, Recording)> = None;
        for line in body.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
            let unreadable = || format!("it has the stray line `{line}`");
            let Some((modes, run)) = &mut open else {
                let command = line.strip_prefix("$ ").ok_or_else(unreadable)?.to_owned();
                open = Some((Vec::new(), Recording { command, ..Recording::default() }));
                continue;
            };
            match line.split_once(": ").ok_or_else(unreadable)? {
                ("modes", names) => modes.extend(names.split(", ").map(str::to_owned)),
                ("step", step) => run.steps.push(step.parse().map_err(|_| unreadable())?),
                ("status", status) => {
                    run.status = status.parse().map_err(|_| unreadable())?;
                    runs.extend(open.take());
                }
                (stream, text) => {
                    let text = unquote(text).ok_or_else(unreadable)?;
                    run.streams.entry(stream.to_owned()).or_default().push(text);
                }
            }
        }
        match open {
            None if !runs.is_empty() => Ok(Self { runs }),
            _ => Err("it is cut short".to_owned()),
        }
    }
}

/// Quotes a line that an editor, a checkout or [`unquote`] would otherwise change.
fn quote(line: &str) -> String {
    let fragile = line.is_empty()
        || line.starts_with('"')
        || line.ends_with(char::is_whitespace)
        || line.contains(char::is_control);
    if fragile { serde_json::Value::from(line).to_string() } else { line.to_owned() }
}

fn unquote(text: &str) -> Option<String> {
    if text.starts_with('"') { serde_json::from_str(text).ok() } else { Some(text.to_owned()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_line_of_output_reads_back_as_it_was() {
        let lines = ["", " a ", "\"q\"", "x\r", "status: 3", "$ ls", "é"].map(String::from);
        let streams = Streams::from([("stdout".to_owned(), lines.to_vec())]);
        let run = Recording { command: "demo a.pbl".into(), steps: Vec::new(), streams, status: 7 };
        let transcript = Transcript { runs: vec![(vec!["a -O0".into(), "b".into()], run)] };
        assert_eq!(transcript.to_string().parse(), Ok(transcript));
    }

    #[test]
    fn a_transcript_that_lost_its_end_is_refused() {
        let parsed = "$ demo\nmodes: a\nstdout: 1\n".parse::<Transcript>();
        assert_eq!(parsed, Err("it is cut short".to_owned()));
    }
}
