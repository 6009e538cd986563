//! `course doctor`.

mod checks;

use std::path::Path;

use support::style::{ERROR, FAINT, GOOD, WARNING};
use support::{Result, program, text};

use self::checks::Finding;
use crate::exit::Exit;
use crate::output;

/// Check that this machine can run the drills and the labs
#[derive(Debug, clap::Args)]
pub(crate) struct Doctor;

impl Doctor {
    pub(crate) fn run(self, course: Option<&Path>) -> Result<Exit> {
        let labs = [labs::all(None)?, labs::all(course)?].concat();
        let mut failures = 0;
        checks::examine(&labs, |name, finding| {
            failures += usize::from(matches!(finding, Finding::Broken(_)));
            output::print(row(name, &finding))
        })?;
        if failures > 0 {
            output::print(format_args!("\n{} failed.\n", text::count(failures, "check")))?;
            return Ok(Exit::Broken);
        }
        output::print("\nThis machine is ready.\n").map(|()| Exit::Success)
    }
}

fn row(name: &str, finding: &Finding) -> String {
    let (style, status, detail, help) = match finding {
        Finding::Fine(detail) => (GOOD, "ok", detail.clone(), None),
        Finding::Skipped { needs } => (FAINT, "skip", format!("needs {needs}"), None),
        Finding::Weak(problem) => (WARNING, "warn", problem.cause.clone(), problem.help.as_ref()),
        Finding::Broken(problem) => (ERROR, "FAIL", problem.cause.clone(), problem.help.as_ref()),
    };
    let detail = text::wrap(&format!("      {name:<15}"), &text::printable(&detail));
    // A command is never wrapped, so that it can be copied.
    let help = help.map(|help| program::respell(help));
    let help = help.iter().flat_map(|help| help.lines()).map(|line| format!("      {line}\n"));
    format!("{style}{status:<6}{style:#}{}\n{}", detail.trim(), help.collect::<String>())
}
