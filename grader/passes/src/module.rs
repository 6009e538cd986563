//! A module as lines of text, in which functions are easy to copy and change.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::ops::Range;

use crate::line;

/// It is read from what [`refine::plain_text`] gives.
#[derive(Debug, Clone)]
pub struct Module {
    /// All that is not a definition of a function.
    pub(crate) prelude: String,
    pub(crate) functions: Vec<Function>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Function {
    pub name: String,
    /// From after `define` up to the name.
    pub result: String,
    pub parameters: Vec<String>,
    /// What follows the parameters.
    pub attributes: String,
    /// Labels and instructions.
    pub lines: Vec<String>,
}

impl Module {
    pub fn new(text: &str) -> Self {
        let mut module = Self { prelude: String::new(), functions: Vec::new() };
        let mut lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with(';'));
        while let Some(line) = lines.next() {
            match Function::of_header(line) {
                Some(mut function) => {
                    for line in lines.by_ref().take_while(|line| *line != "}") {
                        function.read(line);
                    }
                    module.functions.push(function);
                }
                None => module.prelude += &format!("{line}\n"),
            }
        }
        module
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.functions.iter().map(|it| it.name.as_str())
    }

    pub fn text_of(&self, index: usize) -> String {
        self.functions[index].to_string()
    }

    /// The text of a module of `functions`, with all that they mention.
    pub(crate) fn around(&self, functions: &[Function]) -> String {
        let mut kept: Vec<_> = functions.iter().collect();
        let mut seen: BTreeSet<_> = functions.iter().map(|it| it.name.as_str()).collect();
        let variables = self.prelude.lines().filter(|line| line.starts_with('@'));
        let mut unread: Vec<&str> =
            variables.chain(kept.iter().flat_map(|it| it.all_lines())).collect();
        while let Some(line) = unread.pop() {
            for name in line::words(line).filter_map(|(_, word)| word.strip_prefix('@')) {
                if seen.insert(name)
                    && let Some(callee) = self.functions.iter().find(|it| it.name == name)
                {
                    unread.extend(callee.all_lines());
                    kept.push(callee);
                }
            }
        }
        kept.iter().fold(self.prelude.clone(), |text, function| format!("{text}\n{function}\n"))
    }

    /// The same for those of its own at `places`.
    pub fn only(&self, places: Range<usize>) -> String {
        self.around(&self.functions[places])
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.prelude)?;
        self.functions.iter().try_for_each(|function| writeln!(f, "\n{function}"))
    }
}

impl Function {
    fn of_header(header: &str) -> Option<Self> {
        let (result, rest) = header.strip_prefix("define ")?.split_once(" @")?;
        let (name, rest) = rest.split_once('(')?;
        let (mut parameters, mut start, mut depth) = (Vec::new(), 0, 0);
        for (at, c) in rest.char_indices() {
            if depth == 0 && (c == ',' || c == ')') {
                parameters.push(rest[start..at].trim().to_owned());
                start = at + 1;
            }
            match c {
                ')' if depth == 0 => break,
                '(' | '{' | '[' | '<' => depth += 1,
                ')' | '}' | ']' | '>' => depth -= 1,
                _ => {}
            }
        }
        parameters.retain(|it| !it.is_empty());
        let (name, result) = (name.into(), result.into());
        let attributes = rest[start..].strip_suffix(" {")?.into();
        Some(Self { name, result, parameters, attributes, lines: Vec::new() })
    }

    fn read(&mut self, line: &str) {
        let goes_on = line.starts_with("    ") || line.starts_with("  ]");
        match (self.lines.last_mut(), line.strip_prefix("  ")) {
            (Some(last), _) if goes_on => *last += &format!(" {}", line.trim()),
            (_, Some(instruction)) => self.lines.push(instruction.into()),
            (_, None) => self.lines.push(line.split(' ').next().unwrap_or(line).into()),
        }
    }

    fn all_lines(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().map(String::as_str)
    }

    /// Any module may call the copy. Its name ends in `.v` and `number`.
    pub(crate) fn copy(&self, number: usize) -> Self {
        let stem = variant_of(&self.name).unwrap_or(self.name.trim_matches('"'));
        let result = self.result.trim_start_matches("internal ").trim_start_matches("private ");
        Self { name: format!("{stem}.v{number}"), result: result.into(), ..self.clone() }
    }

    /// With `lines` in the place of those at `places`.
    pub(crate) fn with(&self, places: Range<usize>, lines: Vec<String>) -> Self {
        let mut changed = self.clone();
        changed.lines.splice(places, lines);
        changed
    }

    /// The names and the types of its parameters, and of what the lines before `end` define.
    pub(crate) fn values(&self, end: usize) -> Vec<(&str, &str)> {
        let parameters = self.parameters.iter().filter_map(|it| line::operands(it).pop());
        let defined = self.lines[..end].iter().filter_map(|it| line::definition(it));
        parameters.map(|it| (it.text, it.ty)).chain(defined).collect()
    }

    pub(crate) fn uses(&self, name: &str) -> bool {
        let mentions = |it: &str| line::words(line::operation(it)).any(|(_, word)| word == name);
        self.all_lines().any(mentions)
    }

    /// A name, without its `%`, that is not taken yet.
    pub(crate) fn fresh(&self, stem: &str) -> String {
        let text = self.to_string();
        let mut names = (1..).map(|number| format!("{stem}{number}"));
        names.find(|name| !text.contains(name)).unwrap_or_default()
    }

    pub(crate) fn add_parameter(&mut self, ty: &str) -> String {
        let name = format!("%{}", self.fresh(if ty == "ptr" { "p" } else { "x" }));
        self.parameters.push(format!("{ty} {name}"));
        name
    }

    pub(crate) fn rename(&mut self, old: &str, new: &str) {
        for line in &mut self.lines {
            *line = line::reworded(line, |word| Some(new.to_owned()).filter(|_| word == old));
        }
    }

    /// The label of the block that line `at` is in.
    pub(crate) fn block_of(&self, at: usize) -> &str {
        self.lines[..=at].iter().rev().find_map(|it| line::label(it)).unwrap_or_default()
    }

    /// Has each `phi` take from the block `new` what it took from `old`.
    pub(crate) fn redirect_phis(&mut self, old: &str, new: &str) {
        for phi in self.lines.iter_mut().filter(|it| line::opcode(it) == "phi") {
            *phi = phi.replace(&format!(", %{old} ]"), &format!(", %{new} ]"));
        }
    }
}

/// The example that a function is a variant of, if it is one.
pub(crate) fn variant_of(name: &str) -> Option<&str> {
    name.rsplit_once(".v").filter(|(_, number)| number.parse::<u32>().is_ok()).map(|it| it.0)
}

impl Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, result, parameters, attributes, lines } = self;
        writeln!(f, "define {result} @{name}({}){attributes} {{", parameters.join(", "))?;
        for line in lines {
            writeln!(f, "{}{line}", if line::label(line).is_some() { "" } else { "  " })?;
        }
        f.write_str("}")
    }
}
