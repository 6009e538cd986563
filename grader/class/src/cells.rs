//! What the staff's two files, `decisions.csv` and `marks.csv`, have in common.

use std::collections::BTreeMap;

use support::table::{Row, Table, number};

/// What is wrong, by line.
pub(crate) type Mistakes = BTreeMap<u64, String>;

pub(crate) fn column(header: &[String], title: &str) -> Option<usize> {
    header.iter().position(|it| it.to_lowercase() == title.to_lowercase())
}

pub(crate) fn points(cell: &str) -> Option<f64> {
    let cell = cell.trim_start_matches('\'').replace('\u{2212}', "-");
    let is_plain = cell.matches(['.', ',']).count() < 2 && !cell.contains(' ');
    // People leave out the 0 of `0.5`.
    let whole = if cell.starts_with(['.', ',']) { format!("0{cell}") } else { cell };
    number(&whole).filter(|it| is_plain && it.is_finite())
}

/// One of those files.
pub(crate) struct StaffFile<'a> {
    pub table: Table,
    /// Of the columns that are read. The staff may add others for themselves.
    titles: &'a [&'a str],
    /// As they were typed, with the spaces that cells have lost.
    lines: Vec<&'a str>,
}

impl<'a> StaffFile<'a> {
    /// The header must have the first `needed` of `titles`. An empty file has no mistakes.
    pub(crate) fn read(text: &'a str, titles: &'a [&str], needed: usize) -> Result<Self, Mistakes> {
        let is_header =
            |row: &[String]| titles[..needed].iter().all(|it| column(row, it).is_some());
        match Table::read(text, is_header) {
            Some(table) => Ok(Self { table, titles, lines: text.split(['\n', '\r']).collect() }),
            None if text.trim().is_empty() => Err(Mistakes::new()),
            None => Err([(1, format!("the first row must be `{}`", titles.join(",")))].into()),
        }
    }

    pub(crate) fn cell<'r>(&self, row: &'r Row, title: &str) -> &'r str {
        column(&self.table.header, title).map_or("", |at| row.cell(at))
    }

    /// The cell under `title`, which the student reads. In the last column it goes on as prose does.
    /// Any other comma with no quotes around it may have cut it short or pushed a note into it, and
    /// then only its writer knows what was meant.
    pub(crate) fn prose(&self, row: &Row, title: &str) -> Result<String, String> {
        let (header, prose) = (&self.table.header, self.cell(row, title));
        let at = column(header, title).unwrap_or(header.len() - 1);
        let end = row.cells.iter().rposition(|it| !it.is_empty()).unwrap_or(0);
        let is_last = column(header, title) == Some(header.len() - 1);
        let runs_to_end = is_last && end > at && (at..end).all(|at| self.runs_on(row, at));
        let may_be_cut = |at| row.cells.len() > header.len() || self.runs_on(row, at);
        let is_read = |at| self.titles.iter().any(|title| column(header, title) == Some(at));
        let is_note = |at| !is_read(at) && !row.cell(at).is_empty();
        let stray = match row.cells.iter().skip(at + 1).find(|it| !it.is_empty()) {
            Some(next) if may_be_cut(at) && !runs_to_end => next,
            _ if !prose.is_empty() && at > 0 && is_note(at - 1) && may_be_cut(at - 1) => prose,
            _ if runs_to_end => return Ok(row.cells[at..=end].join(&self.comma())),
            _ => return Ok(prose.into()),
        };
        Err(format!(
            "`{stray:.40}` may be part of the {title}, which the student reads, or a note beside it; \
             put the whole {title} in double quotes, and notes in a later column that has a heading"
        ))
    }

    /// Whether the cell `at` and the next are parted as prose is, by a comma and a space.
    fn runs_on(&self, row: &Row, at: usize) -> bool {
        let as_prose = [row.cell(at), row.cell(at + 1)].join(&self.comma());
        !row.cell(at).is_empty() && self.lines[row.line as usize - 1].contains(&as_prose)
    }

    fn comma(&self) -> String {
        format!("{} ", char::from(self.table.separator))
    }

    /// Refuses a `cell` that may be the end of a number such as `4,5`, typed with no quotes.
    pub(crate) fn check_for_split_number(&self, cell: &str) -> Result<(), String> {
        let start = cell.split(',').next().unwrap_or(cell);
        if self.table.separator == b',' && start.len() <= 2 && start.parse::<u8>().is_ok() {
            return Err(format!("`{start}` may be the end of a number; write a decimal point"));
        }
        Ok(())
    }
}

/// Finds the students' rows that reading passes over, above the header or inside a stray quote.
pub(crate) fn lost_rows(text: &str, is_id: impl Fn(&str) -> bool) -> Mistakes {
    let mut mistakes = Mistakes::new();
    let Some(table) = Table::read(text, |row| column(row, "id").is_some()) else { return mistakes };
    let ids = column(&table.header, "id").unwrap_or(0);
    let id_in = |line: &str| {
        let cells: Vec<_> = line.split(char::from(table.separator)).collect();
        let id = cells.get(ids).filter(|_| cells.len() > 1);
        id.map_or("", |it| it.trim_matches([' ', '"'])).to_owned()
    };
    for (id, line) in text.lines().map(id_in).zip(1..) {
        if id.eq_ignore_ascii_case("id") {
            break;
        }
        if is_id(&id) {
            mistakes.insert(line, "it stands above the header; move the header to the top".into());
        }
    }
    for row in &table.rows {
        let mut inner_lines = row.cells.iter().flat_map(|cell| cell.lines().skip(1));
        if inner_lines.any(|line| is_id(&id_in(line))) {
            mistakes.insert(row.line, "a quote is not closed, and hides the rows below".into());
        }
    }
    mistakes
}
