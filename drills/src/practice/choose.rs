//! Picks the question that has the most to teach.

use support::dice::Dice;
use support::{Problem, Result};

use super::card::{Card, STREAK, Standing};
use super::state::fingerprint;
use super::{Pick, Source, State, Syllabus, Time, Topic};
use crate::{Difficulty, Drill, Paper, Part};

/// How many of a drill's variants are compared, and how many more may be tried for one idea.
const COMPARED: usize = 6;
const SEARCHED: usize = 40;
/// How many seeds a quiz's question gets to be new, and to expose an idea.
const QUIZ_SEEDS: usize = 4;
/// How many picks are remembered. Each of a topic's own halves its appeal.
const RECENT: usize = 4;
const QUIZ_QUESTIONS_IN_AN_EXAM: usize = 3;

pub(super) struct Chooser<'a> {
    syllabus: &'a Syllabus,
    state: &'a mut State,
    dice: Dice,
    now: Time,
}

/// A question, and its paper if that had to be posed to judge it.
pub(super) struct Candidate {
    pub pick: Pick,
    gain: f32,
    paper: Option<Paper>,
}

impl Syllabus {
    /// The question that awaits an answer, if it can still be posed.
    pub fn pending(&self, state: &State) -> Option<Paper> {
        self.pose(state.pending.as_ref()?).ok()
    }

    pub fn pending_exam(&self, state: &State) -> Option<Vec<Paper>> {
        let papers: Result<Vec<_>> = state.exam.iter().map(|pick| self.pose(pick)).collect();
        papers.ok().filter(|papers| !papers.is_empty())
    }

    /// The pending question, which is a new one if there was none.
    pub fn question(&self, state: &mut State, seed: u64, now: Time) -> Result<Paper> {
        if let Some(paper) = self.pending(state) {
            return Ok(paper);
        }
        let chosen = Chooser::new(self, state, seed, now).next(|_| true)?;
        state.pending = Some(chosen.pick.clone());
        chosen.posed(self)
    }

    /// The same for an exam, which has each drill and some of the quizzes' questions.
    pub fn exam(&self, state: &mut State, seed: u64, now: Time) -> Result<Vec<Paper>> {
        if let Some(papers) = self.pending_exam(state) {
            return Ok(papers);
        }
        let (mut chooser, mut chosen) = (Chooser::new(self, state, seed, now), Vec::new());
        for drill in self.topics.iter().filter(|topic| topic.origin.question.is_none()) {
            chosen.push(chooser.next(|topic| topic.origin == drill.origin)?);
        }
        for _ in 0..QUIZ_QUESTIONS_IN_AN_EXAM {
            let taken = chooser.state.recent.clone();
            let is_open =
                |it: &Topic| it.origin.question.is_some() && !taken.contains(&it.origin.name());
            chosen.extend(chooser.next(is_open).ok());
        }
        chooser.dice.shuffle(&mut chosen);
        state.exam = chosen.iter().map(|it| it.pick.clone()).collect();
        chosen.into_iter().map(|it| it.posed(self)).collect()
    }
}

impl State {
    /// Makes room for the next question, unless another has already taken the place of `paper`.
    pub fn close(&mut self, paper: &Paper) {
        self.pending.take_if(|(Pick::Drill { seed, .. } | Pick::Quiz { seed, .. })| {
            paper.cover.facts["seed"] == *seed
        });
    }

    pub fn close_exam(&mut self) {
        self.exam.clear();
    }
}

impl Candidate {
    fn posed(self, syllabus: &Syllabus) -> Result<Paper> {
        self.paper.map_or_else(|| syllabus.pose(&self.pick), Ok)
    }
}

impl<'a> Chooser<'a> {
    pub(crate) fn new(syllabus: &'a Syllabus, state: &'a mut State, seed: u64, now: Time) -> Self {
        Self { syllabus, state, dice: Dice::new("practice", seed), now }
    }

    pub(crate) fn next(&mut self, is_open: impl Fn(&Topic) -> bool) -> Result<Candidate> {
        let mut topics: Vec<_> = self.syllabus.topics.iter().filter(|it| is_open(it)).collect();
        self.dice.shuffle(&mut topics);
        let found = self.for_the_weakest(&topics).or_else(|| self.for_the_most(&topics));
        let (topic, chosen) =
            found.ok_or_else(|| Problem::input("there is nothing to practise"))?;
        self.state.recent.push(topic.origin.name());
        self.state.recent.drain(..self.state.recent.len().saturating_sub(RECENT));
        Ok(chosen)
    }

    fn for_the_weakest(&mut self, topics: &[&'a Topic]) -> Option<(&'a Topic, Candidate)> {
        let status = self.syllabus.status(self.state, self.now);
        let mut urgent = status.ideas.iter().filter(|idea| idea.standing <= Standing::Due);
        urgent.find_map(|idea| {
            let topic = topics.iter().find(|topic| topic.origin == idea.origin)?;
            Some((*topic, self.candidate(topic, Some(&idea.id))?))
        })
    }

    /// Tries the topics that promise the most first, and stops at one that cannot win.
    fn for_the_most(&mut self, topics: &[&'a Topic]) -> Option<(&'a Topic, Candidate)> {
        let promise = |topic: &'a Topic| (self.gain(topic, |_| true), topic);
        let mut topics: Vec<_> = topics.iter().copied().map(promise).collect();
        topics.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        let mut best: Option<(_, Candidate)> = None;
        for (promise, topic) in topics {
            let to_beat = best.as_ref().map_or(-1.0, |(_, it)| it.gain);
            if promise <= to_beat {
                break;
            }
            if let Some(better) = self.candidate(topic, None).filter(|it| it.gain > to_beat) {
                best = Some((topic, better));
            }
        }
        best
    }

    /// A question of `topic` that exposes the idea `target`, if there is one to be had.
    fn candidate(&mut self, topic: &Topic, target: Option<&str>) -> Option<Candidate> {
        match &topic.source {
            Source::Drill(drill) => self.variant(topic, drill, target),
            Source::Quiz { chapter, part } => self.quiz_question(topic, chapter, part, target),
        }
    }

    fn variant(
        &mut self,
        topic: &Topic,
        drill: &'static Drill,
        target: Option<&str>,
    ) -> Option<Candidate> {
        let mut best: Option<Candidate> = None;
        for tried in 0..COMPARED + SEARCHED {
            if tried >= COMPARED && best.is_some() {
                break;
            }
            // An idea may show only at another level.
            let difficulty = if tried < 2 * COMPARED {
                self.state.level
            } else {
                self.dice.pick(&Difficulty::ALL)
            };
            let seed = self.seed();
            let parts = (drill.foresee)(drill.variant(difficulty, seed));
            let exposed: Vec<_> = parts.iter().flat_map(Part::exposes).collect();
            let gain = self.gain(topic, |id| exposed.contains(&id));
            if target.is_none_or(|id| exposed.contains(&id))
                && best.as_ref().is_none_or(|it| gain > it.gain)
            {
                let pick = Pick::Drill { drill: drill.name.into(), difficulty, seed };
                best = Some(Candidate { pick, gain, paper: None });
            }
        }
        best
    }

    fn quiz_question(
        &mut self,
        topic: &Topic,
        chapter: &str,
        part: &str,
        target: Option<&str>,
    ) -> Option<Candidate> {
        let search = topic.origin.key(target.unwrap_or_default());
        if self.state.is_spent(&topic.origin, &search, self.now) {
            return None;
        }
        for _ in 0..QUIZ_SEEDS {
            let pick = Pick::Quiz { quiz: chapter.into(), part: part.into(), seed: self.seed() };
            let Ok(paper) = self.syllabus.pose(&pick) else { break };
            let part = &paper.exercise.parts[0];
            let exposed = part.exposes();
            let is_new =
                !self.state.is_spent(&topic.origin, &fingerprint(&paper, Some(part)), self.now);
            if is_new && target.map_or(!exposed.is_empty(), |id| exposed.contains(&id)) {
                // Its full promise, since trying other questions would keep the student waiting.
                let gain = self.gain(topic, |_| true);
                return Some(Candidate { pick, gain, paper: Some(paper) });
            }
        }
        // For the same reason, a search that failed is not repeated today.
        self.state.spend(search, self.now);
        None
    }

    fn gain(&self, topic: &Topic, is_exposed: impl Fn(&str) -> bool) -> f32 {
        let exposed = topic.ideas.iter().filter(|(id, _)| is_exposed(id));
        let need: f32 =
            exposed.map(|(id, _)| self.need(self.state.ideas.get(&topic.origin.key(id)))).sum();
        let name = topic.origin.name();
        self.state.recent.iter().filter(|it| **it == name).fold(need, |need, _| need / 2.0)
    }

    /// What it is worth to test an idea now.
    fn need(&self, card: Option<&Card>) -> f32 {
        let Some(card) = card else { return 3.0 };
        // One that was held comes back after gaps that grow, within one sitting too.
        let has_rested = self.state.turn >= card.turn + u64::from(STREAK * card.streak.min(STREAK));
        match card.standing(self.now) {
            Standing::Weak => 20.0,
            Standing::Learning if card.lapses > 0 && has_rested => 10.0,
            Standing::Due => 5.0,
            Standing::Learning => 0.5,
            Standing::Mastered => 0.01 + (1.0 - card.mastery(self.now)),
        }
    }

    fn seed(&mut self) -> u64 {
        self.dice.below(100_000) as u64
    }
}
