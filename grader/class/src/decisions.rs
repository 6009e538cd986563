//! `decisions.csv`, which belongs to the staff: it is read on every run, and never rewritten.

use std::collections::BTreeMap;

use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use support::table::{self, Table, number};
use support::text;

use crate::roll::Roll;
use crate::time;

/// The columns of version 1. The folder's `.state` has the version.
pub const COLUMNS: [&str; 4] = ["id", "action", "value", "reason"];
const ACTIONS: [&str; 8] =
    ["score", "add", "submitted", "extend", "excuse", "hold", "credit", "comment"];

#[derive(Debug, Clone, PartialEq)]
pub struct Decision {
    pub line: u64,
    pub id: String,
    pub action: Action,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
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

/// What is wrong, by line.
pub type Mistakes = BTreeMap<u64, String>;

/// What decisions may name.
#[derive(Debug)]
pub struct Class<'a> {
    pub uploads: &'a [&'a str],
    /// Everyone else who is known.
    pub others: &'a [&'a str],
    /// Without a gradebook, a partner who has no upload cannot be known.
    pub is_whole: bool,
    pub highest_score: u32,
}

pub fn parse(text: &str, zone: &TimeZone) -> (Vec<Decision>, Mistakes) {
    let place =
        |header: &[String], title| header.iter().position(|it| it.eq_ignore_ascii_case(title));
    let is_header = |row: &[String]| COLUMNS[..3].iter().all(|it| place(row, it).is_some());
    let (mut decisions, mut mistakes) = (Vec::new(), Mistakes::new());
    let Some(Table { header, rows, .. }) = Table::read(text, is_header) else {
        let mistake = format!("the first row must be `{}`", COLUMNS.join(","));
        mistakes.extend((!text.trim().is_empty()).then_some((1, mistake)));
        return (decisions, mistakes);
    };
    for row in rows {
        let [id, action, value, reason] =
            COLUMNS.map(|title| place(&header, title).map_or("", |column| row.cell(column)));
        // A reason with a comma, typed without quotes, runs past the last column.
        let overflow = row.cells.iter().skip(header.len()).map(String::as_str);
        let (action, value) = match action.split_once(' ') {
            Some((action, value_beside)) if value.is_empty() => (action, value_beside.trim()),
            _ => (action, value),
        };
        match Action::parse(&action.to_lowercase(), value.trim_start_matches('\''), zone) {
            Ok(action) => {
                let is_prose = matches!(action, Action::Excuse | Action::Hold | Action::Comment);
                let reason = is_prose.then_some(value).into_iter().chain([reason]).chain(overflow);
                let reason = Vec::from_iter(reason.filter(|it| !it.is_empty())).join(", ");
                decisions.push(Decision { line: row.line, id: id.to_owned(), action, reason });
            }
            Err(mistake) => drop(mistakes.insert(row.line, mistake)),
        }
    }
    (decisions, mistakes)
}

pub fn empty() -> String {
    table::write([COLUMNS])
}

impl Action {
    fn parse(name: &str, value: &str, zone: &TimeZone) -> Result<Self, String> {
        let points = || {
            let is_plain = value.matches(['.', ',']).count() < 2 && !value.contains(' ');
            let points =
                number(&value.replace('\u{2212}', "-")).filter(|it| is_plain && it.is_finite());
            points.ok_or_else(|| format!("`{name}` needs a number of points, not `{value}`"))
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

    pub fn credited(&self) -> Option<&str> {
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
    pub fn resolve(&self, decisions: &mut [Decision]) -> Mistakes {
        let credited = decisions.iter().filter_map(|it| it.action.credited());
        let roll = Roll::new(self.uploads.iter().chain(self.others).copied());
        let strangers = credited.filter(|id| !self.is_whole && roll.find(id).is_none());
        let strangers: Vec<_> = strangers.map(str::to_owned).collect();
        let known = || {
            self.uploads.iter().chain(self.others).copied().chain(strangers.iter().map(|it| &**it))
        };
        let roll = Roll::new(known());
        let respell = |id: &mut String| {
            let closest =
                || text::closest(id, known()).map(|it| format!("; the closest is `{it}`"));
            let unknown =
                || format!("no student has the id `{id}`{}", closest().unwrap_or_default());
            *id = roll.find(id).ok_or_else(unknown)?.to_owned();
            Ok(())
        };
        let mut mistakes = Mistakes::new();
        for at in 0..decisions.len() {
            let (earlier, [decision, ..]) = decisions.split_at_mut(at) else { break };
            let checked = respell(&mut decision.id).and_then(|()| {
                if let Action::Credit(other) = &mut decision.action {
                    respell(other)?;
                }
                self.check(decision, earlier)
            });
            mistakes.extend(checked.err().map(|mistake| (decision.line, mistake)));
        }
        mistakes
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
        let (has_upload, most) = (|id: &str| self.uploads.contains(&id), self.highest_score);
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
