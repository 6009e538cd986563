//! `course practice`

mod store;

use std::path::Path;

use drills::practice::{self, State, Status, Syllabus, Time};
use drills::render::{Format, text};
use drills::{Marks, Paper, random_seed, session};
use support::style::CODE;
use support::{Problem, Result};

use self::store::Store;
use crate::exit::Exit;
use crate::paper::{self, Prompt};
use crate::{next_step, output, quiz};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Answer one part of the pending question
    #[arg(long, value_name = "PART=TEXT")]
    answer: Vec<String>,
    /// Show what is mastered, weak and due
    #[arg(long, conflicts_with_all = ["answer", "exam"])]
    status: bool,
    /// Sit a mixed paper, with feedback held to the end
    #[arg(long)]
    exam: bool,
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    format: output::Format,
}

struct Practice<'a> {
    syllabus: Syllabus,
    store: Store,
    course: Option<&'a Path>,
}

impl Args {
    pub(crate) fn run(self, course: Option<&Path>) -> Result<Exit> {
        let (syllabus, problems) = Syllabus::new(quiz::all(course)?, quiz::worker()?);
        for it in &problems {
            output::warn(&format!("a quiz is left out: {}", it.cause));
        }
        let practice = Practice { syllabus, store: Store::find()?, course };
        let format = if self.format == output::Format::Json { Format::Json } else { Format::Text };
        let options = paper::Options { answer: self.answer, answers: None, solution: false };
        if self.status {
            return practice.show_status(format);
        }
        if options.has_answers() {
            return practice.mark(self.exam, format, &options);
        }
        if options.is_interactive(format) {
            return if self.exam { practice.examine() } else { practice.ask() };
        }
        let paper =
            if self.exam { practice::exam(&practice.exam()?) } else { practice.question()? };
        let flags = course.map(crate::course_flag).unwrap_or_default();
        let arguments = format!("practice{}{flags}", if self.exam { " --exam" } else { "" });
        paper::present(&paper, &arguments, format, &options)
    }
}

impl Practice<'_> {
    fn status(&self) -> Result<Status> {
        self.store.update(|state, now| Ok(self.syllabus.status(state, now)))
    }

    fn show_status(&self, format: Format) -> Result<Exit> {
        let status = self.status()?;
        match format {
            Format::Json => output::print_json(&status)?,
            _ => output::print(status.text() + &self.go_on())?,
        }
        Ok(Exit::Success)
    }

    fn question(&self) -> Result<Paper> {
        self.store.update(|state, now| self.syllabus.question(state, random_seed()?, now))
    }

    fn exam(&self) -> Result<Vec<Paper>> {
        self.store.update(|state, now| self.syllabus.exam(state, random_seed()?, now))
    }

    fn ask(&self) -> Result<Exit> {
        let (mut prompt, mut answered, mut right) = (Prompt::new()?, 0, 0);
        loop {
            let paper = self.question()?;
            let sitting = session::sit(&paper, &mut prompt, &mut |part, mark| {
                let counts = remember(|state, now| {
                    if mark.is_some() {
                        state.close(&paper);
                    }
                    state.witness(&paper, part, mark, now)
                });
                answered += usize::from(counts);
                right += usize::from(counts && mark.is_some_and(|it| it.right));
            })?;
            if sitting.wants_next || sitting.marks.is_some() {
                remember(|state, _| state.close(&paper));
            }
            output::print("\n")?;
            if !sitting.wants_next {
                let tally = format!("{right} of {answered}");
                output::print(format!("Right at the first try, with no help: {tally}.\n"))?;
                return self.sum_up().map(|()| Exit::Success);
            }
        }
    }

    fn examine(&self) -> Result<Exit> {
        let papers = self.exam()?;
        let exam = practice::exam(&papers);
        let marks = session::examine(&exam, &mut Prompt::new()?)?;
        if marks.is_blank() {
            output::print("Nothing was answered, so this paper will wait.\n")?;
            return Ok(Exit::Success);
        }
        remember(|state, now| {
            witness_all(state, &papers, &marks, now);
            state.close_exam();
        });
        output::print(format!("\n{}", text::marked(&exam, &marks)))?;
        self.sum_up().map(|()| Exit::success_if(marks.all_right()))
    }

    fn mark(&self, is_exam: bool, format: Format, options: &paper::Options) -> Result<Exit> {
        let unasked = || {
            Problem::input("no question awaits an answer").help("leave out `--answer` to get one")
        };
        let (paper, marks) = self.store.update(|state, now| {
            if is_exam {
                let papers = self.syllabus.pending_exam(state).ok_or_else(unasked)?;
                let exam = practice::exam(&papers);
                let marks = options.marks(&exam)?;
                witness_all(state, &papers, &marks, now);
                state.close_exam();
                return Ok((exam, marks));
            }
            let paper = self.syllabus.pending(state).ok_or_else(unasked)?;
            let marks = options.marks(&paper)?;
            witness_all(state, std::slice::from_ref(&paper), &marks, now);
            state.close(&paper);
            Ok((paper, marks))
        })?;
        let exit = paper::show_marks(&paper, &marks, format, false)?;
        if format == Format::Text {
            self.sum_up()?;
        }
        Ok(exit)
    }

    fn sum_up(&self) -> Result<()> {
        output::print(self.status()?.summary() + &self.go_on())
    }

    fn go_on(&self) -> String {
        format!("To go on: {CODE}{}{CODE:#}\n", next_step(self.course, "practice"))
    }
}

/// `marks` are for all the parts of `papers`, in order.
fn witness_all(state: &mut State, papers: &[Paper], marks: &Marks, now: Time) {
    let parts =
        papers.iter().flat_map(|paper| paper.exercise.parts.iter().map(move |it| (paper, it)));
    for ((paper, part), mark) in parts.zip(&marks.0).filter(|(_, mark)| mark.answer.is_some()) {
        state.witness(paper, part, Some(mark), now);
    }
}

/// A question is still worth answering where nothing can be kept, so a failure is only a warning.
pub(crate) fn remember<T: Default>(change: impl FnOnce(&mut State, Time) -> T) -> T {
    let kept = Store::find().and_then(|store| store.update(|state, now| Ok(change(state, now))));
    kept.unwrap_or_else(|problem| {
        output::warn(&format!("this is not remembered: {}", problem.cause));
        T::default()
    })
}
