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

/// The text in `column`. Typed with a comma and no quotes, it runs past the header.
pub(crate) fn prose(table: &Table, row: &Row, column: Option<usize>) -> String {
    let overflow = row.cells.iter().skip(table.header.len()).map(String::as_str);
    let pieces = column.map(|it| row.cell(it)).into_iter().chain(overflow);
    Vec::from_iter(pieces.filter(|it| !it.is_empty())).join(", ")
}

/// Refuses `prose` that may be the end of a number such as `4,5`, typed with no quotes.
pub(crate) fn check_for_split_number(table: &Table, prose: &str) -> Result<(), String> {
    let start = prose.split(',').next().unwrap_or(prose);
    if table.separator == b',' && start.len() <= 2 && start.parse::<u8>().is_ok() {
        return Err(format!("`{start}` may be the end of a number; write a decimal point"));
    }
    Ok(())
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
