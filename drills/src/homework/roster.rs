//! Who is in the class: a list of ids, or a CSV such as a gradebook's export.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use itertools::Itertools;
use support::table::{Row, Table};
use support::typed::{fold, id_key};
use support::{Problem, Result};

/// Headings of the columns that identify a student, the best first.
const IDS: [&str; 14] = [
    "id",
    "studentid",
    "studentnumber",
    "sid",
    "identifier",
    "idnumber",
    "userid",
    "sisuserid",
    "username",
    "login",
    "sisloginid",
    "netid",
    "email",
    "emailaddress",
];
const NAMES: [&str; 4] = ["name", "fullname", "studentname", "student"];
const NAME_HALVES: [&str; 3] = ["firstname", "lastname", "surname"];

const MOST_STUDENTS: usize = 10_000;

/// Canvas puts this among the students.
const NOT_A_STUDENT: &str = "points possible";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Student {
    pub id: String,
    /// May be empty.
    pub name: String,
    /// The [`id_key`] of everything that a reply may identify them by, the id first.
    aliases: Vec<String>,
}

impl Display for Student {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name.as_str() {
            name if name.is_empty() || name == self.id => f.write_str(&self.id),
            name => write!(f, "{name} ({})", self.id),
        }
    }
}

impl Student {
    /// A file name without its extension, which no other id shares and which leads nowhere else.
    pub fn file_stem(&self) -> String {
        let safe = |(index, c): (usize, char)| match c {
            '.' | '-' if index > 0 => c.to_string(),
            ' ' | '@' | '_' => c.to_string(),
            _ if c.is_alphanumeric() => c.to_string(),
            _ => format!("%{:02X}", u32::from(c)),
        };
        self.id.chars().enumerate().map(safe).collect()
    }
}

#[derive(Debug)]
pub struct Roster {
    pub students: Vec<Student>,
    /// The places of those who go by each alias.
    places: BTreeMap<String, Vec<usize>>,
}

impl Roster {
    pub fn read(text: &str) -> Result<Self> {
        let table = Table::read(text, |row| !identifying_columns(row).is_empty());
        let Table { header, rows, .. } = table.map_or_else(|| bare_list(text), Ok)?;
        if rows.len() > MOST_STUDENTS {
            return Err(Problem::input(format!("there are more than {MOST_STUDENTS} students"))
                .help("check that this is the roster, or split it"));
        }
        // Moodle exports an `ID number` column even where no student has one.
        let mut identifying = identifying_columns(&header);
        identifying.retain(|&column| rows.iter().any(|row| !row.cell(column).is_empty()));
        let mut names = columns(&header, &NAMES);
        names.truncate(1);
        let names = if names.is_empty() { columns(&header, &NAME_HALVES) } else { names };

        let (mut students, mut places) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        let mut lines_and_places = BTreeMap::new();
        for row in &rows {
            let Some(student) = student(row, &identifying, &names)? else { continue };
            let (id, line) = (&student.id, row.line);
            if let Some(&(first, place)) = lines_and_places.get(&id_key(id)) {
                // An export has a row for each section that a student is in.
                if students[place] == student {
                    continue;
                }
                let cause = format!("lines {first} and {line} share the id `{id}`");
                return Err(Problem::input(cause)
                    .help("give each student a different value in a column called `id`"));
            }
            lines_and_places.insert(id_key(id), (line, students.len()));
            for alias in student.aliases.iter().filter(|alias| !alias.is_empty()).unique() {
                places.entry(alias.clone()).or_default().push(students.len());
            }
            students.push(student);
        }
        if students.is_empty() {
            return Err(Problem::input("there are no students").help(LAYOUT));
        }
        Ok(Self { students, places })
    }

    /// The place of the one student whom `cell` identifies. An id outranks any other alias.
    pub(super) fn find(&self, cell: &str) -> Option<usize> {
        let wanted = id_key(cell);
        let places = self.places.get(&wanted)?.iter().copied();
        let by_id = places.clone().find(|&place| self.students[place].aliases[0] == wanted);
        by_id.or(places.exactly_one().ok())
    }
}

const LAYOUT: &str = "give one id on each line, or a CSV with a header row that has `id`";

fn student(row: &Row, identifying: &[usize], names: &[usize]) -> Result<Option<Student>> {
    let name = names.iter().map(|&column| row.cell(column)).join(" ");
    let id = identifying.first().map_or("", |&column| row.cell(column));
    let mut aliases: Vec<String> =
        identifying.iter().map(|&column| id_key(row.cell(column))).collect();
    aliases.push(id_key(&name));
    if aliases.iter().all(|alias| alias.is_empty() || alias == NOT_A_STUDENT) {
        return Ok(None);
    }
    if aliases[0].is_empty() {
        return Err(Problem::input(format!("line {} has no id", row.line))
            .help("fill it in, or remove the line"));
    }
    Ok(Some(Student { id: id.into(), name: name.trim().into(), aliases }))
}

fn bare_list(text: &str) -> Result<Table> {
    if text.contains([',', ';', '\t']) {
        return Err(Problem::input("no column is headed `id`, `email` or `name`").help(LAYOUT));
    }
    let rows = (1..).zip(text.split(['\n', '\r'])).filter(|(_, id)| !id.starts_with('#'));
    let rows = rows.map(|(line, id)| Row { line, cells: vec![id.trim().into()] });
    Ok(Table { separator: b',', header: vec!["id".into()], rows: rows.collect() })
}

/// The columns that can say whose row it is, the best first.
pub(super) fn identifying_columns(header: &[String]) -> Vec<usize> {
    [columns(header, &IDS), columns(header, &NAMES)].concat()
}

fn columns(header: &[String], headings: &[&str]) -> Vec<usize> {
    let bare = |heading: &String| fold(heading).replace(|c: char| !c.is_alphanumeric(), "");
    let header: Vec<String> = header.iter().map(bare).collect();
    headings.iter().filter_map(|heading| header.iter().position(|known| known == heading)).collect()
}
