//! From the tests' score to the final one.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use support::text::{self, count};

use crate::decisions::{Action, Decision};
use crate::doubt::Doubt;
use crate::lateness::Lateness;
use crate::marks::Marked;
use crate::{Standing, time};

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
    /// There is a score, but something that it rests on is in doubt.
    Unsettled,
    Ungraded,
}

/// All that one student's final score rests on.
#[derive(Debug)]
pub(crate) struct Case<'a> {
    pub standing: Option<Standing>,
    /// Of the tests, as they are now.
    pub max_score: u32,
    pub bonus: u32,
    pub by_hand: Marked<'a>,
    pub lateness: Lateness,
    /// Percent of the maximum for each day.
    pub rate: f64,
    pub decisions: Vec<Decision>,
    /// About the tests' result and the marks, neither of which a score that is set rests on.
    pub doubts: Vec<Doubt>,
    pub is_score_outdated: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Reckoning {
    pub mark: Mark,
    /// While there is one, there is no final score.
    pub doubts: Vec<Doubt>,
    pub lateness: Lateness,
    /// What the steps add up to, also while it is kept back.
    pub total: Option<f64>,
    pub is_penalized: bool,
    /// The sum, as the student reads it: each amount, and what it is for.
    pub steps: Vec<(String, String)>,
    pub comments: Vec<String>,
    /// In the order of the lab's items.
    pub by_hand: Vec<Option<f64>>,
}

/// Points so far, with the steps that led to them.
#[derive(Default)]
struct Sum {
    points: Option<f64>,
    steps: Vec<(String, String)>,
}

impl Sum {
    fn add(&mut self, amount: f64, why: String) {
        self.points = self.points.map(|so_far| so_far + amount);
        let sign = if amount < 0.0 { "" } else { "+" };
        self.steps.push((format!("{sign}{}", figure(amount)), why));
    }
}

impl Case<'_> {
    pub(crate) fn reckon(mut self) -> Reckoning {
        let (mut sum, of) = self.earned();
        let mut is_penalized = false;
        if let Some((score, decision)) = self.set_score() {
            sum.points = Some(score);
            sum.steps.push((format!("={}", figure(score)), decision.because("set by the staff")));
            self.doubts.clear();
            if self.is_score_outdated {
                self.doubts.push(Doubt::EarlierScore);
            }
        } else if let Some(points) = sum.points.filter(|_| self.rate > 0.0) {
            match &self.lateness {
                Lateness::Late { days, due, came } if points > 0.0 => {
                    let penalty = points.min(f64::from(*days) * self.rate * f64::from(of) / 100.0);
                    let (days, rate) = (count(*days as usize, "started day"), self.rate);
                    let (due, came) = (time::shown(due), time::shown(came));
                    let why =
                        format!("late by {days}, at {rate}% each: due {due}, handed in {came}");
                    sum.add(-penalty, why);
                    is_penalized = true;
                }
                Lateness::Unknown(doubt) => self.doubts.push(doubt.clone()),
                _ => {}
            }
        }
        for decision in &self.decisions {
            if let Action::Add(more) = decision.action {
                sum.add(more, decision.because("from the staff"));
            }
        }
        let has = |action| self.decisions.iter().any(|it| it.action == action);
        if sum.points.is_none() || has(Action::Excuse) {
            self.doubts.clear();
        }
        let total = sum.points.map(|points| rounded(points.max(0.0)));
        let mark = match total {
            _ if has(Action::Hold) => Mark::Held,
            _ if has(Action::Excuse) => Mark::Excused,
            Some(_) if !self.doubts.is_empty() => Mark::Unsettled,
            Some(points) => Mark::Points { points, of },
            None => Mark::Ungraded,
        };
        let remark = self.by_hand.comment.map(|comment| format!("From the marker: {comment}"));
        let decided = self.decisions.iter().filter_map(Decision::comment);
        Reckoning {
            mark,
            total,
            is_penalized,
            steps: sum.steps,
            comments: remark.into_iter().chain(decided).collect(),
            by_hand: self.by_hand.items.iter().map(|(_, points)| *points).collect(),
            doubts: self.doubts,
            lateness: self.lateness,
        }
    }

    /// What the work earned before any penalty or decision, and out of how much.
    fn earned(&self) -> (Sum, u32) {
        let by_hand: u32 = self.by_hand.items.iter().map(|(item, _)| u32::from(item.points)).sum();
        let Some(Standing::Graded { score, max_score }) = self.standing else {
            return (Sum::default(), self.max_score + by_hand);
        };
        let steps = vec![(score.to_string(), "from the tests".to_owned())];
        let mut sum = Sum { points: Some(score.into()), steps };
        if self.bonus > 0 {
            sum.add(self.bonus.into(), "for stretch goals".into());
        }
        for (item, points) in &self.by_hand.items {
            if let Some(points) = points {
                sum.add(*points, format!("of {} for {}", item.points, item.title));
            }
        }
        (sum, max_score + by_hand)
    }

    fn set_score(&self) -> Option<(f64, &Decision)> {
        self.decisions.iter().rev().find_map(|it| match it.action {
            Action::Score(points) => Some((points, it)),
            _ => None,
        })
    }
}

/// To two places, and never to a negative zero.
fn rounded(points: f64) -> f64 {
    (points * 100.0).round() / 100.0 + 0.0
}

pub(crate) fn figure(points: f64) -> String {
    rounded(points).to_string()
}

impl Reckoning {
    /// What goes above the tests' feedback. It is empty where their score is all there is to say.
    pub(crate) fn feedback(&self) -> String {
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
