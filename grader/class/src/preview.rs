//! What a run would do to each score, and why. It writes nothing.

use std::collections::{BTreeMap, BTreeSet};

use grader::Report;
use grader::report::{Status, TestResult};
use support::text::{self, count};
use support::{Result, parallel};

use crate::reckoning::{Mark, Reckoning};
use crate::terminal::{entry, heading, section};
use crate::{Grading, Record, Round, Standing, Upload, Work};

const MOST_TESTS: usize = 4;

#[derive(Debug)]
struct Forecast {
    student: String,
    was: Option<Standing>,
    would_be: Standing,
    work: Work,
    reasons: Vec<String>,
}

impl Round<'_> {
    /// Grades as [`Self::all`] does, and also gives what there is to tell of that.
    pub fn preview(
        &self,
        uploads: &[&Upload],
        done: impl Fn() + Sync,
    ) -> Result<(Vec<Work>, String)> {
        let (rules, fingerprint) = (self.rules, self.grader.fingerprint());
        let named: BTreeSet<_> = rules.named().collect();
        let forecasts = parallel::map(self.threads(), uploads, |upload| {
            let id = &*upload.student.id;
            let earlier = self.store.load(id)?;
            let (later, work) =
                self.decide(upload, upload.read(self.lab), earlier.clone(), &fingerprint)?;
            done();
            let owners = named.iter().copied().filter(|it| rules.source(it) == id).chain([id]);
            let owners = BTreeSet::from_iter(owners).into_iter();
            let finals = Vec::from_iter(owners.filter_map(|it| self.final_move(it, Some(&later))));
            Ok((Forecast::new(earlier.as_ref(), &later, work), finals))
        });
        let (forecasts, finals): (Vec<_>, Vec<_>) = forecasts.into_iter().collect::<Result<_>>()?;
        let mut finals = finals.concat();
        for id in named {
            let source = rules.source(id);
            if !self.store.has(source) && uploads.iter().all(|it| it.student.id != source) {
                finals.extend(self.final_move(id, None));
            }
        }
        let told = heading(&self.lab.manifest.title, self.grader.settings().seed)
            + &styled(&forecasts, finals);
        Ok((forecasts.iter().map(|it| it.work).collect(), told))
    }

    /// Nothing where the final score only follows that of the tests.
    fn final_move(&self, id: &str, later: Option<&Record>) -> Option<String> {
        let Reckoning { mark: would_be, doubts, .. } = self.rules.reckon(id, later);
        let (was, tested) = (self.store.reported_mark(id), self.store.state.reported.get(id));
        let is_own = later.filter(|it| it.student.id == id);
        let follows = was == tested.map(|it| (*it).into())
            && is_own.is_some_and(|it| Mark::from(it.outcome.standing()) == would_be);
        let was = was.unwrap_or(Mark::Ungraded);
        let why = doubts.first().map_or(String::new(), |doubt| format!(", since {doubt}"));
        (was != would_be && !follows).then(|| entry(id, &format!("{was} → {would_be}{why}")))
    }
}

/// `finals` has a line for each final score that lateness or a decision would move.
fn styled(forecasts: &[Forecast], finals: Vec<String>) -> String {
    let (failed, tried): (Vec<_>, Vec<_>) =
        forecasts.iter().partition(|it| it.work == Work::Failed);
    let mut moved: Vec<_> = tried
        .iter()
        .filter_map(|it| Some((it.was.filter(|was| *was != it.would_be)?, *it)))
        .collect();
    let gain = |(was, it): &(Standing, &Forecast)| fraction(it.would_be) - fraction(*was);
    moved.sort_by(|a, b| gain(a).total_cmp(&gain(b)));
    let moves = moved.iter().map(|(was, it)| it.line(&format!("{was} → {}", it.would_be)));
    let first =
        tried.iter().filter(|it| it.was.is_none()).map(|it| it.line(&it.would_be.to_string()));
    format!(
        "{}{}{}{}\nOf {}, {} would move. This was a dry run, so nothing was written.\n",
        section("Scores that would move, the greatest loss first", moves),
        section("Final scores that would move", finals),
        section("With no earlier result", first),
        section("Stopped by an error", failed.iter().map(|it| it.line("not graded"))),
        count(forecasts.len(), "score"),
        moved.len(),
    )
}

fn fraction(standing: Standing) -> f64 {
    let Standing::Graded { score, max_score } = standing else { return 0.0 };
    f64::from(score) / f64::from(max_score.max(1))
}

impl Forecast {
    fn new(earlier: Option<&Record>, later: &Record, work: Work) -> Self {
        let digest = |record: &Record| record.basis.as_ref().map(|it| it.submission.clone());
        let is_new_upload = earlier.and_then(digest).is_some_and(|it| Some(it) != digest(later));
        let mut reasons = Vec::from_iter(is_new_upload.then(|| "the upload has changed".into()));
        match (earlier.map(|it| &it.outcome), &later.outcome) {
            (_, Grading::Flagged { flag, .. }) => reasons.push(format!("the upload is {flag}")),
            (_, Grading::Error { reason }) => reasons.push(reason.clone()),
            (Some(Grading::Graded { report: old, .. }), Grading::Graded { report, .. }) => {
                reasons.extend(why(old, report));
            }
            (Some(_), _) => reasons.push("it can now be graded".into()),
            (None, _) => {}
        }
        reasons.extend(later.failed_regrade.clone().filter(|_| work == Work::Failed));
        let (was, would_be) = (earlier.map(|it| it.outcome.standing()), later.outcome.standing());
        Self { student: later.student.title(), was, would_be, work, reasons }
    }

    fn line(&self, scores: &str) -> String {
        let reasons = self.reasons.first().map(|_| format!(", since {}", self.reasons.join("; ")));
        entry(&self.student, &format!("{scores}{}", reasons.unwrap_or_default()))
    }
}

fn why(old: &Report, new: &Report) -> Vec<String> {
    let mut reasons = Vec::new();
    if old.seed != new.seed {
        reasons.push(format!("the seed was {}", old.seed));
    }
    let old_points: BTreeMap<_, _> =
        old.requirements.iter().map(|it| (&it.id, it.max_score)).collect();
    for now in &new.requirements {
        let was = old_points.get(&now.id).copied().unwrap_or(0);
        if was != now.max_score {
            reasons.push(format!("{} is worth {} and was worth {was}", now.id, now.max_score));
        }
    }
    let [earlier, later] =
        [old, new].map(|it| BTreeMap::from_iter(counted(it).map(|it| (&it.name, it))));
    let before = |test: &TestResult| earlier.get(&test.name).copied();
    let mut tell = |words: &str, tests: Vec<&TestResult>| {
        let names = text::some_of(tests.iter().map(|test| &test.name), MOST_TESTS);
        if !names.is_empty() {
            reasons.push(format!("{words} {names}"));
        }
    };
    let went = |from: Option<Status>, to| {
        let tests = counted(new).filter(|it| before(it).map(|it| it.status) == from);
        tests.filter(|it| it.status == to).collect::<Vec<_>>()
    };
    let (passed, failed) = (Status::Passed, Status::Failed);
    tell("it now fails", went(Some(passed), failed));
    tell("it now passes", went(Some(failed), passed));
    tell("it fails the new", went(None, failed));
    tell("it passes the new", went(None, passed));
    let shares = |test: &TestResult| {
        let cases = test.cases.iter().filter(|case| case.counted);
        cases.map(|case| (case.status, case.requirements.clone())).collect::<Vec<_>>()
    };
    let is_reweighed = |test: &&TestResult| {
        before(test).is_some_and(|was| was.status == test.status && shares(was) != shares(test))
    };
    tell("other cases pass or count in", counted(new).filter(is_reweighed).collect());
    let is_gone = |test: &&TestResult| !later.contains_key(&test.name);
    tell("nothing counts any more of", counted(old).filter(is_gone).collect());
    reasons
}

fn counted(report: &Report) -> impl Iterator<Item = &TestResult> {
    report.tests.iter().filter(|test| test.status != Status::Skipped)
}
