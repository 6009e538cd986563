//! Writes all that is made from the summary.

use grader::Files;
use support::Result;

use crate::paths::{FEEDBACK, FEEDBACK_ZIP, GRADEBOOK, GRADES, MARKS, STARTER, file_stem};
use crate::{Address, Filled, Gradebook, Store, Summary, marks, page};

/// What is written for the LMS.
#[derive(Debug, Clone, Copy)]
pub enum Outgoing<'a> {
    /// The reference solution has not passed.
    Nothing,
    Feedback,
    /// Also the grades of the whole class.
    Grades(&'a Gradebook),
    /// Also the grades of those whom this run was asked to grade.
    Regrades(&'a Gradebook),
}

pub fn publish(
    summary: &Summary<'_>,
    store: &Store,
    outgoing: Outgoing<'_>,
) -> Result<Option<Filled>> {
    store.write(GRADES, summary.csv().as_bytes())?;
    store.refresh(STARTER, &summary.starter)?;
    if !summary.manifest.by_hand.is_empty() && summary.waiting == 0 {
        let students = summary.rows.iter().map(|row| &row.student).chain(&summary.absent);
        store.write_once(MARKS, marks::blank(&summary.manifest.by_hand, students).as_bytes())?;
    }
    let mut feedback = Files::default();
    for row in &summary.rows {
        let name = format!("{}.txt", file_stem(&row.student.id));
        feedback.insert(name, summary.feedback(row, store)?.into());
    }
    store.refresh(FEEDBACK, &feedback)?;
    page::write(summary, store)?;

    let rows = || summary.rows.iter().map(|row| (row.student.id.clone(), row));
    let own = rows().filter(|(id, row)| *id == row.source);
    let standings = own.filter_map(|(id, row)| Some((id, row.standing?)));
    let finals = rows().filter(|(id, row)| *id != row.source || !row.is_as_tested());
    store
        .report(standings.collect(), finals.map(|(id, row)| (id, row.reckoning.mark)).collect())?;

    if !matches!(outgoing, Outgoing::Nothing) {
        store.write(FEEDBACK_ZIP, &Address::zip("feedback.txt", summary.returns(store)?)?)?;
    }
    match outgoing {
        Outgoing::Nothing | Outgoing::Feedback => Ok(None),
        Outgoing::Grades(gradebook) => fill(gradebook, summary, store, true).map(Some),
        Outgoing::Regrades(gradebook) => fill(gradebook, summary, store, false).map(Some),
    }
}

fn fill(
    gradebook: &Gradebook,
    summary: &Summary<'_>,
    store: &Store,
    is_for_all: bool,
) -> Result<Filled> {
    let (rows, strangers): (Vec<_>, Vec<_>) =
        summary.rows.iter().partition(|row| row.origin.names_its_owner());
    let marks = rows.iter().map(|row| {
        (
            &row.student,
            (!row.is_stale && (is_for_all || row.is_covered)).then_some(row.reckoning.mark),
        )
    });
    let (content, mut filled) = gradebook.filled(&Vec::from_iter(marks))?;
    filled.without_row.extend(strangers.iter().map(|row| row.student.title()));
    let given_away = summary.rows.iter().filter(|row| row.is_given_away);
    let given_away: Vec<_> = given_away.map(|row| row.student.title()).collect();
    filled.without_row.retain(|title| !given_away.contains(title));
    store.write(GRADEBOOK, &content).map(|()| filled)
}
