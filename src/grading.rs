//! Starts a grader for any of the commands.

use grader::{Grader, Lab, Settings};
use support::{Problem, Result, dice};

use crate::output;

pub(crate) fn settings(lab: &Lab) -> Result<Settings> {
    Settings::new(lab, output::warn)
}

/// One of too many for a student to try them all.
pub(crate) fn unseen_seed() -> Result<u64> {
    const LEAST: u64 = 100_000_000;
    Ok(LEAST + dice::fresh_seed(9 * LEAST)?)
}

/// Warns if the lab's sanitizers cannot run.
pub(crate) fn start(lab: &Lab, settings: Settings) -> Result<Grader<'_>> {
    let grader = Grader::start(lab, settings)?;
    if let Some(Problem { cause, .. }) = grader.unsanitized() {
        output::warn(&format!(
            "{cause}. A grade may be lower than what you see here. `course doctor` says more"
        ));
    }
    Ok(grader)
}

/// Refuses instead, and suggests `way_on`.
pub(crate) fn start_sanitized<'a>(
    lab: &'a Lab,
    settings: Settings,
    way_on: &str,
) -> Result<Grader<'a>> {
    let grader = Grader::start(lab, settings)?;
    let Some(Problem { cause, help, .. }) = grader.unsanitized() else { return Ok(grader) };
    Err(Problem::machine(cause)
        .help(help.map_or(way_on.into(), |help| format!("{help}\n{way_on}"))))
}
