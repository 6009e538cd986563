//! What a comparison found.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use support::text;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// No counterexample was found.
    Refines(Coverage),
    Differs(Counterexample),
    /// With the reason, such as "the instruction `invoke` is not modelled".
    Unknown(String),
    /// The same where no input could be compared, through no fault of the second function.
    Untried(String),
}

/// How hard a search that found nothing looked.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Coverage {
    /// How many inputs were compared. The first function was defined on each.
    pub compared: u64,
    /// How many more were left out, because the first function passed a bound.
    pub left_out: u64,
    /// Whether every input was run.
    pub is_exhaustive: bool,
    /// Whether either function met `undef`, `freeze` or another choice, which are only sampled.
    pub had_choices: bool,
}

impl Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inputs = text::count(self.compared as usize, "defined input");
        match (self.is_exhaustive, self.had_choices) {
            (true, false) => write!(f, "proved by running every input"),
            (true, true) => {
                write!(f, "every input was run, with a sample of its choices; this is not a proof")
            }
            (false, _) => {
                write!(f, "no counterexample in a sample of {inputs}; this is not a proof")
            }
        }?;
        match self.left_out {
            0 => Ok(()),
            count => write!(f, " ({count} more passed a bound and were left out)"),
        }
    }
}

/// An input on which the first function is defined and the second is worse.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counterexample {
    pub arguments: Vec<Argument>,
    /// The rest of the input, such as "A holds i32 1" or "call 1, of @next, returns 0".
    pub setting: Vec<String>,
    /// What the first function does, such as "returns 0".
    pub before: String,
    pub after: String,
    /// The instruction at which they part: the second function's, unless it has left that out.
    pub instruction: Option<String>,
    /// Why they part, in a sentence.
    pub rule: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    pub value: String,
}

impl Counterexample {
    /// Each line has a label, which is empty if it goes on from the line above.
    pub fn rows(&self) -> Vec<(&'static str, String)> {
        let arguments = self.arguments.iter().map(|it| format!("{} = {}", it.name, it.value));
        let arguments = arguments.collect::<Vec<_>>().join(", ");
        let input =
            Some(arguments).filter(|it| !it.is_empty()).into_iter().chain(self.setting.clone());
        let mut rows: Vec<_> =
            ["input"].into_iter().chain(std::iter::repeat("")).zip(input).collect();
        rows.extend([("before", self.before.clone()), ("after", self.after.clone())]);
        rows.extend(self.instruction.clone().map(|instruction| ("at", instruction)));
        rows.push(("why", self.rule.clone()));
        rows
    }
}

impl Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (label, line) in self.rows() {
            writeln!(f, "{label:<8}{}", text::one_line(&text::clip(&line)))?;
        }
        Ok(())
    }
}
