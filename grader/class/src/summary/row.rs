//! One student: the little of their result that is kept in memory, and their final score.

use grader::Goal;
use grader::report::Status;
use support::Result;

use crate::download::Origin;
use crate::reckoning::{Mark, Reckoning};
use crate::{Address, Standing, Store, Student};

#[derive(Debug)]
pub(crate) struct Row {
    pub student: Student,
    /// The gradebook's name for them, or else the download's.
    pub name: String,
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

    pub fn met_goals(&self) -> Vec<&str> {
        self.goals.iter().filter(|goal| goal.met).map(|goal| &*goal.id).collect()
    }

    /// Read as it is needed, so that the class's reports are never all in memory.
    pub fn feedback(&self, store: &Store) -> Result<String> {
        let sum = self.reckoning.feedback();
        Ok(match store.load_whole(&self.source)?.filter(|_| self.standing.is_some()) {
            Some(stored) => stored.feedback(&self.student, &sum),
            None => format!("Feedback for {}\n\nThere is no upload.\n{sum}", self.student.title()),
        })
    }
}
