//! Brings each upload's record up to date.

use grader::{Files, Grader, Lab, Selection};
use support::{Problem, Result, parallel};

use crate::intake::{Fault, Intake, Likeness, Received, Refusal};
use crate::record::{Basis, Grading, Record};
use crate::{Rules, Store, Upload};

#[derive(Debug)]
pub struct Round<'a> {
    pub lab: &'a Lab,
    pub grader: &'a Grader<'a>,
    pub store: &'a Store,
    pub rules: &'a Rules<'a>,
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
    pub fn all(&self, uploads: &[&Upload], done: impl Fn() + Sync) -> Result<Vec<Work>> {
        let fingerprint = self.grader.fingerprint();
        let works = parallel::map(self.threads(), uploads, |upload| {
            let (id, received) = (&upload.student.id, upload.read(self.lab));
            let code = received.intake.as_ref().map(|it| it.submission.files().clone());
            let files = code.unwrap_or_default().and(received.papers.files.clone());
            let (record, work) =
                self.decide(upload, received, self.store.load(id)?, &fingerprint)?;
            // The result comes last, so no mark is tied to an upload that the staff could not see.
            if work != Work::Failed {
                self.store.save_sources(id, &files)?;
            }
            self.store.save(&record)?;
            done();
            Ok(work)
        });
        works.into_iter().collect()
    }

    /// One more than the cores keeps them busy while a thread reads or writes.
    pub(crate) fn threads(&self) -> usize {
        self.grader.settings().jobs + 1
    }

    /// The record that `upload` is to have, in place of `earlier`.
    pub(crate) fn decide(
        &self,
        upload: &Upload,
        Received { intake, papers, contents }: Received,
        earlier: Option<Record>,
        fingerprint: &str,
    ) -> Result<(Record, Work)> {
        let dated = self.store.dated(&upload.student.id)?;
        let (mut record, work) = match self.judge(upload, intake, earlier.as_ref(), fingerprint) {
            Ok(judged) => judged,
            Err(problem) => {
                let kept = failure(upload, earlier, &problem);
                let dated = dated.unwrap_or_else(|| self.rules.date(None, None, &kept));
                return Ok((Record { dated, ..kept }, Work::Failed));
            }
        };
        if let Grading::Flagged { earlier_score, .. } = &mut record.outcome {
            *earlier_score = earlier.as_ref().and_then(|it| it.outcome.last_score());
        }
        record.notes.extend(papers.notes);
        for (name, content) in papers.files {
            record.papers.insert(name, Files::from_iter([("", content)]).digest());
        }
        record.contents = Some(contents).filter(|_| record.basis.is_none());
        record.dated = self.rules.date(dated, earlier.as_ref(), &record);
        let is_flagged = matches!(record.outcome, Grading::Flagged { .. });
        Ok((record, if is_flagged { Work::Flagged } else { work }))
    }

    fn judge(
        &self,
        upload: &Upload,
        intake: Result<Intake, Refusal>,
        earlier: Option<&Record>,
        fingerprint: &str,
    ) -> Result<(Record, Work)> {
        let intake = match intake {
            Ok(intake) => intake,
            Err(Refusal::Failed(problem)) => return Err(problem),
            Err(Refusal::Flagged(flag)) => {
                return Ok((Record::new(upload, flag.into()), Work::Flagged));
            }
        };
        let submission = intake.submission.files().digest();
        let basis = Some(Basis { submission, grader: fingerprint.into() });
        let (Record { outcome, code_notes, goals, .. }, work) = match earlier {
            Some(earlier) if earlier.basis == basis && !self.rules.is_regrade() => {
                (earlier.clone(), Work::Unchanged)
            }
            _ => (self.grade(upload, &intake)?, Work::Graded),
        };
        let notes = intake.notes;
        Ok((Record { notes, basis, code_notes, goals, ..Record::new(upload, outcome) }, work))
    }

    fn grade(&self, upload: &Upload, intake: &Intake) -> Result<Record> {
        let (files, starter) = (intake.submission.files(), self.lab.starter());
        let is_given =
            |content| starter.iter().flat_map(|it| it.files().values()).any(|it| it == content);
        let headers = files.keys().map(String::as_str).filter(|it| self.lab.layout().is_code(it));
        if intake.submission.sources().chain(headers).all(|name| is_given(&files[name])) {
            let flag =
                intake.doubt.clone().unwrap_or(Fault::Empty.because("it is the untouched starter"));
            return Ok(Record::new(upload, flag.into()));
        }
        let built = self.grader.build(&intake.submission, &drop)?;
        let mut report = self.grader.examine(&built, &Selection::default(), &drop)?;
        let (code_notes, goals) = (std::mem::take(&mut report.notes), self.grader.goals(&built)?);
        let misplaced = Likeness::of(self.lab).doubt(files, &upload.other_labs);
        let (score, max_score) = (report.score, report.max_score);
        let outcome = match (misplaced, intake.doubt.clone()) {
            (Some(flag), _) if score == 0 => flag.into(),
            (_, Some(flag)) if !report.built => flag.into(),
            _ => Grading::Graded { score, max_score, report: report.into() },
        };
        Ok(Record { code_notes, goals, ..Record::new(upload, outcome) })
    }
}

/// Our own failure never replaces a result.
fn failure(upload: &Upload, earlier: Option<Record>, problem: &Problem) -> Record {
    let reason = problem.to_string();
    match earlier {
        Some(earlier) if earlier.outcome.last_score().is_some() => {
            Record { failed_regrade: Some(reason), ..earlier }
        }
        _ => Record::new(upload, Grading::Error { reason }),
    }
}
