//! What a question or a worked solution shows, in a form that every renderer can draw.
//!
//! In any prose, text between backticks is code.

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
    pub steps: Vec<Moment>,
    /// Prose that follows the steps.
    pub remarks: Vec<String>,
    /// Drawn beside the steps on a page. A terminal leaves it out.
    pub picture: Option<Picture>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Moment {
    /// What happened, in a few words.
    pub event: String,
    /// Why it happened. May be empty.
    pub why: String,
    /// The nodes of the picture that light up at this step and stay lit.
    pub lights: Vec<String>,
    /// The arrow that brings this about, from one node to another. It lights up too.
    pub along: Option<(String, String)>,
}

/// Boxes of named nodes, with arrows between the nodes. Node names are unique in a picture.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Picture {
    pub boxes: Vec<crate::Group>,
    pub edges: Vec<Edge>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edge {
    /// A node, or a box.
    pub from: String,
    pub to: String,
    pub kind: EdgeKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum EdgeKind {
    Call,
    Address,
    Declaration,
}
