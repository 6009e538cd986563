//! `grades.csv`

use support::{table, text};

use super::{Row, Summary};
use crate::Standing;
use crate::store::feedback_path;

impl Summary<'_> {
    pub(crate) fn csv(&self) -> String {
        let requirements =
            self.manifest.requirements.iter().map(|requirement| requirement.id.as_str());
        let header = ["id", "name", "score", "max_score", "status", "late", "reason", "notes"];
        let header = header.into_iter().chain(requirements).chain(["feedback"]).map(str::to_owned);
        let number = |number: Option<u32>| number.map(|it| it.to_string()).unwrap_or_default();
        let cells = |row: &Row| {
            let max_score = match row.standing {
                Standing::Graded { max_score, .. } => max_score,
                _ => self.max_score,
            };
            let cells = [
                row.student.id.clone(),
                row.student.name.clone(),
                number(row.standing.score()),
                max_score.to_string(),
                row.standing.status().to_owned(),
                if row.student.late { "late" } else { "" }.to_owned(),
                row.trouble.as_ref().or(row.causes.first()).cloned().unwrap_or_default(),
                row.notes.join("; "),
            ];
            let points = row.points.iter().copied().map(number);
            let cells = cells.into_iter().chain(points).chain([feedback_path(&row.student.id)]);
            cells.map(|cell| text::one_line(&cell)).collect::<Vec<_>>()
        };
        table::write([header.collect()].into_iter().chain(self.rows.iter().map(cells)))
    }
}
