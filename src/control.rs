//! The reference solution as a control, wherever a lab is about to give real grades.
//!
//! An edited input, a mistake in `lab.yaml`, a new LLVM and an unlucky seed all show in the same
//! way: work that is known to be right loses marks.

use std::path::Path;

use grader::{Lab, Report, Submission};
use support::{Result, text};

use crate::{next_step, output};

/// Does nothing for a lab that comes without its solutions.
pub fn warn_if_reference_fails(
    lab: &Lab,
    course: Option<&Path>,
    grade: impl FnOnce(&Submission) -> Result<Report>,
) {
    if !lab.has_solutions() {
        return;
    }
    let report = match lab.reference().and_then(|reference| grade(&reference)) {
        Ok(report) => report,
        Err(problem) => {
            return output::warn(&format!("cannot try the reference solution: {}", problem.cause));
        }
    };
    let failed: Vec<_> = report.failed_tests().map(|test| &test.name).collect();
    if failed.is_empty() {
        return;
    }
    output::warn(&format!(
        "right work loses marks: the reference solution gets {}/{}, and fails {}. Release no \
         grade until it passes. Run `{}` to see what changed, or `{}` to see it fail",
        report.score,
        report.max_score,
        text::list(failed),
        next_step(course, "snapshots check"),
        next_step(course, &format!("test {} --solution --seed {}", lab.manifest.id, report.seed)),
    ));
}
