//! All that the staff say about a class: its deadline, its gradebook, their decisions and marks.

mod read;

use std::collections::{BTreeMap, BTreeSet};

use grader::{Lab, Part};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use support::text::count;

pub use self::read::Terms;
use crate::arrival::Witnesses;
use crate::decisions::{Action, Decision};
use crate::doubt::Doubt;
use crate::lateness::{Arrival, Deadline, Extension};
use crate::marks::{Marked, Marks};
use crate::reckoning::{Case, Reckoning};
use crate::record::{Dated, Grading, Record};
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

impl<'a> Rules<'a> {
    fn new(lab: &'a Lab, kept: Kept) -> Self {
        let (decisions, marks, people) = Default::default();
        let now = Timestamp::now().to_zoned_datetime(TimeZone::UTC);
        Self { lab, kept, regrade: None, decisions, marks, people, now }
    }

    /// `stored` is the result of the upload that counts for `id`.
    pub(crate) fn reckon(&self, id: &str, stored: Option<&Record>) -> Reckoning {
        let (deadline, decisions) = (self.deadline_for(id), self.decisions_for(id));
        let witnesses = Witnesses { person: self.people.get(self.source(id)), decisions };
        let arrival = stored.map_or(Arrival::Unremarked, |it| witnesses.arrival(it, &self.zone()));
        let upload = stored.map(Record::upload_digest).unwrap_or_default();
        let mut doubts = stored.map(|it| self.doubts_of_tests(it)).unwrap_or_default();
        let mut scores =
            witnesses.decisions.iter().filter(|it| matches!(it.action, Action::Score(_)));
        let is_score_outdated = scores.any(|it| self.is_outdated(&it.id, &upload));
        let mut decisions: Vec<_> = witnesses.decisions.into_iter().cloned().collect();
        for shared in decisions.iter_mut().filter(|it| it.id != id && !self.is_given_away(&it.id)) {
            // Why a partner's work came in when it did is that partner's affair.
            shared.reason.clear();
        }
        let seen = stored.and_then(|it| it.dated.seen.as_ref());
        let seen = seen.map_or(self.now.clone(), |(time, _)| time.to_zoned_datetime(TimeZone::UTC));
        let case = Case {
            standing: stored.map(|it| self.standing(it)),
            max_score: self.lab.points(Part::Score),
            bonus: stored.map_or(0, Record::bonus),
            by_hand: self.marked(id, &upload, &mut doubts),
            lateness: deadline.judge(&arrival, &self.extensions(id), &seen),
            rate: deadline.rate(),
            decisions,
            doubts,
            is_score_outdated,
        };
        case.reckon()
    }

    fn doubts_of_tests(&self, stored: &Record) -> Vec<Doubt> {
        let mut doubts = Vec::from_iter(stored.failed_regrade.clone().map(Doubt::Regrade));
        if stored.basis.as_ref().is_some_and(|it| self.kept.unproven.contains(&it.grader)) {
            doubts.push(Doubt::Reference);
        }
        let Grading::Graded { report, .. } = &stored.outcome else { return doubts };
        if report.uncounted().next().is_some() {
            doubts.push(Doubt::Uncounted(report.uncounted().map(str::to_owned).collect()));
        }
        doubts.extend(report.doubts().next().map(|(_, why)| Doubt::Unjudged(why.into())));
        doubts
    }

    /// A partner with no mark of their own has the uploader's.
    fn marked(&self, id: &str, upload: &str, doubts: &mut Vec<Doubt>) -> Marked<'_> {
        let (source, mut items) = (self.source(id), Vec::new());
        let (mut unmarked, mut outdated) = (Vec::new(), Vec::new());
        for item in &self.lab.manifest.by_hand {
            let mark = |id| Some((id, *self.marks.get(id)?.points.get(&item.id)?));
            let found = mark(id).or_else(|| mark(source));
            match found {
                None => unmarked.push(item.id.clone()),
                Some((id, _)) if self.is_outdated(&mark_pin(id, &item.id), upload) => {
                    outdated.push(item.id.clone());
                }
                Some(_) => {}
            }
            items.push((item, found.map(|(_, points)| points)));
        }
        if !unmarked.is_empty() {
            doubts.push(Doubt::Unmarked(unmarked));
        }
        if !outdated.is_empty() {
            doubts.push(Doubt::EarlierMarks(outdated));
        }
        let comment = |id| Some(&*self.marks.get(id)?.comment).filter(|it| !it.is_empty());
        let has_own = self.marks.get(id).is_some_and(|it| !it.points.is_empty());
        Marked { items, comment: comment(id).or(comment(source).filter(|_| !has_own)) }
    }

    fn is_outdated(&self, pin: &str, upload: &str) -> bool {
        self.kept.pins.get(pin).is_some_and(|it| !it.is_for(upload))
    }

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
