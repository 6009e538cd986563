//! Papers and marks as text, JSON, pages and question banks.

mod anki;
mod html;
pub mod json;
mod moodle;
mod picture;
pub mod qti;
pub mod runs;
mod stepper;
pub mod text;

use askama::Template;
use support::Result;

use crate::{Cover, Paper};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
    Html,
    Moodle,
    Anki,
}

/// What surrounds the papers of a set, so that each can be printed as soon as it is ready.
#[derive(Debug)]
pub struct Frame {
    pub opening: String,
    pub between: &'static str,
    pub closing: &'static str,
}

impl Format {
    /// A whole document that holds one paper.
    pub fn document(self, paper: &Paper, solution: bool) -> Result<String> {
        let item = self.item(paper, solution)?;
        if self == Self::Json {
            return Ok(item);
        }
        let Frame { opening, closing, .. } = self.frame(&paper.cover);
        Ok(opening + &item + closing)
    }

    pub fn frame(self, cover: &Cover) -> Frame {
        match self {
            Self::Text => Frame { opening: String::new(), between: "\n\n", closing: "" },
            Self::Json => json::frame(cover),
            Self::Html => html::frame(&cover.title()),
            Self::Moodle => moodle::frame(cover),
            Self::Anki => anki::frame(cover),
        }
    }

    /// One paper, to go inside a [`Frame`].
    pub fn item(self, paper: &Paper, solution: bool) -> Result<String> {
        Ok(match self {
            Self::Text if solution => {
                text::worksheet(paper) + "\n" + &text::solution(&paper.exercise)?
            }
            Self::Text => text::worksheet(paper),
            Self::Json => json::paper(paper, solution, None),
            Self::Html => html::paper(paper, solution)?,
            Self::Moodle => moodle::question(paper, solution)?,
            Self::Anki => anki::cards(paper),
        })
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Text | Self::Anki => "txt",
            Self::Json => "json",
            Self::Html => "html",
            Self::Moodle => "xml",
        }
    }
}

fn fill(template: &impl Template) -> String {
    template.render().expect("a template only writes strings to memory") + "\n"
}
