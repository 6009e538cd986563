//! Reads a lab's document, and reports each mistake in it with its line.

use std::collections::BTreeSet;

use saphyr::{LoadableYamlNode, MarkedYaml};
use serde::de::DeserializeOwned;
use support::{Problem, Result, text, version};

use super::model::VERSION;
use crate::Files;

const HELP: &str = "docs/writing-a-lab.md describes the format";
const MOST_TOLD: usize = 20;

pub(crate) type Names<'a> = BTreeSet<&'a str>;

/// Checks only what a document says of itself. People know it as `origin`.
pub(crate) fn parse<T: DeserializeOwned>(document: &str, origin: &str) -> Result<T> {
    version::check(document, VERSION, origin)?;
    serde_yaml::from_str(document).map_err(|error| {
        let line = error.location().map_or(1, |location| location.line());
        Problem::input(format!("{origin}:{line}: {error}")).help(HELP)
    })
}

/// Each is noted `at` the path of its value in the document, such as `tests/3/name`.
#[derive(Debug)]
pub(crate) struct Mistakes<'a> {
    inputs: Names<'a>,
    /// The inputs' extensions.
    extensions: Names<'a>,
    found: Vec<(String, String)>,
}

impl<'a> Mistakes<'a> {
    pub(crate) fn new(files: &'a Files) -> Self {
        let inputs: Names<'a> = files.keys().filter_map(|it| it.strip_prefix("inputs/")).collect();
        let extensions = inputs.iter().filter_map(|name| extension(name)).collect();
        Self { inputs, extensions, found: Vec::new() }
    }

    pub(crate) fn note(&mut self, at: &str, mistake: impl Into<String>) {
        if self.found.len() < MOST_TOLD {
            self.found.push((at.to_owned(), mistake.into()));
        }
    }

    /// `name` must be one of `all`, each of which is a `kind`.
    pub(crate) fn require(&mut self, at: &str, kind: &str, name: &str, all: &Names<'_>) {
        if !all.contains(name) && self.found.len() < MOST_TOLD {
            let closest = text::closest(name, all.iter().copied());
            let guess = closest.map(|near| format!("; the closest is `{near}`"));
            self.note(at, format!("there is no {kind} `{name}`{}", guess.unwrap_or_default()));
        }
    }

    pub(crate) fn require_input(&mut self, at: &str, name: &str) {
        let inputs = std::mem::take(&mut self.inputs);
        self.require(at, "file in inputs/ named", name, &inputs);
        self.inputs = inputs;
    }

    /// A word is taken for a file's name if it ends as some input's name does.
    pub(crate) fn require_inputs<'w>(&mut self, at: &str, words: impl Iterator<Item = &'w str>) {
        for word in words {
            if extension(word).is_some_and(|it| self.extensions.contains(it)) {
                self.require_input(at, word);
            }
        }
    }

    /// The same for a command's arguments, of which some name what it writes.
    pub(crate) fn require_arguments(&mut self, at: &str, arguments: &[String]) {
        let outputs = arguments.windows(2).filter(|pair| pair[0] == "-o" || pair[0] == ">");
        let written: Vec<_> = outputs.map(|pair| &pair[1]).collect();
        let read = arguments.iter().filter(|word| !written.contains(word));
        self.require_inputs(at, read.map(String::as_str));
    }

    pub(crate) fn into_result(self, document: &str, origin: &str) -> Result<()> {
        if self.found.is_empty() {
            return Ok(());
        }
        let tree = MarkedYaml::load_from_str(document).unwrap_or_default();
        let located = self.found.iter().map(|(path, mistake)| {
            format!("{origin}:{}: {mistake}", tree.first().map_or(1, |top| line(top, path)))
        });
        Err(Problem::input(located.collect::<Vec<_>>().join("\n       ")).help(HELP))
    }
}

fn extension(name: &str) -> Option<&str> {
    name.rsplit_once('.').map(|(_, extension)| extension)
}

/// The line of the value at `path`, or of as much of the path as exists.
fn line(mut node: &MarkedYaml<'_>, path: &str) -> usize {
    for part in path.split('/') {
        let by_index = || node.data.as_sequence_get(part.parse().ok()?);
        let Some(inner) = node.data.as_mapping_get(part).or_else(by_index) else { break };
        node = inner;
    }
    node.span.start.line()
}

#[test]
fn a_nested_value_is_found_on_its_own_line() {
    let document = "a: 1\ntests:\n  - name: x\n  - name: y\n    modes:\n      - p\n      - q\n";
    let top = &MarkedYaml::load_from_str(document).unwrap()[0];
    assert_eq!([line(top, "tests/1/modes/1"), line(top, "tests/1/absent")], [7, 4]);
}
