//! Brings each upload's record up to date.

use grader::{Grader, Lab};
use support::{Problem, Result, parallel};

use crate::intake::{Flag, Intake, Refusal};
use crate::record::{Basis, Grading, Record};
use crate::{Store, Upload};

#[derive(Debug)]
pub struct Run<'a> {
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

impl Run<'_> {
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
            let (record, work) =
                self.decide(upload, self.store.load(&upload.student.id)?, &fingerprint);
            self.store.save(&record)?;
            done();
            Ok(work)
        });
        works.into_iter().collect()
    }

    fn decide(
        &self,
        upload: &Upload,
        earlier: Option<Record>,
        fingerprint: &str,
    ) -> (Record, Work) {
        let student = &upload.student;
        let earlier_score = earlier.as_ref().and_then(|record| record.outcome.last_score());
        let flagged = |flag: Flag| (Grading::Flagged { flag, earlier_score }, Work::Flagged);
        let Intake { submission, notes, doubt } = match upload.read(self.lab) {
            Ok(intake) => intake,
            Err(Refusal::Failed(problem)) => return failure(upload, earlier, &problem),
            Err(Refusal::Flagged(flag)) => {
                return (Record::new(student, flagged(flag).0), Work::Flagged);
            }
        };
        let basis = Some(Basis { submission: submission.digest(), grader: fingerprint.to_owned() });
        let (outcome, work) = match earlier {
            Some(earlier) if earlier.basis == basis && !self.regrade => match earlier.outcome {
                Grading::Flagged { flag, .. } => flagged(flag),
                outcome => (outcome, Work::Unchanged),
            },
            _ => match (self.grader.grade(&submission), doubt) {
                (Ok(report), Some(flag)) if !report.built => flagged(flag),
                (Ok(report), _) => (Grading::graded(report), Work::Graded),
                (Err(problem), _) => return failure(upload, earlier, &problem),
            },
        };
        (Record { notes, basis, ..Record::new(student, outcome) }, work)
    }
}

/// Our own failure never replaces a grade.
fn failure(upload: &Upload, earlier: Option<Record>, problem: &Problem) -> (Record, Work) {
    let reason = problem.to_string();
    let record = match earlier.filter(|earlier| earlier.outcome.last_score().is_some()) {
        Some(earlier) => Record { failed_regrade: Some(reason), ..earlier },
        None => Record::new(&upload.student, Grading::Error { reason }),
    };
    (record, Work::Failed)
}
