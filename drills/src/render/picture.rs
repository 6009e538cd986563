//! Lays out a trace's picture: boxes in a column, so that no arrow can cross a name.
//!
//! Arrows within a box arc on the left, and arrows between boxes on the right.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use askama::Template;

use crate::{Edge, EdgeKind, Trace};

const ROW: i32 = 25;
const GAP: i32 = 9;
const LETTER: i32 = 8;
const INSET: i32 = 8;
/// What a phone of 360 px has room for. The arcs get what the names leave, and no name shrinks.
const WIDTH: i32 = 336;
/// Room for the arcs, on both sides together.
const ARCS: RangeInclusive<i32> = 60..=188;

#[derive(Template)]
#[template(path = "picture.html")]
pub(crate) struct Drawing<'a> {
    /// The stepper's, whose steps the nodes lead to.
    id: &'a str,
    width: i32,
    height: i32,
    /// Where each box starts, and its width.
    left: i32,
    column: i32,
    boxes: Vec<Placed<'a>>,
    nodes: Vec<Node<'a>>,
    arrows: Vec<Arrow>,
}

struct Placed<'a> {
    name: &'a str,
    top: i32,
    height: i32,
}

struct Node<'a> {
    name: &'a str,
    top: i32,
    /// The number of the step that lights it.
    lit_at: Option<usize>,
}

struct Arrow {
    path: String,
    kind: EdgeKind,
    lit_at: Option<usize>,
}

impl<'a> Drawing<'a> {
    pub(crate) fn of(trace: &'a Trace, id: &'a str) -> Option<Self> {
        let picture = trace.picture.as_ref()?;
        let (mut boxes, mut nodes, mut top) = (Vec::new(), Vec::new(), 1);
        for group in &picture.boxes {
            let height = ROW * (group.members.len() as i32 + 1);
            boxes.push(Placed { name: &group.name, top, height });
            nodes.extend((1..).zip(&group.members).map(|(row, name)| Node {
                name,
                top: top + row * ROW - 2,
                lit_at: trace.step_that_lights(name),
            }));
            top += height + GAP;
        }
        let names = nodes.iter().map(|node| node.name).chain(boxes.iter().map(|b| b.name));
        let longest = names.map(|name| name.chars().count()).max().unwrap_or(0) as i32;
        let column = (longest + 5) * LETTER + 2 * INSET;
        let arcs = (WIDTH - column).clamp(*ARCS.start(), *ARCS.end());
        let (width, left, arrows) = (column + arcs, arcs / 3, Vec::new());
        let mut drawing = Self { id, width, height: top, left, column, boxes, nodes, arrows };
        drawing.arrows =
            picture.edges.iter().filter_map(|edge| drawing.arrow(edge, trace)).collect();
        Some(drawing)
    }

    fn arrow(&self, Edge { from, to, kind }: &Edge, trace: &Trace) -> Option<Arrow> {
        // An arrow leaves below the middle of a row and arrives above it, so the two never meet.
        let (start, end) = (self.row(from)? + ROW / 2 + 3, self.row(to)? + ROW / 2 - 6);
        let home = |y| self.boxes.iter().position(|placed| y < placed.top + placed.height);
        let span = (start - end).abs();
        let (left, right) = (self.left, self.width - self.left - self.column);
        let (x, reach) = match home(start) == home(end) {
            true => (left + INSET, -(28 + span / 3).min(left + INSET)),
            false => (left + self.column - INSET, (34 + span / 3).min(right * 4 / 3)),
        };
        let bend = x + reach;
        Some(Arrow {
            path: format!("M{x} {start}C{bend} {start} {bend} {end} {x} {end}"),
            kind: *kind,
            lit_at: trace.first_step(|step| step.along == Some((from.clone(), to.clone()))),
        })
    }

    /// The top of a node's row, or of a box's title.
    fn row(&self, name: &str) -> Option<i32> {
        let node = self.nodes.iter().find(|node| node.name == name).map(|node| node.top);
        node.or_else(|| self.boxes.iter().find(|placed| placed.name == name).map(|b| b.top))
    }

    /// The kinds of arrow that the legend must explain.
    fn kinds(&self) -> BTreeSet<EdgeKind> {
        self.arrows.iter().map(|arrow| arrow.kind).collect()
    }

    fn has_followed_arrow(&self) -> bool {
        self.arrows.iter().any(|arrow| arrow.lit_at.is_some())
    }
}

impl EdgeKind {
    fn meaning(self) -> &'static str {
        match self {
            Self::Call => "has a call to",
            Self::Address => "takes the address of",
            Self::Declaration => "only declares",
        }
    }
}
