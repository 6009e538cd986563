//! A final score, and the sum that leads to it.

use derive_more::Display;
use serde::{Deserialize, Serialize};
use support::text;

use crate::Standing;
use crate::doubt::Doubt;
use crate::lateness::Lateness;

/// What a gradebook gets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[display(rename_all = "lowercase")]
pub enum Mark {
    #[display("{}", figure(*points))]
    Points {
        points: f64,
        of: u32,
    },
    Excused,
    Held,
    /// There is a score, but something that it rests on is in doubt.
    Unsettled,
    #[default]
    #[display("none")]
    Ungraded,
}

#[derive(Debug, Default)]
pub(crate) struct Reckoning {
    pub mark: Mark,
    /// While there is one, there is no final score.
    pub doubts: Vec<Doubt>,
    pub lateness: Lateness,
    /// What the steps add up to, also while it is kept back.
    pub total: Option<f64>,
    pub maximum: u32,
    pub is_penalized: bool,
    /// The sum, as the student reads it: each amount, and what it is for.
    pub steps: Vec<(String, String)>,
    pub comments: Vec<String>,
    /// In the order of the lab's items.
    pub by_hand: Vec<Option<f64>>,
}

/// To two places, and never to a negative zero.
pub(crate) fn rounded(points: f64) -> f64 {
    (points * 100.0).round() / 100.0 + 0.0
}

pub(crate) fn figure(points: f64) -> String {
    rounded(points).to_string()
}

impl Reckoning {
    pub(crate) fn add(&mut self, amount: f64, why: String) {
        self.total = self.total.map(|so_far| so_far + amount);
        let sign = if amount < 0.0 { "" } else { "+" };
        self.steps.push((format!("{sign}{}", figure(amount)), why));
    }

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
