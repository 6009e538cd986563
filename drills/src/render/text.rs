//! Text for a terminal, styled. [`support::style::plain`] makes it text for a file.

use support::Result;
use support::style::{BAD, CODE, FAINT, GOOD, HEADING, WARNING};
use support::text::{self, printable, spans};

use crate::{
    Answer, Block, Exercise, Listing, Mark, Marks, Mistake, MistakeKind, Paper, Part, Trace,
};

/// The title and everything before the parts.
pub fn question(Paper { cover, exercise }: &Paper) -> String {
    let mut pieces = vec![format!("{HEADING}{}{HEADING:#}\n", printable(&cover.title()))];
    pieces.extend(exercise.question.iter().map(block));
    let warning = |what: &String| paragraph("", &format!("{WARNING}warning:{WARNING:#}"), what);
    pieces.extend(exercise.disagreement.iter().map(warning));
    pieces.join("\n")
}

/// The question and all its parts.
pub fn worksheet(paper: &Paper) -> String {
    let exercise = &paper.exercise;
    let spacious =
        exercise.parts.iter().any(|part| !part.context.is_empty() || part.lists_options());
    let parts: Vec<String> = exercise.parts.iter().map(part).collect();
    question(paper) + "\n" + &parts.join(if spacious { "\n" } else { "" })
}

pub fn part(part: &Part) -> String {
    let context: String = part.context.iter().map(|context| block(context) + "\n").collect();
    // A part that is a whole question starts with its name, which parts it from the one before.
    let mut shown = match context.is_empty() && !part.lists_options() {
        true => paragraph("", &label(part), &part.open_prompt()),
        false => format!("{}\n{context}{}", label(part), paragraph("", "", &part.open_prompt())),
    };
    for option in part.options.iter().filter(|_| part.lists_options()) {
        let name = printable(&option.name);
        shown += &paragraph("  ", &format!("{CODE}{name}{CODE:#} "), &option.text);
    }
    shown
}

/// The title and the marks, for a student who already has the question.
pub fn marked(Paper { cover, exercise }: &Paper, given: &Marks) -> String {
    format!("{HEADING}{}{HEADING:#}\n\n{}", printable(&cover.title()), marks(exercise, given))
}

/// Each part's verdict and feedback, then the score.
pub fn marks(exercise: &Exercise, marks: &Marks) -> String {
    let each = exercise.parts.iter().zip(&marks.0).map(|(part, given)| mark(part, given) + "\n");
    each.collect::<String>() + &score(marks)
}

pub fn mark(part: &Part, mark: &Mark) -> String {
    let (style, verdict) = match (&mark.answer, mark.right, mark.score) {
        (None, ..) => (FAINT, "not answered"),
        (_, true, _) => (GOOD, "right"),
        (_, _, 0) => (BAD, "wrong"),
        _ => (WARNING, "partly right"),
    };
    let points = format!("{}/{}", mark.score, mark.max_score);
    let heading = format!("{} {style}{verdict}{style:#}, {points}\n", label(part));
    feedback(part, mark).iter().fold(heading, |shown, line| shown + &paragraph("  ", "-", line))
}

/// What a wrong answer is told, as sentences of prose.
pub fn feedback(part: &Part, mark: &Mark) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some((first, others)) = mark.misconceptions.split_first() {
        lines.push(format!("This answer rests on the idea that {}. {}", first.idea, first.truth));
        let others: Vec<&str> = others.iter().map(|other| other.idea.as_str()).collect();
        if !others.is_empty() {
            lines.push(format!("It also fits the idea that {}.", others.join(", or that ")));
        }
    }
    lines.extend(mark.mistakes.iter().filter_map(|made| mistake(part, made)));
    if mark.answer.is_some() && !mark.right && !part.explanation.is_empty() {
        lines.push(part.explanation.clone());
    }
    lines
}

fn mistake(part: &Part, Mistake { kind, names, reason }: &Mistake) -> Option<String> {
    let listed = text::list(names.iter().map(|name| format!("`{name}`")));
    let is_choice = matches!(part.key, Answer::Choice(_));
    let what = match kind {
        MistakeKind::Extra if is_choice && reason.is_empty() => return None,
        MistakeKind::Extra if is_choice => "Not",
        MistakeKind::Extra => "Leave out",
        MistakeKind::Missing => "You missed",
        MistakeKind::Repeated => "You repeated",
        MistakeKind::Misplaced => "You misplaced",
    };
    Some(format!("{what} {listed}. {reason}").trim_end().into())
}

pub fn score(marks: &Marks) -> String {
    let style = if marks.all_right() { GOOD.bold() } else { HEADING };
    format!("{style}Score: {}/{}{style:#}\n", marks.score(), marks.max_score())
}

/// A part's right answer.
pub fn key(part: &Part) -> String {
    let shown = paragraph("", &label(part), &spelled_key(part));
    match part.explanation.as_str() {
        "" => shown,
        explanation => shown + &paragraph("  ", "", explanation),
    }
}

/// The key, with its unit or its option's text.
pub(super) fn spelled_key(part: &Part) -> String {
    let spelled = part.spell(&part.key);
    let chosen = part.options.iter().find(|option| part.key == Answer::choice(&option.name));
    match chosen.filter(|option| !option.text.is_empty()) {
        Some(option) => format!("{spelled} ({})", option.text),
        None => format!("{spelled} {}", part.unit).trim_end().into(),
    }
}

/// The keys, then the worked solution.
pub fn solution(exercise: &Exercise) -> Result<String> {
    let keys: String = exercise.parts.iter().map(key).collect();
    let mut pieces = vec![format!("{HEADING}Solution{HEADING:#}\n{keys}")];
    pieces.extend(exercise.worked_solution()?.iter().map(block));
    Ok(pieces.join("\n"))
}

pub fn block(block: &Block) -> String {
    match block {
        Block::Prose(prose) => paragraph("", "", prose),
        Block::Listings(listings) => listings.iter().map(listing).collect(),
        Block::Trace(steps) => trace(steps),
    }
}

fn listing(Listing { title, note, lines }: &Listing) -> String {
    let (title, note) = (printable(title), printable(note));
    let heading = match (title.is_empty(), note.is_empty()) {
        (true, _) => String::new(),
        (_, true) => format!("{HEADING}{title}{HEADING:#}\n"),
        _ => format!("{HEADING}{title}{HEADING:#}  {FAINT}({note}){FAINT:#}\n"),
    };
    let indented = |line: &String| format!("  {}", printable(line)).trim_end().to_owned() + "\n";
    heading + &lines.iter().map(indented).collect::<String>()
}

fn trace(Trace { title, steps, remarks, .. }: &Trace) -> String {
    const WIDEST_BESIDE: usize = 20;
    let width = steps.iter().map(|step| step.event.chars().count()).max().unwrap_or(0);
    let mut shown = format!("{HEADING}{}{HEADING:#}\n", printable(title));
    for (number, step) in (1..).zip(steps) {
        let event = printable(&step.event);
        let style = if step.lights.is_empty() { Default::default() } else { GOOD };
        let line = format!("{number:>3}. {style}{event}{style:#}");
        shown += &match (step.why.as_str(), width <= WIDEST_BESIDE) {
            ("", _) => line + "\n",
            (why, true) => {
                paragraph("", &(line + &" ".repeat(width + 1 - step.event.chars().count())), why)
            }
            (why, false) => line + "\n" + &paragraph("       ", "", why),
        };
    }
    remarks.iter().fold(shown, |shown, remark| shown + &paragraph("  ", "-", remark))
}

fn label(part: &Part) -> String {
    format!("{HEADING}{}:{HEADING:#}", printable(&part.id))
}

/// Wrapped prose with its code in colour, hanging from `label`.
pub fn paragraph(indent: &str, label: &str, prose: &str) -> String {
    let style = |(is_code, piece): (bool, &str)| match is_code {
        true => format!("`{CODE}{piece}{CODE:#}`"),
        false => piece.to_owned(),
    };
    let styled: String = spans(&printable(prose)).map(style).collect();
    let first = if label.is_empty() { indent.to_owned() } else { format!("{indent}{label} ") };
    text::wrap(&first, styled.trim_end()).trim_end().to_owned() + "\n"
}
