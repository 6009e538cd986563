//! Shows what engines did, to people and to scripts.

mod entry;
mod json;
mod table;
mod timeline;

use std::sync::LazyLock;

use support::Problem;
use support::style::HEADING;
use support::text::list;

pub use entry::{Entry, entries};
pub use json::Json;

use crate::Call;
#[allow(deprecated)]
pub use crate::deprecated::Report;
use crate::insight::Insight;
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

impl<'r> Comparison<'r> {
    fn paired(
        &self,
        insights: &'r [Insight],
    ) -> impl Iterator<Item = (&'r Execution, &'r Insight)> {
        static NONE: LazyLock<Insight> = LazyLock::new(Insight::default);
        self.outcomes.iter().zip(insights.iter().chain(std::iter::repeat(&*NONE)))
    }

    /// Each engine's timeline, and then a table with a column for each. Styled for a terminal.
    pub fn text(&self) -> String {
        self.text_with(&[])
    }

    /// The same, with one of `insights` for each outcome.
    pub fn text_with(&self, insights: &'r [Insight]) -> String {
        let section = |(outcome, insight): (&Execution, _)| {
            let timeline = timeline::render(outcome, insight);
            format!("{HEADING}{}{HEADING:#}\n{timeline}\n", outcome.engine)
        };
        self.paired(insights).map(section).collect::<String>() + &table::render(self)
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
