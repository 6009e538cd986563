//! Compile errors, and how they are shown.

use std::fmt::{self, Display};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use support::text;

use crate::limits;
use crate::source::{Source, Span};

const MOST_SHOWN: usize = 10;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// One mistake in a source.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Error {
    span: Span,
    message: String,
    help: Option<String>,
}

impl Error {
    pub(crate) fn new(span: Span, message: impl Display) -> Self {
        Self { span, message: message.to_string(), help: None }
    }

    pub(crate) fn too_deep(span: Span) -> Self {
        Self::new(span, format_args!("this is nested more than {} levels deep", limits::NESTING))
            .help("split it into smaller parts")
    }

    #[must_use]
    pub(crate) fn help(self, help: impl Display) -> Self {
        Self { help: Some(help.to_string()), ..self }
    }

    /// Points to the name that `typed` may be a slip for.
    #[must_use]
    pub(crate) fn suggest<'a>(self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match text::closest(typed, known) {
            Some(name) => self.help(format_args!("the closest is `{name}`")),
            None => self,
        }
    }

    pub(crate) fn within(self, source: &Source) -> Diagnostics {
        Diagnostics(vec![(source.clone(), self)])
    }
}

/// Why a program does not compile. Displayed, it is styled for a terminal.
#[derive(Debug, Default)]
pub struct Diagnostics(Vec<(Source, Error)>);

impl Diagnostics {
    /// Collects every value, or else the first errors.
    pub(crate) fn gather<T>(
        results: impl IntoIterator<Item = Result<T, Self>>,
    ) -> Result<Vec<T>, Self> {
        let (mut values, mut errors) = (Vec::new(), Vec::new());
        for result in results {
            match result {
                Ok(value) => values.push(value),
                Err(Self(more)) => errors.extend(more),
            }
            if errors.len() >= MOST_SHOWN {
                break;
            }
        }
        if errors.is_empty() { Ok(values) } else { Err(Self(errors)) }
    }
}

impl Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let renderer = Renderer::styled().term_width(text::WIDTH);
        for (index, (source, error)) in self.0.iter().enumerate() {
            let snippet = Snippet::source(source.text())
                .path(text::printable(source.name()))
                .annotation(AnnotationKind::Primary.span(error.span.range()));
            let group = Level::ERROR
                .primary_title(&error.message)
                .element(snippet)
                .elements(error.help.iter().map(|help| Level::HELP.message(help)));
            let gap = if index == 0 { "" } else { "\n" };
            writeln!(f, "{gap}{}", renderer.render(&[group]))?;
        }
        Ok(())
    }
}
