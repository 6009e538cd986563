//! Writes all that is made from the summary.

use support::Result;

use crate::store::{FEEDBACK_ZIP, GRADES, feedback_path};
use crate::{Address, Store, Summary, page};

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
