//! Where the ids, the grades and the points are in Canvas's gradebook and Moodle's worksheet.

use std::collections::BTreeMap;

use support::table::{Row, Table, number};
use support::text::list;
use support::{Problem, Result};

use crate::cells::column as position;
use crate::roll::Roll;
use crate::student::Person;
use crate::time;

/// Canvas's gradebook has these whatever else it has.
const CANVAS_ID: &str = "ID";
const CANVAS_PEOPLE: [&str; 6] =
    [CANVAS_ID, "SIS User ID", "SIS Login ID", "Integration ID", "Student", "LastName"];
/// Canvas's import reads no grade or note from these.
const CANVAS_OTHERS: [&str; 3] = ["FirstName", "Root Account", "Section"];
/// Moodle's worksheet has more than this, and a title above a header has fewer.
const FEWEST_COLUMNS: usize = 3;

#[derive(Debug)]
pub(super) struct Sheet {
    pub separator: u8,
    pub header: Vec<String>,
    pub people: Vec<Row>,
    /// The columns that may hold the download's ids, the likeliest first.
    pub id_columns: Vec<usize>,
    pub grades: usize,
    pub points: Option<f64>,
    pub decimal_comma: bool,
    pub lms: Lms,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Lms {
    Canvas {
        names: usize,
    },
    /// Its headers are translated, so it is known by its shape.
    Moodle {
        identifiers: usize,
    },
    Other,
}

impl Sheet {
    /// `name` is what messages call the file. An assignment may go by any of `titles`.
    pub(super) fn read(
        text: &str,
        name: &str,
        wanted: Option<&str>,
        titles: &[String],
    ) -> Result<Self> {
        let Table { separator, header, rows: mut people } = table(text, name)?;
        let lms = Lms::of(&header, &people);
        let points_row = take_points_row(&header, &mut people);
        let maximum =
            maximum_column(&header, &people).filter(|_| matches!(lms, Lms::Moodle { .. }));

        let grades = match (wanted, lms) {
            (Some(wanted), _) => named(&header, wanted),
            (None, Lms::Moodle { .. }) => {
                position(&header, "Grade").or_else(|| before(maximum?, &people))
            }
            (None, _) => assignment_for(&header, titles),
        };
        let id_columns = grades.map(|grades| lms.id_columns(&header, grades)).unwrap_or_default();
        let grades = grades.filter(|grades| !id_columns.is_empty() && !id_columns.contains(grades));
        let grades = grades.ok_or_else(|| no_column(&header, name, wanted))?;
        if matches!(lms, Lms::Moodle { .. }) && has_a_scale(&header, &people, grades) {
            let cause = format!("{name} is graded on a scale, not in points");
            let help = "set the assignment's grade type to Point, and download the worksheet again";
            return Err(Problem::input(cause).help(help));
        }

        let maxima = people.iter().filter_map(|row| Some(row.cell(maximum?)));
        let written =
            points_row.iter().map(|row| row.cell(grades)).chain(maxima).find(|it| !it.is_empty());
        let points = written.map(|cell| points(cell, &header[grades], name)).transpose()?;
        let has_comma = |cell: &String| cell.contains(',') && number(cell).is_some();
        let decimal_comma = !written.is_some_and(|cell| cell.contains('.'))
            && points_row.iter().chain(&people).any(|row| row.cells.iter().any(has_comma));
        Ok(Self { separator, header, people, id_columns, grades, points, decimal_comma, lms })
    }

    /// The grades, the `ids`, and the columns from which an import writes nothing.
    pub(super) fn harmless_columns(&self, ids: usize) -> Vec<usize> {
        let all =
            |column, test: fn(&str) -> bool| self.people.iter().all(|row| test(row.cell(column)));
        let columns = 0..self.header.len();
        // Moodle's comments follow its last column of times, in any language.
        let is_time = |cell: &str| cell == "-" || time::has_clock(cell);
        let last_time = columns.clone().rfind(|it| *it > self.grades && all(*it, is_time));
        let is_harmless = |column: usize| match (self.lms, &*self.header[column]) {
            (Lms::Canvas { .. }, title) => {
                CANVAS_PEOPLE.iter().chain(&CANVAS_OTHERS).any(|it| it.eq_ignore_ascii_case(title))
            }
            (Lms::Moodle { .. }, title) => {
                title != "Feedback comments" && last_time.is_none_or(|last| column <= last)
            }
            (Lms::Other, _) => all(column, |cell| !cell.is_empty() && number(cell).is_none()),
        };
        columns.filter(|it| [ids, self.grades].contains(it) || is_harmless(*it)).collect()
    }

    fn id<'a>(&self, row: &'a Row, column: usize) -> &'a str {
        let cell = row.cell(column);
        let is_participant = self.lms == Lms::Moodle { identifiers: column };
        participant(cell).filter(|_| is_participant).unwrap_or(cell)
    }

    /// The same for two rows only if they are one person's.
    fn identity<'a>(&self, row: &'a Row) -> &'a [String] {
        let own = self.id_columns[0];
        row.cells.get(own..=own).filter(|_| self.lms != Lms::Other).unwrap_or(&row.cells)
    }

    /// For each row, the one of `ids` that `column` gives it. What two people share is nobody's.
    pub(super) fn owners<'a>(&self, column: usize, ids: &[&'a str]) -> Vec<Option<&'a str>> {
        let mut identities = BTreeMap::new();
        for row in &self.people {
            let identity = Some(self.identity(row));
            let known = identities.entry(self.id(row, column)).or_insert(identity);
            *known = known.filter(|_| *known == identity);
        }
        let (cells, ids) = (Roll::new(identities.keys().copied()), Roll::new(ids.iter().copied()));
        let owner = |cell| identities[cell].and_then(|_| cells.partner(cell, &ids));
        self.people.iter().map(|row| owner(self.id(row, column))).collect()
    }

    /// With the id that `column` gives.
    pub(super) fn person(&self, row: &Row, column: usize) -> Person {
        let titled = |title| Some(row.cell(position(&self.header, title)?).to_owned());
        let person = Person { id: self.id(row, column).into(), ..Person::default() };
        let identifiers = match self.lms {
            Lms::Canvas { names } => return Person { name: row.cell(names).into(), ..person },
            Lms::Other => return Person { name: titled("Name").unwrap_or_default(), ..person },
            Lms::Moodle { identifiers } => identifiers,
        };
        // Under blind marking there are no names, and the status comes next.
        let is_named =
            |next: &usize| *next < self.grades && !self.header[*next].starts_with("Stat");
        let names = Some(identifiers + 1).filter(is_named);
        let group = titled("Group");
        let others = (identifiers + 2..self.grades).map(|column| row.cell(column).to_owned());
        let groups = group.clone().map_or_else(|| others.collect(), |it| vec![it]);
        let status = titled("Status").unwrap_or_default();
        let extension =
            status.split(" - ").find_map(|it| it.split_once("Extension granted until:"));
        let extension =
            extension.map(|(_, until)| until.trim_end_matches([' ', '-']).trim().to_owned());
        let mut dates =
            (identifiers..self.grades).map(|it| row.cell(it)).filter(|it| time::has_clock(it));
        let is_english = position(&self.header, "Identifier").is_some();
        let is_given = |cell: &String| !matches!(&**cell, "" | "-");
        Person {
            name: names.map_or("", |column| row.cell(column)).into(),
            participant: participant(row.cell(identifiers)).map(str::to_owned),
            is_in_a_team: group.as_ref().is_some_and(|it| !it.is_empty()),
            groups: groups.into_iter().filter(|it| !it.is_empty()).collect(),
            submitted: titled("Last modified (submission)").filter(is_given),
            deadlines: titled("Due date").filter(is_given).into_iter().chain(extension).collect(),
            status,
            foreign_date: dates.next().filter(|_| !is_english).map(str::to_owned),
            ..person
        }
    }
}

impl Lms {
    fn id_columns(self, header: &[String], grades: usize) -> Vec<usize> {
        match self {
            Self::Canvas { .. } => {
                CANVAS_PEOPLE.iter().filter_map(|it| position(header, it)).collect()
            }
            Self::Moodle { identifiers } => [identifiers].into_iter().chain(0..grades).collect(),
            Self::Other => (0..grades).collect(),
        }
    }

    fn of(header: &[String], rows: &[Row]) -> Self {
        let names = position(header, "Student").or_else(|| position(header, "LastName"));
        if let (Some(names), Some(_)) = (names, position(header, CANVAS_ID)) {
            return Self::Canvas { names };
        }
        let first = header.iter().position(|title| !title.is_empty()).unwrap_or(0);
        let identifiers = position(header, "Identifier").unwrap_or(first);
        let participants = rows.iter().filter(|row| participant(row.cell(identifiers)).is_some());
        if participants.count() * 2 > rows.len() {
            Self::Moodle { identifiers }
        } else {
            Self::Other
        }
    }
}

fn table(text: &str, name: &str) -> Result<Table> {
    let is_canvas = |row: &[String]| position(row, CANVAS_ID).is_some();
    let is_wide = |row: &[String]| row.iter().filter(|it| !it.is_empty()).count() >= FEWEST_COLUMNS;
    Table::read(text, is_canvas).or_else(|| Table::read(text, is_wide)).ok_or_else(|| {
        Problem::input(format_args!("{name} is not a gradebook in CSV"))
            .help("export Canvas's gradebook, or download Moodle's grading worksheet")
    })
}

/// Above Canvas's students are rows with no id: "Manual Posting" and "Points Possible".
fn take_points_row(header: &[String], rows: &mut Vec<Row>) -> Option<Row> {
    let id = position(header, CANVAS_ID)?;
    let settings = rows.iter().take_while(|row| row.cell(id).is_empty()).count();
    rows.drain(..settings).find(|row| row.cells.iter().any(|cell| number(cell).is_some()))
}

fn points(cell: &str, column: &str, name: &str) -> Result<f64> {
    number(cell).filter(|points| *points > 0.0).ok_or_else(|| {
        Problem::input(format_args!("in {name}, the points of \"{column}\" are \"{cell}\""))
            .help("give the assignment its points and export again, or name another with --column")
    })
}

/// The 123 of "Participant 123", in any language.
fn participant(cell: &str) -> Option<&str> {
    let word = cell.trim_end_matches(|c: char| c.is_ascii_digit());
    (!word.is_empty() && word.len() < cell.len()).then(|| &cell[word.len()..])
}

/// Moodle's "Maximum grade" follows the grade, and has the same number in every row.
fn maximum_column(header: &[String], rows: &[Row]) -> Option<usize> {
    let first = rows.first()?;
    let is_constant = |column: &usize| {
        let cell = first.cell(*column);
        number(cell).is_some() && rows.iter().all(|row| [cell, ""].contains(&row.cell(*column)))
    };
    position(header, "Maximum grade").or_else(|| (1..header.len()).rfind(is_constant))
}

/// The choices of a scale stand where the maximum would, each on a line.
fn has_a_scale(header: &[String], rows: &[Row], grades: usize) -> bool {
    position(header, "Scale").is_some()
        || rows.iter().all(|row| row.cell(grades + 1).contains('\n')) && !rows.is_empty()
}

/// The column before the maximum, if it could hold grades.
fn before(maximum: usize, rows: &[Row]) -> Option<usize> {
    let could_be_grade = |cell: &str| cell.is_empty() || number(cell).is_some();
    maximum.checked_sub(1).filter(|column| rows.iter().all(|row| could_be_grade(row.cell(*column))))
}

/// The name in "Lab 24.2 (5150)", which is how Canvas heads an assignment.
fn assignment(title: &str) -> Option<&str> {
    let (name, id) = title.strip_suffix(')')?.rsplit_once('(')?;
    id.parse::<u64>().is_ok().then(|| name.trim_end())
}

/// The one column whose title passes `test`.
fn only(header: &[String], test: impl Fn(&str) -> bool) -> Option<usize> {
    let mut found = (0..header.len()).filter(|column| test(&header[*column].to_lowercase()));
    found.next().filter(|_| found.next().is_none())
}

fn named(header: &[String], wanted: &str) -> Option<usize> {
    let wanted = wanted.trim().to_lowercase();
    only(header, |title| title == wanted)
        .or_else(|| only(header, |title| assignment(title) == Some(&wanted)))
        .or_else(|| {
            only(header, |title| assignment(title).is_some_and(|name| mentions(name, &wanted)))
        })
}

fn assignment_for(header: &[String], titles: &[String]) -> Option<usize> {
    let is_ours = |name: &str| titles.iter().any(|it| mentions(name, &it.to_lowercase()));
    only(header, |title| assignment(title).is_some())
        .or_else(|| only(header, |title| assignment(title).is_some_and(is_ours)))
}

/// As whole words: "Lab 24" does not mention "Lab 2".
fn mentions(name: &str, words: &str) -> bool {
    let spaced = |text: &str| format!(" {} ", text.replace([':', ',', '-', '(', ')'], " "));
    spaced(name).contains(&spaced(words))
}

fn no_column(header: &[String], name: &str, wanted: Option<&str>) -> Problem {
    let mut titles: Vec<_> = header.iter().filter(|title| assignment(title).is_some()).collect();
    if titles.is_empty() {
        titles.extend(header);
    }
    let cause = match wanted {
        Some(wanted) => format!("\"{wanted}\" is not the name of one grade column in {name}"),
        None => format!("cannot tell which column of {name} is this assignment's"),
    };
    let titles = list(titles.iter().map(|title| format!("\"{title}\"")));
    Problem::input(cause).help(format_args!("name one with --column; it has {titles}"))
}
