//! A Moodle question bank: a category, and in it a Cloze question for each paper.

use std::collections::BTreeSet;

use askama::Template;
use askama::filters::{Html, escape};
use itertools::Itertools;
use support::Result;

use super::html::{Blocks, Prose};
use super::{Frame, fill, text};
use crate::{Answer, Block, Choice, Cover, Paper, Part};

/// Moodle's weights are whole numbers. At this scale an order can be split among its places.
const WEIGHT_PER_POINT: usize = 10;

/// What a place after the end of an order holds.
const NO_MORE: &str = "(no more)";

#[derive(Template)]
#[template(path = "bank.xml")]
struct Opening {
    category: String,
}

pub(crate) fn frame(cover: &Cover) -> Frame {
    // A single slash would start a subcategory.
    let category = cover.topic.replace('/', "//");
    Frame { opening: fill(&Opening { category }), between: "", closing: "</quiz>\n" }
}

#[derive(Template)]
#[template(path = "question.xml")]
struct Question<'a> {
    paper: &'a Paper,
    text: String,
    feedback: String,
}

#[derive(Template)]
#[template(path = "cloze.html")]
struct Cloze<'a> {
    paper: &'a Paper,
}

#[derive(Template)]
#[template(path = "keys.html")]
struct Keys<'a> {
    paper: &'a Paper,
}

/// With `solution`, the feedback that Moodle shows afterwards is the whole worked solution.
pub(crate) fn question(paper: &Paper, solution: bool) -> Result<String> {
    let worked = if solution { paper.exercise.worked_solution()? } else { Vec::new() };
    let feedback = fill(&Keys { paper }) + &fill(&Blocks::plain(&worked));
    Ok(fill(&Question { paper, text: fill(&Cloze { paper }), feedback }))
}

/// HTML in which Moodle will find no blank.
fn unblanked(html: impl std::fmt::Display) -> String {
    html.to_string().replace('{', "&#123;")
}

fn shown(blocks: &[Block]) -> String {
    unblanked(Blocks::plain(blocks))
}

/// One blank, or for an order a blank for each place.
fn blanks(part: &Part) -> Vec<String> {
    let weight = part.points as usize * WEIGHT_PER_POINT;
    match &part.key {
        Answer::Set(key) => vec![blank(weight, "MULTIRESPONSE", boxes(part, key))],
        Answer::Order(key) => places(part, key, weight),
        Answer::Choice(key) => {
            let worth = |option: &Choice| if option.name == *key { "=" } else { "" };
            let options =
                part.options.iter().map(|option| alternative(worth(option), option, true));
            vec![blank(weight, "MULTICHOICE_V", options)]
        }
        Answer::Number(key) => {
            vec![blank(weight, "NUMERICAL", [format!("={key}:{}", key.abs() * part.tolerance)])]
        }
    }
}

/// As in our own marks, the wrong ticks together cost all that the right ones earn. `(none)` is
/// always there, so it hints at nothing, and ticking every box is never right.
fn boxes(part: &Part, key: &BTreeSet<String>) -> Vec<String> {
    let sharers = if key.is_empty() { 1 } else { part.options.len() - key.len() };
    let cost = format!("%-{}%", 100_usize.div_ceil(sharers.max(1)));
    let worth = |option: &Choice| if key.contains(&option.name) { "=" } else { &cost };
    let none = format!("{}(none)", if key.is_empty() { "=" } else { "%-100%" });
    let options = part.options.iter().map(|option| alternative(worth(option), option, true));
    options.chain([none]).collect()
}

/// There is a place for every option, which hides the length of the key. Of the spare ones only the
/// first has any weight, so they cannot be farmed.
fn places(part: &Part, key: &[String], weight: usize) -> Vec<String> {
    let count = part.options.len();
    let (shared, sharers) =
        (weight.saturating_sub(usize::from(count > key.len())), key.len().max(1));
    let no_more = Choice::new(NO_MORE, "");
    let place = |index: usize| {
        let (right, weight) = match key.get(index) {
            Some(name) => (name.as_str(), shared / sharers + usize::from(index < shared % sharers)),
            None if index > key.len() => (NO_MORE, 0),
            None => (NO_MORE, if key.is_empty() { weight } else { 1 }),
        };
        let worth = |option: &Choice| if option.name == right { "=" } else { "" };
        let options = part.options.iter().chain([&no_more]);
        blank(weight, "MULTICHOICE", options.map(|o| alternative(worth(o), o, false)))
    };
    (0..count).map(place).collect()
}

fn blank(weight: usize, kind: &str, alternatives: impl IntoIterator<Item = String>) -> String {
    format!("{{{weight}:{kind}:{}}}", alternatives.into_iter().join("~"))
}

fn alternative(worth: &str, option: &Choice, with_reason: bool) -> String {
    let Ok(label) = escape(option.label().replace('`', ""), Html);
    let label = in_blank(&label.to_string());
    match option.reason.as_str() {
        reason if reason.is_empty() || !with_reason => format!("{worth}{label}"),
        reason => format!("{worth}{label}#{}", in_blank(&Prose(reason).to_string())),
    }
}

/// Moodle splits a blank at these signs, and then decodes entities once.
fn in_blank(html: &str) -> String {
    let encode = |c| match c {
        '&' => "&amp;".into(),
        '#' | '}' => format!("\\{c}"),
        '~' | '=' | '%' | '\\' | '{' => format!("&#{};", u32::from(c)),
        '\n' => " ".into(),
        _ => String::from(c),
    };
    html.chars().map(encode).collect()
}
