//! Brings each upload's record up to date.

use grader::{Files, Grader, Lab};
use support::{Problem, Result, parallel};

use crate::intake::{Flag, Intake, Likeness, Refusal};
use crate::record::{Basis, Grading, Record, Stored};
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
            let (id, intake) = (&upload.student.id, upload.read(self.lab));
            let files =
                intake.as_ref().map_or(Files::default(), |it| it.submission.files().clone());
            let (stored, work) =
                self.decide(upload, intake, self.store.load_whole(id)?, &fingerprint);
            if work != Work::Failed {
                self.store.save_sources(id, &files)?;
            }
            self.store.save_whole(&stored)?;
            done();
            Ok(work)
        });
        works.into_iter().collect()
    }

    pub(crate) fn decide(
        &self,
        upload: &Upload,
        intake: Result<Intake, Refusal>,
        earlier: Option<Stored>,
        fingerprint: &str,
    ) -> (Stored, Work) {
        let (student, origin) = (&upload.student, upload.origin.clone());
        let earlier_score = earlier.as_ref().and_then(|it| it.record.outcome.last_score());
        let flagged = |flag: Flag| (Grading::Flagged { flag, earlier_score }, Work::Flagged);
        let Intake { submission, notes, doubt } = match intake {
            Ok(intake) => intake,
            Err(Refusal::Failed(problem)) => return failure(upload, earlier, &problem),
            Err(Refusal::Flagged(flag)) => {
                let stored = Record::new(student, flagged(flag).0).into();
                return (Stored { origin, ..stored }, Work::Flagged);
            }
        };
        let basis = Some(Basis { submission: submission.digest(), grader: fingerprint.to_owned() });
        let ((outcome, work), code_notes, goals) = match earlier {
            Some(Stored { record, code_notes, goals, .. })
                if record.basis == basis && !self.regrade =>
            {
                match record.outcome {
                    Grading::Flagged { flag, .. } => (flagged(flag), code_notes, goals),
                    outcome => ((outcome, Work::Unchanged), code_notes, goals),
                }
            }
            _ => {
                let found = match self.grader.assess_in_full(&submission) {
                    Ok(found) => found,
                    Err(fault) => return failure(upload, earlier, &fault.into()),
                };
                let misplaced =
                    Likeness::of(self.lab).doubt(submission.files(), &upload.other_labs);
                let flag = misplaced
                    .filter(|_| found.report.score == 0)
                    .or(doubt.filter(|_| !found.report.built));
                let graded = || (Grading::graded(found.report), Work::Graded);
                (flag.map_or_else(graded, flagged), found.notes, found.goals)
            }
        };
        let record = Record { notes, basis, ..Record::new(student, outcome) };
        (Stored { record, code_notes, goals, origin }, work)
    }
}

/// Our own failure never replaces a grade.
fn failure(upload: &Upload, earlier: Option<Stored>, problem: &Problem) -> (Stored, Work) {
    let reason = problem.to_string();
    let stored = match earlier.filter(|earlier| earlier.record.outcome.last_score().is_some()) {
        Some(it) => Stored { record: Record { failed_regrade: Some(reason), ..it.record }, ..it },
        None => Stored {
            origin: upload.origin.clone(),
            ..Record::new(&upload.student, Grading::Error { reason }).into()
        },
    };
    (stored, Work::Failed)
}
