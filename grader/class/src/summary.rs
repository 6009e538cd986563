//! The class as a whole, from its stored records.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use grader::lab::manifest::Manifest;
use grader::report::Status;
use support::{Result, table, text};

use crate::record::{Outcome, Record, Standing};
use crate::store::{GRADES, feedback_path};
use crate::{Download, Run, Store, Student, page};

/// A trouble that more students share is told once.
const MOST_NAMED: usize = 10;

#[derive(Debug)]
pub struct Summary<'a> {
    pub(crate) manifest: &'a Manifest,
    pub(crate) seed: u64,
    pub(crate) rows: Vec<Row>,
    /// The commonest root cause first.
    pub(crate) causes: Vec<Cause>,
    /// What the students' code ran under, in words.
    pub(crate) protections: BTreeSet<String>,
    /// Tests that had no part in the scores, for want of an accepted transcript.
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

    /// Writes `grades.csv` and `index.html`.
    pub fn publish(&self, store: &Store) -> Result<()> {
        store.write(GRADES, self.csv().as_bytes())?;
        page::write(self, store)?;
        store.report(self.rows.iter().map(|row| (row.student.id.clone(), row.standing)).collect())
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
        if let Outcome::Graded { report, .. } = record.outcome {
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

    /// All that the instructor must look into, each as a subject and what is the matter.
    pub(crate) fn concerns(&self) -> Vec<(String, String)> {
        let remark = |subject: &str, names: Vec<&String>| {
            (!names.is_empty()).then(|| (subject.to_owned(), text::list(names)))
        };
        let waiting =
            format!("{}; a plain run grades the rest", text::count(self.waiting, "upload"));
        let general = [
            remark(
                "Not in the scores until `course snapshots` accepts a transcript",
                self.uncounted.iter().collect(),
            ),
            (self.waiting > 0).then(|| ("Not graded yet".to_owned(), waiting)),
            remark("No longer in the download, so left out", self.gone.iter().collect()),
            remark("Nobody's upload, so ignored", self.ignored.iter().collect()),
        ];
        let mut concerns: Vec<_> = general.into_iter().flatten().collect();
        let mut students_by_trouble = BTreeMap::<_, Vec<_>>::new();
        for row in &self.rows {
            if let Some(trouble) = &row.trouble {
                students_by_trouble.entry(trouble).or_default().push(row.student.title());
            }
        }
        for (trouble, mut students) in students_by_trouble {
            if students.len() > MOST_NAMED {
                students = vec![format!("{} students, named in {GRADES}", students.len())];
            }
            concerns.extend(students.into_iter().map(|student| (student, trouble.clone())));
        }
        concerns
    }

    pub(crate) fn max_score(&self) -> u32 {
        self.manifest.requirements.iter().map(|requirement| u32::from(requirement.points)).sum()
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

    fn csv(&self) -> String {
        let requirements =
            self.manifest.requirements.iter().map(|requirement| requirement.id.as_str());
        let header = ["id", "name", "score", "max_score", "status", "late", "reason", "notes"];
        let header = header.into_iter().chain(requirements).chain(["feedback"]).map(str::to_owned);
        let number = |number: Option<u32>| number.map(|it| it.to_string()).unwrap_or_default();
        let cells = |row: &Row| {
            let max_score = match row.standing {
                Standing::Graded { max_score, .. } => max_score,
                _ => self.max_score(),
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
            cells.map(|cell| crate::terminal::one_line(&cell)).collect::<Vec<_>>()
        };
        table::write([header.collect()].into_iter().chain(self.rows.iter().map(cells)))
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Statistics {
    pub mean: f64,
    pub median: f64,
    pub full_marks: usize,
}

fn trouble(record: &Record, fingerprint: &str) -> Option<String> {
    let stale = record.basis.as_ref().is_some_and(|basis| basis.grader != fingerprint);
    match (&record.outcome, &record.failed_regrade) {
        (_, Some(reason)) => Some(format!("the earlier result stands, after an error: {reason}")),
        (Outcome::Error { reason }, _) => Some(format!("error: {reason}")),
        (Outcome::Flagged { flag, earlier_score: Some(score) }, _) => {
            Some(format!("{flag} (an earlier upload scored {score})"))
        }
        (Outcome::Flagged { flag, .. }, _) => Some(flag.to_string()),
        (Outcome::Graded { .. }, _) => stale.then(|| {
            "graded with another lab, seed, tool or toolchain; a plain run renews it".into()
        }),
    }
}
