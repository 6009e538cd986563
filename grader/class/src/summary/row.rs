//! One student: the little of their result that is kept in memory, and their final score.

use std::collections::BTreeMap;

use grader::manifest::Manifest;
use grader::render::Audience;
use grader::report::{Report, Status};
use grader::{Goal, Layout};

use crate::download::{is_within, letters, may_be_one_person};
use crate::lateness::Lateness;
use crate::origin::{Origin, Platform};
use crate::reckoning::{Mark, Reckoning};
use crate::record::{Grading, Record};
use crate::student::Person;
use crate::{Address, Round, Rules, Standing, Student};

#[derive(Debug, Default)]
pub(crate) struct Row {
    /// With the gradebook's name for them, or else the download's.
    pub student: Student,
    /// The other way round, as the LMS and scripts that read `grades.csv` know them.
    pub download_name: String,
    /// The id of the upload that counts: their own, unless they are credited with another.
    pub source: String,
    pub origin: Origin,
    /// What the tests gave, if there is an upload.
    pub standing: Option<Standing>,
    /// What the last summary said, if that was something else.
    pub was: Option<Standing>,
    pub final_was: Option<Mark>,
    pub reckoning: Reckoning,
    pub decisions: Vec<String>,
    /// Whether this is only a name for an upload that a student is credited with.
    pub is_given_away: bool,
    /// Whether their upload counts as on time for want of any time.
    pub is_untimed: bool,
    /// Whether a run for others has left their result as another lab, seed or tool gave it.
    pub is_stale: bool,
    pub address: Option<Address>,
    pub feedback: String,
    /// What is sent to `address` in its place, where others may read that.
    pub group_feedback: Option<String>,
    /// What the instructor must look into.
    pub troubles: Vec<String>,
    pub notes: Vec<String>,
    /// The label and the help of each cause, the root first.
    pub causes: Vec<(String, String)>,
    /// What their code ran under, in words.
    pub protections: Option<String>,
    /// In the order of the lab's tests, and of its requirements.
    pub tests: Vec<Status>,
    pub points: Vec<Option<u32>>,
    pub goals: Vec<Goal>,
    pub cost: Option<u64>,
    /// The files to be marked by hand, by their names beside the sources.
    pub papers: Vec<String>,
}

impl Row {
    /// `stored` is the result of the upload that counts for `id`, and `fingerprint` is the grader's.
    pub(super) fn new(
        id: &str,
        stored: Option<Record>,
        round: &Round<'_>,
        fingerprint: &str,
        audience: &Audience,
    ) -> Self {
        let (rules, mut row) = (round.rules, Self::outline(id, stored.as_ref(), round));
        let (title, sum) = (row.student.title(), row.reckoning.feedback());
        let Some(stored) = stored else {
            row.feedback = format!("Feedback for {title}\n\nThere is no upload.\n{sum}");
            return row;
        };
        row.feedback = stored.feedback(&title, &sum, audience);
        let is_settled_by_hand = row.score().is_none() && row.reckoning.mark != Mark::Ungraded;
        if !is_settled_by_hand {
            row.is_stale = stored.basis.as_ref().is_some_and(|basis| basis.grader != fingerprint);
            row.troubles.extend(trouble(&stored, row.is_stale));
        }
        if row.is_uploader() {
            row.is_untimed = rules.deadline_for(id).due.is_some()
                && row.reckoning.lateness == Lateness::Untimed
                && stored.origin.platform == Platform::Folder;
            row.troubles.extend(doubts(&stored, rules));
            if is_read_by_a_group(&stored, rules) {
                row.group_feedback = Some(stored.feedback("this upload", "", audience));
            }
        }
        row.notes.extend(stored.notes);
        (row.goals, row.papers) = (stored.goals, stored.papers.into_keys().collect());
        if let (Grading::Graded { report, .. }, Some(_)) = (stored.outcome, row.score()) {
            row.add_report(*report, &round.lab.manifest);
        }
        row
    }

    /// All but the details of `stored`.
    fn outline(id: &str, stored: Option<&Record>, round: &Round<'_>) -> Self {
        let Round { lab, store, rules, .. } = round;
        let (source, person) = (rules.source(id), rules.people.get(id));
        let (reckoning, standing) = (rules.reckon(id, stored), stored.map(|it| rules.standing(it)));
        let own_name = stored.filter(|_| source == id).map(|it| &it.student.name);
        let [own_name, listed_name] =
            [own_name, person.map(|it| &it.name)].map(|it| it.filter(|it| !it.is_empty()));
        let late = match reckoning.lateness {
            Lateness::OnTime => false,
            Lateness::Late { .. } => true,
            Lateness::Untimed | Lateness::Unknown(_) => {
                stored.is_some_and(|it| it.student.late)
                    || person.is_some_and(Person::is_marked_late)
            }
        };
        let name = listed_name.or(own_name).cloned().unwrap_or_default();
        let mut row = Self {
            student: Student { id: id.to_owned(), name, late },
            download_name: own_name.or(listed_name).cloned().unwrap_or_default(),
            source: source.to_owned(),
            origin: stored.map(|it| it.origin.clone()).unwrap_or_default(),
            standing,
            was: store.state.reported.get(id).copied().filter(|was| Some(*was) != standing),
            final_was: store.reported_mark(id).filter(|was| *was != reckoning.mark),
            decisions: rules.decisions_for(id).iter().map(ToString::to_string).collect(),
            is_given_away: rules.is_given_away(id),
            troubles: reckoning.doubts.iter().map(ToString::to_string).collect(),
            reckoning,
            points: vec![None; lab.manifest.requirements.len()],
            ..Self::default()
        };
        if source != id {
            row.notes.push(format!("credited with the upload of {source}"));
            // The id is now one that the staff have given.
            row.origin.doubt = None;
            row.origin.platform = Platform::Folder;
            row.origin.group = row.origin.group.take().or(Some(source.to_owned()));
        }
        let participant =
            person.filter(|it| !it.is_in_a_team).and_then(|it| it.participant.as_deref());
        row.address = row.address(participant, lab.layout());
        row
    }

    fn add_report(&mut self, report: Report, Manifest { tests, requirements, .. }: &Manifest) {
        let statuses = BTreeMap::from_iter(report.tests.iter().map(|it| (&it.name, it.status)));
        let points = BTreeMap::from_iter(report.requirements.iter().map(|it| (&it.id, it.score)));
        self.tests =
            tests.iter().map(|it| *statuses.get(&it.name).unwrap_or(&Status::Skipped)).collect();
        self.points = requirements.iter().map(|it| points.get(&it.id).copied()).collect();
        self.cost = report.cost;
        self.protections = Some(report.protections.to_string());
        self.causes = report.causes.into_iter().map(|it| (it.label, it.help)).collect();
    }

    /// Otherwise they are credited with the upload of another.
    pub(crate) fn is_uploader(&self) -> bool {
        self.source == self.student.id
    }

    pub(crate) fn root_cause(&self) -> Option<&str> {
        self.causes.first().map(|(label, _)| label.as_str())
    }

    pub(crate) fn score(&self) -> Option<u32> {
        self.standing?.score()
    }

    pub(crate) fn status(&self) -> &'static str {
        self.standing.map_or("missing", Standing::status)
    }

    pub(crate) fn is_as_tested(&self) -> bool {
        self.standing.map(Mark::from) == Some(self.reckoning.mark)
    }

    /// Whether their feedback may go out.
    pub(crate) fn is_ready(&self) -> bool {
        let is_settled = match self.reckoning.mark {
            Mark::Points { .. } | Mark::Excused => true,
            Mark::Ungraded => self.standing == Some(Standing::Flagged),
            Mark::Held | Mark::Unsettled => false,
        };
        is_settled && !self.is_given_away && !self.is_stale
    }

    /// `None` where the LMS has no safe place. Moodle's releases disagree about whether a team's
    /// number is a group's or a participant's, so either could reach a stranger.
    fn address(&self, participant: Option<&str>, layout: &Layout) -> Option<Address> {
        let (id, name) = (&self.student.id, &self.download_name);
        let in_moodle = |it: &str| Address::Moodle { name: name.into(), participant: it.into() };
        match &self.origin.platform {
            _ if self.origin.doubt.is_some() => None,
            Platform::Moodle if self.origin.group.is_some() => None,
            Platform::Canvas { attachments } => Address::in_canvas(name, id, attachments, layout),
            Platform::Moodle => Some(in_moodle(id)),
            _ => participant.map(in_moodle),
        }
    }

    pub(crate) fn met_goals(&self) -> Vec<&str> {
        self.goals.iter().filter(|goal| goal.met).map(|goal| &*goal.id).collect()
    }
}

fn trouble(record: &Record, is_stale: bool) -> Option<String> {
    match (&record.outcome, &record.failed_regrade) {
        (Grading::Graded { .. }, Some(_)) => None,
        (_, Some(reason)) => Some(format!("the earlier result stands, after an error: {reason}")),
        (Grading::Error { reason }, _) => Some(format!("error: {reason}")),
        (Grading::Flagged { flag, earlier_score: Some(score) }, _) => {
            Some(format!("{flag} (an earlier upload scored {score})"))
        }
        (Grading::Flagged { flag, .. }, _) => Some(flag.to_string()),
        (Grading::Graded { .. }, _) => is_stale.then(|| {
            "graded with another lab, seed, tool or toolchain, so not sent to the LMS; a plain run renews it".into()
        }),
    }
}

/// What only the platform's names and the gradebook show.
fn doubts(stored: &Record, rules: &Rules<'_>) -> Option<String> {
    let (student, origin) = (&stored.student, &stored.origin);
    let is_canvas = matches!(origin.platform, Platform::Canvas { .. });
    match (&origin.doubt, rules.people.get(&student.id)) {
        (_, Some(it)) if it.status.starts_with("Draft") => Some(
            "Moodle has it as a draft that was not submitted, and it is graded all the same".into(),
        ),
        _ if rules.is_shared(&student.id) => None,
        (Some(doubt), _) => Some(format!("{doubt}; `credit` its owner in decisions.csv")),
        (_, Some(it)) if is_canvas && !is_named_for(it, &student.name, rules) => Some(format!(
            "it is not named for {} but for {}; if it is a group's, `credit` the other members in decisions.csv",
            it.name, student.name
        )),
        _ => None,
    }
}

/// Canvas posts a returned file to every member of the uploader's group. Where no gradebook says
/// whether there is a group, the staff's reasons are kept back all the same.
fn is_read_by_a_group(stored: &Record, rules: &Rules<'_>) -> bool {
    let Student { id, name, .. } = &stored.student;
    let may_be_a_group = || match rules.people.get(id) {
        Some(person) => !is_named_for(person, name, rules),
        None => rules.decisions_for(id).iter().any(|it| !it.reason.is_empty()),
    };
    matches!(stored.origin.platform, Platform::Canvas { .. })
        && (rules.is_shared(id) || may_be_a_group())
}

/// A group may be named for all of its members.
fn is_named_for(person: &Person, name: &str, rules: &Rules<'_>) -> bool {
    let is_other_member = |it: &Person| it.id != person.id && is_within(&it.name, name);
    let is_longer = letters(name).len() > letters(&person.name).len();
    may_be_one_person(&person.name, name)
        && !(is_longer && rules.people.values().any(is_other_member))
}
