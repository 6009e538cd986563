//! Flashcards in Anki's text import format: a card for each part.

use askama::Template;
use support::text::printable;

use super::html::{Back, Blocks, Prose};
use super::{Frame, fill};
use crate::{Cover, Paper, Part};

pub(crate) fn frame(cover: &Cover) -> Frame {
    let deck = printable(&cover.topic).replace(['\n', '\t'], " ");
    let opening =
        format!("#separator:tab\n#html:true\n#notetype:Basic\n#deck:{deck}\n#tags column:3\n");
    Frame { opening, between: "", closing: "" }
}

#[derive(Template)]
#[template(path = "card-front.html")]
struct Front<'a> {
    paper: &'a Paper,
    part: &'a Part,
}

pub(crate) fn cards(paper: &Paper) -> String {
    let card = |part: &Part| {
        let (front, back) = (field(&Front { paper, part }), field(&Back { part }));
        format!("{front}\t{back}\t{}\n", part.tags.join(" "))
    };
    paper.exercise.parts.iter().map(card).collect()
}

/// HTML on one line and in quotes. Text is escaped, so `>` and `<` meet only between tags.
fn field(side: &impl Template) -> String {
    let html = fill(side).trim().replace(">\n<", "><").replace('\n', "<br>").replace('\t', "&#9;");
    format!("\"{}\"", printable(&html).replace('"', "\"\""))
}
