//! `grades.csv`

use support::{table, text};

use super::{Row, Summary};
use crate::paths::feedback_path;
use crate::reckoning::figure;

impl Summary<'_> {
    pub(crate) fn csv(&self) -> String {
        let (mut header, mut lines) = (Vec::new(), vec![Vec::new(); self.rows.len()]);
        let mut column = |title: &str, cell: &dyn Fn(&Row) -> Option<String>| {
            header.push(title.to_owned());
            for (line, row) in lines.iter_mut().zip(&self.rows) {
                line.push(text::one_line(&cell(row).unwrap_or_default()));
            }
        };
        column("id", &|row| Some(row.student.id.clone()));
        column("name", &|row| Some(row.download_name.clone()));
        column("score", &|row| Some(row.score()?.to_string()));
        column("max_score", &|row| Some(row.reckoning.maximum.to_string()));
        column("status", &|row| Some(row.status().into()));
        column("late", &|row| row.student.late.then(|| "late".into()));
        column("reason", &|row| match &row.troubles[..] {
            [] => row.root_cause().map(str::to_owned),
            troubles => Some(troubles.join("; ")),
        });
        column("notes", &|row| Some(row.notes.join("; ")));
        for (index, requirement) in self.manifest.requirements.iter().enumerate() {
            column(&requirement.id, &|row| Some(row.points[index]?.to_string()));
        }
        column("feedback", &|row| Some(feedback_path(&row.student.id)));
        if self.has_goals {
            let bonus = |row: &Row| row.goals.iter().map(|goal| goal.bonus).sum::<u32>();
            column("goals", &|row| Some(row.met_goals().join(" ")));
            column("bonus", &|row| row.score().map(|_| bonus(row).to_string()));
        }
        if self.has_cost {
            column("cost", &|row| Some(row.cost?.to_string()));
        }
        for (index, item) in self.manifest.by_hand.iter().enumerate() {
            column(&item.id, &|row| row.reckoning.by_hand[index].map(figure));
        }
        column("final", &|row| row.reckoning.mark.points().map(figure));
        table::write([header].into_iter().chain(lines))
    }
}
