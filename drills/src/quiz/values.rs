//! Fills in each `<<name>>` of a quiz, from the seed or from the installed LLVM.

use std::collections::BTreeMap;

use serde::Deserialize;
use support::dice::Dice;
use support::{Problem, Result};

use super::format;
use super::oracle::llvm_config;
use crate::answer::unknown;

#[derive(Deserialize)]
struct Declarations {
    #[serde(default)]
    values: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(
    expecting = "a value is a list to draw from, `{ between: [LOW, HIGH] }` or `{ llvm-config: [ARGUMENT] }`"
)]
enum Value {
    Drawn(Vec<Scalar>),
    /// Values that are drawn together, and called `NAME.FIELD`.
    Rows(Vec<BTreeMap<String, Scalar>>),
    Range {
        between: [i32; 2],
    },
    Reported {
        #[serde(rename = "llvm-config")]
        arguments: Vec<String>,
        /// How the wanted word starts.
        #[serde(default)]
        word: String,
    },
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Scalar {
    Number(serde_yaml::Number),
    Text(String),
}

/// Works on the text, so that a value fits any key and every line keeps its number.
pub(crate) fn fill_in(document: &str, seed: u64) -> Result<String> {
    let Declarations { values } = format::parse(document)?;
    let mut filled = document.to_owned();
    // A row may hold other values.
    let (rows, others): (Vec<_>, Vec<_>) =
        values.iter().partition(|(_, it)| matches!(it, Value::Rows(_)));
    let mut settled = Vec::new();
    for (name, value) in rows.into_iter().chain(others) {
        settled.extend(value.settle(name, seed)?);
    }
    for (name, text) in &settled {
        filled = filled.replace(&format!("<<{name}>>"), text);
    }
    let names: Vec<&str> = settled.iter().map(|(name, _)| name.as_str()).collect();
    for (number, line) in (1..).zip(filled.lines()) {
        if let Some(blank) = blank_in(line, &values) {
            return Err(unknown("value", blank, &names).within(format!("line {number}")));
        }
    }
    Ok(filled)
}

/// In how many ways the values can be drawn.
pub(crate) fn combinations(document: &str) -> Result<usize> {
    let ways = |value: &Value| match value {
        Value::Drawn(all) => all.len(),
        Value::Rows(all) => all.len(),
        Value::Range { between: [low, high] } => low.abs_diff(*high) as usize + 1,
        Value::Reported { .. } => 1,
    };
    let Declarations { values } = format::parse(document)?;
    Ok(values.values().map(ways).fold(1, usize::saturating_mul))
}

fn blank_in<'a>(line: &'a str, values: &BTreeMap<String, Value>) -> Option<&'a str> {
    let is_name = |name: &&str| match name.split_once('.') {
        Some((row, _)) => values.contains_key(row),
        None => name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)),
    };
    line.split("<<").skip(1).filter_map(|rest| Some(rest.split_once(">>")?.0)).find(is_name)
}

impl Value {
    /// Each blank that it fills, with its text.
    fn settle(&self, name: &str, seed: u64) -> Result<Vec<(String, String)>> {
        // Each has dice of its own, so that editing one value moves no other.
        let mut dice = Dice::new(&format!("quiz/{name}"), seed);
        let only = |text: String| vec![(name.to_owned(), text)];
        let field = |(field, it): (&String, &Scalar)| (format!("{name}.{field}"), it.text());
        let settled = match self {
            Self::Drawn(all) => dice.choose(all).map(Scalar::text).map(only),
            Self::Rows(all) => dice.choose(all).map(|row| row.iter().map(field).collect()),
            &Self::Range { between: [low, high] } => {
                (low <= high).then(|| only(dice.between(low.into()..=high.into()).to_string()))
            }
            Self::Reported { arguments, word } => {
                llvm_config(arguments)?.into_iter().rfind(|it| it.starts_with(word)).map(only)
            }
        };
        settled
            .ok_or_else(|| Problem::input(format!("there is nothing for the value `{name}` to be")))
    }
}

impl Scalar {
    fn text(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text.clone(),
        }
    }
}
