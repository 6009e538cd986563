//! Quizzes: questions that an instructor writes in YAML, with keys from the real tools.

mod format;
mod oracle;
mod values;

use std::ops::ControlFlow;

use engines::isolated::Worker;
use itertools::Itertools;
use support::{Problem, Result, parallel};

pub(crate) use self::format::Topic;
use self::format::{Offer, Question, WrongIdea};
use self::oracle::Oracle;
use crate::answer::{fold, unknown};
use crate::class_set::in_parallel;
use crate::{
    Answer, Block, Choice, Cover, Exercise, Group, Listing, Misconception, Paper, Part, Series,
    Trace,
};

/// How many of one question's answers are found side by side.
const AT_ONCE: usize = 3;

/// The quizzes that need no course folder, by chapter.
pub const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/quizzes.rs"));

#[derive(Debug)]
pub struct Quiz {
    pub chapter: String,
    /// What people call the file.
    pub origin: String,
    pub document: String,
}

impl Quiz {
    /// Draws the values for `seed`, and finds each key. Engines run in `worker`.
    pub fn paper(&self, seed: u64, worker: &Worker) -> Result<Paper> {
        self.located(|| self.pose(seed, worker, None))
    }

    pub fn series<'a>(&'a self, worker: &'a Worker) -> Result<Series<'a>> {
        self.located(|| {
            let title = format::parse::<format::Quiz>(&values::fill_in(&self.document, 0)?)?.title;
            Ok(Series {
                name: name(&self.chapter),
                cover: self.cover(title),
                size: values::combinations(&self.document)?,
                pose: Box::new(move |seed| Ok(self.paper(seed, worker)?.exercise)),
            })
        })
    }

    /// The paper with only the question `id`.
    pub(crate) fn question(&self, id: &str, seed: u64, worker: &Worker) -> Result<Paper> {
        self.located(|| self.pose(seed, worker, Some(id)))
    }

    pub(crate) fn topics(&self) -> Result<Vec<Topic>> {
        self.located(|| Ok(format::parse::<format::Outline>(&self.document)?.questions))
    }

    fn located<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let checked = support::version::check(&self.document, format::VERSION, "it");
        checked.and_then(|()| read()).map_err(|mut problem| {
            problem.help.get_or_insert("docs/quiz.md describes the format".into());
            problem.within(&self.origin)
        })
    }

    fn cover(&self, title: String) -> Cover {
        Cover::new(title).with("quiz", self.chapter.as_str())
    }

    fn pose(&self, seed: u64, worker: &Worker, only: Option<&str>) -> Result<Paper> {
        let format::Quiz { title, mut questions, .. } =
            format::parse(&values::fill_in(&self.document, seed)?)?;
        questions.retain(|question| only.is_none_or(|id| id == question.id));
        if questions.is_empty() {
            return Err(Problem::input("it has no questions"));
        }
        check_distinct("question", questions.iter().map(|question| question.id.as_str()))?;

        let (mut parts, mut solution) = (Vec::new(), Vec::new());
        let pose = |index: usize| {
            let question = &questions[index];
            let place = format!("question `{}`", question.id);
            part(question, worker).map_err(|problem| problem.within(place))
        };
        let _ = in_parallel(questions.len(), pose, |(part, evidence)| {
            parts.push(part);
            if !evidence.steps.is_empty() {
                solution.push(Block::Trace(evidence));
            }
            Ok(ControlFlow::Continue(()))
        })?;
        let solution = Box::new(move || Ok(solution.clone()));
        let exercise = Exercise { parts, solution: Some(solution), ..Exercise::default() };
        Ok(Paper { cover: self.cover(title).seeded(seed), exercise })
    }
}

/// What a chapter's quiz is called among the drills.
pub(crate) fn name(chapter: &str) -> String {
    format!("quiz-{chapter}")
}

/// A question as a part of the paper, and how its key was found.
fn part(question: &Question, worker: &Worker) -> Result<(Part, Trace)> {
    check_words(question)?;
    let consult = |wrong: &Option<&WrongIdea>| {
        let passes = wrong.and_then(|it| it.passes.as_ref()).unwrap_or(&question.passes);
        let (calls, ahead) = match wrong.and_then(|it| it.calls.as_ref()) {
            Some(calls) => (calls, &[][..]),
            None => (&question.calls, &question.ahead[..]),
        };
        Oracle { question, worker, passes, calls, ahead }
            .consult(wrong.map_or(&question.key, |it| &it.answer))
    };
    let asked: Vec<_> =
        [None].into_iter().chain(question.misconceptions.iter().map(Some)).collect();
    let mut findings = parallel::map(AT_ONCE, &asked, consult);
    let found = findings.remove(0)?;
    let blank = Part::new(&question.id, &question.ask, question.kind.specimen());
    let mut part = Part {
        context: context(question),
        noun: if found.functions.is_empty() { blank.noun } else { "function" },
        options: options(&question.options, &found.functions)?,
        groups: found.functions.iter().filter(|_| found.functions.len() > 1).cloned().collect(),
        tolerance: question.tolerance,
        unit: question.unit.clone(),
        hints: question.hints.clone(),
        explanation: question.explanation.clone(),
        points: question.points.map_or(blank.points, u32::from),
        tags: question.tags.clone(),
        ..blank
    };
    part.key = read(&part, &found.answer).map_err(|problem| problem.within("its key"))?;
    for (WrongIdea { id, idea, truth, .. }, wrong) in question.misconceptions.iter().zip(findings) {
        let answer = wrong.and_then(|wrong| read(&part, &wrong.answer));
        let answer =
            answer.map_err(|problem| problem.within(format_args!("misconception `{id}`")))?;
        let [id, idea, truth] = [id, idea, truth].map(String::clone);
        part.misconceptions.push(Misconception { id, idea, truth, answer });
    }
    Ok((part, Trace { title: question.id.clone(), steps: found.steps, ..Trace::default() }))
}

/// Every answer is read as a student's is, which shows that a student could give it.
fn read(part: &Part, answer: &str) -> Result<Answer> {
    part.read(answer)?.ok_or_else(|| Problem::input("it is empty"))
}

fn context(question: &Question) -> Vec<Block> {
    let listing = |module: &format::Module| Listing {
        title: module.name.clone(),
        lines: module.ir.lines().map(Into::into).collect(),
        ..Listing::default()
    };
    let mut blocks = Vec::from_iter(question.text.as_ref().map(|it| Block::prose(it.trim_end())));
    blocks.extend(question.code.as_deref().map(Block::code));
    if !question.modules.is_empty() {
        blocks.push(Block::Listings(question.modules.iter().map(listing).collect()));
    }
    blocks
}

/// The `functions`, with whatever is `offered` about them. With no functions, all that is offered.
fn options(offered: &[Offer], functions: &[Group]) -> Result<Vec<Choice>> {
    let offered_names = || offered.iter().map(|offer| offer.name.as_str());
    let names: Vec<&str> = match functions {
        [] => offered_names().collect(),
        _ => functions.iter().flat_map(|group| &group.members).map(String::as_str).collect(),
    };
    check_distinct("option", names.iter().copied())?;
    if let Some(stranger) = offered_names().find(|name| !names.contains(name)) {
        return Err(unknown("function", stranger, &names));
    }
    let choice = |name: &str| match offered.iter().find(|offer| offer.name == name) {
        Some(Offer { text, aliases, reason, .. }) => {
            Choice { text: text.clone(), aliases: aliases.clone(), ..Choice::new(name, reason) }
        }
        None => Choice::new(name, ""),
    };
    Ok(names.into_iter().map(choice).collect())
}

/// An id goes before the `=` of `--answer`, and Anki parts tags at spaces.
fn check_words(question: &Question) -> Result<()> {
    let fits = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let mut words = [&question.id].into_iter().chain(&question.tags);
    match words.find(|word| word.is_empty() || !word.chars().all(fits)) {
        Some(word) => Err(Problem::input(format!("`{word}` cannot be an id or a tag"))
            .help("use only letters, digits, `-`, `_` and `.`")),
        None => Ok(()),
    }
}

fn check_distinct<'a>(noun: &str, names: impl Iterator<Item = &'a str>) -> Result<()> {
    match names.duplicates_by(|name| fold(name)).next() {
        Some(name) => Err(Problem::input(format!("more than one {noun} is called `{name}`"))),
        None => Ok(()),
    }
}
