//! CSV as spreadsheets save it, and as it is safe for them to open.

/// The rows of a CSV file from its header on, without the blank ones.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Table {
    pub separator: u8,
    pub header: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    /// Where it starts in the file, from 1.
    pub line: u64,
    pub cells: Vec<String>,
}

impl Row {
    /// Empty past the end of a short row.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

impl Table {
    /// Reads `text` with the separator that gives the widest row that `is_header` accepts, near the
    /// top. Whatever stands above that row, such as a title, is left out.
    pub fn read(text: &str, is_header: impl Fn(&[String]) -> bool) -> Option<Self> {
        const TOP: usize = 10;
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let with = |separator| {
            let mut rows = rows(&text, separator);
            let header = rows.by_ref().take(TOP).find(|row| is_header(&row.cells))?.cells;
            Some((separator, header, rows))
        };
        // The last of equals is the maximum, so a single column is read with commas.
        let readings = b"|\t;,".iter().copied().filter_map(with);
        let (separator, header, rows) = readings.max_by_key(|(_, header, _)| header.len())?;
        Some(Self { separator, header, rows: rows.collect() })
    }
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    // A flexible reader of valid UTF-8 in memory has no way to fail.
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    // A record's position is that of the blank lines above it.
    let line = |at: &csv::Position| {
        at.line() + text[at.byte() as usize..].bytes().take_while(|it| *it == b'\n').count() as u64
    };
    let rows = records.map(move |record| Row {
        line: record.position().map_or(0, line),
        cells: record.iter().map(str::to_owned).collect(),
    });
    // A table that was pasted from a chat ends in a code fence.
    rows.filter(|row| row.cells.iter().any(|cell| !cell.is_empty() && cell != "```"))
}

/// `rows` as CSV in which no cell is a formula.
pub fn write<R: IntoIterator<Item: AsRef<str>>>(rows: impl IntoIterator<Item = R>) -> String {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        let cells = row.into_iter().map(|cell| inert(cell.as_ref()));
        writer.write_record(cells).expect("writing to memory cannot fail");
    }
    let bytes = writer.into_inner().expect("writing to memory cannot fail");
    String::from_utf8(bytes).expect("every cell is text")
}

/// `cell`, behind an apostrophe if a spreadsheet would otherwise run it.
pub fn inert(cell: &str) -> String {
    let runs = cell.trim_start().starts_with(['=', '+', '-', '@']);
    if runs { format!("'{cell}") } else { cell.to_owned() }
}

/// "12.5", "12,5" or "1,000.00". The last mark is the decimal one.
pub fn number(cell: &str) -> Option<f64> {
    let (whole, fraction) = cell.rsplit_once(['.', ',']).unwrap_or((cell, "0"));
    let plain = format!("{}.{fraction}", whole.replace(['.', ',', ' ', '\u{a0}', '\u{202f}'], ""));
    plain.parse().ok().filter(|_| whole.ends_with(|c: char| c.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_header_decides_the_separator_and_a_title_is_left_out() {
        let text = "sep=;\nWeek 3, section A\n id ;lazy\n;\n7;a, b, c, d\n";
        let table = Table::read(text, |row| row.iter().any(|cell| cell == "id")).unwrap();
        assert_eq!(table.header, ["id", "lazy"]);
        assert_eq!(table.rows, [Row { line: 5, cells: vec!["7".into(), "a, b, c, d".into()] }]);
    }

    #[test]
    fn a_row_has_its_own_line_below_blank_ones_with_any_line_ends() {
        for end in ["\n", "\r\n", "\r"] {
            let table = Table::read(&["id", "", "", "7"].join(end), |_| true).unwrap();
            assert_eq!(table.rows[0].line, 4);
        }
    }

    #[test]
    fn a_formula_is_written_as_text() {
        assert_eq!(write([["=1+1", "a,b", "3"]]), "'=1+1,\"a,b\",3\n");
    }
}
