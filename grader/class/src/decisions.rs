//! `decisions.csv`, which belongs to the staff: it is read on every run, and never rewritten.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use support::table::{self, Row};
use support::text;

use crate::cells::{self, Mistakes, StaffFile};
use crate::time;

/// The columns of version 1. The folder's `.state` has the version.
pub(crate) const COLUMNS: [&str; 4] = ["id", "action", "value", "reason"];
const ACTIONS: [&str; 8] =
    ["score", "add", "submitted", "extend", "excuse", "hold", "credit", "comment"];

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Decision {
    pub line: u64,
    pub id: String,
    pub action: Action,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Action {
    Score(f64),
    Add(f64),
    Submitted(ZonedDateTime),
    Extend(ZonedDateTime),
    Excuse,
    Hold,
    /// The student with this id gets the upload too.
    Credit(String),
    Comment,
}

/// What decisions may name.
pub(crate) struct Class<'a> {
    pub uploads: &'a BTreeSet<&'a str>,
    /// Gives an id as the class has it, or says that it is nobody's.
    pub spell: &'a dyn Fn(&str) -> Result<String, String>,
    pub highest_score: u32,
}

pub(crate) fn parse(text: &str, zone: &TimeZone) -> (Vec<Decision>, Mistakes) {
    let (mut decisions, mut mistakes) = (Vec::new(), Mistakes::new());
    let file = match StaffFile::read(text, &COLUMNS, 3) {
        Ok(file) => file,
        Err(mistakes) => return (decisions, mistakes),
    };
    for row in &file.table.rows {
        match Decision::parse(&file, row, zone) {
            Ok(decision) => decisions.push(decision),
            Err(mistake) => drop(mistakes.insert(row.line, mistake)),
        }
    }
    (decisions, mistakes)
}

pub(crate) fn empty() -> String {
    table::write([COLUMNS])
}

impl Decision {
    fn parse(file: &StaffFile<'_>, row: &Row, zone: &TimeZone) -> Result<Self, String> {
        let [id, action, value, start_of_reason] = COLUMNS.map(|title| file.cell(row, title));
        let (action, value) = match action.split_once(' ') {
            Some((action, value_beside)) if value.is_empty() => (action, value_beside.trim()),
            _ => (action, value),
        };
        let action = Action::parse(&action.to_lowercase(), value.trim_start_matches('\''), zone)?;
        if matches!(action, Action::Score(_) | Action::Add(_)) {
            file.check_for_split_number(start_of_reason)?;
        }
        let mut reason = file.prose(row, "reason")?;
        // These take no value, so people start the reason there.
        if matches!(action, Action::Excuse | Action::Hold | Action::Comment) && !value.is_empty() {
            reason = if reason.is_empty() { value.into() } else { format!("{value}, {reason}") };
        }
        Ok(Self { line: row.line, id: id.to_owned(), action, reason })
    }

    pub(crate) fn because(&self, what: &str) -> String {
        if self.reason.is_empty() { what.to_owned() } else { format!("{what}: {}", self.reason) }
    }

    /// What the student is told beside the sum. The reason for a hold is for the staff alone.
    pub(crate) fn comment(&self) -> Option<String> {
        match &self.action {
            Action::Extend(due) => Some(self.because(&format!("Extended to {}", time::shown(due)))),
            Action::Submitted(at) => Some(self.because(&format!("Handed in {}", time::shown(at)))),
            Action::Excuse => Some(self.because("Excused")),
            Action::Comment => Some(self.because("From the staff")),
            Action::Score(_) | Action::Add(_) | Action::Hold | Action::Credit(_) => None,
        }
    }
}

impl Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.because(&match &self.action {
            Action::Score(points) => format!("score {points}"),
            Action::Add(points) => format!("add {points}"),
            Action::Submitted(time) => format!("submitted {}", time::shown(time)),
            Action::Extend(time) => format!("extend {}", time::shown(time)),
            Action::Excuse => "excuse".into(),
            Action::Hold => "hold".into(),
            Action::Credit(other) => format!("credit {other}"),
            Action::Comment => "comment".into(),
        }))
    }
}

impl Action {
    fn parse(name: &str, value: &str, zone: &TimeZone) -> Result<Self, String> {
        let points = || {
            cells::points(value)
                .ok_or_else(|| format!("`{name}` needs a number of points, not `{value}`"))
        };
        let advise = |why| format!("{why}; {}", time::EXAMPLE);
        match name {
            "score" => points().map(Self::Score),
            "add" => points().map(Self::Add),
            "submitted" => time::parse(value, zone).map(Self::Submitted).map_err(advise),
            "extend" => time::parse_deadline(value, zone).map(Self::Extend).map_err(advise),
            "excuse" => Ok(Self::Excuse),
            "hold" => Ok(Self::Hold),
            "credit" if value.is_empty() => Err("`credit` needs the other student's id".into()),
            "credit" => Ok(Self::Credit(value.to_owned())),
            "comment" => Ok(Self::Comment),
            _ => Err(format!("`{name}` is not an action; they are {}", text::list(ACTIONS))),
        }
    }

    pub(crate) fn score(&self) -> Option<f64> {
        if let Self::Score(points) = self { Some(*points) } else { None }
    }

    pub(crate) fn credited(&self) -> Option<&str> {
        if let Self::Credit(id) = self { Some(id) } else { None }
    }

    fn conflicts_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Score(_), Self::Score(_))
            | (Self::Submitted(_), Self::Submitted(_))
            | (Self::Extend(_), Self::Extend(_)) => self != other,
            (Self::Excuse, Self::Score(_) | Self::Add(_))
            | (Self::Score(_) | Self::Add(_), Self::Excuse) => true,
            _ => false,
        }
    }
}

impl Class<'_> {
    /// Spells each id in `decisions` as the class does, and finds what cannot be applied.
    pub(crate) fn resolve(&self, decisions: &mut [Decision]) -> Mistakes {
        let mut mistakes = Mistakes::new();
        for at in 0..decisions.len() {
            let (earlier, [decision, ..]) = decisions.split_at_mut(at) else { break };
            if let Err(mistake) =
                self.respell(decision).and_then(|()| self.check(decision, earlier))
            {
                mistakes.insert(decision.line, mistake);
            }
        }
        mistakes
    }

    fn respell(&self, decision: &mut Decision) -> Result<(), String> {
        decision.id = (self.spell)(&decision.id)?;
        if let Action::Credit(other) = &mut decision.action {
            *other = (self.spell)(other)?;
        }
        Ok(())
    }

    fn check(
        &self,
        Decision { id, action, .. }: &Decision,
        earlier: &[Decision],
    ) -> Result<(), String> {
        let clashes = |it: &&Decision| match (action.credited(), it.action.credited()) {
            (Some(one), Some(other)) => one == other && it.id != *id,
            _ => it.id == *id && action.conflicts_with(&it.action),
        };
        if let Some(other) = earlier.iter().find(clashes) {
            return Err(format!("it conflicts with line {}; keep one of them", other.line));
        }
        let (has_upload, most) = (|id: &str| self.uploads.contains(id), self.highest_score);
        match action {
            Action::Score(points) if !(0.0..=most.into()).contains(points) => {
                Err(format!("a score is from 0 to {most}, not {points}; `add` can go beyond that"))
            }
            Action::Credit(_) if !has_upload(id) => Err(format!("`{id}` has no upload to share")),
            Action::Credit(other) if has_upload(other) => Err(format!(
                "`{other}` has an upload already; take that out of the download, or set a score"
            )),
            _ => Ok(()),
        }
    }
}
