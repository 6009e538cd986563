//! One student: the little of their result that is kept in memory, and their final score.

use grader::Goal;
use grader::report::Status;
use support::Result;

use crate::download::may_be_one_person;
use crate::origin::{Origin, Platform};
use crate::reckoning::{Mark, Reckoning};
use crate::record::{Grading, Record};
use crate::student::Person;
use crate::tree::archive_stem;
use crate::{Address, Rules, Standing, Store, Student};

#[derive(Debug)]
pub(crate) struct Row {
    /// With the gradebook's name for them, or else the download's.
    pub student: Student,
    /// The other way round, as the LMS and scripts that read `grades.csv` know them.
    pub download_name: String,
    /// The id of the upload that counts: their own, unless they are credited with another.
    pub source: String,
    pub origin: Origin,
    /// What the tests gave, if there is an upload.
    pub standing: Option<Standing>,
    /// What the last summary said, if that was something else.
    pub was: Option<Standing>,
    pub final_was: Option<Mark>,
    pub reckoning: Reckoning,
    pub decisions: Vec<String>,
    /// Whether this is only a name for an upload that a student is credited with.
    pub is_given_away: bool,
    /// Whether this run may change their cell in the gradebook.
    pub is_covered: bool,
    pub address: Option<Address>,
    /// What the instructor must look into.
    pub troubles: Vec<String>,
    pub notes: Vec<String>,
    /// The labels of its causes, the root first.
    pub causes: Vec<String>,
    /// In the order of the lab's tests, and of its requirements.
    pub tests: Vec<Status>,
    pub points: Vec<Option<u32>>,
    pub goals: Vec<Goal>,
}

impl Row {
    pub fn score(&self) -> Option<u32> {
        self.standing?.score()
    }

    pub fn status(&self) -> &'static str {
        self.standing.map_or("missing", Standing::status)
    }

    pub fn is_as_tested(&self) -> bool {
        self.standing.map(Mark::from) == Some(self.reckoning.mark)
    }

    /// Whether their feedback may go out.
    pub fn is_ready(&self) -> bool {
        let is_settled = match self.reckoning.mark {
            Mark::Points { .. } | Mark::Excused => true,
            Mark::Ungraded => self.standing == Some(Standing::Flagged),
            Mark::Held | Mark::Unsettled => false,
        };
        is_settled && !self.is_given_away
    }

    /// `None` where the LMS has no safe place. Moodle's releases disagree about whether a team's
    /// number is a group's or a participant's, so either could reach a stranger.
    pub(crate) fn address(&self, participant: Option<&str>) -> Option<Address> {
        let (name, id) = (self.download_name.clone(), self.student.id.clone());
        match &self.origin.platform {
            _ if self.origin.doubt.is_some() => None,
            Platform::Moodle if self.origin.group.is_some() => None,
            Platform::Canvas { attachments } => {
                let attachment =
                    attachments.iter().min_by_key(|(_, file)| archive_stem(file).is_some());
                Some(Address::Canvas { name, user: id, attachment: attachment?.clone() })
            }
            Platform::Moodle => Some(Address::Moodle { name, participant: id }),
            _ => participant.map(|it| Address::Moodle { name, participant: it.into() }),
        }
    }

    pub fn met_goals(&self) -> Vec<&str> {
        self.goals.iter().filter(|goal| goal.met).map(|goal| &*goal.id).collect()
    }

    /// Read as it is needed, so that the class's reports are never all in memory.
    pub fn feedback(&self, store: &Store) -> Result<String> {
        let sum = self.reckoning.feedback();
        Ok(match store.load(&self.source)?.filter(|_| self.standing.is_some()) {
            Some(stored) => stored.feedback(&self.student, &sum),
            None => format!("Feedback for {}\n\nThere is no upload.\n{sum}", self.student.title()),
        })
    }
}

pub(super) fn trouble(record: &Record, fingerprint: &str) -> Option<String> {
    let stale = record.basis.as_ref().is_some_and(|basis| basis.grader != fingerprint);
    match (&record.outcome, &record.failed_regrade) {
        (_, Some(reason)) => Some(format!("the earlier result stands, after an error: {reason}")),
        (Grading::Error { reason }, _) => Some(format!("error: {reason}")),
        (Grading::Flagged { flag, earlier_score: Some(score) }, _) => {
            Some(format!("{flag} (an earlier upload scored {score})"))
        }
        (Grading::Flagged { flag, .. }, _) => Some(flag.to_string()),
        (Grading::Graded { .. }, _) => stale.then(|| {
            "graded with another lab, seed, tool or toolchain; a plain run renews it".into()
        }),
    }
}

/// What only the platform's names and the gradebook show.
pub(super) fn doubts(stored: &Record, person: Option<&Person>, rules: &Rules) -> Option<String> {
    let (student, origin) = (&stored.student, &stored.origin);
    let is_canvas = matches!(origin.platform, Platform::Canvas { .. });
    match (&origin.doubt, person) {
        (_, Some(it)) if it.status.starts_with("Draft") => Some(
            "Moodle has it as a draft that was not submitted, and it is graded all the same".into(),
        ),
        _ if rules.is_shared(&student.id) => None,
        (Some(doubt), _) => Some(format!("{doubt}; `credit` its owner in decisions.csv")),
        (_, Some(it)) if is_canvas && !may_be_one_person(&it.name, &student.name) => Some(format!(
            "it is not named for {} but for {}; if it is a group's, `credit` the other members in decisions.csv",
            it.name, student.name
        )),
        _ => None,
    }
}
