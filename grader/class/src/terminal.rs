//! What an instructor reads when a run ends.

use std::collections::BTreeSet;

use grader::delivery::SET_ASIDE;
use support::style::{FAINT, HEADING, WARNING};
use support::text::{self, count, list, one_line};

use crate::doubt::Doubt;
use crate::paths::{DECISIONS, FEEDBACK, FEEDBACK_ZIP, GRADEBOOK, GRADES, MARKS, PAGE, SOURCES};
use crate::reckoning::Mark;
use crate::summary::Row;
use crate::{Filled, Store, Summary, Upload, Work};

const CAUSES_SHOWN: usize = 8;
const MOST_NAMED: usize = 12;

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
        text.extend(self.waiting_line());
        text.extend(self.timing.iter().map(|timing| text::wrap("", timing) + "\n"));
        let moved = |row: &Row| {
            let tested = row.was.zip(row.standing).map(|(was, now)| format!("{was} → {now}"));
            let follows = row.is_as_tested() && row.final_was == row.was.map(Mark::from);
            let last = row.final_was.filter(|_| !follows);
            let last = last.map(|was| format!("final {was} → {}", row.reckoning.mark));
            let moves = Vec::from_iter(tested.into_iter().chain(last)).join(", ");
            (!moves.is_empty()).then(|| entry(&row.student.title(), &moves))
        };
        let copies = self.copies.iter().map(|set| text::wrap("  ", &self.titles(set)));
        text += &section("Root causes", self.cause_lines());
        text += &section("Scores that moved", self.rows.iter().filter_map(moved));
        text += &section("Final scores", self.final_lines());
        text += &section("The same code, apart from comments and spacing", copies);
        text += &section(
            "Needs your attention",
            self.concerns().iter().map(|(subject, matter)| entry(subject, matter)),
        );
        text.extend(filled.map(Filled::styled));
        text + &self.places(store)
    }

    fn places(&self, store: &Store) -> String {
        let path = |name| one_line(&store.folder().join(name).to_string_lossy());
        let exists = |name| store.folder().join(name).exists();
        let written = [PAGE, GRADES, FEEDBACK, FEEDBACK_ZIP, SOURCES, GRADEBOOK].into_iter();
        let mut text = section(
            "Written",
            written.filter(|it| exists(*it)).map(|it| format!("  {}", path(it))),
        );
        text += &format!("\nYour own decisions go in {}\n", path(DECISIONS));
        if !self.manifest.by_hand.is_empty() {
            text += &format!("Marks by hand go in {}\n", path(MARKS));
        }
        if exists(SET_ASIDE) {
            text += &format!("Files that may have your edits are kept in {}\n", path(SET_ASIDE));
        }
        text
    }

    /// How many grades wait, and how many of them for a mark.
    fn waiting_line(&self) -> Option<String> {
        let waiting =
            self.rows.iter().filter(|it| !it.is_given_away && !it.reckoning.doubts.is_empty());
        let is_mark = |it: &Doubt| matches!(it, Doubt::Unmarked(_) | Doubt::EarlierMarks(_));
        let unmarked = waiting.clone().filter(|it| it.reckoning.doubts.iter().any(is_mark)).count();
        match (waiting.count(), unmarked) {
            (0, _) => None,
            (all, 0) => Some(format!("Waiting: {}\n", count(all, "grade"))),
            (all, _) => {
                Some(format!("Waiting: {}; {unmarked} still to be marked\n", count(all, "grade")))
            }
        }
    }

    /// The scores of those who were graded again on request, whether or not they moved.
    pub fn regraded(&self, uploads: &[&Upload]) -> String {
        let asked = |row: &&Row| uploads.iter().any(|upload| upload.student.id == row.student.id);
        let score = |row: &Row| {
            entry(&row.student.title(), &row.standing.map_or(String::new(), |it| it.to_string()))
        };
        section("Regraded", self.rows.iter().filter(asked).map(score))
    }

    fn final_lines(&self) -> Vec<String> {
        let those = |label: &str, test: &dyn Fn(&Row) -> bool| {
            let titles = self.rows.iter().filter(|row| test(row)).map(|row| row.student.title());
            let titles = text::some_of(titles, MOST_NAMED);
            (!titles.is_empty()).then(|| entry(label, &titles))
        };
        let goals: BTreeSet<_> = self.rows.iter().flat_map(Row::met_goals).collect();
        let met =
            |goal| those(&format!("Met the goal {goal}"), &|row| row.met_goals().contains(&goal));
        let lines = [
            those("Lost points for lateness", &|row| row.reckoning.is_penalized),
            those("With decisions", &|row| !row.decisions.is_empty()),
            those("Held back", &|row| row.reckoning.mark == Mark::Held),
            those("Excused", &|row| row.reckoning.mark == Mark::Excused),
        ];
        lines.into_iter().chain(goals.into_iter().map(met)).flatten().collect()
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
    pub fn styled(&self) -> String {
        let Self { column, points, filled, .. } = self;
        let scale = match points {
            Some(points) => format!("scaled to {points} points"),
            None if self.lacks_points => format!(
                "{WARNING}since the export does not give its points{WARNING:#}. Export it again, with \
                 the row Points Possible or the maximum grade"
            ),
            None => "as they are".to_owned(),
        };
        let summary = format!("{} in \"{}\", {scale}", count(*filled, "grade"), one_line(column));
        let lists = [
            names("In the gradebook, with no upload", &self.without_upload),
            names("Uploaded, but not in the gradebook", &self.without_row),
            names("With no final score, so not imported", &self.without_grade),
            names("Excused, so not imported", &self.excused),
            names("Above Moodle's maximum, so given just that", &self.capped),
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
