//! All that the staff say about a class: its deadline, its gradebook and their decisions.

use std::collections::{BTreeMap, BTreeSet};

use grader::{Lab, Part};
use jiff::tz::TimeZone;
use support::{Problem, Result, text};

use crate::decisions::{self, Action, Class, Decision, Mistakes};
use crate::origin::Platform;
use crate::reckoning::{Arrival, Case, Deadline, Reckoning};
use crate::record::Record;
use crate::store::{DECISIONS, Pin};
use crate::student::Person;
use crate::{Download, Gradebook, Standing, Store, time};

const MOST_MISTAKES: usize = 20;

#[derive(Debug, Default)]
pub struct Rules {
    /// The class's. Under `--only`, a new one is for those students alone.
    pub(crate) deadline: Deadline,
    regrade: Option<(BTreeSet<String>, Deadline)>,
    decisions: Vec<Decision>,
    /// The gradebook's, by the ids that results have.
    pub(crate) people: BTreeMap<String, Person>,
    /// The upload for which each score was set by hand.
    pins: BTreeMap<String, Pin>,
}

/// What the command line says.
#[derive(Debug)]
pub struct Terms<'a> {
    pub due: Option<&'a str>,
    pub late_penalty: Option<f64>,
    /// The ids that are graded again on request.
    pub only: BTreeSet<String>,
}

impl Rules {
    /// Finds every mistake, and writes nothing.
    pub fn read(
        lab: &Lab,
        download: &Download,
        mut gradebook: Option<&mut Gradebook>,
        store: &Store,
        terms: Terms<'_>,
    ) -> Result<Self> {
        let given = terms.deadline(store.deadline())?;
        let is_regrade = !terms.only.is_empty();
        let is_first = store.reported().is_empty();
        let deadline =
            if is_regrade && !is_first { store.deadline().clone() } else { given.clone() };
        let regrade = is_regrade.then_some((terms.only, given));
        let mut rules = Self { deadline, regrade, ..Self::default() };

        let (mut decisions, mut mistakes) = decisions::parse(&store.decisions()?, &rules.zone());
        let uploads = download.uploads.iter().filter(|it| it.origin.names_its_owner());
        let mut ids: BTreeSet<_> = uploads.map(|it| &*it.student.id).collect();
        let kept = store.reported().keys().map(String::as_str).filter(|_| is_regrade);
        ids.extend(kept);
        if let Some(gradebook) = &mut gradebook {
            let credited = Vec::from_iter(decisions.iter().filter_map(|it| it.action.credited()));
            let uploads =
                Vec::from_iter(download.uploads.iter().map(|it| (&it.student, &it.origin)));
            gradebook.match_uploads(&uploads, &credited)?;
            rules.people = gradebook.people(&Vec::from_iter(ids.iter().copied()));
        }
        ids.extend(download.uploads.iter().map(|it| &*it.student.id));
        let gone: Vec<_> =
            decisions.iter().map(|it| it.id.clone()).filter(|it| store.has(it)).collect();
        let others = rules.people.keys().chain(&gone).map(String::as_str);
        let class = Class {
            uploads: &Vec::from_iter(ids),
            others: &Vec::from_iter(others),
            is_whole: gradebook.is_some(),
            highest_score: lab.points(Part::Score) + lab.points(Part::Bonus),
        };
        mistakes.extend(class.resolve(&mut decisions));
        if !mistakes.is_empty() {
            return Err(refusal(&mistakes, store));
        }
        rules.decisions = decisions;
        rules.pin(store)?;
        Ok(rules)
    }

    /// A new score was set for the upload that the staff could see, which is the stored one.
    fn pin(&mut self, store: &Store) -> Result<()> {
        for decision in self.decisions.iter().filter(|it| matches!(it.action, Action::Score(_))) {
            let (id, wording) = (&decision.id, decision.to_string());
            let old = store.pins().get(id).filter(|pin| pin.decision == wording).cloned();
            let upload = store.load(self.source(id))?.map(|it| it.upload_digest());
            let is_new_student = upload.is_none() && store.reported().is_empty();
            let new = Pin { decision: wording, upload: upload.unwrap_or_default() };
            self.pins.extend(old.or((!is_new_student).then_some(new)).map(|it| (id.clone(), it)));
        }
        Ok(())
    }

    /// Has `store` remember these for later runs.
    pub fn keep(&mut self, store: &mut Store) -> Result<()> {
        self.pin(store)?;
        store.remember(&self.deadline, &self.pins)
    }

    /// In which a time that names no zone is taken.
    fn zone(&self) -> TimeZone {
        let due =
            self.deadline.due.as_ref().or(self.regrade.as_ref().and_then(|it| it.1.due.as_ref()));
        due.map_or_else(TimeZone::system, |due| due.time_zone().clone())
    }

    /// The deadline in words, wherever times play a part.
    pub(crate) fn timing(&self) -> Option<String> {
        let zone = time::zone_of(&jiff::Timestamp::now().to_zoned_datetime(self.zone()));
        let is_timed =
            |it: &Decision| matches!(it.action, Action::Submitted(_) | Action::Extend(_));
        let Deadline { due, late_penalty } =
            self.regrade.as_ref().map_or(&self.deadline, |it| &it.1);
        let cost = late_penalty.map(|it| format!(", then {it}% for each started 24 hours"));
        let due =
            due.as_ref().map(|it| format!("Due {}{}. ", time::shown(it), cost.unwrap_or_default()));
        (due.is_some() || self.decisions.iter().any(is_timed))
            .then(|| format!("{}A time with no zone is taken in {zone}.", due.unwrap_or_default()))
    }

    /// Those whom a decision gives a row even with no upload.
    pub(crate) fn named(&self) -> impl Iterator<Item = &str> {
        self.decisions.iter().flat_map(|it| [&*it.id].into_iter().chain(it.action.credited()))
    }

    /// The id of the upload that counts for `id`.
    pub(crate) fn source<'a>(&'a self, id: &'a str) -> &'a str {
        self.decisions.iter().find(|it| it.action.credited() == Some(id)).map_or(id, |it| &it.id)
    }

    /// Whether the upload `id` is nobody's own, and has been credited to a student.
    pub(crate) fn is_given_away(&self, id: &str) -> bool {
        self.is_shared(id) && !self.people.is_empty() && !self.people.contains_key(id)
    }

    pub(crate) fn is_shared(&self, id: &str) -> bool {
        self.decisions.iter().any(|it| it.id == id && it.action.credited().is_some())
    }

    /// Whether this run may change the gradebook's cell of `id`.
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

    /// `stored` is the result of the upload that counts for `id`.
    pub(crate) fn reckon(&self, id: &str, stored: Option<&Record>, max_score: u32) -> Reckoning {
        let given = self.regrade.as_ref().filter(|_| self.covers(id));
        let mut deadline = given.map_or(&self.deadline, |(_, deadline)| deadline).clone();
        let status = self.people.get(id).map_or("", |it| &it.status);
        if let Some((_, until)) = status.split_once("Extension granted until:") {
            deadline.due = time::parse(until, &self.zone()).ok().or(deadline.due);
        }
        let case = Case {
            standing: stored.map(|it| self.standing(it)),
            max_score,
            bonus: stored.map_or(0, Record::bonus),
            arrival: stored.map_or(Arrival::Unremarked, |it| self.arrival(it)),
            deadline,
            decisions: self.decisions_for(id),
        };
        let mut reckoning = case.reckon();
        let upload = stored.map(Record::upload_digest).unwrap_or_default();
        if self.pins.get(id).is_some_and(|pin| pin.upload != upload) {
            let advice = "if the score still holds, change its reason";
            reckoning.trouble =
                Some(format!("the upload has changed since its score was set by hand; {advice}"));
        }
        reckoning
    }

    /// An upload whose owner is in doubt has no score until it is credited.
    pub(crate) fn standing(&self, stored: &Record) -> Standing {
        let is_unowned = stored.origin.doubt.is_some() && !self.is_shared(&stored.student.id);
        if is_unowned { Standing::Flagged } else { stored.outcome.standing() }
    }

    pub(crate) fn arrival(&self, Record { student, origin, .. }: &Record) -> Arrival {
        let person = self.people.get(&student.id);
        let written = origin.submitted.as_ref().or(person.and_then(|it| it.submitted.as_ref()));
        match written.map(|it| time::parse(it, &self.zone())) {
            Some(Ok(time)) => Arrival::At(time),
            Some(Err(why)) => Arrival::MaybeLate(why),
            None if student.late => {
                Arrival::MaybeLate("Canvas marks it late, and gives no time".into())
            }
            None if origin.platform == Platform::Moodle && person.is_some() => {
                Arrival::MaybeLate("the worksheet has no time for it in English".into())
            }
            None => Arrival::Unremarked,
        }
    }
}

impl Terms<'_> {
    fn deadline(&self, remembered: &Deadline) -> Result<Deadline> {
        let due = self.due.map(|it| time::parse_deadline(it, &TimeZone::system())).transpose();
        let due = due.map_err(|why| Problem::input(format!("--due: {why}")).help(time::EXAMPLE))?;
        let due = due.or(remembered.due.clone());
        if due.is_none() && self.late_penalty.is_some_and(|it| it > 0.0) {
            return Err(Problem::input("--late-penalty needs a deadline").help("add --due TIME"));
        }
        Ok(Deadline { due, late_penalty: self.late_penalty.or(remembered.late_penalty) })
    }
}

fn refusal(mistakes: &Mistakes, store: &Store) -> Problem {
    let line = |(line, mistake): (_, &String)| format!("\n  line {line}: {}", text::clip(mistake));
    let lines: String = mistakes.iter().take(MOST_MISTAKES).map(line).collect();
    let (path, count) = (store.folder().join(DECISIONS), text::count(mistakes.len(), "mistake"));
    Problem::input(format!("{} has {count}:{lines}", path.display()))
        .help("correct the file and run again; nothing was written")
}
