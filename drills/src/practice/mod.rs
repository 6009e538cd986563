//! Practice that remembers: which wrong ideas a student holds, and which question tests them next.

mod card;
mod choose;
#[cfg(test)]
mod simulation;
mod state;
mod status;

use engines::isolated::Worker;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use support::{Problem, Result};

pub use self::state::{State, VERSION};
pub use self::status::Status;
use crate::quiz::{self, Quiz};
use crate::{Block, Cover, DRILLS, Difficulty, Drill, Exercise, Paper, Part};

/// Seconds since 1970.
pub type Time = u64;
const DAY: Time = 24 * 60 * 60;

/// Names one question, so that it can be posed again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Pick {
    Drill { drill: String, difficulty: Difficulty, seed: u64 },
    Quiz { quiz: String, part: String, seed: u64 },
}

/// All that can be practised.
#[derive(Debug)]
pub struct Syllabus {
    topics: Vec<Topic>,
    quizzes: Vec<Quiz>,
    worker: Worker,
}

/// A drill, or one question of a quiz.
#[derive(Debug)]
struct Topic {
    origin: Origin,
    source: Source,
    /// The id and the wording of each.
    ideas: Vec<(String, String)>,
}

#[derive(Debug)]
enum Source {
    Drill(&'static Drill),
    Quiz { chapter: String, part: String },
}

/// What ideas belong to. The parts of a drill share theirs, and a quiz's questions do not.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Origin {
    drill: String,
    question: Option<String>,
}

impl Origin {
    fn of(cover: &Cover, part: &Part) -> Self {
        let fact = |name| cover.facts.get(name).and_then(|it| it.as_str());
        match fact("quiz") {
            Some(chapter) => Self { drill: quiz::name(chapter), question: Some(part.id.clone()) },
            None => Self { drill: fact("drill").unwrap_or_default().into(), question: None },
        }
    }

    /// What the state calls the idea `id`.
    fn key(&self, id: &str) -> String {
        format!("{}/{id}", self.name())
    }

    fn name(&self) -> String {
        self.question.iter().fold(self.drill.clone(), |drill, question| drill + "/" + question)
    }
}

impl Part {
    /// The ids of the ideas that give a wrong answer here. A part that names none is its own idea.
    fn exposes(&self) -> Vec<&str> {
        if self.misconceptions.is_empty() {
            return vec![&self.id];
        }
        let wrong = self.misconceptions.iter().filter(|idea| !self.same(&idea.answer, &self.key));
        wrong.map(|idea| idea.id.as_str()).collect()
    }
}

impl Syllabus {
    /// Also returns what is wrong with each quiz that is left out.
    pub fn new(quizzes: Vec<Quiz>, worker: Worker) -> (Self, Vec<Problem>) {
        let mut topics = DRILLS.iter().copied().map(Topic::of_drill).collect_vec();
        let mut problems = Vec::new();
        for quiz in &quizzes {
            match quiz.topics() {
                Ok(all) => topics.extend(all.into_iter().map(|it| Topic::of_question(quiz, it))),
                Err(problem) => problems.push(problem),
            }
        }
        (Self { topics, quizzes, worker }, problems)
    }

    fn pose(&self, pick: &Pick) -> Result<Paper> {
        match pick {
            Pick::Drill { drill, difficulty, seed } => {
                Drill::find(drill)?.variant(*difficulty, *seed).paper()
            }
            Pick::Quiz { quiz, part, seed } => {
                let found = self.quizzes.iter().find(|it| it.chapter == *quiz);
                let missing = || Problem::input(format!("there is no quiz {quiz} any more"));
                found.ok_or_else(missing)?.question(part, *seed, &self.worker)
            }
        }
    }
}

impl Topic {
    fn of_drill(drill: &'static Drill) -> Self {
        let parts = (drill.foresee)(drill.variant(Difficulty::Easy, 0));
        let all = parts.into_iter().flat_map(|part| part.misconceptions);
        let ideas = all.map(|it| (it.id, it.idea)).unique().collect();
        let origin = Origin { drill: drill.name.into(), question: None };
        Self { origin, source: Source::Drill(drill), ideas }
    }

    fn of_question(quiz: &Quiz, quiz::Topic { id, misconceptions }: quiz::Topic) -> Self {
        let mut ideas: Vec<_> = misconceptions.into_iter().map(|it| (it.id, it.idea)).collect();
        if ideas.is_empty() {
            ideas.push((id.clone(), String::new()));
        }
        let origin = Origin { drill: quiz::name(&quiz.chapter), question: Some(id.clone()) };
        Self { origin, source: Source::Quiz { chapter: quiz.chapter.clone(), part: id }, ideas }
    }
}

/// One paper with all the parts of `papers`, in order, called `1.eager` and so on.
pub fn exam(papers: &[Paper]) -> Paper {
    let mut parts = Vec::new();
    for (number, Paper { cover, exercise }) in (1..).zip(papers) {
        let title = Block::prose(format!("Question {number} of {}: {}", papers.len(), cover.topic));
        let mut question = [&[title], &exercise.question[..]].concat();
        parts.extend(exercise.parts.iter().map(|part| Part {
            id: format!("{number}.{}", part.id),
            context: [std::mem::take(&mut question), part.context.clone()].concat(),
            ..part.clone()
        }));
    }
    let questions = Vec::from_iter(papers.iter().map(|paper| paper.cover.facts.clone()));
    let cover = Cover::new("Practice exam").with("questions", questions);
    Paper { cover, exercise: Exercise { parts, ..Exercise::default() } }
}
