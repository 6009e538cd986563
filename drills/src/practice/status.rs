//! What is mastered, weak and due.

use itertools::Itertools;
use serde::Serialize;
use support::style::{BAD, GOOD, HEADING, WARNING};
use support::text::{count, list};

use super::card::Standing;
use super::{Origin, State, Syllabus, Time, VERSION};
use crate::Difficulty;
use crate::render::text::paragraph;

#[derive(Debug, Serialize)]
pub struct Status {
    version: u32,
    level: Difficulty,
    questions: u64,
    /// Those of which there is evidence, the weakest first.
    pub(super) ideas: Vec<Idea>,
    untested: usize,
}

#[derive(Debug, Serialize)]
pub(super) struct Idea {
    #[serde(skip)]
    pub origin: Origin,
    drill: String,
    part: String,
    pub id: String,
    idea: String,
    mastery: f64,
    pub standing: Standing,
    due_in_days: f64,
}

impl Syllabus {
    pub fn status(&self, state: &State, now: Time) -> Status {
        let rounded = |number: f32| (f64::from(number) * 100.0).round() / 100.0;
        let (mut ideas, mut untested) = (Vec::new(), 0);
        for topic in &self.topics {
            for (id, wording) in &topic.ideas {
                let Some(card) = state.ideas.get(&topic.origin.key(id)) else {
                    untested += 1;
                    continue;
                };
                let idea = Idea {
                    origin: topic.origin.clone(),
                    drill: topic.origin.drill.clone(),
                    part: card.part.clone(),
                    id: id.clone(),
                    idea: wording.clone(),
                    mastery: rounded(card.mastery(now)),
                    standing: card.standing(now),
                    due_in_days: rounded(card.days_until_due(now).max(0.0)),
                };
                ideas.push((card.turn, idea));
            }
        }
        // Equally weak ones take turns.
        ideas.sort_by_key(|(turn, idea)| {
            ((idea.mastery * 100.0).round() as u32, idea.standing, *turn)
        });
        let ideas = ideas.into_iter().map(|(_, idea)| idea).collect();
        Status { version: VERSION, level: state.level, questions: state.turn, ideas, untested }
    }
}

impl Status {
    pub fn text(&self) -> String {
        let questions = count(self.questions as usize, "question");
        let mut shown = format!("{HEADING}Level: {}{HEADING:#}, after {questions}\n", self.level);
        shown += &self.weak();
        let groups = [
            (Standing::Due, WARNING, "Due for review"),
            (Standing::Learning, HEADING, "Not yet mastered"),
            (Standing::Mastered, GOOD, "Mastered"),
        ];
        for (standing, style, heading) in groups {
            let ideas = self.that_are(standing).sorted_by_key(|idea| &idea.drill).collect_vec();
            if !ideas.is_empty() {
                shown += &format!("\n{style}{heading}{style:#}\n");
            }
            for alike in ideas.chunk_by(|a, b| a.drill == b.drill) {
                let ids = alike.iter().map(|idea| &idea.id).join(", ");
                shown += &paragraph("  ", &format!("{}:", alike[0].drill), &ids);
            }
        }
        shown + "\n" + &self.totals()
    }

    pub fn summary(&self) -> String {
        self.weak() + "\n" + &self.totals()
    }

    fn weak(&self) -> String {
        let line = |Idea { drill, part, idea, .. }: &Idea| match idea.as_str() {
            "" => paragraph("  ", "-", &format!("{drill}, {part}: a wrong answer")),
            _ => paragraph("  ", "-", &format!("{drill}, {part}: the idea that {idea}")),
        };
        match self.that_are(Standing::Weak).map(line).collect::<String>() {
            lines if lines.is_empty() => lines,
            lines => format!("\n{BAD}Weak: what led you astray{BAD:#}\n{lines}"),
        }
    }

    fn totals(&self) -> String {
        let that_are = |standing| self.that_are(standing).count();
        let counts = [
            (that_are(Standing::Mastered), "mastered"),
            (that_are(Standing::Learning), "under way"),
            (that_are(Standing::Due), "due"),
            (that_are(Standing::Weak), "weak"),
            (self.untested, "untested"),
        ];
        let counts = counts.iter().filter(|(number, _)| *number > 0);
        let counts = list(counts.map(|(number, name)| format!("{number} {name}")));
        let mut totals = format!("Ideas: {counts}.");
        let soonest = self.ideas.iter().map(|idea| idea.due_in_days).min_by(f64::total_cmp);
        if let Some(days) = soonest.filter(|days| *days > 0.0 && that_are(Standing::Weak) == 0) {
            let days = count(days.ceil() as usize, "day");
            totals += &format!(" The next review is due within {days}.");
        }
        paragraph("", "", &totals)
    }

    fn that_are(&self, standing: Standing) -> impl Iterator<Item = &Idea> {
        self.ideas.iter().filter(move |idea| idea.standing == standing)
    }
}
