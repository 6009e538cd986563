//! From the tests' score to the final one.

use std::fmt::{self, Display};

use jiff::ZonedDateTime;
use serde::{Deserialize, Serialize};
use support::text::{self, count};

use crate::decisions::{Action, Decision};
use crate::{Standing, time};

const DAY_IN_SECONDS: u64 = 24 * 60 * 60;

/// What a gradebook gets.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Points {
        points: f64,
        of: u32,
    },
    Excused,
    Held,
    /// There is a score, but nobody knows how late it is.
    Unsettled,
    Ungraded,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Deadline {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due: Option<ZonedDateTime>,
    /// Percent of the maximum for each started 24 hours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late_penalty: Option<f64>,
}

/// When work came in, by the platform's word.
#[derive(Debug, Clone)]
pub enum Arrival {
    At(ZonedDateTime),
    /// With why that is all there is to know.
    MaybeLate(String),
    Unremarked,
}

/// All that one student's final score rests on.
#[derive(Debug)]
pub struct Case<'a> {
    pub standing: Option<Standing>,
    pub max_score: u32,
    pub bonus: u32,
    pub arrival: Arrival,
    pub deadline: Deadline,
    pub decisions: Vec<&'a Decision>,
}

#[derive(Debug, Clone)]
pub struct Reckoning {
    pub mark: Mark,
    /// Unknown without both times.
    pub is_late: Option<bool>,
    pub is_penalized: bool,
    /// The sum, as the student reads it: each amount, and what it is for.
    pub steps: Vec<(String, String)>,
    pub comments: Vec<String>,
    pub trouble: Option<String>,
}

impl Case<'_> {
    pub fn reckon(&self) -> Reckoning {
        let (mut points, mut of, mut steps) = (None, self.max_score, Vec::new());
        if let Some(Standing::Graded { score, max_score }) = self.standing {
            (points, of) = (Some(f64::from(score + self.bonus)), max_score);
            steps.push((score.to_string(), "from the tests".to_owned()));
            steps.extend(
                (self.bonus > 0).then(|| (format!("+{}", self.bonus), "for stretch goals".into())),
            );
        }
        let (due, arrival) = self.times();
        let days = match (&due, &arrival) {
            (Some(due), Arrival::At(time)) => Some(days_late(due, time)),
            _ => None,
        };
        let rate = self.deadline.late_penalty.unwrap_or(0.0);
        let mut trouble = match (&due, &arrival) {
            (Some(_), Arrival::MaybeLate(why)) if points.is_some() => {
                Some(format!("{why}; record when it was `submitted` in decisions.csv"))
            }
            _ => None,
        };
        let set = self.decisions.iter().find_map(|it| match it.action {
            Action::Score(points) => Some((points, it)),
            _ => None,
        });
        let mut is_penalized = false;
        if let Some((score, decision)) = set {
            (points, trouble) = (Some(score), None);
            steps.push((format!("={}", figure(score)), decision.because("set by the staff")));
        } else if let (Some(so_far), Some(days @ 1..), Some(due), Arrival::At(time)) =
            (points, days, &due, &arrival)
        {
            let penalty = so_far.min(days as f64 * rate * f64::from(of) / 100.0);
            (points, is_penalized) = (Some(so_far - penalty), penalty > 0.0);
            let (came, due) =
                (time::shown(&time.with_time_zone(due.time_zone().clone())), time::shown(due));
            let days = count(days as usize, "started day");
            let why = format!("late by {days}, at {rate}% each: due {due}, handed in {came}");
            steps.extend(is_penalized.then(|| (format!("-{}", figure(penalty)), why)));
        }
        for decision in &self.decisions {
            let Action::Add(more) = decision.action else { continue };
            points = points.map(|so_far| so_far + more);
            let sign = if more < 0.0 { "" } else { "+" };
            steps.push((format!("{sign}{}", figure(more)), decision.because("from the staff")));
        }
        let has = |action| self.decisions.iter().any(|it| it.action == action);
        let mark = match points {
            _ if has(Action::Hold) => Mark::Held,
            _ if has(Action::Excuse) => Mark::Excused,
            Some(_) if trouble.is_some() && rate > 0.0 => Mark::Unsettled,
            Some(points) => {
                Mark::Points { points: (points.max(0.0) * 100.0).round() / 100.0 + 0.0, of }
            }
            None => Mark::Ungraded,
        };
        let comments = self.decisions.iter().filter_map(|it| it.comment()).collect();
        let trouble = trouble.filter(|_| mark != Mark::Excused);
        Reckoning { mark, is_late: days.map(|it| it > 0), is_penalized, steps, comments, trouble }
    }

    /// The last decision about each is the student's own, and comes before a partner's.
    fn times(&self) -> (Option<ZonedDateTime>, Arrival) {
        let (mut due, mut arrival) = (self.deadline.due.clone(), self.arrival.clone());
        for decision in &self.decisions {
            match &decision.action {
                Action::Extend(time) => due = Some(time.clone()),
                Action::Submitted(time) => arrival = Arrival::At(time.clone()),
                _ => {}
            }
        }
        (due, arrival)
    }
}

/// A platform may know a time to a fraction of a second, which no student sees.
fn days_late(due: &ZonedDateTime, time: &ZonedDateTime) -> u64 {
    let seconds = time.timestamp().as_second() - due.timestamp().as_second();
    u64::try_from(seconds).map_or(0, |seconds| seconds.div_ceil(DAY_IN_SECONDS))
}

/// To two places at most.
pub fn figure(points: f64) -> String {
    ((points * 100.0).round() / 100.0).to_string()
}

impl Decision {
    fn because(&self, what: &str) -> String {
        if self.reason.is_empty() { what.to_owned() } else { format!("{what}: {}", self.reason) }
    }

    /// What the student is told beside the sum. The reason for a hold is for the staff alone.
    fn comment(&self) -> Option<String> {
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

impl Reckoning {
    /// What goes above the tests' feedback. It is empty where their score is all there is to say.
    pub fn feedback(&self) -> String {
        let line = |first: &str, prose: &str| text::wrap(first, &text::printable(prose)) + "\n";
        let mut told = match self.mark {
            Mark::Points { points, of }
                if self.steps.len() > 1 || self.steps[0].0.starts_with('=') =>
            {
                let steps =
                    self.steps.iter().map(|(amount, why)| line(&format!("{amount:>9}  "), why));
                format!("Final score {}/{of}\n{}", figure(points), steps.collect::<String>())
            }
            Mark::Held | Mark::Unsettled => "The final score is not settled yet.\n".into(),
            _ => String::new(),
        };
        told.extend(self.comments.iter().map(|comment| line("", comment)));
        told
    }
}

impl Mark {
    pub fn points(self) -> Option<f64> {
        if let Self::Points { points, .. } = self { Some(points) } else { None }
    }
}

impl From<Standing> for Mark {
    fn from(standing: Standing) -> Self {
        let Standing::Graded { score, max_score } = standing else { return Self::Ungraded };
        Self::Points { points: score.into(), of: max_score }
    }
}

impl Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Points { points, .. } => return f.write_str(&figure(*points)),
            Self::Excused => "excused",
            Self::Held => "held",
            Self::Unsettled => "unsettled",
            Self::Ungraded => "none",
        })
    }
}
