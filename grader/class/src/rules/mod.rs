//! All that the staff say about a class: its deadline, its gradebook, their decisions and marks.

mod read;
mod reckon;

use std::collections::{BTreeMap, BTreeSet};

use grader::Lab;
use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use support::text::count;

pub use self::read::Terms;
use crate::arrival::Witnesses;
use crate::decisions::{Action, Decision};
use crate::lateness::{Deadline, Extension};
use crate::marks::Marks;
use crate::record::{Dated, Record};
use crate::state::Kept;
use crate::student::Person;
use crate::{Standing, time};

#[derive(Debug)]
pub struct Rules<'a> {
    lab: &'a Lab,
    kept: Kept,
    /// Under `--only`, the students and the deadline that is for them alone.
    regrade: Option<(BTreeSet<String>, Deadline)>,
    decisions: Vec<Decision>,
    marks: Marks,
    /// The gradebook's, by the ids that results have.
    pub(crate) people: BTreeMap<String, Person>,
    now: ZonedDateTime,
}

impl Rules<'_> {
    /// An upload whose owner is in doubt has no score until it is credited.
    pub(crate) fn standing(&self, stored: &Record) -> Standing {
        let is_unowned = stored.origin.doubt.is_some() && !self.is_shared(&stored.student.id);
        if is_unowned { Standing::Flagged } else { stored.outcome.standing() }
    }

    /// Which upload each time is for, once `later` has taken the place of `earlier`.
    pub(crate) fn date(
        &self,
        known: Option<Dated>,
        earlier: Option<&Record>,
        later: &Record,
    ) -> Dated {
        let (id, now) = (&*later.student.id, self.now.timestamp());
        let decisions = self.decisions.iter().filter(|it| self.source(&it.id) == id).collect();
        let witnesses = Witnesses { person: self.people.get(id), decisions };
        let known = match (known, earlier) {
            // Nothing says what dated that result, so any time may be its upload's.
            (None, Some(earlier)) => witnesses.date(Dated::default(), earlier, now),
            // A new decision is about the upload that the staff could see, unless they have mended it.
            (Some(known), Some(earlier)) if earlier.outcome.standing() != Standing::Flagged => {
                witnesses.date_decisions(known, earlier)
            }
            (known, _) => known.unwrap_or_default(),
        };
        witnesses.date(known, later, now)
    }

    pub(crate) fn deadline_for(&self, id: &str) -> &Deadline {
        let own = self.regrade.as_ref().filter(|_| self.covers(id));
        own.map_or(&self.kept.deadline, |(_, deadline)| deadline)
    }

    /// The deadline that this run was given.
    fn deadline(&self) -> &Deadline {
        self.regrade.as_ref().map_or(&self.kept.deadline, |(_, deadline)| deadline)
    }

    /// Those of the decisions and of Moodle. A decision settles what Moodle's words leave open.
    fn extensions(&self, id: &str) -> Vec<Extension> {
        let mut extensions = Vec::new();
        for decision in self.decisions_for(id) {
            if let Action::Extend(due) = &decision.action {
                extensions.push(Ok(due.clone()));
            }
        }
        let is_decided = !extensions.is_empty();
        for text in self.people.get(id).iter().flat_map(|it| &it.deadlines) {
            match time::parse_deadline(text, &self.zone()) {
                Err(_) if is_decided => {}
                due => extensions.push(due.map_err(|why| format!("in the worksheet, {why}"))),
            }
        }
        let unread = self.people.get(id).and_then(|it| it.foreign_date.as_ref());
        if let Some(text) = unread.filter(|_| !is_decided) {
            extensions.push(Err(format!("in the worksheet, `{text}` may be their own deadline")));
        }
        extensions
    }

    /// Whether somebody may yet hand in on time, who must not learn the seed.
    pub(crate) fn is_open(&self) -> bool {
        let ids: BTreeSet<_> = self.named().chain(self.people.keys().map(String::as_str)).collect();
        let extensions = Vec::from_iter(ids.into_iter().flat_map(|id| self.extensions(id)));
        [&self.kept.deadline, self.deadline()].iter().any(|it| it.is_open(&extensions, &self.now))
    }

    /// In which a time that names no zone is taken.
    fn zone(&self) -> TimeZone {
        let due = self.kept.deadline.due.as_ref().or(self.deadline().due.as_ref());
        due.map_or_else(TimeZone::system, |due| due.time_zone().clone())
    }

    /// The deadline in words, wherever times play a part.
    pub(crate) fn timing(&self) -> Option<String> {
        let zone = time::zone_of(&self.now.with_time_zone(self.zone()));
        let zone = format!("A time with no zone is taken in {zone}.");
        let Deadline { due: Some(due), late_penalty, grace, .. } = self.deadline() else {
            let is_timed =
                |it: &Decision| matches!(it.action, Action::Submitted(_) | Action::Extend(_));
            return self.decisions.iter().any(is_timed).then_some(zone);
        };
        let mut words = format!("Due {}", time::shown(due));
        if let Some(minutes @ 1..) = grace {
            words += &format!(", with {} of grace", count(*minutes as usize, "minute"));
        }
        if let Some(percent) = late_penalty {
            words += &format!(", then {percent}% for each started day");
        }
        Some(format!("{words}. {zone}"))
    }

    /// Those whom a decision gives a row even with no upload.
    pub(crate) fn named(&self) -> impl Iterator<Item = &str> {
        self.decisions.iter().flat_map(|it| [&*it.id].into_iter().chain(it.action.credited()))
    }

    /// The id of the upload that counts for `id`.
    pub(crate) fn source<'s>(&'s self, id: &'s str) -> &'s str {
        self.decisions.iter().find(|it| it.action.credited() == Some(id)).map_or(id, |it| &it.id)
    }

    /// Whether the upload `id` is nobody's own, and has been credited to a student.
    pub(crate) fn is_given_away(&self, id: &str) -> bool {
        self.is_shared(id) && !self.people.is_empty() && !self.people.contains_key(id)
    }

    pub(crate) fn is_shared(&self, id: &str) -> bool {
        self.decisions.iter().any(|it| it.id == id && it.action.credited().is_some())
    }

    /// Such a run grades even what has not changed, and drops nobody from the class, since the
    /// download may hold one student only.
    pub fn is_regrade(&self) -> bool {
        self.regrade.is_some()
    }

    /// Whether this run was asked to grade the upload that counts for `id`.
    pub(crate) fn covers(&self, id: &str) -> bool {
        self.regrade.as_ref().is_none_or(|(ids, _)| ids.contains(self.source(id)))
    }

    /// A partner shares when the upload came in. One that is given away passes everything on.
    pub(crate) fn decisions_for(&self, id: &str) -> Vec<&Decision> {
        let source = self.source(id);
        let is_passed_on = |it: &&Decision| match it.action {
            _ if source == id || it.id != source => false,
            Action::Credit(_) => false,
            Action::Submitted(_) => true,
            _ => self.is_given_away(source),
        };
        let own = self.decisions.iter().filter(|it| it.id == id);
        self.decisions.iter().filter(is_passed_on).chain(own).collect()
    }
}

/// The key of a mark among the pins, where that of a score is the student's id.
fn mark_pin(id: &str, item: &str) -> String {
    format!("{item} of {id}")
}
