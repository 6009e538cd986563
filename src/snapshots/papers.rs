//! The snapshots of drills and quizzes.

use std::path::Path;

use drills::render::text;
use drills::{Answer, DRILLS, Difficulty, Exercise, Paper, Part, Variant};
use itertools::{Itertools, iproduct};
use snapshots::{Selection, Snapshot, section};
use support::Result;
use support::style::plain;

use super::catalogue::Catalogue;
use crate::quiz;

/// The lesson quotes seed 2.
const SEEDS: [u64; 2] = [1, 2];
const QUIZ_SEED: u64 = 1;

impl Catalogue {
    pub(super) fn add_drills(&mut self, selection: &Selection) -> Result<()> {
        for drill in DRILLS {
            let generators = 1..=drill.generators.len();
            for (generator, difficulty, seed) in iproduct!(generators, Difficulty::ALL, SEEDS) {
                let variant = Variant { drill, generator, difficulty, seed };
                let name = format!("drills/{}/v{generator}-{difficulty}-seed-{seed}", drill.name);
                if selection.takes(&name) {
                    self.add_paper(name, &variant.arguments(), &variant.paper()?)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn add_quizzes(&mut self, course: &Path, selection: &Selection) -> Result<()> {
        for quiz in quiz::all(Some(course))? {
            let chapter = &quiz.chapter;
            let name = format!("quizzes/ch{chapter}-seed-{QUIZ_SEED}");
            if selection.takes(&name) {
                let paper = quiz.paper(QUIZ_SEED, &quiz::worker()?)?;
                self.add_paper(name, &format!("quiz {chapter} --seed {QUIZ_SEED}"), &paper)?;
            }
        }
        Ok(())
    }

    fn add_paper(&mut self, name: String, arguments: &str, paper: &Paper) -> Result<()> {
        let exercise = &paper.exercise;
        let each = |show: fn(&Part) -> String| exercise.parts.iter().map(show).collect::<String>();
        let worked: Vec<String> = exercise.worked_solution()?.iter().map(text::block).collect();
        let sections = [
            section("question", &text::worksheet(paper)),
            section("key", &each(|part| format!("{}: {}\n", part.id, part.spell(&part.key)))),
            section("grade", &each(scores)),
            section("solution", &(each(explanation) + &worked.join("\n"))),
            section("hints", &each(hints)),
            section("feedback", &each(feedback)),
            section("modules", &modules(exercise)),
        ];
        self.warnings.extend(exercise.disagreement.iter().map(|what| format!("{name}: {what}")));
        let about = format!(
            "{}: the question, its key and solution, and how each typical wrong answer is marked",
            paper.cover.title()
        );
        let body = plain(&sections.concat());
        let command = format!("./course {arguments} --solution");
        self.snapshots.push(Snapshot::new(name, &about, command, &body));
        Ok(())
    }
}

/// The answers that the part's misconceptions lead to, and for a choice every wrong option.
fn wrong_answers(part: &Part) -> Vec<Answer> {
    let is_choice = matches!(part.key, Answer::Choice(_));
    let options = part.option_names().filter(|_| is_choice).map(Answer::choice);
    let answers = part.misconceptions.iter().map(|idea| idea.answer.clone()).chain(options);
    answers.filter(|it| *it != part.key).unique_by(|it| part.spell(it)).collect()
}

fn scores(part: &Part) -> String {
    let line = |answer: Answer| {
        let spelled = part.spell(&answer);
        format!("{:>2}/{} {}: {spelled}\n", part.mark(Some(answer)).score, part.points, part.id)
    };
    [part.key.clone()].into_iter().chain(wrong_answers(part)).map(line).collect()
}

fn explanation(part: &Part) -> String {
    match part.explanation.as_str() {
        "" => String::new(),
        explanation => labelled(part, explanation) + "\n",
    }
}

fn hints(part: &Part) -> String {
    part.hints.iter().map(|hint| labelled(part, hint)).collect()
}

fn feedback(part: &Part) -> String {
    let told = |answer| {
        let heading = labelled(part, &part.spell(&answer));
        let lines = text::feedback(part, &part.mark(Some(answer)));
        lines.iter().fold(heading, |shown, line| shown + &text::paragraph("  ", "-", line))
    };
    wrong_answers(part).into_iter().map(told).collect()
}

fn labelled(part: &Part, prose: &str) -> String {
    text::paragraph("", &format!("{}:", part.id), prose)
}

/// What `--ir` shows, without the lines that name this machine.
fn modules(exercise: &Exercise) -> String {
    let lines = exercise.modules.iter().flat_map(|module| module.ir.lines());
    lines.filter(|line| !line.starts_with("target ")).map(|line| format!("{line}\n")).collect()
}
