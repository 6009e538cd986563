//! Worksheets and worked solutions as one page, with no script and nothing to fetch.

use askama::Template;
use support::Result;

use super::picture::Drawing;
use super::{Frame, fill, text};
use crate::{Block, Cover, Paper};

#[derive(Template)]
#[template(path = "page.html")]
struct Opening<'a> {
    cover: &'a Cover,
}

pub fn frame(cover: &Cover) -> Frame {
    Frame { opening: fill(&Opening { cover }), between: "", closing: "</body>\n</html>\n" }
}

#[derive(Template)]
#[template(path = "paper.html")]
struct Sheets<'a> {
    paper: &'a Paper,
    solution: Option<Vec<Block>>,
}

pub fn paper(paper: &Paper, solution: bool) -> Result<String> {
    let solution = solution.then(|| paper.exercise.worked_solution()).transpose()?;
    Ok(fill(&Sheets { paper, solution }))
}

#[derive(Template)]
#[template(path = "blocks.html")]
pub struct Blocks<'a> {
    blocks: &'a [Block],
    /// Whether a trace gets its picture and its controls, which need our style sheet.
    stepping: bool,
}

impl<'a> Blocks<'a> {
    fn stepping(blocks: &'a [Block]) -> Self {
        Self { blocks, stepping: true }
    }

    pub fn plain(blocks: &'a [Block]) -> Self {
        Self { blocks, stepping: false }
    }
}

#[derive(Template)]
#[template(path = "prose.html")]
pub struct Prose<'a> {
    spans: Vec<(bool, &'a str)>,
}

impl<'a> Prose<'a> {
    pub fn of(prose: &'a str) -> Self {
        Self { spans: support::text::spans(prose).collect() }
    }
}
