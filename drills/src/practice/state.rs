//! All that is remembered of a student, and what counts as evidence.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use support::cache::Key;

use super::card::Card;
use super::{DAY, Origin, Pick, Time};
use crate::{Difficulty, Mark, Paper, Part};

pub const VERSION: u32 = 1;

/// Older ones are forgotten, which keeps the state small.
const MOST_SPENT: usize = 1000;

/// A quiz has few variants, so one that is asked again after this long counts again.
const QUIZ_REST: Time = DAY * 5 / 6;

/// What a whole question moves [`State::form`] by. Each drill's number of parts divides it.
const QUESTION: i32 = 60;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct State {
    version: u32,
    pub(super) level: Difficulty,
    /// Right answers less wrong ones since the level last moved.
    form: i32,
    /// How many questions have given evidence, and the last one's fingerprint.
    pub(super) turn: u64,
    last: String,
    /// The topics that were picked last, the latest at the end.
    pub(super) recent: Vec<String>,
    pub(super) pending: Option<Pick>,
    pub(super) exam: Vec<Pick>,
    pub(super) ideas: BTreeMap<String, Card>,
    /// When each part was answered or helped with, by its fingerprint.
    spent: BTreeMap<String, Time>,
}

impl Default for State {
    fn default() -> Self {
        Self {
            version: VERSION,
            level: Difficulty::default(),
            form: 0,
            turn: 0,
            last: String::new(),
            recent: Vec::new(),
            pending: None,
            exam: Vec::new(),
            ideas: BTreeMap::new(),
            spent: BTreeMap::new(),
        }
    }
}

impl State {
    /// Takes note of an answer to `part`, or with `None` of help with it. Only an answer that comes
    /// before any other and before any help is evidence. Returns whether this one is.
    pub fn witness(&mut self, paper: &Paper, part: &Part, mark: Option<&Mark>, now: Time) -> bool {
        let (origin, own) = (Origin::of(&paper.cover, part), fingerprint(paper, Some(part)));
        let is_first = !self.is_spent(&origin, &own, now);
        self.spend(own.clone(), now);
        let Some(mark) = mark.filter(|_| is_first && paper.exercise.disagreement.is_none()) else {
            return false;
        };
        let question = match origin.question {
            Some(_) => format!("{own}@{now}"),
            None => fingerprint(paper, None),
        };
        if self.last != question {
            (self.turn, self.last) = (self.turn + 1, question);
        }
        for id in part.exposes() {
            self.weigh(&origin, id, part, mark, now);
        }
        self.move_level(paper, mark.right);
        true
    }

    fn weigh(&mut self, origin: &Origin, id: &str, part: &Part, mark: &Mark, now: Time) {
        let is_held = mark.misconceptions.iter().any(|idea| idea.id == id)
            || (part.misconceptions.is_empty() && !mark.right);
        let known = self.ideas.get(&origin.key(id));
        // An idea gains from a question once, and not after that question has counted against it.
        let is_fresh = known.is_none_or(|card| card.question != self.last);
        let mut card = known.cloned().unwrap_or_default();
        match (mark.right, is_held) {
            (true, _) if is_fresh => card.review(true, now),
            (false, true) if is_fresh || !card.is_held => card.review(false, now),
            // No one idea explains the answer, so any that it could expose may have a part in it.
            (false, false) if known.is_some() && mark.misconceptions.is_empty() => {
                card.streak = card.streak.saturating_sub(1);
            }
            _ => return,
        }
        (card.part, card.question, card.turn) = (part.id.clone(), self.last.clone(), self.turn);
        self.ideas.insert(origin.key(id), card);
    }

    /// A question's worth of right answers raises the level, and as many wrong ones lower it.
    fn move_level(&mut self, paper: &Paper, is_right: bool) {
        let asked = paper.cover.facts.get("difficulty").map(Difficulty::deserialize);
        let (own, share) = (self.level as usize, QUESTION / paper.exercise.parts.len() as i32);
        self.form += match asked {
            Some(Ok(asked)) if is_right && asked as usize >= own => share,
            Some(Ok(asked)) if !is_right && asked as usize <= own => -share,
            _ => 0,
        };
        if self.form.abs() >= QUESTION {
            let moved = own.saturating_add_signed(self.form.signum() as isize);
            (self.level, self.form) = (*Difficulty::ALL.get(moved).unwrap_or(&self.level), 0);
        }
    }

    pub(super) fn is_spent(&self, origin: &Origin, fingerprint: &str, now: Time) -> bool {
        let still =
            |then: &Time| origin.question.is_none() || now.saturating_sub(*then) < QUIZ_REST;
        self.spent.get(fingerprint).is_some_and(still)
    }

    pub(super) fn spend(&mut self, fingerprint: String, now: Time) {
        if self.spent.len() >= MOST_SPENT
            && let Some((oldest, _)) = self.spent.iter().min_by_key(|(_, then)| **then)
        {
            self.spent.remove(&oldest.clone());
        }
        self.spent.insert(fingerprint, now);
    }
}

/// Of what is asked, whichever seed led to it.
pub(super) fn fingerprint(paper: &Paper, part: Option<&Part>) -> String {
    let asked = part.map(|it| (&it.id, &it.context, &it.prompt, Vec::from_iter(it.option_names())));
    let key = Key::default().with(format!("{:?}{asked:?}", paper.exercise.question));
    format!("{:.12}", key.to_string())
}
