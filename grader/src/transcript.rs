//! What the reference solution did in one test, as the text that an instructor reviews.
//!
//! ```text
//! $ pebble-jit --repl < session.txt
//! modes: eager -O0, lazy -O0
//! stdout: 144
//! status: 0
//! ```

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::lab::Step;
use crate::observation::{Observation, Streams};
use crate::plan::Case;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Transcript {
    runs: Vec<(Vec<String>, Run)>,
}

/// One command and its outcome, which several modes may share.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Run {
    command: String,
    steps: Vec<String>,
    pub streams: Streams,
    pub status: u8,
}

impl Transcript {
    /// Reads a file in insta's format: a header between two `---` lines, then the body.
    pub fn from_snapshot(snapshot: &str) -> Result<Self, String> {
        let parts = snapshot.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n"));
        parts.ok_or("it does not start with a header between two `---` lines")?.1.parse()
    }

    pub fn find(&self, command: &str, mode: &str) -> Option<&Run> {
        let mut runs = self.runs.iter();
        let found =
            runs.find(|(modes, run)| run.command == command && modes.iter().any(|m| m == mode));
        found.map(|(_, run)| run)
    }

    pub(crate) fn record(&mut self, case: &Case, status: u8, observation: &Observation) {
        let mut streams = observation.streams.clone();
        for (_, lines) in streams.iter_mut().filter(|(name, _)| case.any_order.contains(name)) {
            lines.sort();
        }
        let steps = case.steps.iter().zip(&observation.answers);
        let steps =
            steps.map(|(step, answer)| Step::new(&step.action, Step::gist(answer)).to_string());
        let run = Run { command: case.recipe.clone(), steps: steps.collect(), streams, status };
        match self.runs.iter_mut().find(|(_, known)| *known == run) {
            Some((modes, _)) => modes.push(case.mode.clone()),
            None => self.runs.push((vec![case.mode.clone()], run)),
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
        let mut open: Option<(Vec<String>, Run)> = None;
        for line in body.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
            let unreadable = || format!("it has the stray line `{line}`");
            let Some((modes, run)) = &mut open else {
                let command = line.strip_prefix("$ ").ok_or_else(unreadable)?.to_owned();
                open = Some((Vec::new(), Run { command, ..Run::default() }));
                continue;
            };
            match line.split_once(": ").ok_or_else(unreadable)? {
                ("modes", names) => modes.extend(names.split(", ").map(str::to_owned)),
                ("step", step) => run.steps.push(step.to_owned()),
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
        let run = Run { command: "demo a.pbl".into(), steps: Vec::new(), streams, status: 7 };
        let transcript = Transcript { runs: vec![(vec!["a -O0".into(), "b".into()], run)] };
        assert_eq!(transcript.to_string().parse(), Ok(transcript));
    }

    #[test]
    fn a_transcript_that_lost_its_end_is_refused() {
        let parsed = "$ demo\nmodes: a\nstdout: 1\n".parse::<Transcript>();
        assert_eq!(parsed, Err("it is cut short".to_owned()));
    }
}
