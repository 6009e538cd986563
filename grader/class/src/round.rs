//! Brings each upload's record up to date.

use grader::{Files, Grader, Lab, Selection};
use support::{Problem, Result, parallel};

use crate::intake::{Intake, Likeness, Refusal};
use crate::record::{Basis, Grading, Record};
use crate::{Store, Upload};

#[derive(Debug)]
pub struct Round<'a> {
    pub lab: &'a Lab,
    pub grader: &'a Grader<'a>,
    pub store: &'a Store,
    pub seed: u64,
    /// Serves regrade requests: grades even what has not changed, and drops nobody from the class,
    /// since the download may hold one student only.
    pub regrade: bool,
}

/// What a run did with one upload.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Work {
    Graded,
    Unchanged,
    Flagged,
    Failed,
}

impl Round<'_> {
    /// Calls `done` after each upload. An error means that a result could not be stored.
    pub fn all(
        &self,
        uploads: &[&Upload],
        jobs: usize,
        done: impl Fn() + Sync,
    ) -> Result<Vec<Work>> {
        let fingerprint = self.grader.fingerprint();
        // One more than the cores keeps them busy while a thread reads or writes.
        let works = parallel::map(jobs + 1, uploads, |upload| {
            let (id, intake) = (&upload.student.id, upload.read(self.lab));
            let files =
                intake.as_ref().map_or(Files::default(), |it| it.submission.files().clone());
            let (stored, work) = self.decide(upload, intake, self.store.load(id)?, &fingerprint);
            if work != Work::Failed {
                self.store.save_sources(id, &files)?;
            }
            self.store.save(&stored)?;
            done();
            Ok(work)
        });
        works.into_iter().collect()
    }

    /// The record that `upload` is to have, in place of `earlier`.
    pub(crate) fn decide(
        &self,
        upload: &Upload,
        intake: Result<Intake, Refusal>,
        earlier: Option<Record>,
        fingerprint: &str,
    ) -> (Record, Work) {
        let earlier_score = earlier.as_ref().and_then(|it| it.outcome.last_score());
        let intake = match intake {
            Ok(intake) => intake,
            Err(Refusal::Failed(problem)) => return failure(upload, earlier, &problem),
            Err(Refusal::Flagged(flag)) => {
                return (record(upload, Grading::Flagged { flag, earlier_score }), Work::Flagged);
            }
        };
        let basis =
            Some(Basis { submission: intake.submission.digest(), grader: fingerprint.into() });
        let (result, work) = match earlier {
            Some(earlier) if earlier.basis == basis && !self.regrade => (earlier, Work::Unchanged),
            earlier => match self.grade(upload, &intake, earlier_score) {
                Ok(graded) => (graded, Work::Graded),
                Err(problem) => return failure(upload, earlier, &problem),
            },
        };
        let Record { outcome, code_notes, goals, .. } = result;
        let work = if matches!(outcome, Grading::Flagged { .. }) { Work::Flagged } else { work };
        (Record { notes: intake.notes, basis, code_notes, goals, ..record(upload, outcome) }, work)
    }

    fn grade(
        &self,
        upload: &Upload,
        intake: &Intake,
        earlier_score: Option<u32>,
    ) -> Result<Record> {
        let built = self.grader.build(&intake.submission, &drop)?;
        let mut report = self.grader.examine(&built, &Selection::default(), &drop)?;
        let (code_notes, goals) = (std::mem::take(&mut report.notes), self.grader.goals(&built)?);
        let misplaced = Likeness::of(self.lab).doubt(intake.submission.files(), &upload.other_labs);
        let outcome = match (misplaced, intake.doubt.clone()) {
            (Some(flag), _) if report.score == 0 => Grading::Flagged { flag, earlier_score },
            (_, Some(flag)) if !report.built => Grading::Flagged { flag, earlier_score },
            _ => Grading::graded(report),
        };
        Ok(Record { code_notes, goals, ..record(upload, outcome) })
    }
}

fn record(upload: &Upload, outcome: Grading) -> Record {
    Record::new(&upload.student, &upload.origin, outcome)
}

/// Our own failure never replaces a grade.
fn failure(upload: &Upload, earlier: Option<Record>, problem: &Problem) -> (Record, Work) {
    let reason = problem.to_string();
    let kept = match earlier.filter(|earlier| earlier.outcome.last_score().is_some()) {
        Some(earlier) => Record { failed_regrade: Some(reason), ..earlier },
        None => record(upload, Grading::Error { reason }),
    };
    (kept, Work::Failed)
}
