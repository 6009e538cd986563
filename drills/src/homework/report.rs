//! What the instructor learns from marking: each student's score, and what the class got wrong.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;
use support::style::{FAINT, HEADING, WARNING};
use support::text::{count, one_line};
use support::{Problem, Result, table};

use super::{Grade, Status};
use crate::render::json::{self, Header, Marked};
use crate::render::text::{self, paragraph};
use crate::{Cover, Misconception};

#[derive(Debug)]
pub struct MarkSheet {
    pub cover: Cover,
    pub grades: Vec<Grade>,
    pub strays: Vec<String>,
}

/// How many students gave the answer that one wrong idea leads to.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Tally<'a> {
    pub part: &'a str,
    pub id: &'a str,
    pub idea: &'a str,
    pub count: usize,
}

impl MarkSheet {
    /// The commonest first. An answer that fits several ideas counts for the one that it was told.
    pub fn misconceptions(&self) -> Vec<Tally<'_>> {
        let mut tallies = BTreeMap::new();
        for grade in &self.grades {
            for (part, mark) in grade.paper.exercise.parts.iter().zip(&grade.marks.0) {
                if let Some(Misconception { id, idea, .. }) = mark.misconceptions.first() {
                    let new = Tally { part: &part.id, id, idea, count: 0 };
                    tallies.entry((&part.id, id)).or_insert(new).count += 1;
                }
            }
        }
        tallies.into_values().sorted_by_key(|tally| Reverse(tally.count)).collect()
    }

    /// Marked against another secret or level, nearly every reply names things that its question
    /// lacks. That is the instructor's slip, and must not become the class's grades.
    pub fn check_questions_match(&self) -> Result<()> {
        let replied = self.grades.iter().filter(|grade| grade.status() != Status::Missing).count();
        let unread = |grade: &&Grade| !grade.flags.is_empty() && grade.marks.is_blank();
        let unread: Vec<&Grade> = self.grades.iter().filter(unread).collect();
        if unread.len() < 2 || unread.len() * 10 < replied * 8 {
            return Ok(());
        }
        let (count, example) = (unread.len(), &unread[0].flags[0]);
        let cause = format!("{count} of {replied} replies do not fit their questions; {example}");
        Err(Problem::input(cause)
            .help("use the same drill or quiz, `--seed` and `--difficulty` as for the worksheets"))
    }

    pub fn text(&self) -> String {
        let mut shown = format!("{HEADING}{}{HEADING:#}\n\n", self.cover.title());
        for grade in &self.grades {
            let status = grade.status();
            let style = if status == Status::Flagged { WARNING } else { FAINT };
            let score = format!("{}/{}", grade.marks.score(), grade.marks.max_score());
            let student = one_line(&grade.student.to_string());
            shown += &format!("{score:>7}  {style}{status:<7}{style:#}  {student}\n");
            shown.extend(grade.flags.iter().map(|flag| paragraph(&" ".repeat(9), "-", flag)));
        }
        let warning = format!("{WARNING}not marked:{WARNING:#}");
        shown.extend(self.strays.iter().map(|stray| paragraph("", &warning, stray)));
        shown += &format!("\n{}\n", self.summary());
        let tallies = self.misconceptions();
        if !tallies.is_empty() {
            shown += &format!("\n{HEADING}Misconceptions{HEADING:#}\n");
        }
        let line =
            |Tally { part, idea, count, .. }| paragraph("", &format!("{count:>7}  {part}:"), idea);
        shown.extend(tallies.into_iter().map(line));
        shown
    }

    fn summary(&self) -> String {
        let with = |status| self.grades.iter().filter(|grade| grade.status() == status).count();
        let counts = [Status::Marked, Status::Flagged, Status::Missing]
            .map(|status| format!("{} {status}", with(status)));
        let perfect = self.grades.iter().filter(|grade| grade.marks.all_right()).count();
        let class = count(self.grades.len(), "student");
        format!("{class}: {}. {perfect} with full marks.", counts.join(", "))
    }

    pub fn json(&self) -> String {
        #[derive(Serialize)]
        struct Class<'a> {
            #[serde(flatten)]
            header: Header<'a>,
            students: Vec<Entry<'a>>,
            misconceptions: Vec<Tally<'a>>,
            unmatched: &'a [String],
        }
        json::pretty(&Class {
            header: Header::of(&self.cover),
            students: self.grades.iter().map(Entry::of).collect(),
            misconceptions: self.misconceptions(),
            unmatched: &self.strays,
        })
    }

    pub fn csv(&self) -> String {
        let header = ["id", "name", "score", "max_score", "status", "flags"].map(String::from);
        let row = |grade: &Grade| {
            let Grade { student, marks, flags, .. } = grade;
            let (score, most) = (marks.score().to_string(), marks.max_score().to_string());
            let status = grade.status().to_string();
            [student.id.clone(), student.name.clone(), score, most, status, flags.join("; ")]
        };
        table::write([header].into_iter().chain(self.grades.iter().map(row)))
    }
}

impl Grade {
    /// What the student gets back: their paper, their marks and the reasons.
    pub fn feedback(&self) -> String {
        let flags: String = self.flags.iter().map(|flag| paragraph("", "-", flag)).collect();
        let marks = text::marks(&self.paper.exercise, &self.marks);
        format!("{}\n{marks}{flags}", text::worksheet(&self.paper))
    }
}

#[derive(Serialize)]
struct Entry<'a> {
    id: &'a str,
    name: &'a str,
    status: String,
    flags: &'a [String],
    #[serde(flatten)]
    marks: Marked<'a>,
}

impl<'a> Entry<'a> {
    fn of(grade: &'a Grade) -> Self {
        let Grade { student, paper, marks, flags } = grade;
        let marks = Marked::new(&paper.exercise.parts, marks);
        let status = grade.status().to_string();
        Self { id: &student.id, name: &student.name, status, flags, marks }
    }
}
