//! The section `grade` of a specimen's snapshot: writing it, and reading it back.

use std::collections::BTreeMap;

use grader::lab::Role;
use grader::report::{Report, Status};
use snapshots::{Change, Move};
use support::text;

/// A right solution's lists every test, so that a change in what a test counts for shows too.
pub(super) fn write(report: &Report, role: &Role) -> String {
    let mut lines = vec![format!("score {}/{}", report.score, report.max_score)];
    for it in &report.requirements {
        lines.push(format!("{} {}/{}", it.id, it.score, it.max_score));
    }
    for test in &report.tests {
        if test.status == Status::Failed {
            lines.push(format!("fails {}", test.name));
        } else if *role == Role::Solution {
            let (requirements, cases) =
                (test.requirements.join(" "), text::count(test.cases.len(), "case"));
            let hidden = if test.hidden { ", hidden" } else { "" };
            lines.push(format!("passes {} ({requirements}, {cases}{hidden})", test.name));
        }
    }
    lines.join("\n")
}

/// Points, and of how many.
type Score = (u32, u32);

#[derive(Debug)]
pub(super) struct Grade<'a> {
    pub total: Score,
    pub requirements: BTreeMap<&'a str, Score>,
    pub failed: Vec<&'a str>,
}

impl<'a> Grade<'a> {
    /// `None` for any snapshot but a specimen's.
    pub(super) fn read(body: &'a str) -> Option<Self> {
        let mut lines = body.lines().skip(1).take_while(|line| !line.is_empty());
        let total = score(lines.next()?.strip_prefix("score ")?)?;
        let mut grade = Self { total, requirements: BTreeMap::new(), failed: Vec::new() };
        for (first, rest) in lines.filter_map(|line| line.split_once(' ')) {
            if first == "fails" {
                grade.failed.push(rest);
            }
            grade.requirements.extend(score(rest).map(|score| (first, score)));
        }
        Some(grade)
    }
}

pub(super) fn score(text: &str) -> Option<Score> {
    let (points, most) = text.split_once('/')?;
    Some((points.parse().ok()?, most.parse().ok()?))
}

/// The total that `change` moves, if it moves one.
pub(super) fn moved(change: &Change) -> Option<Move> {
    let (old, new) = change.bodies();
    let (old, new) = (Grade::read(old), Grade::read(new));
    let name = change.name().split_once("/feedback/")?.1;
    let specimen = name.trim_start_matches("stretch/");
    let alarm = new.as_ref().and_then(|grade| alarm(specimen, grade.failed.is_empty()));
    // Any other right solution has a snapshot only while it loses points.
    let absent = if specimen.starts_with("solutions/") { "full marks" } else { "none" };
    let shown = |grade: &Option<Grade<'_>>| {
        grade.as_ref().map_or(absent.into(), |it| format!("{}/{}", it.total.0, it.total.1))
    };
    let moved = Move { name: name.into(), old: shown(&old), new: shown(&new), alarm };
    (moved.old != moved.new || alarm.is_some()).then_some(moved)
}

fn alarm(specimen: &str, passes: bool) -> Option<&'static str> {
    if specimen.starts_with("mutants/") {
        passes.then_some("a mutant passes")
    } else if specimen == "starter" {
        passes.then_some("the starter passes")
    } else {
        (!passes).then_some("a right solution loses points")
    }
}
