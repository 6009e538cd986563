//! The matrix, the causes of its failures, and the score.

use support::style::{CODE, ERROR, FAINT, HEADING, NOTE};
use support::text::{self, printable};

use super::Audience;
use super::failure::{evidence, field, has_hidden_example, prose};
use super::matrix::matrix;
use super::progress::{goals, progress};
use crate::report::{Assessment, CaseResult, Cause, Report, TestResult};

/// A student fixes one thing at a time, so at a terminal later causes are only named.
const CAUSES_IN_FULL: usize = 2;
const EARLIER_STEPS: usize = 8;

pub fn terminal(report: &Report, audience: &Audience) -> String {
    assessed(&report.clone().into(), audience)
}

/// The same, with the notes.
pub fn assessed(assessment: &Assessment, audience: &Audience) -> String {
    let report = &assessment.report;
    let title =
        format!("{HEADING}{}{HEADING:#} (seed {})\n", printable(&report.title), report.seed);
    let in_full = if *audience == Audience::Feedback { usize::MAX } else { CAUSES_IN_FULL };
    let mut sections = vec![title];
    // A wall of crosses would only push the compiler's error off the screen.
    sections.extend(report.built.then(|| matrix(report)));
    sections.extend(report.causes.iter().take(in_full).map(|c| cause(assessment, c, audience)));
    sections
        .push(report.causes.iter().skip(in_full).map(|cause| headline(report, cause)).collect());
    let score = if assessment.is_of_goals { String::new() } else { progress(report) };
    sections.extend([
        notes(&assessment.notes),
        uncounted(report),
        score + &goals(&assessment.goals),
    ]);
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

pub fn notes(notes: &[String]) -> String {
    let heading = notes.first().map(|_| format!("{NOTE}Notes{NOTE:#}, which cost no points\n"));
    let each = |note: &String| text::wrap("  - ", &printable(note)) + "\n";
    heading.into_iter().chain(notes.iter().map(each)).collect()
}

fn headline(report: &Report, cause: &Cause) -> String {
    let tests = text::count(tests_of(report, cause).count(), "test");
    let label = printable(&cause.label);
    format!("{ERROR}✗ {label}{ERROR:#} {FAINT}({tests}){FAINT:#}\n")
}

fn tests_of<'a>(report: &'a Report, cause: &'a Cause) -> impl Iterator<Item = &'a TestResult> {
    report.tests.iter().filter(|test| test.cases.iter().any(|case| cause.cases.contains(&case.id)))
}

fn cause(assessment: &Assessment, cause: &Cause, audience: &Audience) -> String {
    let report = &assessment.report;
    let is_secret = *audience == Audience::Feedback && has_hidden_example(report, cause);
    let errors = cause.errors.iter().filter(|_| !is_secret);
    let mut paragraphs: Vec<_> = errors.map(|errors| format!("{}\n", printable(errors))).collect();
    if !cause.help.is_empty() {
        let help = text::wrap("  ", &printable(cause.help.trim_end()));
        paragraphs.push(help.lines().map(|line| format!("{}\n", line.trim_end())).collect());
    }
    match cause.example.as_ref().and_then(|id| report.case(id)) {
        Some((test, case)) if is_secret => paragraphs.push(
            purpose(report, test, case)
                + &prose("rerun", "This test is hidden, so `course test` does not run it for you."),
        ),
        Some((test, case)) => {
            let again = reproduction(assessment, test, case, audience);
            paragraphs.push(purpose(report, test, case) + &example(cause, case) + &again);
            let inputs = cause.inputs.iter().filter(|_| *audience == Audience::Feedback);
            paragraphs.extend(inputs.map(|(name, text)| listing(name, text)));
        }
        None => {}
    }
    headline(report, cause) + &paragraphs.join("\n")
}

fn listing(name: &str, text: &str) -> String {
    let lines = [name].into_iter().chain(text.lines());
    field("input", lines.map(|line| printable(&text::clip(line)).into_owned()))
}

fn purpose(report: &Report, test: &TestResult, case: &CaseResult) -> String {
    let requirements = report.requirements.iter().filter(|r| case.requirements.contains(&r.id));
    let requirements = requirements.filter(|it| !report.is_a_tests(&it.id));
    let requirements = text::list(requirements.map(|r| format!("{} ({})", r.id, r.title)));
    let mode = if case.id == test.name || case.mode == "result" {
        String::new()
    } else {
        format!(", {}", case.mode)
    };
    let gap = if requirements.is_empty() { "" } else { ". " };
    prose("test", &format!("{}{mode}", test.name))
        + &prose("checks", &format!("{requirements}{gap}{}", test.about))
}

fn example(cause: &Cause, case: &CaseResult) -> String {
    let omitted = cause.steps.len().saturating_sub(EARLIER_STEPS);
    let steps = cause.steps[omitted..].iter().map(|step| printable(step).into_owned());
    let earlier = (omitted > 0).then(|| format!("[{}]", text::count(omitted, "earlier step")));
    prose("command", &case.command)
        + &field("after", earlier.into_iter().chain(steps))
        + &evidence(case, cause)
}

fn reproduction(
    Assessment { report, replay_flags, is_debuggable, .. }: &Assessment,
    test: &TestResult,
    case: &CaseResult,
    audience: &Audience,
) -> String {
    let line =
        |label, command: String| field(label, [format!("{CODE}{}{CODE:#}", printable(&command))]);
    match audience {
        Audience::Student { replay: Some(replay) } => {
            let flags = replay_flags.get(&case.id).into_iter().flatten();
            line("replay", text::command(replay.iter().chain(flags).chain([&case.id])))
                + &field(
                    "",
                    is_debuggable.then(|| {
                        format!("{FAINT}(to debug it, put `gdb --args` in front){FAINT:#}")
                    }),
                )
        }
        Audience::Student { replay: None } => String::new(),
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
