//! This program, as the grader needs to know it.

use std::ffi::OsString;
use std::path::Path;

use grader::{Caller, Grader, Lab, Settings};
use support::{Context, Result};

use crate::output;

pub fn grader(lab: &Lab, settings: Settings) -> Result<Grader<'_>> {
    Grader::start(lab, settings, &Course)
}

/// Spells the hidden subcommands that [`crate::lab`] parses.
#[derive(Debug)]
struct Course;

impl Caller for Course {
    fn host(&self, lab: &Lab) -> Vec<String> {
        let code = lab.code().map(|code| format!("--code={}", code.name));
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
