//! Fills in the instructor's own export, since an LMS takes any other header for a new assignment.

mod people;
mod sheet;

use std::collections::BTreeMap;
use std::path::Path;

use csv::{ByteRecord, ReaderBuilder, Terminator, WriterBuilder};
use grader::Lab;
use support::table::{Row, number};
use support::{Context, Result, text};

use self::sheet::{Lms, Sheet};
use crate::reckoning::Mark;
use crate::student::{Person, Student};

const LIMIT_MIB: u64 = 32;
/// Only Canvas can import it.
const EXCUSED: &str = "EX";
const BOM: &[u8] = "\u{feff}".as_bytes();

#[derive(Debug)]
pub struct Gradebook {
    /// What messages call it.
    name: String,
    /// As it was saved, so that the cells that are kept are written back byte for byte.
    pub(crate) bytes: Vec<u8>,
    sheet: Sheet,
    /// The column that holds the download's ids.
    ids: usize,
}

/// What filling a gradebook did. The lists are of people.
#[derive(Debug, Default, PartialEq)]
pub struct Filled {
    pub column: String,
    pub points: Option<f64>,
    /// Whether nothing could be filled in for want of those.
    pub lacks_points: bool,
    pub filled: usize,
    pub without_upload: Vec<String>,
    pub without_row: Vec<String>,
    pub without_grade: Vec<String>,
    pub excused: Vec<String>,
    pub capped: Vec<String>,
    pub replaced: Vec<String>,
}

impl Gradebook {
    pub fn of_lab(path: &Path, column: Option<&str>, lab: &Lab) -> Result<Self> {
        let numbers = lab.manifest.aliases.iter().chain([&lab.manifest.id]);
        Self::open(path, column, &Vec::from_iter(numbers.map(|it| format!("lab {it}"))))
    }

    /// With no `column`, takes the only assignment, or the one that mentions any of `titles`.
    pub fn open(path: &Path, column: Option<&str>, titles: &[String]) -> Result<Self> {
        let name = path.display().to_string();
        let mut bytes = text::read_file(path, LIMIT_MIB)?;
        let text = text::decode(&bytes);
        if bytes.contains(&0) {
            // UTF-16, which no LMS imports.
            bytes = [BOM, text.as_bytes()].concat();
        }
        let sheet = Sheet::read(&text, &name, column, titles)?;
        Ok(Self { name, bytes, ids: sheet.id_columns[0], sheet })
    }

    pub(crate) fn column(&self) -> &str {
        &self.sheet.header[self.sheet.grades]
    }

    /// The filled copy. Those with no mark at all are passed over in silence.
    pub fn filled(&self, marks: &[(&Student, Option<Mark>)]) -> Result<(Vec<u8>, Filled)> {
        let Self { sheet, ids, .. } = self;
        let mut filled = Filled {
            column: self.column().into(),
            points: sheet.points,
            lacks_points: self.lacks_points(),
            ..Filled::default()
        };
        let by_id: BTreeMap<_, _> = marks.iter().map(|(it, mark)| (&*it.id, *mark)).collect();
        let owners = sheet.owners(*ids, &Vec::from_iter(by_id.keys().copied()));
        let mut grades = BTreeMap::new();
        for (row, owner) in sheet.people.iter().zip(&owners) {
            let (Person { id, name, .. }, old) = (sheet.person(row, *ids), row.cell(sheet.grades));
            let who = Student::new(&id, &name).title();
            let Some(owner) = owner else {
                filled.without_upload.push(who);
                continue;
            };
            let Some(mark) = by_id[owner] else { continue };
            match (mark, self.cell(mark)) {
                _ if old.eq_ignore_ascii_case(EXCUSED) => filled.excused.push(who),
                (Mark::Excused, None) => filled.excused.push(who),
                (Mark::Points { .. }, None) => {}
                (_, None) => filled.without_grade.push(who),
                (_, Some(grade)) => {
                    if self.is_capped(mark) {
                        filled.capped.push(who.clone());
                    }
                    if !matches!(old, "" | "-") && number(old) != number(&grade) {
                        filled.replaced.push(format!("{who} had {old}"));
                    }
                    filled.filled += 1;
                    grades.insert(row.cell(*ids), grade);
                }
            }
        }
        let missed =
            marks.iter().filter(|(it, mark)| mark.is_some() && !owners.contains(&Some(&it.id)));
        filled.without_row = missed.map(|(student, _)| student.title()).collect();
        Ok((self.rewrite(&grades).or_machine("fill in the gradebook")?, filled))
    }

    /// An LMS's column has a maximum, even where its export leaves that out.
    fn lacks_points(&self) -> bool {
        self.sheet.points.is_none() && self.sheet.lms != Lms::Other
    }

    /// Moodle's import passes over a grade that is above the maximum.
    fn is_capped(&self, mark: Mark) -> bool {
        matches!(self.sheet.lms, Lms::Moodle { .. })
            && matches!(mark, Mark::Points { points, of } if points > f64::from(of))
    }

    fn cell(&self, mark: Mark) -> Option<String> {
        let grade = match mark {
            Mark::Points { .. } if self.lacks_points() => return None,
            _ if self.is_capped(mark) => self.sheet.points?,
            Mark::Points { points, of } => {
                self.sheet.points.map_or(points, |scale| scale * points / f64::from(of.max(1)))
            }
            Mark::Excused if matches!(self.sheet.lms, Lms::Canvas { .. }) => {
                return Some(EXCUSED.into());
            }
            _ => return None,
        };
        Some(format!("{grade:.2}").replace('.', if self.sheet.decimal_comma { "," } else { "." }))
    }

    /// `grades` are by the text of the id's cell. The copy has nothing else for an import to write.
    fn rewrite(&self, grades: &BTreeMap<&str, String>) -> csv::Result<Vec<u8>> {
        let (separator, column) = (self.sheet.separator, self.sheet.grades);
        let is_crlf = self.bytes.windows(2).any(|pair| pair == b"\r\n");
        let start = if self.bytes.starts_with(BOM) { BOM.to_vec() } else { Vec::new() };
        let mut writer = WriterBuilder::new()
            .delimiter(separator)
            .terminator(if is_crlf { Terminator::CRLF } else { Terminator::Any(b'\n') })
            .flexible(true)
            .from_writer(start);
        let mut reader = ReaderBuilder::new();
        reader.delimiter(separator).has_headers(false).flexible(true);
        let (kept, mut is_among_people) = (self.sheet.harmless_columns(self.ids), false);
        let first = self.sheet.people.first();
        for record in reader.from_reader(&self.bytes[..]).into_byte_records() {
            let record: ByteRecord = record?;
            let text = |column| String::from_utf8_lossy(record.get(column).unwrap_or_default());
            let is_like = |row: &Row, column| text(column).trim() == row.cell(column);
            is_among_people |= first.is_some_and(|row| {
                is_like(row, self.ids) && is_like(row, self.sheet.id_columns[0])
            });
            let mut cells: Vec<&[u8]> = record.iter().collect();
            if is_among_people {
                let grade = grades.get(text(self.ids).trim());
                // Only Moodle passes over an empty cell. Canvas takes it for a grade to be erased.
                if grade.is_none() && !matches!(self.sheet.lms, Lms::Moodle { .. }) {
                    continue;
                }
                cells.resize(cells.len().max(column + 1), b"");
                cells[column] = grade.map_or(b"", String::as_bytes);
            }
            writer.write_record(kept.iter().filter_map(|column| cells.get(*column)))?;
        }
        writer.into_inner().map_err(|error| error.into_error().into())
    }
}
