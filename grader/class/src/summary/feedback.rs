//! What each student is told, and what of that may go back through the LMS.

use grader::render::Audience;
use support::Result;

use super::{Row, Summary};
use crate::{Address, Store};

impl Summary<'_> {
    /// Read as it is needed, so that the class's reports are never all in memory.
    pub(crate) fn feedback(&self, row: &Row, store: &Store) -> Result<String> {
        self.told(row, &row.student.title(), &row.reckoning.feedback(), store)
    }

    /// What goes in `feedback.zip`.
    pub(crate) fn returns(&self, store: &Store) -> Result<Vec<(Address, Vec<u8>)>> {
        let mut returns = Vec::new();
        for row in &self.rows {
            let Some(address) = row.address.clone().filter(|_| self.is_returned(row)) else {
                continue;
            };
            let feedback = match row.is_read_by_a_group {
                true => self.told(row, "this upload", "", store)?,
                false => self.feedback(row, store)?,
            };
            returns.push((address, feedback.into()));
        }
        Ok(returns)
    }

    /// Those whose feedback is ready, and does not reach them whole through `feedback.zip`.
    pub(super) fn unreached(&self) -> impl Iterator<Item = &Row> {
        let is_cut = |row: &Row| row.is_read_by_a_group && !row.reckoning.feedback().is_empty();
        self.rows
            .iter()
            .filter(move |row| row.is_ready() && (!self.is_returned(row) || is_cut(row)))
    }

    /// What a group reads waits for every member.
    fn is_returned(&self, row: &Row) -> bool {
        let mut members = self.rows.iter().filter(|it| it.source == row.source);
        row.address.is_some()
            && row.is_ready()
            && (!row.is_read_by_a_group || members.all(Row::is_ready))
    }

    fn told(&self, row: &Row, title: &str, sum: &str, store: &Store) -> Result<String> {
        let audience = if self.is_open { Audience::EarlyFeedback } else { Audience::Feedback };
        Ok(match store.load(&row.source)?.filter(|_| row.standing.is_some()) {
            Some(stored) => stored.feedback(title, sum, &audience),
            None => format!("Feedback for {title}\n\nThere is no upload.\n{sum}"),
        })
    }
}
