//! Traces that the page's script steps through, and a table that compares them.

use askama::Template;
use support::cache::Key;

use super::html::Prose;
use super::picture::Drawing;
use crate::{Group, Trace};

#[derive(Clone, Template)]
#[template(path = "stepper.html")]
pub(crate) struct Stepper<'a> {
    pub id: String,
    pub trace: &'a Trace,
    /// For each step, or empty.
    exhibits: &'a [Vec<Exhibit>],
}

/// What is shown with a step while that is the chosen one.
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
#[template(path = "comparison.html")]
pub(crate) struct Comparison<'a> {
    steppers: Vec<Stepper<'a>>,
    groups: &'a [Group],
}

impl<'a> Comparison<'a> {
    /// `None` unless there are several runs. They must be of one program.
    pub(crate) fn of(steppers: Vec<Stepper<'a>>) -> Option<Self> {
        let [first, _, ..] = &steppers[..] else { return None };
        Some(Self { groups: &first.trace.picture.as_ref()?.boxes, steppers })
    }
}
