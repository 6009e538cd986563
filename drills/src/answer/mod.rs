//! Answers as people type them.

mod names;
mod number;
mod sheet;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use itertools::Itertools;
pub(crate) use support::typed::fold;
use support::{Problem, Result, text};

pub use self::sheet::Sheet;
use crate::Part;

/// The longest answer to one part, in bytes.
const LIMIT: usize = 4096;

#[derive(Debug, Clone, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Answer {
    Set(BTreeSet<String>),
    /// A key names nothing twice. A student's order may.
    Order(Vec<String>),
    Choice(String),
    Number(f64),
}

impl Answer {
    pub fn set(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::Set(names.into_iter().map(Into::into).collect())
    }

    pub fn order(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::Order(names.into_iter().map(Into::into).collect())
    }

    pub fn choice(name: impl Into<String>) -> Self {
        Self::Choice(name.into())
    }
}

impl Part {
    /// Reads what a student typed, or `None` if it is blank. Nothing is guessed: text that has no
    /// single meaning is a [`Problem`], and is not marked.
    pub fn read(&self, typed: &str) -> Result<Option<Answer>> {
        if typed.len() > LIMIT {
            return Err(Problem::input(format!("the answer is over the limit of {LIMIT} bytes"))
                .help(format!("give only {}", self.expects())));
        }
        let typed = fold(typed);
        if typed.is_empty() {
            return Ok(None);
        }
        Ok(Some(match self.key {
            Answer::Set(_) => Answer::set(names::read(self, &typed)?),
            Answer::Order(_) => Answer::order(names::read(self, &typed)?),
            Answer::Choice(_) => self.only(names::read(self, &typed)?)?,
            Answer::Number(_) => Answer::Number(number::read(&typed, &fold(&self.unit))?),
        }))
    }

    /// The kind of answer that this part takes, such as "a set of functions".
    pub fn expects(&self) -> String {
        match self.key {
            Answer::Set(_) => format!("a set of {}s", self.noun),
            Answer::Order(_) => format!("{}s in order", self.noun),
            Answer::Choice(_) => format!("one {}", self.noun),
            Answer::Number(_) if self.unit.is_empty() => "a number".into(),
            Answer::Number(_) => format!("a number of {}", self.unit),
        }
    }

    fn only(&self, names: Vec<&str>) -> Result<Answer> {
        match names.into_iter().all_equal_value() {
            Ok(name) => Ok(Answer::choice(name)),
            _ => Err(Problem::input(format!("`{}` takes exactly one {}", self.id, self.noun))
                .help(format!("choose among {}", text::list(self.option_names())))),
        }
    }
}

/// An error for a `typed` name that is none of `known`, with the likeliest one suggested.
pub(crate) fn unknown(noun: &str, typed: &str, known: &[&str]) -> Problem {
    let shown: String = typed.chars().take(40).collect();
    let help = match text::closest(&shown, known.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("choose among {}", text::list(known)),
    };
    Problem::input(format!("there is no {noun} `{shown}`")).help(help)
}
