//! Gradescope's `results.json`.
//!
//! Points belong to requirements, so each has an entry that carries them. A test's entry carries
//! its verdict and its feedback.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use support::text::printable;
use support::{Problem, style};

use super::failure;
use super::index::Index;
use super::terminal::{notes, unjudged};
use crate::report::{Report, Status, TestResult};

pub fn gradescope(report: &Report) -> Value {
    let report = &Index::of(report);
    let hidden = report.tests.iter().filter(|test| test.hidden);
    let partly_hidden: BTreeSet<_> = hidden.flat_map(|test| &test.requirements).collect();
    let visibility = |hidden| if hidden { "after_published" } else { "visible" };
    let status = |passed| if passed { "passed" } else { "failed" };
    let requirements = report.requirements.iter().map(|requirement| {
        json!({
            "name": format!("{} ({})", requirement.id, requirement.title),
            "score": requirement.score,
            "max_score": requirement.max_score,
            "status": status(requirement.score == requirement.max_score),
            "visibility": visibility(partly_hidden.contains(&requirement.id)),
        })
    });
    let tests = report.tests.iter().filter(|test| test.status != Status::Skipped).map(|test| {
        let failure = failure::of_test(report, test);
        json!({
            "name": test.name,
            "status": status(test.status == Status::Passed),
            "output": failure.map_or(test.about.clone(), |(label, details)| format!("{label}\n{details}")),
            "output_format": "text",
            "tags": test.requirements,
            "visibility": visibility(test.hidden),
        })
    });
    let goals = report.goals.iter().map(|goal| {
        json!({
            "name": format!("stretch goal {}", goal.id),
            "score": goal.bonus,
            "max_score": 0,
            "status": status(goal.met),
            "output": goal.cause.as_deref().unwrap_or_default(),
        })
    });
    let output =
        summary(report) + "\n\n" + &unjudged(report) + &style::plain(&notes(&report.notes));
    let mut results = json!({
        "score": report.score + report.goals.iter().map(|goal| goal.bonus).sum::<u32>(),
        "output": output.trim_end(),
        "output_format": "text",
        "tests": requirements.chain(tests).chain(goals).collect::<Vec<_>>(),
    });
    if let Some(cost) = report.cost {
        results["leaderboard"] = json!([{ "name": "Cost", "value": cost, "order": "asc" }]);
    }
    results
}

/// For an upload that cannot be tested. The student sees `why`, and can hand in again.
pub fn gradescope_refusal(why: &Problem) -> Value {
    json!({ "score": 0, "output": printable(&why.to_string()), "output_format": "text", "tests": [] })
}

/// Shown at once, so it says nothing that only a hidden test found.
fn summary(report: &Index<'_>) -> String {
    let is_visible =
        |id: &String| report.case(id).is_some_and(|(TestResult { hidden, .. }, _)| !hidden);
    let lead = report.causes.iter().find(|cause| cause.cases.iter().any(is_visible));
    let lead = lead.map(|cause| {
        let errors = failure::open_errors(report, cause).map(|errors| format!("{errors}\n"));
        format!("Start here: {}\n{}{}", cause.label, errors.unwrap_or_default(), cause.help)
    });
    let text = format!("{} (seed {})\n{}", report.title, report.seed, lead.unwrap_or_default());
    printable(text.trim_end()).into_owned()
}
