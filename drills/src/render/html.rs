//! Worksheets and worked solutions as one page, with nothing to fetch.

use askama::Template;
use support::Result;

use super::stepper::{Comparison, Stepper};
use super::{Frame, fill, text};
use crate::{Block, Paper, Part, Trace};

#[derive(Template)]
#[template(path = "page.html")]
struct Opening<'a> {
    title: &'a str,
}

pub(crate) fn frame(title: &str) -> Frame {
    Frame { opening: fill(&Opening { title }), between: "", closing: "</body>\n</html>\n" }
}

const BLANK: &str = "This side is blank, so that no two papers share a sheet.";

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

/// Text in which backticks mark code.
#[derive(Template)]
#[template(path = "prose.html")]
pub(crate) struct Prose<'a>(pub &'a str);

/// A part's key, and why it is right.
#[derive(Template)]
#[template(path = "card-back.html")]
pub(crate) struct Back<'a> {
    pub part: &'a Part,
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

    fn stepper(&self, trace: &'a Trace) -> Option<Stepper<'a>> {
        let scope = self.scope.as_ref().filter(|_| trace.picture.is_some())?;
        Some(Stepper::new(scope, trace, &[]))
    }

    fn comparison(&self) -> Option<Comparison<'a>> {
        let steppers = self.blocks.iter().filter_map(|block| match block {
            Block::Trace(trace) => self.stepper(trace),
            _ => None,
        });
        Comparison::of(steppers.collect())
    }
}
