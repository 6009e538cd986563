//! Tests against modes.

use itertools::Itertools;
use support::style::{BAD, FAINT, GOOD};
use support::text::printable;

use super::index::Index;
use crate::report::{Status, TestResult};

struct Column<'a> {
    mode: &'a str,
    /// The mode's first word, unless the column before has it too.
    heading: &'a str,
    subheading: &'a str,
    width: usize,
}

pub(super) fn matrix(report: &Index<'_>) -> String {
    let columns = columns(&report.modes);
    let requirements =
        |test: &TestResult| test.requirements.iter().filter(|id| !report.is_a_tests(id)).join(" ");
    let name_width = report.tests.iter().map(|test| test.name.len()).max().unwrap_or(0);
    let ids_width = report.tests.iter().map(|test| requirements(test).len()).max().unwrap_or(0);

    let margin = " ".repeat(name_width + 2 + ids_width + 2);
    let (mut headings, mut subheadings) = (margin.clone(), margin);
    for Column { heading, subheading, width, .. } in &columns {
        headings = format!("{:1$}{heading}", headings.trim_end(), subheadings.chars().count());
        subheadings += &format!("{subheading:width$}");
    }
    let headers = [headings, subheadings].into_iter().filter(|line| !line.trim().is_empty());
    let mut lines: Vec<_> = headers.map(|line| printable(line.trim_end()).into_owned()).collect();

    for test in &report.tests {
        let ids = requirements(test);
        let mut line =
            format!("{:name_width$}  {FAINT}{ids:ids_width$}{FAINT:#}  ", printable(&test.name));
        for column in &columns {
            let mut cases = test.cases.iter().filter(|case| case.mode == column.mode).peekable();
            let status = cases.peek().is_some().then(|| Status::of(cases.map(|case| case.status)));
            line += &format!(" {}{:2$}", mark(status), "", column.width - 2);
        }
        lines.push(line.trim_end().to_owned());
    }
    lines.join("\n") + "\n"
}

/// `None` is a mode that the test does not apply to.
pub(super) fn mark(status: Option<Status>) -> String {
    match status {
        Some(Status::Passed) => format!("{GOOD}✓{GOOD:#}"),
        Some(Status::Failed) => format!("{BAD}✗{BAD:#}"),
        Some(Status::Skipped) => format!("{FAINT}-{FAINT:#}"),
        None => " ".to_owned(),
    }
}

fn columns(modes: &[String]) -> Vec<Column<'_>> {
    let words: Vec<_> =
        modes.iter().map(|mode| mode.split_once(' ').unwrap_or((mode, ""))).collect();
    let column = |(index, &(family, subheading)): (usize, &(_, _))| {
        let shares =
            |other: Option<usize>| other.and_then(|n| words.get(n)).is_some_and(|w| w.0 == family);
        let (continues, goes_on) = (shares(index.checked_sub(1)), shares(Some(index + 1)));
        let heading = if continues { "" } else { family };
        let width = match goes_on {
            true => str::len(subheading) + 1,
            false => str::len(subheading).max(str::len(heading)) + 2,
        };
        Column { mode: &modes[index], heading, subheading, width: width.max(3) }
    };
    words.iter().enumerate().map(column).collect()
}
