//! Shows what engines did, to people and to scripts.

mod json;
mod table;
mod timeline;

use support::Problem;
use support::style::HEADING;
use support::text::list;

pub use json::Json;

use crate::Call;
use crate::isolated::{Execution, Failure};

/// What one or more engines did with the same job.
#[derive(Debug)]
pub struct Comparison<'r> {
    /// At least one.
    pub outcomes: &'r [Execution],
    pub calls: &'r [Call],
    /// Times differ from run to run, so they are shown only when asked for.
    pub timed: bool,
}

impl Comparison<'_> {
    /// Each engine's timeline, and then a table with a column for each. Styled for a terminal.
    pub fn text(&self) -> String {
        let section = |outcome: &Execution| {
            format!("{HEADING}{}{HEADING:#}\n{}\n", outcome.engine, timeline::render(outcome))
        };
        self.outcomes.iter().map(section).collect::<String>() + &table::render(self)
    }

    /// Whether none of the engines could take the program.
    pub fn all_refused(&self) -> bool {
        self.outcomes.iter().all(|outcome| outcome.failure().is_some_and(Failure::is_refusal))
    }

    /// Each distinct failure once, with the engines that met it.
    pub fn problems(&self) -> Vec<Problem> {
        let mut failures: Vec<&Failure> = Vec::new();
        for failure in self.outcomes.iter().filter_map(Execution::failure) {
            if !failures.contains(&failure) {
                failures.push(failure);
            }
        }
        let problem = |failure: &Failure| {
            let met = self.outcomes.iter().filter(|outcome| outcome.failure() == Some(failure));
            let engines: Vec<_> = met.map(|outcome| outcome.engine).collect();
            let cause = format!("{}: {failure}", list(&engines));
            Problem { help: failure.help(&engines).map(Into::into), ..Problem::input(cause) }
        };
        failures.into_iter().map(problem).collect()
    }
}
