//! Changes and their groups as a list, as coloured diffs and as a side-by-side page.

use std::collections::BTreeSet;

use anstyle::Style;
use askama::Template;
use support::style::{BAD, CODE, ERROR, FAINT, GOOD, HEADING, NOTE, WARNING};
use support::text::{self, printable};

use crate::diff::{Block, Line, hunks};
use crate::{Change, Group, Move, Stake, stake};

/// A larger group's changes are counted, and not listed.
const MOST_LISTED: usize = 12;

/// A line for each change, under a heading for each verdict.
fn list(changes: &[Change]) -> String {
    let line = |change: &Change| format!("  {:<9} {}\n", change.kind(), printable(change.name()));
    let group = |alike: &[Change]| {
        let lines: String = alike.iter().map(line).collect();
        format!("{}:\n{lines}\n", verdict(&alike[0].alters()))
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
    let (name, kind) = (printable(change.name()), change.kind());
    format!("{HEADING}{name}{HEADING:#}\n{kind}, {}", verdict(&change.alters()))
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
    if *same { lines(' ', FAINT, old) } else { lines('-', BAD, old) + &lines('+', GOOD, new) }
}

fn lines(sign: char, style: Style, lines: &[Line]) -> String {
    let piece = |(changed, text): &(bool, String)| {
        let style = if *changed { style.invert() } else { style };
        format!("{style}{text}{style:#}")
    };
    let line = |line: &Line| line.iter().map(piece).collect::<String>();
    lines.iter().map(|it| format!("{style}{sign}{style:#} {}\n", line(it))).collect()
}

fn verdict(stakes: &BTreeSet<Stake>) -> String {
    let style = if stakes.is_empty() { HEADING } else { WARNING };
    format!("{style}{}{style:#}", stake::verdict(stakes))
}

fn title(group: &Group) -> String {
    format!("{HEADING}{}{HEADING:#}", text::wrap("", &printable(&group.cause.title)))
}

/// The cause of `group`, and what is at stake.
pub fn cause(group: &Group) -> String {
    format!("{}\n{}: {}", title(group), verdict(&group.alters()), group.extent())
}

/// A few lines on each group, with any score that is alarming.
pub fn overview(groups: &[Group]) -> String {
    let one = |group: &Group| {
        let alarms = table(&group.alarms().collect::<Vec<_>>());
        match group.changes.len() {
            ..=MOST_LISTED => format!("{}\n{alarms}{}", title(group), list(&group.changes)),
            _ => format!("{}\n{alarms}\n", cause(group)),
        }
    };
    groups.iter().map(one).collect()
}

/// All that one decision on `group` needs. Its other diffs follow from that.
pub fn group(group: &Group) -> String {
    let others = group.others.iter().map(|(title, count)| {
        text::wrap("", &printable(&format!("Also in {count} of these: {title}"))) + "\n"
    });
    let mut parts = vec![
        format!("{}\n{}", cause(group), others.collect::<String>()),
        group.rewording().iter().map(block).collect(),
        table(&group.moves.iter().collect::<Vec<_>>()),
    ];
    parts.extend(group.changes.iter().filter(|it| group.is_to_read(it)).map(diff));
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn table(moves: &[&Move]) -> String {
    let width = |cell: fn(&Move) -> &String| {
        moves.iter().map(|it| cell(it).chars().count()).max().unwrap_or(0)
    };
    let (names, olds, news) = (width(|it| &it.name), width(|it| &it.old), width(|it| &it.new));
    let row = |Move { name, old, new, alarm }: &&Move| {
        let alarm = alarm.map(|alarm| format!("  {ERROR}{alarm}{ERROR:#}")).unwrap_or_default();
        let scores = format!("  {name:names$}  {old:>olds$} → {new:>news$}");
        format!("{}{alarm}\n", printable(&scores))
    };
    moves.iter().map(row).collect()
}

/// One self-contained page.
pub fn page(groups: &[Group]) -> String {
    #[derive(Template)]
    #[template(path = "changes.html")]
    struct Page<'a> {
        groups: &'a [Group],
    }
    Page { groups }.render().expect("a template only writes strings to memory") + "\n"
}
