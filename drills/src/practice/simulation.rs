//! Simulated students, who answer by the drills' wrong solvers. They say nothing about people.

use std::collections::BTreeSet;
use std::time::Duration;

use support::dice::Dice;

use super::card::Standing;
use super::choose::Chooser;
use super::*;
use crate::{Marks, Variant};

const STUDENTS: u64 = 200;

fn syllabus() -> Syllabus {
    let unused = Worker { program: "none".into(), arguments: Vec::new(), timeout: Duration::ZERO };
    Syllabus::new(Vec::new(), unused).0
}

/// Holds ideas, by their keys. Where several bear on a part, the first gives the answer.
#[derive(Clone)]
struct Student(BTreeSet<String>);

impl Student {
    fn random(syllabus: &Syllabus, dice: &mut Dice) -> Self {
        let keys =
            |topic: &Topic| Vec::from_iter(topic.ideas.iter().map(|(id, _)| topic.origin.key(id)));
        let mut all: Vec<_> = syllabus.topics.iter().flat_map(keys).collect();
        dice.shuffle(&mut all);
        Self(all.into_iter().take(1 + dice.below(2)).collect())
    }

    /// If the student `learns`, the feedback rids them of the ideas that led to their answers.
    fn sit(&mut self, paper: &Paper, learns: bool) -> Marks {
        let mut exposed = BTreeSet::new();
        let mark = |part: &Part| {
            let key = |id| Origin::of(&paper.cover, part).key(id);
            let held = part.exposes().into_iter().find(|id| self.0.contains(&key(id)));
            exposed.extend(held.map(key));
            let idea = part.misconceptions.iter().find(|idea| Some(&*idea.id) == held);
            part.mark(Some(idea.map_or(&part.key, |idea| &idea.answer).clone()))
        };
        let marks = Marks(paper.exercise.parts.iter().map(mark).collect());
        self.0.retain(|idea| !learns || !exposed.contains(idea));
        marks
    }
}

/// The model's paper, which each drill's own tests hold to the real JITs.
fn foreseen(variant: Variant) -> Paper {
    let parts = (variant.drill.foresee)(variant);
    let question = vec![Block::prose(variant.arguments())];
    Paper {
        cover: variant.series().cover,
        exercise: Exercise { question, parts, ..Exercise::default() },
    }
}

/// One question. Fails if an idea that the student holds is then reported as mastered.
fn practise(
    syllabus: &Syllabus,
    state: &mut State,
    student: &mut Student,
    learns: bool,
    seed: u64,
    now: Time,
) -> Paper {
    let pick = Chooser::new(syllabus, state, seed, now).next(|_| true).unwrap().pick;
    let Pick::Drill { drill, difficulty, seed } = pick else { panic!("there is no quiz") };
    let paper = foreseen(Drill::find(&drill).unwrap().variant(difficulty, seed));
    for (part, mark) in paper.exercise.parts.iter().zip(student.sit(&paper, learns).0) {
        state.witness(&paper, part, Some(&mark), now);
    }
    for idea in syllabus.status(state, now).ideas {
        assert!(
            idea.standing != Standing::Mastered || !student.0.contains(&idea.origin.key(&idea.id))
        );
    }
    paper
}

/// How many times `ask` must be called until the student holds no idea.
fn questions_needed(mut student: Student, mut ask: impl FnMut(&mut Student)) -> usize {
    (1..1000)
        .find(|_| {
            ask(&mut student);
            student.0.is_empty()
        })
        .expect("every idea can be exposed")
}

#[test]
fn practice_exposes_every_idea_in_half_as_many_questions_as_random_drills() {
    let (syllabus, mut practised, mut random) = (syllabus(), Vec::new(), Vec::new());
    for number in 0..STUDENTS {
        let (mut dice, mut state) = (Dice::new("student", number), State::default());
        let student = Student::random(&syllabus, &mut dice);
        practised.push(questions_needed(student.clone(), |student| {
            practise(&syllabus, &mut state, student, true, dice.below(1 << 30) as u64, 0);
        }));
        random.push(questions_needed(student, |student| {
            let (drill, level) = (dice.pick(DRILLS), dice.pick(&Difficulty::ALL));
            student.sit(&foreseen(drill.variant(level, dice.below(100_000) as u64)), true);
        }));
    }
    let [practised, random] =
        [("practice", practised), ("random drills", random)].map(|(way, all)| {
            let mean = all.iter().sum::<usize>() as f64 / all.len() as f64;
            println!(
                "{way}: {mean:.1} questions on average, {} at most",
                all.iter().max().unwrap()
            );
            mean
        });
    assert!(practised <= random / 2.0);
}

#[test]
fn an_idea_that_is_never_dropped_is_the_weakest_and_is_always_asked_about() {
    let syllabus = syllabus();
    for number in 0..10 {
        let mut student = Student::random(&syllabus, &mut Dice::new("stubborn", number));
        let mut state = State::default();
        for turn in 0..20 {
            let status = syllabus.status(&state, 0);
            let paper =
                practise(&syllabus, &mut state, &mut student, false, 100 * number + turn, 0);
            if let Some(weakest) =
                status.ideas.first().filter(|idea| idea.standing == Standing::Weak)
            {
                assert!(
                    paper.exercise.parts.iter().any(|part| part.exposes().contains(&&*weakest.id))
                );
            }
        }
        let weak = syllabus
            .status(&state, 0)
            .ideas
            .into_iter()
            .take_while(|it| it.standing == Standing::Weak);
        assert!(weak.into_iter().any(|idea| student.0.contains(&idea.origin.key(&idea.id))));
    }
}

#[test]
fn right_answers_raise_the_level_and_each_review_is_followed_by_a_longer_gap() {
    let (syllabus, mut state, mut student) =
        (syllabus(), State::default(), Student(BTreeSet::new()));
    let (mut now, mut gaps) = (0, Vec::new());
    for sitting in 0..4 {
        let is_done = |state: &State| {
            let ideas = syllabus.status(state, now).ideas;
            ideas.len() == 37 && ideas.iter().all(|idea| idea.standing == Standing::Mastered)
        };
        assert!(!is_done(&state));
        (0..40)
            .find(|turn| {
                practise(&syllabus, &mut state, &mut student, true, 100 * sitting + turn, now);
                is_done(&state)
            })
            .unwrap();
        let days = state.ideas.values().map(|card| card.days_until_due(now)).fold(0.0, f32::max);
        gaps.push(days);
        now += DAY * (days as Time + 1);
    }
    assert_eq!(state.level, Difficulty::Hard);
    assert!(gaps.is_sorted_by(|earlier, later| 2.0 * earlier < *later), "{gaps:?}");
}

#[test]
fn only_a_first_answer_without_help_is_evidence() {
    let paper = foreseen(DRILLS[0].variant(Difficulty::Medium, 2));
    let [eager, lazy] = &paper.exercise.parts[..] else { panic!("it has two parts") };
    let (mut state, right) = (State::default(), |part: &Part| part.mark(Some(part.key.clone())));
    state.witness(&paper, eager, None, 0);
    assert!(!state.witness(&paper, eager, Some(&right(eager)), 0) && state.ideas.is_empty());
    assert!(state.witness(
        &paper,
        lazy,
        Some(&lazy.mark(Some(lazy.misconceptions[0].answer.clone()))),
        0
    ));
    let before = state.ideas.clone();
    assert!(!state.witness(&paper, lazy, Some(&right(lazy)), 30 * DAY));
    assert_eq!(state.ideas, before);
    assert_eq!(Vec::from_iter(before.keys()), ["jit-compile-set/source-order"]);
}
