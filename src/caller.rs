//! This program, as the grader needs to know it.

use std::ffi::OsString;
use std::path::Path;

use grader::{Caller, Grader, Lab, Layout, Settings};
use support::{Context, Problem, Result};

use crate::output;

/// Warns if the lab's sanitizers cannot run.
pub fn grader(lab: &Lab, settings: Settings) -> Result<Grader<'_>> {
    checked_grader(lab, settings, None)
}

/// Refuses instead, if there is a `way_on` to suggest.
pub fn checked_grader<'a>(
    lab: &'a Lab,
    settings: Settings,
    way_on: Option<&str>,
) -> Result<Grader<'a>> {
    let grader = Grader::start(lab, settings, &Course)?;
    if let Some(Problem { cause, help, .. }) = grader.unsanitized() {
        let help = help.into_iter().chain(way_on.map(str::to_owned)).collect::<Vec<_>>().join("\n");
        if way_on.is_some() {
            return Err(Problem::machine(cause).help(help));
        }
        output::warn(&format!(
            "{cause}. A grade may be lower than what you see here. `course doctor` says more"
        ));
    }
    Ok(grader)
}

/// Spells the hidden subcommands that [`crate::lab`] parses.
#[derive(Debug)]
pub struct Course;

impl Caller for Course {
    fn host(&self, lab: &Lab) -> Vec<String> {
        let of_project = (lab.layout() == Layout::Project).then_some(suite::CODE);
        let code = lab.code().map(|code| code.name).or(of_project).map(|it| format!("--code={it}"));
        ["lab", "host"].map(String::from).into_iter().chain(code).chain(["--".into()]).collect()
    }

    fn replay(&self, lab: &Lab) -> Result<Vec<OsString>> {
        let course =
            lab.course().map(Path::canonicalize).transpose().or_input("find the course")?;
        let course = course.into_iter().flat_map(|course| ["--course".into(), course.into()]);
        Ok(course.chain(["lab", "replay", &lab.manifest.id].map(OsString::from)).collect())
    }

    fn warn(&self, message: &str) {
        output::warn(message);
    }
}
