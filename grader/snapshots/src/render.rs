//! Changes as a list, as coloured diffs and as a side-by-side page.

use askama::Template;
use support::style::{BAD, CODE, FAINT, GOOD, HEADING, NOTE, WARNING};
use support::text::{self, printable};

use crate::Change;
use crate::diff::{Block, Line, hunks};

/// A line for each change, under a heading for each verdict.
pub fn list(changes: &[Change]) -> String {
    let line = |change: &Change| format!("  {:<9} {}\n", change.kind(), printable(change.name()));
    let group = |alike: &[Change]| {
        format!("{}:\n{}\n", verdict(&alike[0]), alike.iter().map(line).collect::<String>())
    };
    changes.chunk_by(|a, b| a.alters() == b.alters()).map(group).collect()
}

/// "3 changes: 1 alters a grade, a key or a question, and 2 only wording."
pub fn summary(changes: &[Change]) -> String {
    let weighty = changes.iter().filter(|change| !change.alters().is_empty()).count();
    let total = text::count(changes.len(), "change");
    match (weighty, changes.len() - weighty) {
        (0, _) => format!("{total}, in wording only."),
        (_, 0) => format!("{total} to what is asked or graded."),
        (_, light) => {
            format!("{total}: {weighty} to what is asked or graded, {light} in wording only.")
        }
    }
}

/// What `change` is, on one line.
pub fn headline(change: &Change) -> String {
    format!(
        "{HEADING}{}{HEADING:#}\n{}, {}",
        printable(change.name()),
        change.kind(),
        verdict(change)
    )
}

pub fn diff(change: &Change) -> String {
    let snapshot = change.latest();
    let about = text::wrap("", &printable(&snapshot.description));
    let command = printable(&snapshot.info.command);
    let mut shown = format!("{}\n{about}\n{CODE}$ {command}{CODE:#}\n", headline(change));
    for hunk in hunks(change) {
        shown += &match hunk.section {
            Some(section) => format!("\n{NOTE}in {section}:{NOTE:#}\n"),
            None => "\n".into(),
        };
        shown.extend(hunk.blocks.iter().map(block));
    }
    if let Change::Orphaned(_) = change {
        shown += "\nNothing produces this any more. To accept the change is to delete the file.\n";
    }
    shown
}

fn block(Block { same, old, new }: &Block) -> String {
    let sides =
        if *same { vec![(' ', FAINT, old)] } else { vec![('-', BAD, old), ('+', GOOD, new)] };
    let lines = sides.into_iter().flat_map(|(sign, style, lines)| {
        lines.iter().map(move |line: &Line| {
            let pieces = line.iter().map(|(changed, text)| {
                let style = if *changed { style.invert() } else { style };
                format!("{style}{text}{style:#}")
            });
            format!("{style}{sign}{style:#} {}\n", pieces.collect::<String>())
        })
    });
    lines.collect()
}

fn verdict(change: &Change) -> String {
    let style = if change.alters().is_empty() { HEADING } else { WARNING };
    format!("{style}{}{style:#}", change.verdict())
}

/// One self-contained page.
pub fn html(changes: &[Change]) -> String {
    #[derive(Template)]
    #[template(path = "changes.html")]
    struct Page<'a> {
        changes: &'a [Change],
    }
    Page { changes }.render().expect("a template only writes strings to memory") + "\n"
}
