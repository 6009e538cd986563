//! A QTI 1.2 package for Canvas and PrairieLearn: a quiz that draws one variant of each part.
//!
//! Both give credit for each tick or drop-down that happens to be right, so that a blind answer
//! would pay. A set or an order is therefore typed, and marked as a whole.

use askama::Template;
use itertools::Itertools;
use support::Result;
use support::cache::Key;
use support::text::printable;

use super::html::{Back, Blocks, Prose};
use super::{fill, text};
use crate::{Answer, Block, Cover, Paper, Part};

#[derive(Debug, Default, Template)]
#[template(path = "qti/assessment.xml")]
pub struct Bank {
    id: String,
    title: String,
    groups: Vec<Group>,
}

/// The variants of one part.
#[derive(Debug)]
struct Group {
    part: String,
    points: u32,
    /// Each one's id and XML.
    items: Vec<(String, String)>,
}

#[derive(Template)]
#[template(path = "qti/manifest.xml")]
struct Manifest<'a>(&'a Bank);

#[derive(Template)]
#[template(path = "qti/settings.xml")]
struct Settings<'a>(&'a Bank);

#[derive(Template)]
#[template(path = "qti/item.xml")]
struct Item<'a> {
    id: &'a str,
    title: String,
    part: &'a Part,
    text: String,
    feedback: String,
}

#[derive(Template)]
#[template(path = "qti/text.html")]
struct Text<'a> {
    question: &'a [Block],
    part: &'a Part,
}

impl Bank {
    pub fn new(cover: &Cover) -> Self {
        Self { title: printable(&cover.topic).into(), ..Self::default() }
    }

    /// With `solution`, the feedback that is shown afterwards has the whole worked solution.
    pub fn add(&mut self, Paper { cover, exercise }: &Paper, solution: bool) -> Result<()> {
        let mut worked = if solution { exercise.worked_solution()? } else { Vec::new() };
        // A quiz's other traces are the keys of other questions.
        let is_quiz = exercise.question.is_empty();
        for part in &exercise.parts {
            let own = |it: &mut Block| matches!(it, Block::Trace(it) if it.title == part.id);
            let worked =
                if is_quiz { worked.extract_if(.., own).collect() } else { worked.clone() };
            let text = inert(&fill(&Text { question: &exercise.question, part }));
            let feedback = inert(&(fill(&Back { part }) + &fill(&Blocks::plain(&worked))));
            let id = identifier(&Key::default().with(&part.id).with(&text).with(text::part(part)));
            // Students may see it, so it has no seed.
            let title = printable(&format!("{}, {}, {:.6}", cover.topic, part.id, &id[1..])).into();
            let xml = fill(&Item { id: &id, title, part, text, feedback });
            self.id = identifier(&Key::default().with(&self.id).with(&id));
            match self.groups.iter_mut().find(|group| group.part == part.id) {
                Some(group) if group.items.iter().any(|(known, _)| *known == id) => {}
                Some(group) => group.items.push((id, xml)),
                None => {
                    let items = vec![(id, xml)];
                    self.groups.push(Group { part: part.id.clone(), points: part.points, items });
                }
            }
        }
        Ok(())
    }

    pub fn zip(&self) -> Result<Vec<u8>> {
        support::file::zip([
            ("imsmanifest.xml".into(), fill(&Manifest(self))),
            (format!("{0}/{0}.xml", self.id), fill(self)),
            (format!("{}/assessment_meta.xml", self.id), fill(&Settings(self))),
        ])
    }

    fn points(&self) -> u32 {
        self.groups.iter().map(|group| group.points).sum()
    }
}

fn identifier(key: &Key) -> String {
    format!("g{:.32}", key.to_string())
}

/// HTML in which PrairieLearn finds no `{{` to fill in.
fn inert(html: &str) -> String {
    printable(html).replace("{{", "{\u{200b}{")
}

fn option_html(option: &crate::Choice) -> String {
    inert(&Prose(option.label()).to_string())
}

/// What is typed for each option: its name if all are short, and otherwise A to Z, AA and so on.
fn labels(part: &Part) -> Vec<String> {
    if part.option_names().all(|name| name.len() <= 2) {
        return part.option_names().map(Into::into).collect();
    }
    let letters = |at: usize| char::from(b'A' + (at % 26) as u8).to_string().repeat(at / 26 + 1);
    (0..part.options.len()).map(letters).collect()
}

/// The key as the question says to type it, and then in the other ways that Canvas is to take.
fn spellings(part: &Part) -> Vec<String> {
    let (names, all) = (part.words(&part.key), labels(part));
    let label = |name: &String| Some(all[part.option_names().position(|it| it == name)?].clone());
    let labels: Vec<_> = names.iter().filter_map(label).collect();
    let joined = [labels, names].map(|words| [",", ", ", " "].map(|between| words.join(between)));
    let typed =
        |words: &String| if words.is_empty() { "none".into() } else { printable(words).into() };
    joined.iter().flatten().map(typed).unique().collect()
}
