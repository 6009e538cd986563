//! `index.html`. Links and CSS do its filtering, and the shared script its sorting and its panels.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use grader::report::Status;
use support::Result;
use support::text::{self, one_line, spans};

use crate::paths::{PAGE, sources_path};
use crate::reckoning::Mark;
use crate::summary::{Cause, Row, Summary};
use crate::{Standing, Student};

/// Tenths of the points, and full marks.
const BINS: usize = 11;
/// Of one student's sources, in characters. `sources/` has them whole.
const MOST_SOURCE: usize = 100_000;

#[derive(Template)]
#[template(path = "index.html")]
struct Page<'a> {
    summary: &'a Summary<'a>,
    bins: Vec<Group>,
    causes: Vec<(&'a Cause, Group)>,
    /// Those who fail each test.
    tests: Vec<Group>,
    /// Late uploads, moved scores and the like.
    others: Vec<Group>,
    /// Where each row comes when the lowest final score is first.
    places_by_score: Vec<usize>,
}

/// Students that one click picks out of the table.
struct Group {
    /// A fragment for links, and a class of the members' rows.
    id: String,
    label: String,
    help: String,
    /// Indices of rows, in order.
    members: Vec<usize>,
}

pub(crate) fn write(summary: &Summary<'_>) -> Result<()> {
    let group = |id: String, label: &str, test: &dyn Fn(&Row) -> bool| {
        let members = (0..summary.rows.len()).filter(|index| test(&summary.rows[*index])).collect();
        Group { id, label: label.to_owned(), help: String::new(), members }
    };
    let bins = (0..BINS).map(|index| {
        let label = match index * 10 {
            100 => "full marks".to_owned(),
            low => format!("from {low}% to under {}%", low + 10),
        };
        group(format!("scores-{}", index * 10), &label, &|row| bin(row) == Some(index))
    });
    let roots = summary.causes.iter().filter(|cause| cause.first > 0);
    let causes = roots.zip(1..).map(|(cause, rank)| {
        let is_root = |row: &Row| row.root_cause() == Some(&cause.label);
        let group = group(format!("cause-{rank}"), &cause.label, &is_root);
        (cause, Group { help: cause.help.clone(), ..group })
    });
    let tests = summary.manifest.tests.iter().enumerate().map(|(index, test)| {
        let fails = |row: &Row| row.tests.get(index) == Some(&Status::Failed);
        let label = format!("fails {}", test.name);
        Group { help: test.about.clone(), ..group(format!("test-{index}"), &label, &fails) }
    });
    let mut copied = summary.copies.concat();
    copied.sort_unstable();
    let mut others = vec![
        group("troubled".into(), "needs attention", &|row| !row.troubles.is_empty()),
        group("moved".into(), "score moved", &|row| earlier(row).is_some()),
        group("late".into(), "late", &|row| row.student.late),
        group("decided".into(), "with decisions", &|row| !row.decisions.is_empty()),
        group("stretched".into(), "met a stretch goal", &|row| !row.met_goals().is_empty()),
        Group { members: copied, ..group("copied".into(), "same code as another", &|_| false) },
        group("noted".into(), "with notes", &|row| !row.notes.is_empty()),
    ];
    others.retain(|group| !group.members.is_empty());
    let (bins, causes, tests) = (bins.collect(), causes.collect(), tests.collect());
    let places_by_score = places_by_score(&summary.rows);
    let page = Page { summary, bins, causes, tests, others, places_by_score };
    summary.store.stream(PAGE, |file| Template::write_into(&page, file))
}

fn places_by_score(rows: &[Row]) -> Vec<usize> {
    let points = |row: &usize| rows[*row].reckoning.mark.points().unwrap_or(-1.0);
    let mut order = Vec::from_iter(0..rows.len());
    order.sort_by(|a, b| points(a).total_cmp(&points(b)));
    let mut places = vec![0; rows.len()];
    for (place, row) in order.into_iter().enumerate() {
        places[row] = place;
    }
    places
}

/// What a grade that is kept back adds up from, which its feedback does not say.
fn withheld_sum(row: &Row) -> Option<String> {
    let steps = row.reckoning.steps.iter().map(|(amount, why)| format!("{amount} {why}"));
    let is_withheld = matches!(row.reckoning.mark, Mark::Held | Mark::Unsettled);
    let total = row.reckoning.total.filter(|_| is_withheld)?;
    Some(format!("{}, making {total}", Vec::from_iter(steps).join("; ")))
}

/// Where a file beside the sources of `row` is, from the page.
fn link(row: &Row, file: &str) -> String {
    let escaped = |byte: u8| match byte {
        b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'/' | b'.' | b'-' | b'_' => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    (sources_path(&row.source) + file).bytes().map(escaped).collect()
}

/// An error was never a score, and leaves no mark once it is mended.
fn earlier(row: &Row) -> Option<Standing> {
    row.was.filter(|was| *was != Standing::Error)
}

fn bin(row: &Row) -> Option<usize> {
    let Mark::Points { points, of } = row.reckoning.mark else { return None };
    let bin = (points * (BINS - 1) as f64 / f64::from(of.max(1))) as usize;
    Some(bin.min(BINS - 1)).filter(|_| !row.is_given_away)
}

impl Page<'_> {
    fn groups(&self) -> impl Iterator<Item = &Group> {
        let causes = self.causes.iter().map(|(_, group)| group);
        self.bins.iter().chain(causes).chain(&self.tests).chain(&self.others)
    }

    fn classes(&self, row: usize) -> String {
        let own = self.groups().filter(|group| group.members.binary_search(&row).is_ok());
        own.map(|group| group.id.as_str()).collect::<Vec<_>>().join(" ")
    }

    fn tallest_bin(&self) -> usize {
        self.bins.iter().map(|bin| bin.members.len()).fold(1, usize::max)
    }

    fn commonest_cause(&self) -> usize {
        self.causes.first().map_or(1, |(cause, _)| cause.first)
    }

    fn mean_points(&self, requirement: usize) -> f64 {
        let points = self.summary.rows.iter().filter_map(|row| row.points[requirement]);
        let graded = self.summary.rows.iter().filter_map(Row::score).count();
        f64::from(points.sum::<u32>()) / graded.max(1) as f64
    }

    /// Those with an upload, by what became of it.
    fn statuses(&self) -> impl Iterator<Item = (&'static str, usize)> {
        let mut counts = BTreeMap::new();
        for standing in self.summary.rows.iter().filter_map(|row| row.standing) {
            *counts.entry(standing.status()).or_default() += 1;
        }
        counts.into_iter().rev()
    }

    fn protections(&self) -> BTreeSet<&String> {
        self.summary.rows.iter().flat_map(|row| &row.protections).collect()
    }

    /// A decision gives a row to somebody with no upload.
    fn without_upload(&self) -> Vec<&Student> {
        let decided = self.summary.rows.iter().filter(|row| row.standing.is_none());
        let mut students = Vec::from_iter(decided.map(|row| &row.student));
        students.extend(&self.summary.absent);
        students.sort_by_cached_key(|student| student.sort_key());
        students
    }

    /// The name and the text of each file.
    fn sources(&self, row: &Row) -> Result<Vec<(String, String)>> {
        let (mut shown, mut room) = (Vec::new(), MOST_SOURCE);
        let files = self.summary.store.sources(&row.source)?.into_iter();
        let is_shown = |name: &String| row.standing.is_some() && !row.papers.contains(name);
        for (name, content) in files.filter(|(name, _)| is_shown(name)) {
            let whole = text::decode(&content);
            let mut start: String = whole.chars().take(room).collect();
            room -= start.chars().count();
            if start.len() < whole.len() {
                start += "\n[cut here; sources/ has the rest]";
            }
            shown.push((one_line(&name), text::printable(&start).into_owned()));
        }
        Ok(shown)
    }
}

/// `CountsAccumulate` for `ch24.JIT.CountsAccumulate`, but all of `jit.pbl`.
fn heading(test: &str) -> &str {
    let last = test.rsplit('.').next().filter(|last| last.starts_with(char::is_uppercase));
    last.unwrap_or(test)
}

fn short(standing: &Standing) -> String {
    standing.score().map_or(standing.status().to_owned(), |score| score.to_string())
}
