//! Fills in each `<<name>>` of a quiz, from the seed or from the installed LLVM.

use std::collections::BTreeMap;

use serde::Deserialize;
use support::{Problem, Result};

use super::format;
use super::oracle::llvm_config;
use crate::answer::unknown;
use support::dice::Dice;

#[derive(Deserialize)]
struct Declarations {
    #[serde(default)]
    values: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "a value is a list to draw from, or `{ llvm-config: [ARGUMENT] }`")]
enum Value {
    Drawn(Vec<Scalar>),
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
pub fn fill_in(document: &str, seed: u64) -> Result<String> {
    let Declarations { values } = format::parse(document)?;
    let mut filled = document.to_owned();
    for (name, value) in &values {
        filled = filled.replace(&format!("<<{name}>>"), &value.settle(name, seed)?);
    }
    let names: Vec<&str> = values.keys().map(String::as_str).collect();
    match (1..).zip(filled.lines()).find_map(|(number, line)| Some((number, blank_in(line)?))) {
        Some((line, blank)) => {
            Err(super::within(format_args!("line {line}"), unknown("value", blank, &names)))
        }
        None => Ok(filled),
    }
}

fn blank_in(line: &str) -> Option<&str> {
    let is_name = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    line.split("<<").skip(1).filter_map(|rest| Some(rest.split_once(">>")?.0)).find(is_name)
}

impl Value {
    fn settle(&self, name: &str, seed: u64) -> Result<String> {
        let settled = match self {
            // Each has dice of its own, so that editing one value moves no other.
            Self::Drawn(all) => {
                Dice::new(&format!("quiz/{name}"), seed).choose(all).map(|it| match it {
                    Scalar::Number(number) => number.to_string(),
                    Scalar::Text(text) => text.clone(),
                })
            }
            Self::Reported { arguments, word } => {
                llvm_config(arguments)?.into_iter().rfind(|printed| printed.starts_with(word))
            }
        };
        settled
            .ok_or_else(|| Problem::input(format!("there is nothing for the value `{name}` to be")))
    }
}
