//! `marks.csv`, which belongs to the staff: it is read on every run, and never rewritten.

use std::collections::BTreeMap;

use grader::manifest::Item;
use support::table::{self, Row};

use crate::Student;
use crate::cells::{self, Mistakes, StaffFile, column};

/// By the students' ids.
pub(crate) type Marks = BTreeMap<String, Entry>;

/// One student's row.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Entry {
    /// By the items' ids. An empty cell is no mark.
    pub points: BTreeMap<String, f64>,
    pub comment: String,
}

/// The columns of version 1. The folder's `.state` has the version.
fn header(items: &[Item]) -> Vec<&str> {
    ["id", "name"].into_iter().chain(items.iter().map(|it| &*it.id)).chain(["comment"]).collect()
}

pub(crate) fn blank<'a>(items: &[Item], students: impl Iterator<Item = &'a Student>) -> String {
    let row = |it: &'a Student| [vec![&*it.id, &it.name], vec![""; items.len() + 1]].concat();
    table::write([header(items)].into_iter().chain(students.map(row)))
}

/// `spell` gives an id as the class has it, or says that it is nobody's.
pub(crate) fn parse(
    text: &str,
    items: &[Item],
    spell: impl Fn(&str) -> Result<String, String>,
) -> (Marks, Mistakes) {
    let (mut marks, mut mistakes, titles) = (Marks::new(), Mistakes::new(), header(items));
    let file = match StaffFile::read(text, &titles, 1) {
        Ok(file) => file,
        Err(mistakes) => return (marks, mistakes),
    };
    let table = &file.table;
    for Item { id, .. } in items {
        let count = table.header.iter().filter(|it| it.to_lowercase() == id.to_lowercase()).count();
        if count != 1 {
            mistakes.insert(1, format!("the header must have one column `{id}`, and has {count}"));
        }
    }
    let mut lines = BTreeMap::new();
    for row in &table.rows {
        let read = entry(&file, row, items).and_then(|entry| {
            // The row of somebody who has left the class does no harm while it is empty.
            if entry == Entry::default() {
                return Ok(());
            }
            let id = spell(file.cell(row, "id"))?;
            let first = *lines.entry(id.clone()).or_insert(row.line);
            match marks.insert(id, entry.clone()) {
                Some(other) if other != entry => {
                    Err(format!("it conflicts with line {first}; keep one of them"))
                }
                _ => Ok(()),
            }
        });
        if let Err(mistake) = read {
            mistakes.insert(row.line, mistake);
        }
    }
    (marks, mistakes)
}

fn entry(file: &StaffFile<'_>, row: &Row, items: &[Item]) -> Result<Entry, String> {
    let header = &file.table.header;
    let is_plural = column(header, "comment").is_none() && column(header, "comments").is_some();
    let title = if is_plural { "comments" } else { "comment" };
    file.check_for_split_number(file.cell(row, title))?;
    let comment = file.prose(row, title)?;
    if comment.contains(char::REPLACEMENT_CHARACTER) {
        return Err("its comment is not in UTF-8; Excel calls that \"CSV UTF-8\"".into());
    }
    let mut points = BTreeMap::new();
    for Item { id, points: most, .. } in items {
        let cell = file.cell(row, id);
        if cell.is_empty() {
            continue;
        }
        // In a row with a cell too many, the next item's mark may be the end of this one.
        if let Some(at) = column(header, id)
            && row.cells.len() > header.len()
            && comment.is_empty()
        {
            file.check_for_split_number(row.cell(at + 1))?;
        }
        let mark = cells::points(cell).filter(|it| (0.0..=f64::from(*most)).contains(it));
        let mark =
            mark.ok_or_else(|| format!("a mark for {id} is from 0 to {most}, not `{cell}`"))?;
        points.insert(id.clone(), mark);
    }
    Ok(Entry { points, comment })
}
