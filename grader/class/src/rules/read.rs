//! Reads and checks all that the staff say, and has the folder remember it.

use std::collections::{BTreeMap, BTreeSet};

use grader::{Lab, Part};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use support::{Problem, Result, text};

use super::{Rules, mark_pin};
use crate::cells::{Mistakes, lost_rows};
use crate::decisions::{self, Class};
use crate::lateness::Deadline;
use crate::paths::{DECISIONS, MARKS};
use crate::record::Pin;
use crate::roll::Roll;
use crate::{Download, Gradebook, Store, marks, time};

const MOST_MISTAKES: usize = 20;

/// What the command line says.
#[derive(Debug)]
pub struct Terms<'a> {
    pub due: Option<&'a str>,
    pub late_penalty: Option<f64>,
    pub grace: Option<u32>,
    /// The ids that are graded again on request.
    pub only: BTreeSet<String>,
}

impl<'a> Rules<'a> {
    /// Finds every mistake, and writes nothing.
    pub fn read(
        lab: &'a Lab,
        download: &Download,
        gradebook: Option<&mut Gradebook>,
        store: &Store,
        terms: Terms<'_>,
    ) -> Result<Self> {
        let given = terms.deadline(&store.state.kept.deadline)?;
        let mut kept = store.state.kept.clone();
        if terms.only.is_empty() || store.is_new() {
            kept.deadline = given.clone();
        }
        let regrade = if terms.only.is_empty() { None } else { Some((terms.only, given)) };
        let (decisions, marks, people) = Default::default();
        let now = Timestamp::now().to_zoned_datetime(TimeZone::UTC);
        let mut rules = Self { lab, kept, regrade, decisions, marks, people, now };

        let decided = store.decisions()?;
        let (mut decisions, mut in_decisions) = decisions::parse(&decided, &rules.zone());
        let credited = decisions.iter().filter_map(|it| it.action.credited());
        let credited = Vec::from_iter(credited.map(str::to_owned));
        let owned = download.uploads.iter().filter(|it| it.origin.names_its_owner());
        let mut uploads: BTreeSet<_> = owned.map(|it| &*it.student.id).collect();
        if rules.is_regrade() {
            uploads.extend(store.state.reported.keys().map(String::as_str));
        }
        if let Some(gradebook) = gradebook {
            gradebook.match_uploads(&download.uploads, &credited)?;
            rules.people = gradebook.people(&Vec::from_iter(uploads.iter().copied()));
        }
        uploads.extend(download.uploads.iter().map(|it| &*it.student.id));

        let mut known = &uploads | &rules.people.keys().map(String::as_str).collect();
        if rules.people.is_empty() {
            // Without a gradebook, nothing else knows of a partner who has no upload.
            let roll = Roll::new(known.clone());
            known.extend(credited.iter().map(String::as_str).filter(|id| roll.find(id).is_none()));
        }
        let roll = Roll::new(known);
        let is_id = |id: &str| roll.find(id).is_some();
        // Somebody who has left the download keeps their result, and their rows.
        let spell =
            |id: &str| if store.has(id) { Ok(id.into()) } else { roll.spell(id).map(Into::into) };
        let highest_score = lab.maximum() + lab.points(Part::Bonus);
        let class = Class { uploads: &uploads, spell: &spell, highest_score };
        in_decisions.extend(class.resolve(&mut decisions));
        in_decisions.extend(lost_rows(&decided, is_id));
        refuse(DECISIONS, &in_decisions, store)?;
        if !lab.manifest.by_hand.is_empty() {
            let marked = store.marks()?;
            let (marks, mut in_marks) = marks::parse(&marked, &lab.manifest.by_hand, spell);
            in_marks.extend(lost_rows(&marked, is_id));
            refuse(MARKS, &in_marks, store)?;
            rules.kept.has_marks = !marks.is_empty();
            rules.marks = marks;
        }
        rules.kept.has_decisions = !decisions.is_empty();
        rules.decisions = decisions;
        rules.kept.pins = rules.pins(store)?;
        Ok(rules)
    }

    /// A new score or mark is for the upload that the staff could see, which is the stored one.
    /// A pin outlasts its row, which may come back.
    fn pins(&self, store: &Store) -> Result<BTreeMap<String, Pin>> {
        let mut facts = Vec::new();
        for decision in self.decisions.iter().filter(|it| it.action.score().is_some()) {
            facts.push((&decision.id, decision.id.clone(), decision.to_string()));
        }
        for (id, entry) in &self.marks {
            for (item, points) in &entry.points {
                facts.push((id, mark_pin(id, item), format!("{points} {}", entry.comment)));
            }
        }
        let mut pins = self.kept.pins.clone();
        for (id, key, fact) in facts {
            if pins.get(&key).is_some_and(|pin| pin.fact == fact) {
                continue;
            }
            match store.load(self.source(id))? {
                None if store.is_new() => pins.remove(&key),
                // Once the class has been graded, it may be for having handed in nothing.
                stored => {
                    let upload = stored.map(|it| it.upload_digest()).unwrap_or_default();
                    pins.insert(key, Pin { fact, upload })
                }
            };
        }
        Ok(pins)
    }

    /// Takes note of whether the reference passes with the grader of this `fingerprint`.
    pub fn prove(&mut self, fingerprint: String, passes: bool) {
        if passes {
            self.kept.unproven.remove(&fingerprint);
        } else {
            self.kept.unproven.insert(fingerprint);
        }
    }

    /// Has `store` remember these for later runs.
    pub fn keep(&mut self, store: &mut Store) -> Result<()> {
        store.keep(&mut self.kept)
    }
}

impl Terms<'_> {
    fn deadline(&self, remembered: &Deadline) -> Result<Deadline> {
        let mut deadline = remembered.clone();
        if let Some(text) = self.due {
            let due = time::parse_deadline(text, &TimeZone::system())
                .map_err(|why| Problem::input(format!("--due: {why}")).help(time::EXAMPLE))?;
            (deadline.due, deadline.is_to_the_second) = (Some(due), time::has_seconds(text));
        }
        deadline.late_penalty = self.late_penalty.or(deadline.late_penalty);
        deadline.grace = self.grace.or(deadline.grace);
        let needs =
            |flag| Err(Problem::input(format!("{flag} needs a deadline")).help("add --due TIME"));
        match deadline.due {
            None if deadline.rate() > 0.0 => needs("--late-penalty"),
            None if deadline.grace > Some(0) => needs("--grace"),
            _ => Ok(deadline),
        }
    }
}

fn refuse(file: &str, mistakes: &Mistakes, store: &Store) -> Result<()> {
    if mistakes.is_empty() {
        return Ok(());
    }
    let line = |(line, mistake): (_, &String)| format!("\n  line {line}: {}", text::clip(mistake));
    let lines: String = mistakes.iter().take(MOST_MISTAKES).map(line).collect();
    let (path, count) = (store.folder.join(file), text::count(mistakes.len(), "mistake"));
    Err(Problem::input(format!("{} has {count}:{lines}", path.display()))
        .help("correct the file and run again; nothing was written"))
}
