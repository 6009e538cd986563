//! What a question or a worked solution shows, in a form that every renderer can draw.
//!
//! In any prose, text between backticks is code.

/// Stored practice knows a question by this type's `Debug`, and [`Listing`]'s, so keep their names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Block {
    Prose(String),
    /// Pieces of code that belong together, such as a program's modules.
    Listings(Vec<Listing>),
    Trace(Trace),
}

impl Block {
    pub fn prose(text: impl Into<String>) -> Self {
        Self::Prose(text.into())
    }

    /// One listing with no title.
    pub fn code(text: &str) -> Self {
        let lines = text.lines().map(str::to_owned).collect();
        Self::Listings(vec![Listing { lines, ..Listing::default() }])
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Listing {
    pub title: String,
    /// A few words beside the title.
    pub note: String,
    pub lines: Vec<String>,
}

/// What one engine did, step by step.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Trace {
    pub title: String,
    /// "eager" or "lazy", which a page puts beside the title. May be empty.
    pub manner: &'static str,
    pub steps: Vec<Moment>,
    /// Prose that follows the steps.
    pub remarks: Vec<String>,
    /// Drawn beside the steps on a page. A terminal leaves it out.
    pub picture: Option<Picture>,
}

impl Trace {
    pub(crate) fn label(&self) -> String {
        let Self { title, manner, .. } = self;
        if manner.is_empty() { title.clone() } else { format!("{title} ({manner})") }
    }

    /// The number, from 1, of the first step that `is_it`.
    pub(crate) fn first_step(&self, is_it: impl Fn(&Moment) -> bool) -> Option<usize> {
        self.steps.iter().position(is_it).map(|index| index + 1)
    }

    pub(crate) fn step_that_lights(&self, node: &str) -> Option<usize> {
        self.first_step(|step| step.lights.iter().any(|lit| lit == node))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Moment {
    /// What happened, in a few words.
    pub event: String,
    /// Why it happened. May be empty.
    pub why: String,
    /// The nodes of the picture that this step compiles. They light up, and stay lit.
    pub lights: Vec<String>,
    /// The arrow that brings this about, from one node to another. It lights up too.
    pub along: Option<(String, String)>,
}

impl Moment {
    pub(crate) fn new(event: impl Into<String>, why: impl Into<String>) -> Self {
        Self { event: event.into(), why: why.into(), ..Self::default() }
    }
}

/// Boxes of named nodes, with arrows between the nodes. Node names are unique in a picture.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Picture {
    pub boxes: Vec<crate::Group>,
    pub edges: Vec<Edge>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Edge {
    /// A node, or a box.
    pub from: String,
    pub to: String,
    pub kind: EdgeKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum EdgeKind {
    Call,
    Address,
    Declaration,
}
