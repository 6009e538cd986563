//! The matrix, the causes of its failures, and the score.

use support::style::{CODE, ERROR, FAINT, HEADING};
use support::text::{self, printable};

use super::Audience;
use super::failure::{evidence, field, prose};
use super::matrix::matrix;
use super::progress::progress;
use crate::report::{CaseResult, Cause, Report, TestResult};

/// A student fixes one thing at a time, so at a terminal later causes are only named.
const CAUSES_IN_FULL: usize = 2;
const EARLIER_STEPS: usize = 5;

pub fn terminal(report: &Report, audience: &Audience) -> String {
    let title =
        format!("{HEADING}{}{HEADING:#} (seed {})\n", printable(&report.title), report.seed);
    let in_full = if *audience == Audience::Feedback { usize::MAX } else { CAUSES_IN_FULL };
    let mut sections = vec![title];
    // A wall of crosses would only push the compiler's error off the screen.
    sections.extend(report.built.then(|| matrix(report)));
    sections.extend(report.causes.iter().take(in_full).map(|c| cause(report, c, audience)));
    sections
        .push(report.causes.iter().skip(in_full).map(|cause| headline(report, cause)).collect());
    sections.push(uncounted(report));
    sections.push(progress(report));
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

fn headline(report: &Report, cause: &Cause) -> String {
    let tests = text::count(tests_of(report, cause).count(), "test");
    let label = printable(&cause.label);
    format!("{ERROR}✗ {label}{ERROR:#} {FAINT}({tests}){FAINT:#}\n")
}

fn tests_of<'a>(report: &'a Report, cause: &'a Cause) -> impl Iterator<Item = &'a TestResult> {
    report.tests.iter().filter(|test| test.cases.iter().any(|case| cause.cases.contains(&case.id)))
}

fn cause(report: &Report, cause: &Cause, audience: &Audience) -> String {
    let mut paragraphs = Vec::new();
    paragraphs.extend(cause.errors.as_ref().map(|errors| format!("{}\n", printable(errors))));
    if !cause.help.is_empty() {
        let help = text::wrap("  ", &printable(cause.help.trim_end()));
        paragraphs.push(help.lines().map(|line| format!("{}\n", line.trim_end())).collect());
    }
    if let Some((test, case)) = cause.example.as_ref().and_then(|id| report.case(id)) {
        paragraphs
            .push(example(report, cause, test, case) + &reproduction(report, test, case, audience));
        if *audience == Audience::Feedback {
            let listing = |(name, text): (&String, &String)| {
                field("input", [name.as_str()].into_iter().chain(text.lines()).map(printable))
            };
            paragraphs.extend(cause.inputs.iter().map(listing));
        }
    }
    headline(report, cause) + &paragraphs.join("\n")
}

fn example(report: &Report, cause: &Cause, test: &TestResult, case: &CaseResult) -> String {
    let requirements = report.requirements.iter().filter(|r| case.requirements.contains(&r.id));
    let requirements = text::list(requirements.map(|r| format!("{} ({})", r.id, r.title)));
    let omitted = cause.steps.len().saturating_sub(EARLIER_STEPS);
    let steps = cause.steps[omitted..].iter().map(String::as_str);
    [
        prose("test", &format!("{}, {}", test.name, case.mode)),
        prose("checks", &format!("{requirements}. {}", test.about)),
        prose("command", &case.command),
        field("after", (omitted > 0).then_some("...").into_iter().chain(steps)),
        evidence(case, cause),
    ]
    .concat()
}

fn reproduction(
    report: &Report,
    test: &TestResult,
    case: &CaseResult,
    audience: &Audience,
) -> String {
    let line =
        |label, command: String| field(label, [format!("{CODE}{}{CODE:#}", printable(&command))]);
    match audience {
        Audience::Student { replay: Some(replay) } => {
            line("replay", text::command(replay.iter().chain([&case.id])))
                + &field("", [format!("{FAINT}(to debug it, put `gdb --args` in front){FAINT:#}")])
        }
        Audience::Student { replay: None } => String::new(),
        Audience::Feedback if test.hidden => {
            prose("rerun", "This test is hidden, so `course test` does not run it for you.")
        }
        Audience::Feedback => {
            let seed = report.seed.to_string();
            let words = ["course", "test", &report.lab, "--seed", &seed, "--filter", &test.name];
            line("rerun", text::command(words))
        }
    }
}

fn uncounted(report: &Report) -> String {
    let names: Vec<_> = report.uncounted().collect();
    if names.is_empty() {
        return String::new();
    }
    let note = format!(
        "Cases of {} do not count until an instructor accepts their transcripts.",
        text::list(names)
    );
    text::wrap("", &note) + "\n"
}
