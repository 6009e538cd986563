//! What `--format json` prints.

use std::collections::BTreeMap;

use engines::Call;
use itertools::Itertools;
use serde::Serialize;
use serde::ser::Serializer;
use serde_json::{Map, Value};
use support::style::plain;

use super::{Frame, text};
use crate::{Block, Cover, IrModule, Mark, Marks, Mistake, Paper, Part};

const VERSION: u32 = 1;

/// The keys of every object that is printed: its version and its cover's facts.
#[derive(Debug, Serialize)]
pub(crate) struct Header<'a> {
    version: u32,
    #[serde(flatten)]
    facts: &'a Map<String, Value>,
}

impl<'a> Header<'a> {
    pub(crate) fn of(cover: &'a Cover) -> Self {
        Self { version: VERSION, facts: &cover.facts }
    }
}

#[derive(Debug, Serialize)]
struct Question<'a> {
    #[serde(flatten)]
    header: Header<'a>,
    question: String,
    modules: &'a [IrModule],
    calls: &'a [Call],
    parts: Vec<Asked<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    solution: Option<Keys<'a>>,
    #[serde(flatten)]
    marks: Option<Marked<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<&'a str>,
}

pub fn paper(Paper { cover, exercise }: &Paper, solution: bool, marks: Option<&Marks>) -> String {
    pretty(&Question {
        header: Header::of(cover),
        question: plain_text(&exercise.question),
        modules: &exercise.modules,
        calls: &exercise.calls,
        parts: exercise.parts.iter().map(Asked::new).collect(),
        solution: solution.then_some(Keys(&exercise.parts)),
        marks: marks.map(|marks| Marked::new(&exercise.parts, marks)),
        warning: exercise.disagreement.as_deref(),
    })
}

/// An object whose last key, `variants`, is filled in as they come.
pub(super) fn frame(cover: &Cover) -> Frame {
    let header = pretty(&Header::of(cover));
    let opening = format!("{},\n  \"variants\": [\n", header.trim_end_matches(['}', '\n']));
    Frame { opening, between: ",\n", closing: "]}\n" }
}

pub(crate) fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every key is a string") + "\n"
}

fn plain_text(blocks: &[Block]) -> String {
    plain(&blocks.iter().map(text::block).join("\n"))
}

#[derive(Debug, Serialize)]
struct Asked<'a> {
    id: &'a str,
    kind: &'static str,
    #[serde(skip_serializing_if = "String::is_empty")]
    context: String,
    prompt: &'a str,
    options: Vec<&'a str>,
    /// What each option says, where the question does not show it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    option_texts: BTreeMap<&'a str, &'a str>,
    points: u32,
}

impl<'a> Asked<'a> {
    fn new(part: &'a Part) -> Self {
        let described = part.options.iter().filter(|option| !option.text.is_empty());
        Self {
            id: &part.id,
            kind: (&part.key).into(),
            context: plain_text(&part.context),
            prompt: &part.prompt,
            options: part.option_names().collect(),
            option_texts: described.map(|option| (&*option.name, &*option.text)).collect(),
            points: part.points,
        }
    }
}

#[derive(Debug)]
struct Keys<'a>(&'a [Part]);

impl Serialize for Keys<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|part| (&part.id, part.words(&part.key))))
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Marked<'a> {
    score: u32,
    max_score: u32,
    marks: Vec<PartMark<'a>>,
}

impl<'a> Marked<'a> {
    pub(crate) fn new(parts: &'a [Part], marks: &'a Marks) -> Self {
        let each = parts.iter().zip(&marks.0).map(|(part, mark)| PartMark::new(part, mark));
        Self { score: marks.score(), max_score: marks.max_score(), marks: each.collect() }
    }
}

#[derive(Debug, Serialize)]
struct PartMark<'a> {
    part: &'a str,
    answer: Option<Vec<String>>,
    right: bool,
    score: u32,
    max_score: u32,
    misconceptions: Vec<&'a str>,
    mistakes: &'a [Mistake],
    feedback: Vec<String>,
}

impl<'a> PartMark<'a> {
    fn new(part: &'a Part, mark: &'a Mark) -> Self {
        Self {
            part: &part.id,
            answer: mark.answer.as_ref().map(|answer| part.words(answer)),
            right: mark.right,
            score: mark.score,
            max_score: mark.max_score,
            misconceptions: mark.misconceptions.iter().map(|idea| idea.id.as_str()).collect(),
            mistakes: &mark.mistakes,
            feedback: text::feedback(part, mark),
        }
    }
}
