//! Writes all that is made from the summary.

use std::collections::BTreeMap;

use support::Result;

use super::{Row, Summary};
use crate::paths::{FEEDBACK, FEEDBACK_ZIP, GRADEBOOK, GRADES, MARKS, STARTER, file_stem};
use crate::{Address, Filled, Gradebook, marks, page};

impl Summary<'_> {
    /// Writes what is for the staff, and nothing for an LMS.
    pub fn publish(&self) -> Result<()> {
        let (store, items) = (self.store, &self.manifest.by_hand);
        store.write(GRADES, self.csv().as_bytes())?;
        store.refresh(STARTER, &self.starter)?;
        if !items.is_empty() && self.waiting == 0 {
            let students = self.rows.iter().map(|row| &row.student).chain(&self.absent);
            store.write_once(MARKS, marks::blank(items, students).as_bytes())?;
        }
        let file = |row: &Row| (file_stem(&row.student.id) + ".txt", row.feedback.clone());
        store.refresh(FEEDBACK, &self.rows.iter().map(file).collect())?;
        page::write(self)?;

        let (mut standings, mut finals) = (BTreeMap::new(), BTreeMap::new());
        for row in &self.rows {
            if let Some(standing) = row.standing.filter(|_| row.is_uploader()) {
                standings.insert(row.student.id.clone(), standing);
            }
            if !row.is_uploader() || !row.is_as_tested() {
                finals.insert(row.student.id.clone(), row.reckoning.mark);
            }
        }
        store.report(standings, finals)
    }

    /// Writes what is for the LMS: everyone's feedback, and the grades of the whole class or only of
    /// those whom this run was asked to grade.
    pub fn send(&self, gradebook: Option<&Gradebook>, is_for_all: bool) -> Result<Option<Filled>> {
        let file = |row: &Row| {
            let feedback = row.group_feedback.as_ref().unwrap_or(&row.feedback);
            Some((row.address.clone()?, feedback.clone().into()))
        };
        let files = self.rows.iter().filter(|row| self.is_returned(row)).filter_map(file);
        self.store.write(FEEDBACK_ZIP, &Address::zip("feedback.txt", files)?)?;
        gradebook.map(|it| self.fill(it, is_for_all)).transpose()
    }

    /// Those whose feedback is ready, and does not reach them whole through `feedback.zip`.
    pub(super) fn unreached(&self) -> impl Iterator<Item = &Row> {
        let is_cut =
            |row: &Row| row.group_feedback.is_some() && !row.reckoning.feedback().is_empty();
        let ready = self.rows.iter().filter(|row| row.is_ready());
        ready.filter(move |row| !self.is_returned(row) || is_cut(row))
    }

    /// What a group reads waits for every member.
    fn is_returned(&self, row: &Row) -> bool {
        let mut members = self.rows.iter().filter(|it| it.source == row.source);
        row.address.is_some()
            && row.is_ready()
            && (row.group_feedback.is_none() || members.all(Row::is_ready))
    }

    fn fill(&self, gradebook: &Gradebook, is_for_all: bool) -> Result<Filled> {
        let (rows, strangers): (Vec<_>, Vec<_>) =
            self.rows.iter().partition(|row| row.origin.names_its_owner());
        let is_sent =
            |row: &Row| !row.is_stale && (is_for_all || self.rules.covers(&row.student.id));
        let marks =
            rows.iter().map(|row| (&row.student, is_sent(row).then_some(row.reckoning.mark)));
        let (content, mut filled) = gradebook.filled(&Vec::from_iter(marks))?;
        filled.without_row.extend(strangers.iter().map(|row| row.student.title()));
        let given_away = self.rows.iter().filter(|row| row.is_given_away);
        let given_away: Vec<_> = given_away.map(|row| row.student.title()).collect();
        filled.without_row.retain(|title| !given_away.contains(title));
        self.store.write(GRADEBOOK, &content).map(|()| filled)
    }
}
