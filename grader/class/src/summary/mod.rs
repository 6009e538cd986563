//! The class as a whole, from its stored records and the staff's rules.

mod concerns;
mod copies;
mod grades;
mod row;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use grader::manifest::Manifest;
use grader::report::{Cause as Found, Status};
use grader::{Files, Part};
use support::Result;

pub(crate) use self::row::Row;
use self::row::{doubts, trouble};
use crate::origin::Platform;
use crate::reckoning::{Arrival, Mark};
use crate::record::{Grading, Record};
use crate::store::file_stem;
use crate::{Address, Download, Round, Rules, Store, Student};

#[derive(Debug)]
pub struct Summary<'a> {
    pub(crate) manifest: &'a Manifest,
    pub(crate) max_score: u32,
    pub(crate) has_goals: bool,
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
    uncounted: BTreeSet<String>,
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
    pub fn new(run: &Round<'a>, download: &'a Download, rules: &Rules) -> Result<Self> {
        let Round { lab, store, seed, .. } = *run;
        let fingerprint = run.grader.fingerprint();
        let mut uploads: BTreeSet<_> = download.uploads.iter().map(|it| &*it.student.id).collect();
        if run.regrade {
            uploads.extend(store.reported().keys().map(String::as_str));
        }
        let mut summary = Self {
            manifest: &lab.manifest,
            max_score: lab.points(Part::Score),
            has_goals: lab.manifest.parts().contains(&Part::Bonus),
            starter: lab.files().below("starter"),
            seed,
            timing: rules.timing(),
            rows: Vec::new(),
            absent: Vec::new(),
            copies: Vec::new(),
            causes: Vec::new(),
            cause_places: BTreeMap::new(),
            protections: BTreeSet::new(),
            uncounted: BTreeSet::new(),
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
                stored => summary.add(id, stored.flatten(), rules, store, &fingerprint),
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

    /// The tests that had no part in the scores, for want of an accepted transcript.
    pub fn uncounted(&self) -> &BTreeSet<String> {
        &self.uncounted
    }

    /// `stored` is the result of the upload that counts for `id`.
    fn add(
        &mut self,
        id: &str,
        stored: Option<Record>,
        rules: &Rules,
        store: &Store,
        fingerprint: &str,
    ) {
        let (source, person) = (rules.source(id), rules.people.get(id));
        let reckoning = rules.reckon(id, stored.as_ref(), self.max_score);
        let standing = stored.as_ref().map(|it| rules.standing(it));
        let uploader = stored.as_ref().map(|it| &it.student);
        let own_name = uploader.filter(|_| source == id).map(|it| &it.name);
        let [own_name, listed_name] =
            [own_name, person.map(|it| &it.name)].map(|it| it.filter(|it| !it.is_empty()));
        let is_marked_late = uploader.is_some_and(|it| it.late)
            || person.is_some_and(|it| it.status.ends_with(" late"));
        let student = Student {
            id: id.to_owned(),
            name: listed_name.or(own_name).cloned().unwrap_or_default(),
            late: reckoning.is_late.unwrap_or(is_marked_late),
        };
        let mut row = Row {
            student,
            download_name: own_name.or(listed_name).cloned().unwrap_or_default(),
            source: source.to_owned(),
            origin: stored.as_ref().map(|it| it.origin.clone()).unwrap_or_default(),
            standing,
            was: store.reported().get(id).copied().filter(|was| Some(*was) != standing),
            final_was: store.reported_mark(id).filter(|was| *was != reckoning.mark),
            decisions: rules.decisions_for(id).iter().map(ToString::to_string).collect(),
            is_given_away: rules.is_given_away(id),
            is_covered: rules.covers(id),
            address: None,
            troubles: Vec::from_iter(reckoning.trouble.clone()),
            reckoning,
            notes: Vec::from_iter(
                (source != id).then(|| format!("credited with the upload of {source}")),
            ),
            causes: Vec::new(),
            tests: Vec::new(),
            points: vec![None; self.manifest.requirements.len()],
            goals: Vec::new(),
        };
        if source != id {
            // The id is now one that the staff have given.
            row.origin.doubt = None;
            row.origin.platform = Platform::Folder;
            row.origin.group = row.origin.group.take().or(Some(source.to_owned()));
        }
        let participant =
            person.filter(|it| !it.is_in_a_team).and_then(|it| it.participant.as_deref());
        row.address = row.address(participant);
        let Some(stored) = stored else { return self.rows.push(row) };

        let is_untimed = rules.deadline.due.is_some()
            && row.reckoning.is_late.is_none()
            && matches!(rules.arrival(&stored), Arrival::Unremarked)
            && !matches!(stored.origin.platform, Platform::Canvas { .. });
        self.untimed += usize::from(is_untimed && source == id);
        let is_settled = row.standing.and_then(crate::Standing::score).is_none()
            && row.reckoning.mark != Mark::Ungraded;
        row.troubles.extend(trouble(&stored, fingerprint).filter(|_| !is_settled));
        row.troubles.extend(doubts(&stored, person, rules).filter(|_| source == id));
        row.notes.extend(stored.notes);
        row.goals = stored.goals;
        if let (Grading::Graded { report, .. }, Some(_)) = (stored.outcome, row.score()) {
            let statuses: BTreeMap<_, _> =
                report.tests.iter().map(|it| (&it.name, it.status)).collect();
            let points: BTreeMap<_, _> =
                report.requirements.iter().map(|it| (&it.id, it.score)).collect();
            let Manifest { tests, requirements, .. } = self.manifest;
            row.tests = tests
                .iter()
                .map(|it| *statuses.get(&it.name).unwrap_or(&Status::Skipped))
                .collect();
            row.points = requirements.iter().map(|it| points.get(&it.id).copied()).collect();
            self.protections.insert(report.protections.to_string());
            self.uncounted.extend(report.uncounted().map(str::to_owned));
            for found in report.causes {
                let Found { label, help, .. } = found;
                let new = || Cause { label: label.clone(), help, ..Cause::default() };
                let place = *self.cause_places.entry(label.clone()).or_insert(self.causes.len());
                if place == self.causes.len() {
                    self.causes.push(new());
                }
                let cause = &mut self.causes[place];
                *(if row.causes.is_empty() { &mut cause.first } else { &mut cause.later }) += 1;
                row.causes.push(label);
            }
        }
        self.rows.push(row);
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
