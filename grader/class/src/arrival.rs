//! When an upload came in. A time that was given for one upload says nothing of the next.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;

use crate::decisions::{Action, Decision};
use crate::lateness::Arrival;
use crate::origin::Platform;
use crate::record::{Dated, Pin, Record};
use crate::student::Person;
use crate::time;

/// What the worksheet and the decisions say of one student's upload.
#[derive(Debug)]
pub struct Witnesses<'a> {
    pub person: Option<&'a Person>,
    /// The one that counts is the last.
    pub decisions: Vec<&'a Decision>,
}

impl Witnesses<'_> {
    /// Ties each of their times to the upload that it was first seen with.
    pub fn date(&self, known: Dated, record: &Record) -> Dated {
        let upload = record.upload_digest();
        if upload.is_empty() {
            return known;
        }
        let worksheet = match (known.worksheet, self.in_worksheet()) {
            (Some(pin), Some(time)) if pin.upload == upload || pin.fact == *time => Some(pin),
            (_, Some(time)) => Some(Pin { fact: time.clone(), upload: upload.clone() }),
            (pin, None) => pin,
        };
        let mut decisions = BTreeMap::new();
        for decision in self.decisions.iter().filter(|it| matches!(it.action, Action::Submitted(_)))
        {
            let fact = fact(decision);
            decisions.insert(fact.clone(), known.decisions.get(&fact).unwrap_or(&upload).clone());
        }
        Dated { worksheet, decisions }
    }

    /// `zone` is for a time that names none.
    pub fn arrival(&self, record: &Record, zone: &TimeZone) -> Arrival {
        let (dated, upload) = (record.dated.clone(), record.upload_digest());
        let unknown = |why: &str| Arrival::Unknown(why.to_owned());
        for decision in self.decisions.iter().rev() {
            let Action::Submitted(time) = &decision.action else { continue };
            if dated.decisions.get(&fact(decision)).is_some_and(|it| *it != upload) {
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
            (Some(time), Some(pin)) if pin.upload != upload && pin.fact == *time => {
                unknown("the worksheet's time is that of an earlier upload, so give a new one")
            }
            (Some(time), Some(pin)) if pin.upload == upload => match (at(&pin.fact), at(time)) {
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

fn fact(decision: &Decision) -> String {
    format!("{} {decision}", decision.id)
}
