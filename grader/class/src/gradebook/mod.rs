//! Fills in the instructor's own export, since an LMS takes any other header for a new assignment.

mod sheet;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::Path;

use csv::{ByteRecord, ReaderBuilder, Terminator, WriterBuilder};
use grader::Lab;
use support::{Context, Problem, Result, text};

use self::sheet::{Sheet, number};
use crate::store::GRADEBOOK;
use crate::{Standing, Store, Student, Summary};

const LIMIT_MIB: u64 = 32;
const BOM: &[u8] = "\u{feff}".as_bytes();

#[derive(Debug)]
pub struct Gradebook {
    /// As it was saved, so that every cell but the grades is written back byte for byte.
    bytes: Vec<u8>,
    sheet: Sheet,
    /// The column that holds the download's ids.
    ids: usize,
}

/// What filling a gradebook did. The lists are of people.
#[derive(Debug, Default, PartialEq)]
pub struct Filled {
    pub column: String,
    pub points: Option<f64>,
    pub filled: usize,
    pub without_upload: Vec<String>,
    pub without_row: Vec<String>,
    pub without_grade: Vec<String>,
    pub excused: Vec<String>,
    pub replaced: Vec<String>,
}

impl Gradebook {
    /// Finds all that can be wrong with the file, so that no grading is wasted on it.
    pub fn read(
        path: &Path,
        column: Option<&str>,
        lab: &Lab,
        students: &[&Student],
    ) -> Result<Self> {
        let name = path.display().to_string();
        let file = File::open(path).or_input(format_args!("read {name}"))?;
        let mut bytes = text::read_bytes(file, &name, LIMIT_MIB)?;
        let text = text::decode(&bytes);
        if bytes.contains(&0) {
            // UTF-16, which no LMS imports.
            bytes = [BOM, text.as_bytes()].concat();
        }
        let sheet = Sheet::read(&text, &name, column, &lab.manifest)?;
        let known = Roll::new(students.iter().map(|student| student.id.as_str()));
        let matches = |column: usize| {
            sheet.people.iter().filter(|row| known.find(sheet.id(row, column)).is_some()).count()
        };
        // The last of equals is the maximum, and the LMS's own id comes first.
        let ids = sheet.id_columns.iter().copied().rev().max_by_key(|column| matches(*column));
        let ids = ids.filter(|column| matches(*column) > 0).ok_or_else(|| {
            let example = students.first().map_or("", |student| &student.id);
            Problem::input(format_args!("{name} has none of the uploads' ids, such as {example}"))
                .help("export the gradebook of this course, or Moodle's grading worksheet of this assignment")
        })?;
        Ok(Self { bytes, sheet, ids })
    }

    /// Writes the filled copy into `store`.
    pub fn fill(&self, summary: &Summary<'_>, store: &Store) -> Result<Filled> {
        let standings: Vec<_> =
            summary.rows.iter().map(|row| (&row.student, row.standing)).collect();
        let (content, filled) = self.filled(&standings)?;
        store.write(GRADEBOOK, &content).map(|()| filled)
    }

    pub fn filled(&self, standings: &[(&Student, Standing)]) -> Result<(Vec<u8>, Filled)> {
        let Self { sheet, ids, .. } = self;
        let column = sheet.header[sheet.grades].clone();
        let mut filled = Filled { column, points: sheet.points, ..Filled::default() };
        let roll = Roll::new(standings.iter().map(|(student, _)| student.id.as_str()));
        let (mut grades, mut found) = (BTreeMap::new(), BTreeSet::new());
        for row in &sheet.people {
            let (id, old) = (sheet.id(row, *ids), row.cell(sheet.grades));
            let who = Student { id: id.to_owned(), name: sheet.name(row).to_owned(), late: false }
                .title();
            let Some(index) = roll.find(id) else {
                filled.without_upload.push(who);
                continue;
            };
            found.insert(index);
            match self.grade(standings[index].1) {
                _ if old.eq_ignore_ascii_case("EX") => filled.excused.push(who),
                None => filled.without_grade.push(who),
                Some(grade) => {
                    if !matches!(old, "" | "-") && number(old) != number(&grade) {
                        filled.replaced.push(format!("{who} had {old}"));
                    }
                    filled.filled += 1;
                    grades.insert(row.cell(*ids), grade);
                }
            }
        }
        let missed = standings.iter().enumerate().filter(|(index, _)| !found.contains(index));
        filled.without_row = missed.map(|(_, (student, _))| student.title()).collect();
        Ok((self.rewrite(&grades).or_machine("fill in the gradebook")?, filled))
    }

    fn grade(&self, standing: Standing) -> Option<String> {
        let scaled = self.sheet.points.zip(standing.fraction()).map(|(points, part)| points * part);
        let grade = scaled.or(standing.score().map(f64::from))?;
        Some(format!("{grade:.2}").replace('.', if self.sheet.decimal_comma { "," } else { "." }))
    }

    /// `grades` are by the text of the id's cell.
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
        for record in reader.from_reader(&self.bytes[..]).into_byte_records() {
            let record: ByteRecord = record?;
            let mut cells: Vec<&[u8]> = record.iter().collect();
            let id = String::from_utf8_lossy(record.get(self.ids).unwrap_or_default());
            if let Some(grade) = grades.get(id.trim()) {
                cells.resize(cells.len().max(column + 1), b"");
                cells[column] = grade.as_bytes();
            }
            writer.write_record(cells)?;
        }
        writer.into_inner().map_err(|error| error.into_error().into())
    }
}

/// Finds ids again after a spreadsheet has dropped their leading zeros, or a person their capitals.
struct Roll<'a> {
    exact: BTreeMap<&'a str, usize>,
    loose: BTreeMap<String, Vec<usize>>,
}

impl<'a> Roll<'a> {
    fn new(ids: impl Iterator<Item = &'a str>) -> Self {
        let exact: BTreeMap<_, _> = ids.zip(0..).collect();
        let mut loose = BTreeMap::<_, Vec<_>>::new();
        exact
            .iter()
            .for_each(|(id, index)| loose.entry(Self::loosely(id)).or_default().push(*index));
        Self { exact, loose }
    }

    fn find(&self, id: &str) -> Option<usize> {
        let alike = || self.loose.get(&Self::loosely(id)).filter(|all| all.len() == 1)?.first();
        self.exact.get(id).or_else(alike).copied().filter(|_| !id.is_empty())
    }

    fn loosely(id: &str) -> String {
        id.trim_start_matches('0').trim_end_matches(".0").to_lowercase()
    }
}
