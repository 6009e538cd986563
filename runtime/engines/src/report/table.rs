//! The engines side by side: what each compiled, what it returned, and how long it took.

use std::fmt::Write;
use std::time::Duration;

use anstyle::Style;
use console::measure_text_width as width;
use support::style::{BAD, FAINT, GOOD, HEADING};
use support::text::{WIDTH, printable};

use super::Comparison;
use crate::isolated::{Ending, Execution};
use crate::{Event, Times};

const GAP: usize = 2;

type Cell = (Style, String);

/// A row with no cells is a heading.
struct Row {
    label: String,
    cells: Vec<Cell>,
}

pub(crate) fn render(report: &Comparison<'_>) -> String {
    let heading = |label: &str| Row { label: printable(label).into(), cells: Vec::new() };
    let row = |label: &str, cell: &dyn Fn(&Execution) -> Cell| Row {
        label: format!("  {}", printable(label)),
        cells: report.outcomes.iter().map(cell).collect(),
    };
    let mut rows = vec![row("", &|outcome| (HEADING, outcome.engine.to_string()))];
    for module in &report.outcomes[0].modules {
        rows.push(heading(&module.name));
        for function in &module.functions {
            rows.push(row(function, &|outcome| mark(outcome.has_compiled(&module.name, function))));
        }
    }
    if report.outcomes.len() > 1 {
        rows.push(heading("results"));
        for (index, call) in report.calls.iter().enumerate() {
            rows.push(row(&call.to_string(), &|outcome| result(outcome, index)));
        }
    }
    if report.timed {
        let time = |label, part: fn(Times) -> Duration| {
            row(label, &|outcome| milliseconds(outcome.times().map(part)))
        };
        rows.extend([
            heading("time"),
            time("start-up", |times| times.start_up),
            time("compile", |times| times.compile),
            time("run", |times| times.run),
            time("total", Times::total),
        ]);
    }
    align(&rows)
}

fn mark(compiled: bool) -> Cell {
    if compiled { (GOOD, "compiled".into()) } else { (FAINT, "not compiled".into()) }
}

fn result(outcome: &Execution, call: usize) -> Cell {
    let mut returned = outcome.events.iter().filter_map(|event| match event {
        Event::Result { value } => Some(*value),
        _ => None,
    });
    match (returned.nth(call), &outcome.ending) {
        (Some(Some(value)), _) => (Style::new(), value.to_string()),
        (Some(None), _) => (Style::new(), "void".into()),
        (None, Ending::Exited(status)) => (Style::new(), format!("exit({status})")),
        (None, _) => (BAD, "failed".into()),
    }
}

fn milliseconds(time: Option<Duration>) -> Cell {
    match time {
        Some(time) => (Style::new(), format!("{:>9.3} ms", time.as_secs_f64() * 1e3)),
        None => (FAINT, "-".into()),
    }
}

fn align(rows: &[Row]) -> String {
    let columns = rows[0].cells.len();
    let cells = rows.iter().flat_map(|row| &row.cells);
    let cell_width = cells.map(|(_, text)| text.len() + GAP).max().unwrap_or_default();
    // A label too long for the screen gets a line of its own, so that it widens no other.
    let room = WIDTH.saturating_sub(columns * cell_width).max(16);
    let labels = rows.iter().filter(|row| !row.cells.is_empty()).map(|row| width(&row.label));
    let label_width = labels.filter(|&label| label <= room).max().unwrap_or_default();

    let mut text = String::new();
    for Row { label, cells } in rows {
        text += label;
        let overflows = width(label) > label_width;
        if overflows && !cells.is_empty() {
            text += "\n";
        }
        let mut padding = GAP + if overflows { label_width } else { label_width - width(label) };
        for (style, cell) in cells {
            let _ = write!(text, "{:padding$}{style}{cell}{style:#}", "");
            padding = cell_width - cell.len();
        }
        text += "\n";
    }
    text
}
