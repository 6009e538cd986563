//! What an instructor reads when a run ends.

use std::collections::BTreeSet;

use grader::delivery::SET_ASIDE;
use support::style::{FAINT, HEADING, WARNING};
use support::text::{self, count, list, one_line};

use crate::doubt::Doubt;
use crate::paths::{DECISIONS, FEEDBACK, FEEDBACK_ZIP, GRADEBOOK, GRADES, MARKS, PAGE, SOURCES};
use crate::reckoning::Mark;
use crate::summary::Row;
use crate::{Filled, Summary, Work};

const CAUSES_SHOWN: usize = 8;
const MOST_NAMED: usize = 12;

impl Work {
    /// "12 graded, 280 unchanged and 1 flagged".
    pub fn tally(works: &[Self]) -> String {
        let count = |kind| works.iter().filter(|work| **work == kind).count();
        let mut counts = vec![format!("{} graded", count(Self::Graded))];
        for (kind, words) in [
            (Self::Unchanged, "unchanged"),
            (Self::Flagged, "flagged"),
            (Self::Failed, "stopped by an error"),
        ] {
            if count(kind) > 0 {
                counts.push(format!("{} {words}", count(kind)));
            }
        }
        list(counts)
    }
}

impl Summary<'_> {
    pub fn styled(&self, works: &[Work], filled: Option<&Filled>) -> String {
        let mut text = heading(&self.manifest.title, self.seed);
        text += &format!("{}: {}\n", count(works.len(), "upload"), Work::tally(works));
        if let Some(all) = self.statistics() {
            text += &format!(
                "Mean {:.1} and median {} of {}; {} with full marks\n",
                all.mean, all.median, self.max_score, all.full_marks
            );
        }
        text.extend(self.waiting_line());
        text.extend(self.rules.timing().map(|timing| text::wrap("", &timing) + "\n"));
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
        let concerns = self.concerns().into_iter().map(|(subject, it)| entry(&subject, &it));
        text += &section("Needs your attention", concerns);
        text.extend(filled.map(Filled::styled));
        text + &self.places() + &section("Regraded", self.regraded_lines())
    }

    fn places(&self) -> String {
        let path = |name| one_line(&self.store.folder.join(name).to_string_lossy());
        let exists = |name| self.store.folder.join(name).exists();
        let written = [PAGE, GRADES, FEEDBACK, FEEDBACK_ZIP, SOURCES, GRADEBOOK].into_iter();
        let written = written.filter(|it| exists(*it)).map(|it| format!("  {}", path(it)));
        let mut text = section("Written", written);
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
        let grades = count(waiting.clone().count(), "grade");
        match unmarked {
            _ if waiting.count() == 0 => None,
            0 => Some(format!("Waiting: {grades}\n")),
            _ => Some(format!("Waiting: {grades}; {unmarked} still to be marked\n")),
        }
    }

    /// The scores of those who were graded again on request, whether or not they moved.
    fn regraded_lines(&self) -> impl Iterator<Item = String> {
        let uploaders = self.rows.iter().filter(|row| self.rules.is_regrade() && row.is_uploader());
        let asked = uploaders.filter(|row| self.rules.covers(&row.source));
        asked.filter_map(|row| Some(entry(&row.student.title(), &row.standing?.to_string())))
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
        let mut lines = vec![text::wrap("  ", &summary)];
        for (label, names) in [
            ("In the gradebook, with no upload", &self.without_upload),
            ("Uploaded, but not in the gradebook", &self.without_row),
            ("With no final score, so not imported", &self.without_grade),
            ("Excused, so not imported", &self.excused),
            ("Above Moodle's maximum, so given just that", &self.capped),
            ("Had another grade, now replaced", &self.replaced),
        ] {
            if !names.is_empty() {
                lines.push(entry(label, &names.join(", ")));
            }
        }
        section("Gradebook", lines)
    }
}

pub(crate) fn heading(title: &str, seed: u64) -> String {
    format!("{HEADING}{}{HEADING:#} (seed {seed})\n", one_line(title))
}

pub(crate) fn section(heading: &str, lines: impl IntoIterator<Item = String>) -> String {
    let body: String = lines.into_iter().map(|line| line + "\n").collect();
    if body.is_empty() { body } else { format!("\n{HEADING}{heading}{HEADING:#}\n{body}") }
}

/// Later lines hang below the label, however long that is.
pub(crate) fn entry(label: &str, detail: &str) -> String {
    text::wrap("      ", &one_line(&format!("{label}: {detail}"))).replacen("      ", "  ", 1)
}
