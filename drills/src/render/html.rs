//! Worksheets and worked solutions as one page, with no script and nothing to fetch.

use askama::Template;
use support::Result;
use support::cache::Key;

use super::picture::Drawing;
use super::{Frame, fill, text};
use crate::{Block, Cover, Paper, Trace};

#[derive(Template)]
#[template(path = "page.html")]
struct Opening<'a> {
    title: &'a str,
    most_steps: usize,
}

/// No drill's trace is longer.
const MOST_STEPS: usize = 40;

pub(crate) fn frame(cover: &Cover) -> Frame {
    titled_frame(&cover.title(), MOST_STEPS)
}

pub(crate) fn titled_frame(title: &str, most_steps: usize) -> Frame {
    Frame {
        opening: fill(&Opening { title, most_steps }),
        between: "",
        closing: "</body>\n</html>\n",
    }
}

const BLANK: &str = "This side is blank, so that no key shares a sheet with a worksheet.";

#[derive(Template)]
#[template(path = "paper.html")]
struct Sheets<'a> {
    paper: &'a Paper,
    solution: Option<Vec<Block>>,
}

pub(crate) fn paper(paper: &Paper, solution: bool) -> Result<String> {
    let solution = solution.then(|| paper.exercise.worked_solution()).transpose()?;
    Ok(fill(&Sheets { paper, solution }))
}

#[derive(Template)]
#[template(path = "blocks.html")]
pub(crate) struct Blocks<'a> {
    blocks: &'a [Block],
    /// With one, a trace gets its picture and its controls, which need our style sheet.
    scope: Option<String>,
}

impl<'a> Blocks<'a> {
    fn stepping(blocks: &'a [Block], scope: String) -> Self {
        Self { blocks, scope: Some(scope) }
    }

    pub(crate) fn plain(blocks: &'a [Block]) -> Self {
        Self { blocks, scope: None }
    }
}

/// A trace that can be stepped through.
#[derive(Template)]
#[template(path = "stepper.html")]
pub(crate) struct Stepper<'a> {
    id: String,
    trace: &'a Trace,
    /// For each step.
    exhibits: &'a [Vec<Exhibit>],
}

/// What is shown below a step while that is the chosen one.
#[derive(Debug)]
pub(crate) struct Exhibit {
    pub title: &'static str,
    /// Each may lead to another step, by its number.
    pub lines: Vec<(String, Option<usize>)>,
}

impl<'a> Stepper<'a> {
    /// No two traces of one `scope` on a page have the same title.
    pub(crate) fn new(scope: &str, trace: &'a Trace, exhibits: &'a [Vec<Exhibit>]) -> Self {
        let id = format!("t{:.10}", Key::default().with(scope).with(&trace.title).to_string());
        Self { id, trace, exhibits }
    }

    fn exhibits_of(&self, step: usize) -> &[Exhibit] {
        self.exhibits.get(step).map_or(&[], Vec::as_slice)
    }
}

#[derive(Template)]
#[template(path = "prose.html")]
pub(crate) struct Prose<'a> {
    spans: Vec<(bool, &'a str)>,
}

impl<'a> Prose<'a> {
    pub(crate) fn of(prose: &'a str) -> Self {
        Self { spans: support::text::spans(prose).collect() }
    }
}
