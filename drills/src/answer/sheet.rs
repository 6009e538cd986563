//! The answers to all the parts of an exercise, from flags or from a file.

use itertools::Itertools;
use serde_yaml::Value;
use support::{Problem, Result};

use super::{fold, unknown};
use crate::{Answer, Exercise, Marks, Part};

/// A file with more is no real sheet of answers, and is not given to the YAML parser.
const MOST_BRACKETS: usize = 1000;

#[derive(Debug)]
pub struct Sheet<'a> {
    parts: &'a [Part],
    answers: Vec<Option<Answer>>,
}

impl<'a> Sheet<'a> {
    pub fn new(exercise: &'a Exercise) -> Self {
        Self { parts: &exercise.parts, answers: vec![None; exercise.parts.len()] }
    }

    /// Records the answer to the part called `id`. A blank leaves it unanswered.
    pub fn write(&mut self, id: &str, typed: &str) -> Result<()> {
        let ids: Vec<&str> = self.parts.iter().map(|part| part.id.as_str()).collect();
        let index = ids.iter().position(|known| fold(known) == fold(id));
        let index = index.ok_or_else(|| unknown("part", id.trim(), &ids))?;
        let id = ids[index];
        let answer = self.parts[index].read(typed).map_err(|problem| Problem {
            cause: format!("in the answer to `{id}`, {}", problem.cause),
            ..problem
        })?;
        match (&self.answers[index], answer) {
            (Some(earlier), Some(later)) if *earlier != later => {
                return Err(Problem::input(format!("`{id}` has two different answers"))
                    .help("give each part once"));
            }
            (_, Some(answer)) => self.answers[index] = Some(answer),
            (_, None) => {}
        }
        Ok(())
    }

    /// Records a `PART=TEXT`.
    pub fn write_flag(&mut self, flag: &str) -> Result<()> {
        let (id, typed) = flag.split_once(['=', ':']).ok_or_else(|| {
            Problem::input(format!("`--answer {flag}` does not say which part it answers"))
                .help(self.example("--answer ", "=…", " "))
        })?;
        self.write(id, typed)
    }

    /// Records a YAML mapping from parts to answers.
    pub fn write_file(&mut self, text: &str) -> Result<()> {
        let entries = yaml_entries(text).unwrap_or_else(|| line_entries(text));
        if entries.is_empty() || entries.iter().any(|(id, _)| id.is_empty()) {
            return Err(Problem::input("the file does not start with a part and its answer")
                .help(format!("write a line for each part: {}", self.example("`", ": …`", ", "))));
        }
        entries.iter().try_for_each(|(id, typed)| self.write(id, typed))
    }

    pub fn mark(self) -> Marks {
        Marks(self.parts.iter().zip(self.answers).map(|(part, answer)| part.mark(answer)).collect())
    }

    fn example(&self, before: &str, after: &str, between: &str) -> String {
        self.parts.iter().take(3).map(|part| format!("{before}{}{after}", part.id)).join(between)
    }
}

/// `None` unless `text` is a YAML mapping that means what it looks like.
fn yaml_entries(text: &str) -> Option<Vec<(String, String)>> {
    // YAML reads the address `&otter` as an anchor, and silently drops it.
    if text.contains('&') {
        return None;
    }
    // The parser's time grows with the square of the nesting.
    if text.matches(['[', '{']).count() > MOST_BRACKETS {
        return None;
    }
    // YAML reserves the `@` of `[@otter, @fern]`, which adds nothing to a name.
    let mapping: serde_yaml::Mapping = serde_yaml::from_str(&text.replace('@', "")).ok()?;
    mapping.iter().map(|(id, answer)| Some((flatten(id)?, flatten(answer)?))).collect()
}

fn flatten(value: &Value) -> Option<String> {
    let bracket = |items: Option<Vec<String>>| Some(format!("[{}]", items?.join(", ")));
    match value {
        Value::Null => Some(String::new()),
        Value::Bool(truth) => Some(truth.to_string()),
        Value::Number(number) => Some(number.to_string()),
        Value::String(text) => Some(text.clone()),
        Value::Sequence(items) => bracket(items.iter().map(flatten).collect()),
        // `{otter, fern}` is a mapping with no values.
        Value::Mapping(entries) => {
            let entry = |(key, value)| Some(format!("{}: {}", flatten(key)?, flatten(value)?));
            bracket(entries.iter().map(entry).collect())
        }
        Value::Tagged(tagged) => Some(format!("{} {}", tagged.tag, flatten(&tagged.value)?)),
    }
}

/// Reads what students take for YAML and is not, such as `eager=otter, fern`: a line that
/// starts with `PART:` or `PART =` opens an answer, and the lines up to the next such continue it.
fn line_entries(text: &str) -> Vec<(String, String)> {
    let lines: Vec<String> = (text.split(['\n', '\r']))
        .map(|line| line.split('#').next().unwrap_or_default().replace('：', ":"))
        .filter(|line| !["", "---", "...", "{", "}"].contains(&fold(line).as_str()))
        .filter(|line| !line.starts_with("```"))
        .collect();
    let indent = |line: &str| line.chars().take_while(|c| c.is_whitespace()).count();
    let mut entries: Vec<(String, String)> = Vec::new();
    for line in &lines {
        let opening = line.split_once([':', '=']).filter(|(id, rest)| {
            let is_arrow = line[id.len()..].starts_with("=>") || rest.starts_with(':');
            let id = id.trim();
            indent(line) <= indent(&lines[0]) + 1
                && !is_arrow
                && !id.starts_with(['-', '['])
                && !id.contains([' ', ','])
        });
        match (opening, entries.last_mut()) {
            (Some((id, typed)), _) => {
                entries.push((id.trim().trim_matches(['"', '\'']).into(), typed.into()));
            }
            (None, Some((_, typed))) => typed.extend(["\n", line]),
            (None, None) => entries.push((String::new(), line.clone())),
        }
    }
    entries
}
