//! A CSV of the class's answers: a row for each student and a column for each part.

use itertools::Itertools;
use support::table::{Row, Table};
use support::{Problem, Result, text};

use super::roster::{Roster, Student, identifying_columns};
use crate::answer::fold;
use crate::{Answer, Marks, Paper, Part};

#[derive(Debug)]
pub struct Replies {
    header: Vec<String>,
    /// The rows of each student of the roster, in its order.
    rows: Vec<Vec<Row>>,
    /// A sentence for each row that is nobody's.
    pub strays: Vec<String>,
}

#[derive(Debug)]
pub struct Grade {
    pub student: Student,
    pub paper: Paper,
    pub marks: Marks,
    /// Why a part was not marked, for a person to settle.
    pub flags: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Marked,
    Missing,
    Flagged,
}

impl Grade {
    pub fn status(&self) -> Status {
        if !self.flags.is_empty() {
            Status::Flagged
        } else if self.marks.is_blank() {
            Status::Missing
        } else {
            Status::Marked
        }
    }
}

impl Replies {
    pub fn read(text: &str, roster: &Roster) -> Result<Self> {
        let table = Table::read(text, |row| row.len() > 1 && !identifying_columns(row).is_empty());
        let Table { header, rows, .. } = table.ok_or_else(|| {
            Problem::input("no column is headed `id`, `email` or `name`")
                .help("start with a header row that has `id` and the name of each part")
        })?;
        let identifying = identifying_columns(&header);
        let mut replies =
            Self { header, rows: vec![Vec::new(); roster.students.len()], strays: Vec::new() };
        for row in rows {
            let cells = || identifying.iter().map(|&column| row.cell(column));
            let owners = cells().filter_map(|cell| roster.find(cell)).dedup().collect_vec();
            let who = cells().find(|cell| !cell.is_empty()).unwrap_or_default();
            let line = row.line;
            let named = text::list(owners.iter().map(|&owner| &roster.students[owner]));
            match owners[..] {
                [owner] => replies.rows[owner].push(row),
                [] => replies.strays.push(format!("line {line}: `{who}` is not on the roster")),
                _ => replies.strays.push(format!("line {line} names {named}")),
            }
        }
        Ok(replies)
    }

    /// Marks what the student at `place` in the roster replied to `paper`.
    pub fn grade(&self, place: usize, student: &Student, paper: Paper) -> Result<Grade> {
        let (mut marks, mut flags) = (Vec::new(), Vec::new());
        for part in &paper.exercise.parts {
            let answer = self.answer(&self.rows[place], self.column(part)?, part);
            marks.push(part.mark(answer.unwrap_or_else(|flag| {
                flags.push(format!("`{}` is not marked: {flag}", part.id));
                None
            })));
        }
        Ok(Grade { student: student.clone(), paper, marks: Marks(marks), flags })
    }

    /// A form may head the column with the whole question: "eager: Which functions …". Canvas puts
    /// its own number in front of that.
    fn column(&self, part: &Part) -> Result<usize> {
        let id = fold(&part.id);
        let is_its = |&column: &usize| {
            let heading = fold(&self.header[column]);
            let numbered =
                heading.split_once(':').filter(|(it, _)| it.parse::<u64>().is_ok() && *it != id);
            let heading = numbered.map_or(&*heading, |(_, rest)| rest.trim_start());
            heading.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).next() == Some(&id)
                || heading == id
        };
        (0..self.header.len()).filter(is_its).exactly_one().map_err(|columns| {
            let found = text::count(columns.count(), "column");
            Problem::input(format!("the replies have {found} for the part `{id}`"))
                .help(format!("head exactly one column `{id}`"))
        })
    }

    fn answer(&self, rows: &[Row], column: usize, part: &Part) -> Result<Option<Answer>, String> {
        let mut found: Option<(u64, Answer)> = None;
        for row in rows {
            let line = row.line;
            if row.cells.iter().skip(self.header.len()).any(|cell| !cell.is_empty()) {
                return Err(format!(
                    "line {line} has more cells than the header; quote its answers"
                ));
            }
            let answer =
                part.read(row.cell(column)).map_err(|why| format!("line {line}: {why}"))?;
            match (&found, answer) {
                (Some((first, earlier)), Some(later)) if *earlier != later => {
                    return Err(format!("lines {first} and {line} differ; keep one"));
                }
                (None, Some(answer)) => found = Some((line, answer)),
                _ => {}
            }
        }
        Ok(found.map(|(_, answer)| answer))
    }
}
