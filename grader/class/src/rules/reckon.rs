//! From the tests' score to the final one.

use jiff::tz::TimeZone;
use support::text::count;

use super::{Rules, mark_pin};
use crate::arrival::Witnesses;
use crate::decisions::{Action, Decision};
use crate::doubt::Doubt;
use crate::lateness::Lateness;
use crate::reckoning::{Mark, Reckoning, figure, rounded};
use crate::record::{Grading, Record, Standing};
use crate::time;

impl Rules<'_> {
    /// `stored` is the result of the upload that counts for `id`.
    pub(crate) fn reckon(&self, id: &str, stored: Option<&Record>) -> Reckoning {
        let upload = stored.map(Record::upload_digest).unwrap_or_default();
        let mut sum = Reckoning { lateness: self.lateness(id, stored), ..Reckoning::default() };
        sum.maximum = self.lab.maximum();
        if let Some(stored) = stored
            && let Standing::Graded { score, max_score } = self.standing(stored)
        {
            sum.maximum = max_score + self.lab.manifest.points_by_hand();
            sum.total = Some(score.into());
            sum.steps.push((score.to_string(), "from the tests".into()));
            sum.doubts = self.doubts_of_tests(stored);
            if let bonus @ 1.. = stored.goals.iter().map(|goal| goal.bonus).sum::<u32>() {
                sum.add(bonus.into(), "for stretch goals".into());
            }
        }
        self.add_marks(&mut sum, id, &upload);

        let decisions = self.decisions_told_to(id);
        let mut scores = decisions.iter().filter_map(|it| Some((it.action.score()?, it)));
        if let Some((score, decision)) = scores.clone().next_back() {
            sum.total = Some(score);
            sum.steps.push((format!("={}", figure(score)), decision.because("set by the staff")));
            // It rests on neither the tests nor the marks.
            sum.doubts.clear();
            if scores.any(|(_, it)| self.is_outdated(&it.id, &upload)) {
                sum.doubts.push(Doubt::EarlierScore);
            }
        } else {
            penalize(&mut sum, self.deadline_for(id).rate());
        }
        for decision in &decisions {
            if let Action::Add(more) = decision.action {
                sum.add(more, decision.because("from the staff"));
            }
            sum.comments.extend(decision.comment());
        }

        let has = |action| decisions.iter().any(|it| it.action == action);
        if sum.total.is_none() || has(Action::Excuse) {
            sum.doubts.clear();
        }
        sum.total = sum.total.map(|points| rounded(points.max(0.0)));
        sum.mark = match sum.total {
            _ if has(Action::Hold) => Mark::Held,
            _ if has(Action::Excuse) => Mark::Excused,
            Some(_) if !sum.doubts.is_empty() => Mark::Unsettled,
            Some(points) => Mark::Points { points, of: sum.maximum },
            None => Mark::Ungraded,
        };
        sum
    }

    fn lateness(&self, id: &str, stored: Option<&Record>) -> Lateness {
        let Some(stored) = stored else { return Lateness::Untimed };
        let (person, decisions) = (self.people.get(self.source(id)), self.decisions_for(id));
        let arrival = Witnesses { person, decisions }.arrival(stored, &self.zone());
        let seen = stored.dated.seen.as_ref();
        let seen = seen.map_or(self.now.clone(), |(time, _)| time.to_zoned_datetime(TimeZone::UTC));
        self.deadline_for(id).judge(&arrival, &self.extensions(id), &seen)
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
    fn add_marks(&self, sum: &mut Reckoning, id: &str, upload: &str) {
        let (source, mut unmarked, mut outdated) = (self.source(id), Vec::new(), Vec::new());
        for item in &self.lab.manifest.by_hand {
            let mark = |id| Some((id, *self.marks.get(id)?.points.get(&item.id)?));
            let found = mark(id).or_else(|| mark(source));
            sum.by_hand.push(found.map(|(_, points)| points));
            let Some((owner, points)) = found else {
                unmarked.push(item.id.clone());
                continue;
            };
            if self.is_outdated(&mark_pin(owner, &item.id), upload) {
                outdated.push(item.id.clone());
            }
            if sum.total.is_some() {
                sum.add(points, format!("of {} for {}", item.points, item.title));
            }
        }
        if !unmarked.is_empty() {
            sum.doubts.push(Doubt::Unmarked(unmarked));
        }
        if !outdated.is_empty() {
            sum.doubts.push(Doubt::EarlierMarks(outdated));
        }
        // Only a row with a mark or a comment is kept.
        let entry = self.marks.get(id).or(self.marks.get(source));
        if let Some(entry) = entry.filter(|it| !it.comment.is_empty()) {
            sum.comments.push(format!("From the marker: {}", entry.comment));
        }
    }

    /// Why a partner's work came in when it did is that partner's affair.
    fn decisions_told_to(&self, id: &str) -> Vec<Decision> {
        let mut decisions: Vec<_> = self.decisions_for(id).into_iter().cloned().collect();
        for shared in decisions.iter_mut().filter(|it| it.id != id && !self.is_given_away(&it.id)) {
            shared.reason.clear();
        }
        decisions
    }

    fn is_outdated(&self, pin: &str, upload: &str) -> bool {
        self.kept.pins.get(pin).is_some_and(|it| !it.is_for(upload))
    }
}

/// Takes off `rate` percent of the maximum for each day.
fn penalize(sum: &mut Reckoning, rate: f64) {
    let Some(points) = sum.total.filter(|_| rate > 0.0) else { return };
    match &sum.lateness {
        Lateness::Late { days, due, came } if points > 0.0 => {
            let penalty = points.min(f64::from(*days) * rate * f64::from(sum.maximum) / 100.0);
            let days = count(*days as usize, "started day");
            let (due, came) = (time::shown(due), time::shown(came));
            let why = format!("late by {days}, at {rate}% each: due {due}, handed in {came}");
            sum.add(-penalty, why);
            sum.is_penalized = true;
        }
        Lateness::Unknown(doubt) => sum.doubts.push(doubt.clone()),
        _ => {}
    }
}
