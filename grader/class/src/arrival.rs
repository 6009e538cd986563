//! When an upload came in. A time that was given for one upload says nothing of the next.

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use crate::decisions::{Action, Decision};
use crate::lateness::Arrival;
use crate::origin::Platform;
use crate::record::{Dated, Pin, Record};
use crate::student::Person;
use crate::time;

/// What the worksheet and the decisions say of one student's upload.
#[derive(Debug)]
pub(crate) struct Witnesses<'a> {
    pub person: Option<&'a Person>,
    /// The one that counts is the last.
    pub decisions: Vec<&'a Decision>,
}

impl Witnesses<'_> {
    /// Ties each of their times that is not yet `known` to the upload of `record`.
    pub(crate) fn date(&self, known: Dated, record: &Record, now: Timestamp) -> Dated {
        let (mut dated, upload) = (self.date_decisions(known, record), record.upload_digest());
        if upload.is_empty() {
            return dated;
        }
        if let Some(time) = self.in_worksheet()
            && !dated.worksheet.as_ref().is_some_and(|pin| pin.is_for(&upload) || pin.fact == *time)
        {
            dated.worksheet = Some(Pin { fact: time.clone(), upload: upload.clone() });
        }
        dated.seen = dated.seen.filter(|(_, seen)| *seen == upload).or(Some((now, upload)));
        dated
    }

    /// The same for the decisions alone.
    pub(crate) fn date_decisions(&self, mut known: Dated, record: &Record) -> Dated {
        let upload = record.upload_digest();
        for (fact, _) in self.decisions.iter().filter_map(|it| recorded(it)) {
            if !upload.is_empty() && known.decisions.iter().all(|pin| pin.fact != fact) {
                known.decisions.push(Pin { fact, upload: upload.clone() });
            }
        }
        known
    }

    /// `zone` is for a time that names none.
    pub(crate) fn arrival(&self, record: &Record, zone: &TimeZone) -> Arrival {
        let (dated, upload) = (record.dated.clone(), record.upload_digest());
        let unknown = |why: &str| Arrival::Unknown(why.to_owned());
        if let Some((fact, time)) = self.decisions.iter().rev().find_map(|it| recorded(it)) {
            if dated.decisions.iter().any(|pin| pin.fact == fact && !pin.is_for(&upload)) {
                return unknown(
                    "its time was recorded for an earlier upload (if that time still holds, \
                     change its reason)",
                );
            }
            return Arrival::At(time.clone());
        }
        let at = |text: &str| time::parse(text, zone).map_or_else(Arrival::Unknown, Arrival::At);
        if let Some(time) = &record.origin.submitted {
            return at(time);
        }
        match (self.in_worksheet(), dated.worksheet) {
            (Some(time), Some(pin)) if !pin.is_for(&upload) && pin.fact == *time => unknown(
                "the worksheet's time is that of an earlier upload (a new worksheet may have this one's)",
            ),
            (Some(time), Some(pin)) if pin.is_for(&upload) => match (at(&pin.fact), at(time)) {
                (Arrival::At(first), Arrival::At(second)) => Arrival::Either([first, second]),
                (_, now) => now,
            },
            (Some(time), _) => at(time),
            (None, _) if record.student.late => unknown("Canvas marks it late, and gives no time"),
            (None, _) => match record.origin.platform {
                Platform::Folder | Platform::Canvas { .. } => Arrival::Unremarked,
                Platform::Gradescope { .. } => unknown("Gradescope's export has no time for it"),
                Platform::Moodle => unknown("no grading worksheet in English has a time for it"),
            },
        }
    }

    fn in_worksheet(&self) -> Option<&String> {
        self.person?.submitted.as_ref()
    }
}

/// The time that `decision` records, and what makes it another decision if it is edited.
fn recorded(Decision { id, action, reason, .. }: &Decision) -> Option<(String, &ZonedDateTime)> {
    let Action::Submitted(time) = action else { return None };
    Some((format!("{id} {} {reason}", time.datetime()), time))
}
