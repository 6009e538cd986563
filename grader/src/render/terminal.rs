//! The matrix, the causes of its failures, and the score.

use std::collections::BTreeSet;

use support::style::{CODE, ERROR, FAINT, HEADING, NOTE};
use support::text::{self, printable};

use super::failure::{evidence, field, has_hidden_example, prose};
use super::index::Index;
use super::matrix::matrix;
use super::progress::{by_hand, goals, progress};
use crate::manifest::Part;
use crate::report::{CaseResult, Cause, Difference, Report, SHRUNK, TestResult};

/// A student fixes one thing at a time, so at a terminal later causes get only a name and a case.
const CAUSES_IN_FULL: usize = 2;
const LONG_NAME: usize = 100;
const EARLIER_STEPS: usize = 8;

/// Who reads a report, which decides how much it says and how a case can be run again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Audience {
    /// Someone at a terminal, whose build may have left a way to replay a case.
    Student { replay: Option<Replayer> },
    /// Someone who reads it later and elsewhere, and so gets every cause with its inputs.
    Feedback,
    /// The same while others may still hand in, so it gives away no seed.
    EarlyFeedback,
}

impl Audience {
    fn reads_later(&self) -> bool {
        !matches!(self, Self::Student { .. })
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Replayer {
    /// What comes before a case's name.
    pub command: Vec<String>,
    /// Whether a debugger that starts it arrives in the student's code.
    pub is_debuggable: bool,
}

pub fn terminal(report: &Report, audience: &Audience) -> String {
    let report = &Index::of(report);
    let seed = match audience {
        Audience::EarlyFeedback => String::new(),
        _ => format!(" (seed {})", report.seed),
    };
    let title = format!("{HEADING}{}{HEADING:#}{seed}\n", printable(&report.title));
    let mut sections = vec![title];
    // A wall of crosses would only push the compiler's error off the screen.
    if report.built {
        sections.push(matrix(report));
    }
    let in_full = if audience.reads_later() { usize::MAX } else { CAUSES_IN_FULL };
    sections.extend(report.causes.iter().take(in_full).map(|it| cause(report, it, audience)));
    sections
        .push(report.causes.iter().skip(in_full).map(|it| mention(report, it, audience)).collect());
    sections.extend([notes(&report.notes), uncounted(report), unjudged(report)]);
    sections.push(match report.part {
        Part::Score => progress(report) + &by_hand(&report.by_hand) + &goals(&report.goals),
        Part::Bonus => goals(&report.goals),
    });
    sections.retain(|section| !section.is_empty());
    long_names_once(&sections.join("\n"))
}

/// After its first appearance, only the start of a long name is left.
fn long_names_once(text: &str) -> String {
    let mut seen = BTreeSet::new();
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let shorten = |piece: &str| {
        let name = piece.trim_end_matches(|c| !is_in_name(c));
        match name.get(..LONG_NAME) {
            Some(start) if !seen.insert(start.to_owned()) => {
                format!("{}…{}", &name[..LONG_NAME / 4], &piece[name.len()..])
            }
            _ => piece.to_owned(),
        }
    };
    text.split_inclusive(|c| !is_in_name(c)).map(shorten).collect()
}

/// A cause that is not told in full, with the case that shows it.
fn mention(report: &Index<'_>, cause: &Cause, audience: &Audience) -> String {
    let example = cause.example.iter().map(|id| match audience {
        Audience::Student { replay: Some(replayer) } => replay_line(replayer, cause, id),
        _ => prose("case", id),
    });
    headline(report, cause) + &example.collect::<String>()
}

fn replay_line(replayer: &Replayer, cause: &Cause, id: &String) -> String {
    command_line("replay", &replay_command(replayer, cause, id))
}

fn replay_command(replayer: &Replayer, cause: &Cause, id: &String) -> String {
    text::command(replayer.command.iter().chain(&cause.replay_flags).chain([id]))
}

/// A replay leaves what it read beside itself.
fn refine_command(replayer: &Replayer, cause: &Cause, id: &String) -> String {
    let before = std::path::Path::new(&replayer.command[0]).with_file_name("case/stdin.txt");
    let refine =
        support::program::command(text::command(["refine", &before.to_string_lossy(), "after.ll"]));
    format!("{} > after.ll && {refine}", replay_command(replayer, cause, id))
}

fn command_line(label: &str, command: &str) -> String {
    field(label, [format!("{CODE}{}{CODE:#}", printable(command))])
}

pub fn notes(notes: &[String]) -> String {
    let heading = notes.first().map(|_| format!("{NOTE}Notes{NOTE:#}, which cost no points\n"));
    let each = |note: &String| text::wrap("  - ", &printable(note)) + "\n";
    heading.into_iter().chain(notes.iter().map(each)).collect()
}

fn headline(report: &Index<'_>, cause: &Cause) -> String {
    let cases = cause.cases.iter().filter_map(|id| report.case(id));
    let tests: BTreeSet<_> = cases.map(|(test, _)| &test.name).collect();
    let tests = text::count(tests.len(), "test");
    let label = printable(&cause.label);
    format!("{ERROR}✗ {label}{ERROR:#} {FAINT}({tests}){FAINT:#}\n")
}

fn cause(report: &Index<'_>, cause: &Cause, audience: &Audience) -> String {
    let is_secret = audience.reads_later() && has_hidden_example(report, cause);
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
            let again = reproduction(report, cause, test, case, audience);
            paragraphs.push(purpose(report, test, case) + &example(cause, case) + &again);
            let inputs = cause.inputs.iter().filter(|_| audience.reads_later());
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

fn purpose(report: &Index<'_>, test: &TestResult, case: &CaseResult) -> String {
    let shared = case.requirements.iter().filter(|id| !report.is_a_tests(id));
    let requirements = shared.filter_map(|id| report.requirement(id));
    let requirements = text::list(requirements.map(|r| format!("{} ({})", r.id, r.title)));
    let has_one_mode = case.id == test.name || case.mode == "result";
    let mode = if has_one_mode { String::new() } else { format!(", {}", case.mode) };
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
    report: &Report,
    cause: &Cause,
    test: &TestResult,
    case: &CaseResult,
    audience: &Audience,
) -> String {
    match audience {
        Audience::Student { replay: Some(replayer) } => {
            let mut lines = replay_line(replayer, cause, &case.id);
            if replayer.is_debuggable {
                let advice = format!("{FAINT}(to debug it, put `gdb --args` in front){FAINT:#}");
                lines += &field("", [advice]);
            }
            let has_counterexample =
                matches!(&case.differences[..], [Difference::Rewrite(it)] if !it.name.is_empty());
            if has_counterexample && cause.replay_flags.iter().any(|flag| flag == SHRUNK) {
                lines += &command_line("check", &refine_command(replayer, cause, &case.id));
            }
            lines
        }
        Audience::Student { replay: None } => String::new(),
        Audience::EarlyFeedback => {
            prose("rerun", "The staff can give you the command once everybody has handed in.")
        }
        Audience::Feedback => {
            let seed = report.seed.to_string();
            let words = ["course", "test", &report.lab, "--seed", &seed, "--filter", &test.name];
            command_line("rerun", &text::command(words))
        }
    }
}

fn uncounted(report: &Report) -> String {
    let names = text::list(report.uncounted());
    if names.is_empty() {
        return String::new();
    }
    let note =
        format!("Cases of {names} do not count until an instructor accepts their transcripts.");
    text::wrap("", &note) + "\n"
}

/// What the judge of IR could not follow, and the costs that could not be scored.
pub(super) fn unjudged(report: &Report) -> String {
    let mut notes = Vec::new();
    for (test, doubt) in report.doubts() {
        let why = if test.hidden { String::new() } else { format!(" In {doubt}.") };
        let name = &test.name;
        notes.push(format!("Some output of {name} cannot be judged. It costs no point, and is flagged for the staff.{why}"));
    }
    let is_unscored = |case: &CaseResult| case.cost.is_some_and(|it| it.reference.is_none());
    let unscored: Vec<_> =
        report.tests.iter().filter(|it| it.cases.iter().any(is_unscored)).collect();
    if !unscored.is_empty() {
        let (names, seed) = (text::list(unscored.iter().map(|it| &it.name)), report.seed);
        notes.push(format!(
            "The cost of {names} is not scored, since the reference solution's is not known for seed {seed}. No counterexample was found there."
        ));
    }
    notes.iter().map(|note| text::wrap("", &printable(note)) + "\n").collect()
}
