//! What an instructor reads when a run ends.

use support::style::{FAINT, HEADING, WARNING};
use support::text::{self, count, list, one_line};

use crate::store::{FEEDBACK, GRADEBOOK, GRADES, PAGE};
use crate::summary::Row;
use crate::{Filled, Store, Summary, Upload, Work};

const CAUSES_SHOWN: usize = 8;

impl Work {
    /// "12 graded, 280 unchanged and 1 flagged".
    pub fn tally(works: &[Self]) -> String {
        let kinds = [
            (Self::Graded, "graded"),
            (Self::Unchanged, "unchanged"),
            (Self::Flagged, "flagged"),
            (Self::Failed, "stopped by an error"),
        ];
        let counts =
            kinds.map(|(kind, words)| (works.iter().filter(|work| **work == kind).count(), words));
        let shown =
            counts.iter().enumerate().filter(|(index, (count, _))| *index == 0 || *count > 0);
        list(shown.map(|(_, (count, words))| format!("{count} {words}")))
    }
}

impl Summary<'_> {
    pub fn styled(&self, works: &[Work], filled: Option<&Filled>, store: &Store) -> String {
        let title = one_line(&self.manifest.title);
        let mut text = format!("{HEADING}{title}{HEADING:#} (seed {})\n", self.seed);
        text += &format!("{}: {}\n", count(works.len(), "upload"), Work::tally(works));
        if let Some(all) = self.statistics() {
            text += &format!(
                "Mean {:.1} and median {} of {}; {} with full marks\n",
                all.mean, all.median, self.max_score, all.full_marks
            );
        }
        let moved = |row: &Row| {
            Some(entry(&row.student.title(), &format!("{} → {}", row.was?, row.standing)))
        };
        text += &section("Root causes", self.cause_lines());
        text += &section("Scores that moved", self.rows.iter().filter_map(moved));
        text += &section(
            "Needs your attention",
            self.concerns().iter().map(|(subject, matter)| entry(subject, matter)),
        );
        text.extend(filled.map(Filled::styled));
        let written = [PAGE, GRADES, FEEDBACK].into_iter().chain(filled.map(|_| GRADEBOOK));
        let line = |name| format!("  {}", one_line(&store.folder().join(name).to_string_lossy()));
        text + &section("Written", written.map(line))
    }

    /// The scores of those who were graded again on request, whether or not they moved.
    pub fn regraded(&self, uploads: &[&Upload]) -> String {
        let asked = |row: &&Row| uploads.iter().any(|upload| upload.student.id == row.student.id);
        let score = |row: &Row| entry(&row.student.title(), &row.standing.to_string());
        section("Regraded", self.rows.iter().filter(asked).map(score))
    }

    fn cause_lines(&self) -> Vec<String> {
        let roots = self.causes.iter().filter(|cause| cause.first > 0);
        let mut lines: Vec<_> = roots
            .map(|it| text::wrap(&format!("{:5}  ", it.first), &one_line(&it.label)))
            .collect();
        if lines.len() > CAUSES_SHOWN + 1 {
            let rest = lines.split_off(CAUSES_SHOWN).len();
            lines.push(format!("       {FAINT}and {rest} rarer ones, in index.html{FAINT:#}"));
        }
        lines
    }
}

impl Filled {
    fn styled(&self) -> String {
        let Self { column, points, filled, .. } = self;
        let scale = match points {
            Some(points) => format!("scaled to {points} points"),
            None => format!(
                "{WARNING}not scaled{WARNING:#}, because the export does not give its points"
            ),
        };
        let summary = format!("{} in \"{}\", {scale}", count(*filled, "grade"), one_line(column));
        let lists = [
            names("In the gradebook, with no upload", &self.without_upload),
            names("Uploaded, but not in the gradebook", &self.without_row),
            names("Not graded, so left as they were", &self.without_grade),
            names("Excused, so left as they were", &self.excused),
            names("Had another grade, now replaced", &self.replaced),
        ];
        section(
            "Gradebook",
            [text::wrap("  ", &summary)].into_iter().chain(lists.into_iter().flatten()),
        )
    }
}

pub(crate) fn section(heading: &str, lines: impl IntoIterator<Item = String>) -> String {
    let body: String = lines.into_iter().map(|line| line + "\n").collect();
    if body.is_empty() { body } else { format!("\n{HEADING}{heading}{HEADING:#}\n{body}") }
}

fn names(label: &str, names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| entry(label, &names.join(", ")))
}

/// Later lines hang below the label, however long that is.
pub(crate) fn entry(label: &str, detail: &str) -> String {
    text::wrap("      ", &one_line(&format!("{label}: {detail}"))).replacen("      ", "  ", 1)
}
