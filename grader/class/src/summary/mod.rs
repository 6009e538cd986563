//! The class as a whole, from its stored records and the staff's rules.

mod concerns;
mod copies;
mod feedback;
mod grades;
mod row;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use grader::manifest::Manifest;
use grader::report::{Cause as Found, Report, Status};
use grader::{Files, Part};
use support::Result;

pub(crate) use self::row::Row;
use self::row::{doubts, is_read_by_a_group, trouble};
use crate::lateness::Lateness;
use crate::origin::Platform;
use crate::paths::file_stem;
use crate::reckoning::Mark;
use crate::record::{Grading, Record};
use crate::{Address, Download, Round, Standing, Student};

#[derive(Debug)]
pub struct Summary<'a> {
    pub(crate) manifest: &'a Manifest,
    /// With the marks by hand.
    pub(crate) max_score: u32,
    pub(crate) has_goals: bool,
    pub(crate) has_cost: bool,
    pub(crate) starter: Files,
    pub(crate) seed: u64,
    /// The deadline, in words.
    pub(crate) timing: Option<String>,
    pub(crate) rows: Vec<Row>,
    /// Those of the gradebook who have no row.
    pub(crate) absent: Vec<Student>,
    /// Sets of rows with the same code.
    pub(crate) copies: Vec<Vec<usize>>,
    /// The commonest root cause first.
    pub(crate) causes: Vec<Cause>,
    /// Of each label in `causes`, until those are sorted.
    cause_places: BTreeMap<String, usize>,
    /// What the students' code ran under, in words.
    pub(crate) protections: BTreeSet<String>,
    /// Whether somebody may yet hand in on time.
    is_open: bool,
    /// Uploads that no run has come to yet.
    pub(crate) waiting: usize,
    /// Uploads that count as on time for want of any time.
    untimed: usize,
    /// Ids that the last summary had and this download has not.
    gone: Vec<String>,
    ignored: &'a [String],
}

#[derive(Debug, Default)]
pub(crate) struct Cause {
    pub label: String,
    pub help: String,
    /// Students for whom it is the root cause, and those for whom it comes later.
    pub first: usize,
    pub later: usize,
}

impl<'a> Summary<'a> {
    pub fn new(run: &Round<'a>, download: &'a Download) -> Result<Self> {
        let Round { lab, store, rules, .. } = *run;
        let fingerprint = run.grader.fingerprint();
        let mut uploads: BTreeSet<_> = download.uploads.iter().map(|it| &*it.student.id).collect();
        if run.regrade {
            uploads.extend(store.reported().keys().map(String::as_str));
        }
        let mut summary = Self {
            manifest: &lab.manifest,
            max_score: lab.maximum(),
            has_cost: lab.manifest.tests.iter().any(|test| test.has_cost() && !test.hidden),
            has_goals: lab.manifest.parts().contains(&Part::Bonus),
            starter: lab.files().below("starter"),
            seed: run.grader.settings().seed,
            timing: rules.timing(),
            rows: Vec::new(),
            absent: Vec::new(),
            copies: Vec::new(),
            causes: Vec::new(),
            cause_places: BTreeMap::new(),
            protections: BTreeSet::new(),
            is_open: rules.is_open(),
            waiting: 0,
            untimed: 0,
            gone: store.reported().keys().filter(|id| !uploads.contains(&***id)).cloned().collect(),
            ignored: &download.ignored,
        };
        let ids = &uploads | &rules.named().collect();
        for id in &ids {
            let source = Some(rules.source(id)).filter(|it| uploads.contains(it));
            match source.map(|it| store.load(it)).transpose()? {
                Some(None) => summary.waiting += 1,
                stored => summary.add(id, stored.flatten(), run, &fingerprint),
            }
        }
        let absent = rules.people.iter().filter(|(id, _)| !ids.contains(&***id));
        let student = |(id, name): (&String, &String)| Student {
            id: id.clone(),
            name: name.clone(),
            late: false,
        };
        summary.absent = absent.map(|(id, person)| student((id, &person.name))).collect();
        summary.causes.sort_by_key(|cause| Reverse((cause.first, cause.later)));
        summary.absent.sort_by_cached_key(Student::sort_key);
        summary.rows.sort_by_cached_key(|row| row.student.sort_key());
        summary.copies = copies::find(&summary.rows, &summary.starter, lab.layout(), store)?;
        summary.address_plainly();
        Ok(summary)
    }

    /// With no LMS in sight, the zip holds the files of `feedback/`.
    fn address_plainly(&mut self) {
        let is_in_an_lms = |row: &Row| {
            row.address.is_some()
                || matches!(row.origin.platform, Platform::Canvas { .. } | Platform::Moodle)
        };
        if !self.rows.iter().any(is_in_an_lms) {
            for row in &mut self.rows {
                row.address = Some(Address::Named(file_stem(&row.student.id)));
            }
        }
    }

    /// Whether anybody has lost points for lateness.
    pub fn penalizes(&self) -> bool {
        self.rows.iter().any(|row| row.reckoning.is_penalized)
    }

    /// `stored` is the result of the upload that counts for `id`.
    fn add(&mut self, id: &str, stored: Option<Record>, run: &Round<'_>, fingerprint: &str) {
        let (rules, mut row) = (run.rules, Row::new(id, stored.as_ref(), run));
        let Some(stored) = stored else { return self.rows.push(row) };

        let is_own = row.source == id;
        let is_untimed = rules.deadline_for(id).due.is_some()
            && row.reckoning.lateness == Lateness::Untimed
            && stored.origin.platform == Platform::Folder;
        self.untimed += usize::from(is_untimed && is_own);
        let is_settled = row.standing.and_then(Standing::score).is_none()
            && row.reckoning.mark != Mark::Ungraded;
        if !is_settled {
            row.is_stale = stored.basis.as_ref().is_some_and(|basis| basis.grader != fingerprint);
            row.troubles.extend(trouble(&stored, row.is_stale));
        }
        if is_own {
            row.troubles.extend(doubts(&stored, rules.people.get(id), rules));
            row.is_read_by_a_group = is_read_by_a_group(&stored, rules);
        }
        row.notes.extend(stored.notes);
        (row.goals, row.papers) = (stored.goals, stored.papers.into_keys().collect());
        if let (Grading::Graded { report, .. }, Some(_)) = (stored.outcome, row.score()) {
            self.add_report(&mut row, *report);
        }
        self.rows.push(row);
    }

    fn add_report(&mut self, row: &mut Row, report: Report) {
        let statuses: BTreeMap<_, _> =
            report.tests.iter().map(|it| (&it.name, it.status)).collect();
        let points: BTreeMap<_, _> =
            report.requirements.iter().map(|it| (&it.id, it.score)).collect();
        let Manifest { tests, requirements, .. } = self.manifest;
        row.tests =
            tests.iter().map(|it| *statuses.get(&it.name).unwrap_or(&Status::Skipped)).collect();
        row.cost = report.cost;
        row.points = requirements.iter().map(|it| points.get(&it.id).copied()).collect();
        self.protections.insert(report.protections.to_string());
        for Found { label, help, .. } in report.causes {
            let place = *self.cause_places.entry(label.clone()).or_insert(self.causes.len());
            if place == self.causes.len() {
                self.causes.push(Cause { label: label.clone(), help, ..Cause::default() });
            }
            if row.causes.is_empty() {
                self.causes[place].first += 1;
            } else {
                self.causes[place].later += 1;
            }
            row.causes.push(label);
        }
    }

    /// Of the final scores.
    pub(crate) fn statistics(&self) -> Option<Statistics> {
        let counted = self.rows.iter().filter(|row| !row.is_given_away);
        let mut scores: Vec<f64> = counted.filter_map(|row| row.reckoning.mark.points()).collect();
        scores.sort_by(f64::total_cmp);
        let last = scores.len().checked_sub(1)?;
        Some(Statistics {
            mean: scores.iter().sum::<f64>() / scores.len() as f64,
            median: (scores[last / 2].midpoint(scores[last.div_ceil(2)]) * 100.0).round() / 100.0,
            full_marks: scores.iter().filter(|it| **it >= self.max_score.into()).count(),
        })
    }

    /// How many rows have each status.
    pub(crate) fn statuses(&self) -> BTreeMap<&'static str, usize> {
        let mut counts = BTreeMap::new();
        for row in &self.rows {
            *counts.entry(row.status()).or_default() += 1;
        }
        counts
    }

    pub(crate) fn titles(&self, rows: &[usize]) -> String {
        support::text::list(rows.iter().map(|index| self.rows[*index].student.title()))
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Statistics {
    pub mean: f64,
    pub median: f64,
    pub full_marks: usize,
}
