//! How far a student has come: milestones, points and the score.

use itertools::Itertools;
use support::style::{ERROR, GOOD};
use support::text::{count, list, printable, wrap};

use super::index::Index;
use super::matrix::mark;
use crate::manifest::Item;
use crate::report::{Goal, Milestone, Report, Status};

const CELLS_IN_A_ROW: usize = 5;

pub(super) fn progress(report: &Index<'_>) -> String {
    // After a partial run, the skipped tests would look like lost points.
    let is_worthless = |id: &String| report.requirement(id).is_some_and(|it| it.max_score == 0);
    let cases = report.tests.iter().flat_map(|test| &test.cases);
    let mut cases = cases.filter(|case| !case.requirements.iter().all(is_worthless));
    if cases.any(|case| case.counted && !case.is_waived && case.status == Status::Skipped) {
        return row("Score", &[format!("{}, and skipped tests earn nothing", score(report))]);
    }
    let milestones = report.milestones.iter().filter(|milestone| milestone.cases > 0);
    let milestones: Vec<_> = milestones.map(milestone).collect();
    let shared = report.requirements.iter().filter(|it| !report.is_a_tests(&it.id));
    let points = shared.map(|it| format!("{} {}/{}", it.id, it.score, it.max_score)).collect_vec();
    let cost = Vec::from_iter(report.cost.map(|cost| cost.to_string()));
    let rows = [("Milestones", milestones), ("Points", points), ("Cost", cost)];
    rows.map(|(label, cells)| row(label, &cells)).concat() + &row("Score", &[score(report)])
}

/// A line for each item that is marked by hand.
pub(super) fn by_hand(items: &[Item]) -> String {
    let line = |(index, Item { title, points, files, .. }): (usize, &Item)| {
        let (label, points) =
            (if index == 0 { "By hand" } else { "" }, count((*points).into(), "point"));
        let files = if files.is_empty() { String::new() } else { format!(" ({})", list(files)) };
        let words = format!("{title}{files}: {points}, still to be marked");
        wrap(&format!("{label:12}"), &printable(&words)) + "\n"
    };
    items.iter().enumerate().map(line).collect()
}

/// A line for each stretch goal.
pub fn goals(goals: &[Goal]) -> String {
    let line = |(index, goal): (usize, &Goal)| {
        let (status, words) = match (goal.met, &goal.cause) {
            (true, _) if goal.bonus > 0 => (Status::Passed, format!("is met: +{}", goal.bonus)),
            (true, _) => (Status::Passed, "is met".into()),
            (false, Some(cause)) => (Status::Failed, format!("is not met: {cause}")),
            (false, None) => (Status::Skipped, "has tests that were skipped".into()),
        };
        let (label, words) =
            (if index == 0 { "Stretch" } else { "" }, format!("{} {words}", goal.id));
        format!("{label:12}{} {}\n", mark(Some(status)), printable(&words))
    };
    goals.iter().enumerate().map(line).collect()
}

fn milestone(Milestone { title, passed, cases }: &Milestone) -> String {
    let state =
        if passed == cases { mark(Some(Status::Passed)) } else { format!("{passed}/{cases}") };
    format!("{} {state}", printable(title))
}

fn score(report: &Report) -> String {
    let kinds =
        [(Status::Passed, "passed"), (Status::Failed, "failed"), (Status::Skipped, "skipped")];
    let counts = kinds.map(|(status, word)| (report.count(status), word));
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let counts: Vec<_> = counts.map(|(count, word)| format!("{count} {word}")).collect();
    let style = if report.passed() { GOOD.bold() } else { ERROR };
    format!("{style}{}/{}{style:#} ({})", report.score, report.max_score, counts.join(", "))
}

fn row(label: &str, cells: &[String]) -> String {
    let labels = [label].into_iter().chain(std::iter::repeat(""));
    let lines = labels.zip(cells.chunks(CELLS_IN_A_ROW));
    lines.map(|(label, cells)| format!("{label:12}{}\n", cells.join("   "))).collect()
}
