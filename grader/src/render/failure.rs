//! One failed case: what was expected against what happened.

use itertools::Itertools;
use similar::{Algorithm, ChangeTag, capture_diff_slices};
use support::style::{BAD, FAINT, GOOD};
use support::text::{self, printable};

use super::index::Index;
use super::visible;
use crate::manifest::Wording;
use crate::report::{CaseResult, Cause, Difference, Rewrite, Status, TestResult};

const LABEL_WIDTH: usize = 10;
const CONTEXT_LINES: usize = 2;
const MOST_DIFF_LINES: usize = 16;
const MOST_IR_LINES: usize = 40;
const MOST_NAMES: usize = 24;

/// `lines` under one another, with `label` before the first. They are written as they are.
pub(super) fn field(label: &str, lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let label = format!("{FAINT}{label:LABEL_WIDTH$}{FAINT:#}");
    let margins = [label].into_iter().chain(std::iter::repeat(" ".repeat(LABEL_WIDTH)));
    let lines = margins.zip(lines).map(|(margin, line)| format!("  {margin}{}", line.as_ref()));
    lines.map(|line| format!("{}\n", line.trim_end())).collect()
}

/// The same for prose that may be anyone's, which is wrapped and made harmless.
pub(super) fn prose(label: &str, prose: &str) -> String {
    let margin = " ".repeat(2 + LABEL_WIDTH);
    let wrapped = text::wrap(&margin, &printable(prose.trim_end()));
    let wrapped = wrapped.trim_end();
    field(label, wrapped.lines().map(|line| line.strip_prefix(&margin).unwrap_or(line)))
}

/// The differences of `case` and its stderr. `cause` tells how to speak of them.
pub(super) fn evidence(case: &CaseResult, cause: &Cause) -> String {
    let describe = |difference: &Difference| match difference {
        Difference::Step { number, action, expected, actual } => {
            let actual = prose("actual", actual.as_deref().unwrap_or_default());
            let step = match action.strip_prefix("RUN:") {
                Some(command) => prose("RUN", command.trim_start()),
                None => prose(&format!("step {number}"), action),
            };
            step + &prose("expected", expected) + &actual
        }
        Difference::Ending { expected, actual } => {
            let expected =
                expected.map(|status| prose("expected", &format!("exit status {status}")));
            expected.unwrap_or_default() + &prose("actual", &format!("the process {actual}"))
        }
        Difference::Lines { stream, expected, actual } => match cause.wording.get(stream) {
            Some(wording) => names(stream, wording, expected, actual),
            None => lines(stream, expected, actual),
        },
        Difference::Rewrite(it) => rewrite(it),
    };
    let differences: String = case.differences.iter().map(describe).collect();
    differences + &field("stderr", case.stderr.iter().map(|line| printable(line)))
}

/// Whatever a hidden case did, even what a sanitizer said of it, may show its input.
pub(super) fn has_hidden_example(report: &Index<'_>, cause: &Cause) -> bool {
    cause.example.as_ref().and_then(|id| report.case(id)).is_some_and(|(test, _)| test.hidden)
}

/// Those of `cause` that a student may read.
pub(super) fn open_errors<'a>(report: &Index<'_>, cause: &'a Cause) -> Option<&'a str> {
    cause.errors.as_deref().filter(|_| !has_hidden_example(report, cause))
}

/// All that a format with one text for each test has to say of a failed one.
pub(super) fn of_test(report: &Index<'_>, test: &TestResult) -> Option<(String, String)> {
    let failed: Vec<_> = test.cases.iter().filter(|case| case.status == Status::Failed).collect();
    let case = failed.first()?;
    let cause = report.cause_of(&case.id)?;
    let errors = open_errors(report, cause).into_iter().flat_map(str::lines);
    let mut details = field("errors", errors.map(printable));
    if report.built && !test.hidden {
        let ids = failed.iter().map(|case| &case.id);
        details +=
            &(field("failed", ids) + &prose("command", &case.command) + &evidence(case, cause));
    }
    let text = prose("checks", &test.about) + &details + &prose("help", &cause.help);
    Some((cause.label.clone(), support::style::plain(&text)))
}

fn rewrite(Rewrite { before, after, input, expected, actual, rule, .. }: &Rewrite) -> String {
    let listing = |label, ir: &str| {
        let lines =
            ir.lines().take(MOST_IR_LINES).map(|it| printable(&text::clip(it)).into_owned());
        field(label, lines.chain(ir.lines().nth(MOST_IR_LINES).map(|_| "  ...".into())))
    };
    let after = if after == before && !after.is_empty() { "the same" } else { after };
    listing("before", before)
        + &listing("after", after)
        + &prose("input", &input.join("\n"))
        + &prose("expected", expected)
        + &prose("actual", actual)
        + &prose("why", rule)
}

fn names(stream: &str, wording: &Wording, expected: &[String], actual: &[String]) -> String {
    let listed = |names: &[String]| match names.len() {
        0 => "nothing".into(),
        1..=MOST_NAMES => names.join(", "),
        count => format!("{}, and {} more", names[..MOST_NAMES].join(", "), count - MOST_NAMES),
    };
    let both = format!("expected: {}\nactual:   {}", listed(expected), listed(actual));
    let beyond = |these: &[String], those: &[String], words: &str| {
        // Two modules may each have a function of one name.
        let mut names = these.to_vec();
        for name in those {
            if let Some(at) = names.iter().position(|own| own == name) {
                names.remove(at);
            }
        }
        if names.is_empty() { String::new() } else { format!("\n{words}: {}", listed(&names)) }
    };
    let extra = beyond(actual, expected, &wording.extra);
    prose(stream, &(both + &extra + &beyond(expected, actual, &wording.missing)))
}

fn lines(stream: &str, expected: &[String], actual: &[String]) -> String {
    let operations = capture_diff_slices(Algorithm::Myers, expected, actual);
    let changes: Vec<_> =
        operations.iter().flat_map(|op| op.iter_changes(expected, actual)).collect();
    let first = changes.iter().position(|change| change.tag() != ChangeTag::Equal).unwrap_or(0);
    let shown = changes.iter().skip(first.saturating_sub(CONTEXT_LINES));
    let mut lines = vec![format!("{BAD}- expected{BAD:#}, {GOOD}+ actual{GOOD:#}")];
    let with_tag = |tag| {
        changes.iter().filter(|it| it.tag() == tag).map(|it| it.value_ref().as_str()).collect_vec()
    };
    let (deleted, inserted) = (with_tag(ChangeTag::Delete), with_tag(ChangeTag::Insert));
    lines.extend(shown.clone().take(MOST_DIFF_LINES).map(|change| {
        let line = change.value_ref();
        match change.tag() {
            ChangeTag::Equal => format!("  {}", printable(line)),
            ChangeTag::Delete => format!("{BAD}- {}{BAD:#}", visible::shown(line, &inserted)),
            ChangeTag::Insert => format!("{GOOD}+ {}{GOOD:#}", visible::shown(line, &deleted)),
        }
    }));
    if shown.count() > MOST_DIFF_LINES {
        lines.push("  ...".to_owned());
    }
    field(stream, lines)
}
