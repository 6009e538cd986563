//! The class as a whole, from its stored records and the staff's rules.

mod concerns;
mod copies;
mod grades;
mod publish;
mod row;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use grader::manifest::Manifest;
use grader::render::Audience;
use grader::{Files, Part};
use support::Result;

pub(crate) use self::row::Row;
use crate::origin::Platform;
use crate::paths::file_stem;
use crate::{Address, Download, Round, Rules, Store, Student};

#[derive(Debug)]
pub struct Summary<'a> {
    pub(crate) manifest: &'a Manifest,
    pub(crate) store: &'a Store,
    pub(crate) rules: &'a Rules<'a>,
    /// With the marks by hand.
    pub(crate) max_score: u32,
    pub(crate) has_goals: bool,
    pub(crate) has_cost: bool,
    pub(crate) starter: Files,
    pub(crate) seed: u64,
    pub(crate) rows: Vec<Row>,
    /// Those of the gradebook who have no row.
    pub(crate) absent: Vec<Student>,
    /// Sets of rows with the same code.
    pub(crate) copies: Vec<Vec<usize>>,
    /// The commonest root cause first.
    pub(crate) causes: Vec<Cause>,
    /// Uploads that no run has come to yet.
    pub(crate) waiting: usize,
    /// Ids that the last summary had and this download has not.
    gone: Vec<&'a str>,
    ignored: &'a [String],
}

#[derive(Debug)]
pub(crate) struct Cause {
    pub label: String,
    pub help: String,
    /// Students for whom it is the root cause, and those for whom it comes later.
    pub first: usize,
    pub later: usize,
}

impl<'a> Summary<'a> {
    pub fn new(round: &Round<'a>, download: &'a Download) -> Result<Self> {
        let Round { lab, grader, store, rules } = *round;
        let reported: BTreeSet<_> = store.state.reported.keys().map(String::as_str).collect();
        let mut uploads: BTreeSet<_> = download.uploads.iter().map(|it| &*it.student.id).collect();
        if rules.is_regrade() {
            uploads.extend(&reported);
        }
        let ids = &uploads | &rules.named().collect();

        let audience = if rules.is_open() { Audience::EarlyFeedback } else { Audience::Feedback };
        let (mut rows, mut waiting, fingerprint) = (Vec::new(), 0, grader.fingerprint());
        for id in &ids {
            let source = Some(rules.source(id)).filter(|it| uploads.contains(it));
            match source.map(|it| store.load(it)).transpose()? {
                Some(None) => waiting += 1,
                stored => rows.push(Row::new(id, stored.flatten(), round, &fingerprint, &audience)),
            }
        }
        let causes = causes(&rows);
        rows.sort_by_cached_key(|row| row.student.sort_key());
        address_plainly(&mut rows);

        let absent = rules.people.iter().filter(|(id, _)| !ids.contains(id.as_str()));
        let mut absent: Vec<_> = absent.map(|(id, it)| Student::new(id, &it.name)).collect();
        absent.sort_by_cached_key(Student::sort_key);
        let starter = lab.files().below("starter");
        Ok(Self {
            manifest: &lab.manifest,
            store,
            rules,
            max_score: lab.maximum(),
            has_cost: lab.manifest.tests.iter().any(|test| test.has_cost() && !test.hidden),
            has_goals: lab.manifest.parts().contains(&Part::Bonus),
            seed: grader.settings().seed,
            copies: copies::find(&rows, &starter, lab.layout(), store)?,
            starter,
            rows,
            absent,
            causes,
            waiting,
            gone: reported.difference(&uploads).copied().collect(),
            ignored: &download.ignored,
        })
    }

    /// Whether anybody has lost points for lateness.
    pub fn penalizes(&self) -> bool {
        self.rows.iter().any(|row| row.reckoning.is_penalized)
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

    pub(crate) fn titles(&self, rows: &[usize]) -> String {
        support::text::list(rows.iter().map(|index| self.rows[*index].student.title()))
    }
}

fn causes(rows: &[Row]) -> Vec<Cause> {
    let (mut causes, mut places) = (Vec::new(), BTreeMap::new());
    for (rank, (label, help)) in rows.iter().flat_map(|row| row.causes.iter().enumerate()) {
        let place = *places.entry(label).or_insert(causes.len());
        if place == causes.len() {
            causes.push(Cause { label: label.clone(), help: help.clone(), first: 0, later: 0 });
        }
        if rank == 0 {
            causes[place].first += 1;
        } else {
            causes[place].later += 1;
        }
    }
    causes.sort_by_key(|cause| Reverse((cause.first, cause.later)));
    causes
}

/// With no LMS in sight, the zip holds the files of `feedback/`.
fn address_plainly(rows: &mut [Row]) {
    let is_in_an_lms = |row: &Row| {
        row.address.is_some()
            || matches!(row.origin.platform, Platform::Canvas { .. } | Platform::Moodle)
    };
    if !rows.iter().any(is_in_an_lms) {
        for row in rows {
            row.address = Some(Address::Named(file_stem(&row.student.id)));
        }
    }
}

#[derive(Debug)]
pub(crate) struct Statistics {
    pub mean: f64,
    pub median: f64,
    pub full_marks: usize,
}
