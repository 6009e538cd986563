//! Writes all that is made from the summary.

use support::Result;

use crate::store::{FEEDBACK_ZIP, GRADEBOOK, GRADES, feedback_path};
use crate::{Address, Filled, Gradebook, Store, Summary, page};

/// Writes `grades.csv`, the feedback with its final scores, and `index.html`.
pub fn publish(summary: &Summary<'_>, store: &Store) -> Result<()> {
    store.write(GRADES, summary.csv().as_bytes())?;
    store.save_starter(&summary.starter)?;
    let mut returned = Vec::new();
    for row in &summary.rows {
        let feedback = row.feedback(store)?.into_bytes();
        store.write(&feedback_path(&row.student.id), &feedback)?;
        returned.extend(row.address.clone().filter(|_| row.is_ready()).map(|it| (it, feedback)));
    }
    store.write(FEEDBACK_ZIP, &Address::zip("feedback.txt", returned)?)?;
    page::write(summary, store)?;

    let rows = || summary.rows.iter().map(|row| (row.student.id.clone(), row));
    let own = rows().filter(|(id, row)| *id == row.source);
    let standings = own.filter_map(|(id, row)| Some((id, row.standing?)));
    let finals = rows().filter(|(id, row)| *id != row.source || !row.is_as_tested());
    store.report(standings.collect(), finals.map(|(id, row)| (id, row.reckoning.mark)).collect())
}

/// Writes the filled copy of `gradebook`.
pub fn fill(gradebook: &Gradebook, summary: &Summary<'_>, store: &Store) -> Result<Filled> {
    let (rows, strangers): (Vec<_>, Vec<_>) =
        summary.rows.iter().partition(|row| row.origin.names_its_owner());
    let marks = rows.iter().map(|row| (&row.student, row.is_covered.then_some(row.reckoning.mark)));
    let (content, mut filled) = gradebook.filled(&Vec::from_iter(marks))?;
    filled.without_row.extend(strangers.iter().map(|row| row.student.title()));
    let given_away = summary.rows.iter().filter(|row| row.is_given_away);
    let given_away: Vec<_> = given_away.map(|row| row.student.title()).collect();
    filled.without_row.retain(|title| !given_away.contains(title));
    store.write(GRADEBOOK, &content).map(|()| filled)
}
