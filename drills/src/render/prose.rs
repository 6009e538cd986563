//! Prose as HTML, in which backticks mark code.

use askama::Template;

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
