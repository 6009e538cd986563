//! `grades.csv`

use support::{table, text};

use super::{Row, Summary};
use crate::Standing;
use crate::paths::feedback_path;
use crate::reckoning::figure;

impl Summary<'_> {
    pub(crate) fn csv(&self) -> String {
        let requirements =
            self.manifest.requirements.iter().map(|requirement| requirement.id.as_str());
        let header = ["id", "name", "score", "max_score", "status", "late", "reason", "notes"];
        let goals = ["goals", "bonus"].into_iter().filter(|_| self.has_goals);
        let items = self.manifest.by_hand.iter().map(|item| item.id.as_str());
        let cost = Some("cost").filter(|_| self.has_cost);
        let last = ["feedback"].into_iter().chain(goals).chain(cost).chain(items).chain(["final"]);
        let header = header.into_iter().chain(requirements).chain(last).map(str::to_owned);
        let number = |number: Option<u32>| number.map(|it| it.to_string()).unwrap_or_default();
        let cells = |row: &Row| {
            let max_score = match row.standing {
                Some(Standing::Graded { max_score, .. }) => {
                    max_score + self.manifest.points_by_hand()
                }
                _ => self.max_score,
            };
            let cells = [
                row.student.id.clone(),
                row.download_name.clone(),
                number(row.score()),
                max_score.to_string(),
                row.status().to_owned(),
                if row.student.late { "late" } else { "" }.to_owned(),
                match &row.troubles[..] {
                    [] => row.causes.first().cloned().unwrap_or_default(),
                    troubles => troubles.join("; "),
                },
                row.notes.join("; "),
            ];
            let points = row.points.iter().copied().map(number);
            let cells = cells.into_iter().chain(points).chain([feedback_path(&row.student.id)]);
            let bonus = row.score().map(|_| row.goals.iter().map(|goal| goal.bonus).sum());
            let goals =
                [row.met_goals().join(" "), number(bonus)].into_iter().filter(|_| self.has_goals);
            let cost = Some(row.cost.map(|it| it.to_string()).unwrap_or_default())
                .filter(|_| self.has_cost);
            let marks = row.reckoning.by_hand.iter().copied().chain([row.reckoning.mark.points()]);
            let cells = cells
                .chain(goals)
                .chain(cost)
                .chain(marks.map(|it| it.map(figure).unwrap_or_default()));
            cells.map(|cell| text::one_line(&cell)).collect::<Vec<_>>()
        };
        table::write([header.collect()].into_iter().chain(self.rows.iter().map(cells)))
    }
}
