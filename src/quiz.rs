//! `course quiz`: a chapter's questions, from the course folder or else built in.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::time::Duration;

use drills::quiz::{BUILT_IN, Quiz};
use engines::isolated::Worker;
use support::{Problem, Result, text};

use crate::exit::Exit;
use crate::{jit, paper};

const ENGINE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The chapter, such as 10
    #[arg(value_parser = chapter)]
    chapter: String,
    /// Which numbers the questions get [default: random ones]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<String>,
    #[command(flatten)]
    options: paper::Options,
    #[command(flatten)]
    handout: paper::Handout,
}

/// `10`, from that or from `ch10` or `10.8`.
pub(crate) fn chapter(name: &str) -> Result<String, &'static str> {
    let number = name.trim_start_matches("ch").split('.').next().unwrap_or_default();
    number.parse::<u32>().map(|_| number.into()).map_err(|_| "give a chapter's number, such as 10")
}

impl Args {
    pub(crate) fn run(&self, course: Option<&Path>) -> Result<Exit> {
        let (quiz, worker, seed) = (find(course, &self.chapter)?, worker()?, self.seed.as_deref());
        let Some(format) = self.handout.single() else {
            let series = quiz.series(&worker)?;
            self.handout.run(&series, seed, &self.options, |_, _| Ok(String::new()))?;
            return Ok(Exit::Success);
        };
        let seed = paper::seed_or_random(seed, &self.options)?;
        let first = quiz.paper(seed, &worker)?;
        if self.options.is_interactive(format) {
            return paper::ask(first, seed, |seed| quiz.paper(seed, &worker));
        }
        let folder = course.map(crate::course_flag).unwrap_or_default();
        let arguments = format!("quiz {} --seed {seed}{folder}", self.chapter);
        paper::present(&first, &arguments, format, &self.options)
    }
}

pub(crate) fn worker() -> Result<Worker> {
    jit::worker(ENGINE_TIMEOUT)
}

/// The built-in quizzes, and those of the course folder.
pub(crate) fn all(course: Option<&Path>) -> Result<Vec<Quiz>> {
    let files = course.iter().flat_map(|it| fs::read_dir(it.join("quizzes"))).flatten().flatten();
    let chapter = |file: fs::DirEntry| {
        Some(file.file_name().to_str()?.strip_prefix("ch")?.strip_suffix(".yaml")?.to_owned())
    };
    let built_in = BUILT_IN.iter().map(|&(chapter, _)| chapter.to_owned());
    let chapters: BTreeSet<_> = files.filter_map(chapter).chain(built_in).collect();
    chapters.iter().map(|chapter| find(course, chapter)).collect()
}

fn find(course: Option<&Path>, chapter: &str) -> Result<Quiz> {
    let file = format!("quizzes/ch{chapter}.yaml");
    let quiz = |origin, document| Ok(Quiz { chapter: chapter.into(), origin, document });
    if let Some(missing) = course.filter(|folder| !folder.is_dir()) {
        return Err(Problem::input(format!("there is no course folder {}", missing.display())));
    }
    if let Some(path) = course.map(|folder| folder.join(&file)).filter(|path| path.exists()) {
        return quiz(path.display().to_string(), text::read(&path, 1)?);
    }
    match BUILT_IN.iter().find(|(known, _)| *known == chapter) {
        Some(&(_, document)) => quiz(file, document.into()),
        None => Err(Problem::input(format!("there is no quiz {chapter}")).help(format!(
            "built in: {}; for this one, name the folder that has {file} with --course",
            text::list(BUILT_IN.iter().map(|(known, _)| known))
        ))),
    }
}
