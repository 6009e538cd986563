//! What `drill` and `quiz` share: showing one paper, asking it at a prompt, and marking it.

mod folder;
mod homework;
mod prompt;
mod set;

use std::path::PathBuf;

use drills::answer::Sheet;
use drills::render::{Format, json, text};
use drills::{Marks, Paper, Part, session};
use itertools::Itertools;
use support::style::CODE;
use support::text::{command, decode, read_argument};
use support::{Problem, Result, program};

pub(crate) use self::prompt::Prompt;
pub(crate) use self::set::Handout;
use crate::exit::Exit;
use crate::{output, practice};

#[derive(Debug, clap::Args)]
#[group(id = "answering")]
pub(crate) struct Options {
    /// Answer one part
    #[arg(long, value_name = "PART=TEXT")]
    pub answer: Vec<String>,
    /// Read the answers from a YAML file with a `PART: TEXT` for each, or from stdin with `-`
    #[arg(long, value_name = "FILE")]
    pub answers: Option<PathBuf>,
    /// Show the key and the worked solution
    #[arg(long)]
    pub solution: bool,
}

impl Options {
    pub(crate) fn has_answers(&self) -> bool {
        !self.answer.is_empty() || self.answers.is_some()
    }

    /// Whether a person is at the keyboard, and has asked for nothing but the question.
    pub(crate) fn is_interactive(&self, format: Format) -> bool {
        output::is_attended() && format == Format::Text && !self.has_answers() && !self.solution
    }

    pub(crate) fn marks(&self, paper: &Paper) -> Result<Marks> {
        let mut sheet = Sheet::new(&paper.exercise);
        if let Some(path) = &self.answers {
            let (name, bytes) = read_argument(path, 1)?;
            sheet.write_file(&decode(&bytes)).map_err(|problem| problem.within(name))?;
        }
        self.answer.iter().try_for_each(|flag| sheet.write_flag(flag))?;
        Ok(sheet.mark())
    }
}

/// Asks `seed`'s paper at the prompt, and then the next seed's each time the student goes on.
pub(crate) fn ask(
    mut paper: Paper,
    mut seed: u64,
    pose: impl Fn(u64) -> Result<Paper>,
) -> Result<Exit> {
    let (mut prompt, mut exit) = (Prompt::new()?, Exit::Success);
    loop {
        let outcome = session::sit(&paper, &mut prompt, &mut |part, mark| {
            practice::remember(|state, now| state.witness(&paper, part, mark, now));
        })?;
        exit = outcome.marks.map_or(exit, |marks| Exit::success_if(marks.all_right()));
        if !outcome.wants_next {
            let practice = program::command("practice");
            output::print(format!(
                "\nFor questions that aim at your weak spots: {CODE}{practice}{CODE:#}\n"
            ))?;
            return Ok(exit);
        }
        seed = seed.wrapping_add(1);
        paper = pose(seed)?;
        output::print("\n")?;
    }
}

/// Prints `paper`, or the marks for the answers in `options`. With `arguments`, `course` shows
/// this very paper.
pub(crate) fn present(
    paper: &Paper,
    arguments: &str,
    format: Format,
    options: &Options,
) -> Result<Exit> {
    // A script that reads a key has not shown it to the student.
    if output::is_attended() && format == Format::Text && options.solution {
        practice::remember(|state, now| {
            for part in &paper.exercise.parts {
                state.witness(paper, part, None, now);
            }
        });
    }
    if !options.has_answers() {
        output::print(format.document(paper, options.solution)?)?;
        if format == Format::Text && !options.solution {
            output::print(how_to_answer(paper, arguments))?;
        }
        return Ok(Exit::Success);
    }
    check_marks_fit(format)?;
    show_marks(paper, &options.marks(paper)?, format, options.solution)
}

pub(crate) fn show_marks(
    paper: &Paper,
    marks: &Marks,
    format: Format,
    solution: bool,
) -> Result<Exit> {
    if let Some(disagreement) = &paper.exercise.disagreement {
        output::warn(disagreement);
    }
    output::print(match (format, solution) {
        (Format::Json, solution) => json::paper(paper, solution, Some(marks)),
        (_, false) => text::marked(paper, marks),
        (_, true) => text::marked(paper, marks) + "\n" + &text::solution(&paper.exercise)?,
    })?;
    Ok(Exit::success_if(marks.all_right()))
}

pub(crate) fn check_marks_fit(format: Format) -> Result<()> {
    if matches!(format, Format::Text | Format::Json) {
        return Ok(());
    }
    Err(Problem::input("marks are shown only as text or JSON")
        .help("leave out `--format`, or use `--format json`"))
}

/// A paper with no seed of its own would be a different one each time, so its answers mean nothing.
pub(crate) fn seed_or_random(seed: Option<&str>, options: &Options) -> Result<u64> {
    match seed {
        Some(seed) => seed.trim().parse().map_err(|_| {
            Problem::input(format!("`{seed}` is not a seed"))
                .help(format!("give a whole number from 0 to {}", u64::MAX))
        }),
        None if options.has_answers() => {
            Err(Problem::input("the answers need their question's seed")
                .help("add the `--seed` that was printed with the question"))
        }
        None => drills::random_seed(),
    }
}

fn how_to_answer(paper: &Paper, arguments: &str) -> String {
    let flag = |part: &Part| format!("--answer {}='...'", command([&part.id]));
    let line = |pair: &[Part]| format!(" \\\n    {}", pair.iter().map(flag).join(" "));
    let lines: String = paper.exercise.parts.chunks(2).map(line).collect();
    format!("\nTo answer:\n  {CODE}{}{lines}{CODE:#}\n", program::command(arguments))
}
