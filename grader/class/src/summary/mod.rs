//! The class as a whole, from its stored records.

mod concerns;
mod grades;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use grader::lab::manifest::Manifest;
use grader::report::Status;
use support::Result;

use self::concerns::trouble;
use crate::record::{Grading, Record, Standing};
use crate::{Download, Run, Student};

#[derive(Debug)]
pub struct Summary<'a> {
    pub(crate) manifest: &'a Manifest,
    pub(crate) max_score: u32,
    pub(crate) seed: u64,
    pub(crate) rows: Vec<Row>,
    /// The commonest root cause first.
    pub(crate) causes: Vec<Cause>,
    /// What the students' code ran under, in words.
    pub(crate) protections: BTreeSet<String>,
    uncounted: BTreeSet<String>,
    /// Uploads that no run has come to yet.
    pub(crate) waiting: usize,
    /// Ids that the last summary had and this download has not.
    gone: Vec<String>,
    ignored: &'a [String],
}

/// The little of a record that is kept in memory.
#[derive(Debug)]
pub(crate) struct Row {
    pub student: Student,
    pub standing: Standing,
    /// What the last summary said, if that was something else.
    pub was: Option<Standing>,
    /// What the instructor must look into.
    pub trouble: Option<String>,
    pub notes: Vec<String>,
    /// The labels of its causes, the root first.
    pub causes: Vec<String>,
    /// In the order of the lab's tests, and of its requirements.
    pub tests: Vec<Status>,
    pub points: Vec<Option<u32>>,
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
    pub fn load(run: &Run<'a>, download: &'a Download) -> Result<Self> {
        let Run { lab, store, seed, .. } = *run;
        let fingerprint = run.grader.fingerprint();
        let mut ids: BTreeSet<_> =
            download.uploads.iter().map(|upload| &upload.student.id).collect();
        if run.regrade {
            ids.extend(store.reported().keys());
        }
        let mut summary = Self {
            manifest: &lab.manifest,
            max_score: lab.rubric().max_score(),
            seed,
            rows: Vec::new(),
            causes: Vec::new(),
            protections: BTreeSet::new(),
            uncounted: BTreeSet::new(),
            waiting: 0,
            gone: store.reported().keys().filter(|id| !ids.contains(id)).cloned().collect(),
            ignored: &download.ignored,
        };
        for id in ids {
            match store.load(id)? {
                Some(record) => {
                    summary.add(record, store.reported().get(id).copied(), &fingerprint);
                }
                None => summary.waiting += 1,
            }
        }
        summary.causes.sort_by_key(|cause| Reverse((cause.first, cause.later)));
        summary.rows.sort_by_cached_key(|row| row.student.name.to_lowercase());
        Ok(summary)
    }

    /// The tests that had no part in the scores, for want of an accepted transcript.
    pub fn uncounted(&self) -> &BTreeSet<String> {
        &self.uncounted
    }

    fn add(&mut self, record: Record, reported: Option<Standing>, fingerprint: &str) {
        let (standing, trouble) = (record.outcome.standing(), trouble(&record, fingerprint));
        let mut row = Row {
            student: record.student,
            standing,
            was: reported.filter(|was| *was != standing),
            trouble,
            notes: record.notes,
            causes: Vec::new(),
            tests: Vec::new(),
            points: vec![None; self.manifest.requirements.len()],
        };
        if let Grading::Graded { report, .. } = record.outcome {
            let status =
                |name| report.tests.iter().find(|test| test.name == name).map(|test| test.status);
            let points = |id| report.requirements.iter().find(|it| it.id == id).map(|it| it.score);
            row.tests = self
                .manifest
                .tests
                .iter()
                .map(|it| status(&*it.name).unwrap_or(Status::Skipped))
                .collect();
            row.points = self.manifest.requirements.iter().map(|it| points(&*it.id)).collect();
            self.protections.insert(report.protections.to_string());
            self.uncounted.extend(report.uncounted().map(str::to_owned));
            for found in report.causes {
                let cause = self.cause(&found.label, found.help);
                *(if row.causes.is_empty() { &mut cause.first } else { &mut cause.later }) += 1;
                row.causes.push(found.label);
            }
        }
        self.rows.push(row);
    }

    fn cause(&mut self, label: &str, help: String) -> &mut Cause {
        match self.causes.iter().position(|cause| cause.label == label) {
            Some(index) => &mut self.causes[index],
            None => {
                self.causes.push_mut(Cause { label: label.to_owned(), help, ..Cause::default() })
            }
        }
    }

    pub(crate) fn statistics(&self) -> Option<Statistics> {
        let mut scores: Vec<f64> =
            self.rows.iter().filter_map(|row| row.standing.score()).map(f64::from).collect();
        scores.sort_by(f64::total_cmp);
        let last = scores.len().checked_sub(1)?;
        Some(Statistics {
            mean: scores.iter().sum::<f64>() / scores.len() as f64,
            median: scores[last / 2].midpoint(scores[last.div_ceil(2)]),
            full_marks: self.rows.iter().filter(|row| row.standing.fraction() == Some(1.0)).count(),
        })
    }

    /// How many rows have each status.
    pub(crate) fn statuses(&self) -> BTreeMap<&'static str, usize> {
        let mut counts = BTreeMap::new();
        self.rows.iter().for_each(|row| *counts.entry(row.standing.status()).or_default() += 1);
        counts
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Statistics {
    pub mean: f64,
    pub median: f64,
    pub full_marks: usize,
}
