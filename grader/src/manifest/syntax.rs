//! The strings in `lab.yaml` that have a syntax of their own.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::str::FromStr;

use regex_lite::Regex;
use serde::de::{self, Deserialize, Deserializer, Visitor};

/// One of the lab's programs and its arguments, quoted as in a shell.
#[derive(Debug, Clone, Default)]
pub struct Command {
    pub program: String,
    pub arguments: Vec<String>,
}

impl FromStr for Command {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut words = shlex::split(text).ok_or("a quote is not closed")?.into_iter();
        let program = words.next().ok_or("the command is empty")?;
        Ok(Self { program, arguments: words.collect() })
    }
}

impl Command {
    pub(crate) fn is_operator(word: &str) -> bool {
        ["|", "&&", "<", ">", "2>&1"].contains(&word)
    }

    /// With `flags` after the program.
    pub(crate) fn words(&self, flags: &[String]) -> Vec<String> {
        [std::slice::from_ref(&self.program), flags, &self.arguments].concat()
    }

    /// `words` as a shell is to read them. It is a pipeline's first part that reads `stdin`.
    pub(crate) fn spell(words: &[String], stdin: Option<&str>) -> String {
        let quoted = |word: &String| match Self::is_operator(word) {
            true => word.clone(),
            false => support::text::command([word]),
        };
        let mut spelled: Vec<_> = words.iter().map(quoted).collect();
        if let Some(file) = stdin {
            let end = words.iter().position(|word| word == "|").unwrap_or(words.len());
            spelled.insert(end, format!("< {file}"));
        }
        spelled.join(" ")
    }
}

/// `ACTION => ANSWER`, or a bare action whose answer is `ok`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    pub action: String,
    pub answer: String,
}

impl Step {
    pub fn new(action: impl Display, answer: impl Display) -> Self {
        Self { action: action.to_string(), answer: answer.to_string() }
    }

    /// An answer may go on to explain itself: `error: no such symbol` is the answer `error`.
    pub fn gist(answer: &str) -> &str {
        answer.split_once(':').map_or(answer, |(gist, _)| gist)
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.answer.as_str() {
            "ok" => f.write_str(&self.action),
            answer => write!(f, "{} => {answer}", self.action),
        }
    }
}

impl FromStr for Step {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (action, answer) = text.split_once("=>").unwrap_or((text, "ok"));
        match (action.trim(), answer.trim()) {
            ("", _) | (_, "") => Err("a step is `ACTION` or `ACTION => ANSWER`"),
            _ if text.trim().contains('\n') => Err("a step is one line"),
            (action, answer) => Ok(Self::new(action, answer)),
        }
    }
}

/// A regular expression.
#[derive(Debug, Clone)]
pub struct Pattern(Regex);

impl Pattern {
    pub fn occurs_in(&self, text: &str) -> bool {
        self.0.is_match(text)
    }

    pub(crate) fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// If this matches all of `line`, the first group that took part, or else the line.
    pub fn payload<'a>(&self, line: &'a str) -> Option<&'a str> {
        let groups = self.0.captures(line).filter(|groups| groups[0].len() == line.len())?;
        Some(groups.iter().skip(1).flatten().next().map_or(line, |group| group.as_str()))
    }
}

impl FromStr for Pattern {
    type Err = regex_lite::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Regex::new(text).map(Self)
    }
}

/// Parses inside the visitor, because only there does an error get the string's own line.
struct Parser<T>(PhantomData<T>);

impl<T: FromStr<Err: Display>> Visitor<'_> for Parser<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string (put it in quotes)")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }
}

macro_rules! deserialize_by_parsing {
    ($($name:ty),*) => {$(
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str(Parser(PhantomData))
            }
        }
    )*};
}

deserialize_by_parsing!(Command, Step, Pattern);
