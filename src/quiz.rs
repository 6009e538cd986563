//! `course quiz`: a chapter's questions, from the course folder or else built in.

use std::path::Path;
use std::time::Duration;

use drills::Paper;
use drills::quiz::{BUILT_IN, Quiz};
use drills::render::Format;
use support::{Problem, Result, text};

use crate::exit::Exit;
use crate::{jit, paper};

const ENGINE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The chapter, such as 10
    #[arg(value_parser = chapter)]
    chapter: String,
    /// Which numbers the questions get [default: random ones]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    options: paper::Options,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

/// `10`, from that or from `ch10` or `10.8`.
fn chapter(name: &str) -> Result<String, &'static str> {
    let number = name.trim_start_matches("ch").split('.').next().unwrap_or_default();
    number.parse::<u32>().map(|_| number.into()).map_err(|_| "give a chapter's number, such as 10")
}

impl Args {
    pub fn run(&self, course: Option<&Path>) -> Result<Exit> {
        let pose = |seed| pose(course, &self.chapter, seed);
        let mut seed = paper::seed_or_random(self.seed, &self.options)?;
        let first = pose(seed)?;
        if self.options.is_interactive(self.format) {
            return paper::ask(first, || {
                seed = seed.wrapping_add(1);
                pose(seed)
            });
        }
        let folder = course.map(crate::course_flag).unwrap_or_default();
        let arguments = format!("quiz {} --seed {seed}{folder}", self.chapter);
        paper::present(&first, &arguments, self.format, &self.options)
    }
}

pub fn pose(course: Option<&Path>, chapter: &str, seed: u64) -> Result<Paper> {
    find(course, chapter)?.paper(seed, &jit::worker(ENGINE_TIMEOUT)?)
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
            "quiz {} is built in; for this one, name the folder that has {file} with --course",
            text::list(BUILT_IN.iter().map(|(known, _)| known))
        ))),
    }
}
