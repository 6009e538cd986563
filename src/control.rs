//! The reference solution as a control, wherever a lab is about to give real grades.
//!
//! An edited input, a mistake in `lab.yaml`, a new LLVM and an unlucky seed all show in the same
//! way: work that is known to be right loses marks.

use grader::lab::misstated_points;
use grader::{Grader, Lab, Part, Purpose, Recall, Report, Settings};
use snapshots::{Selection, Store};
use support::{Problem, Result, progress, text};

use crate::{next_step, output};

/// Does nothing for a lab that comes without its solutions.
pub fn warn_if_reference_fails(lab: &Lab, grader: &Grader<'_>) {
    if !lab.has_solutions() {
        return;
    }
    match try_reference(lab, grader.settings().clone()).map(|report| failure(lab, &report)) {
        Ok(None) => {}
        Ok(Some((what, next))) => output::warn(&format!(
            "right work loses marks: {what}. Release no grade until it passes; {next}"
        )),
        Err(problem) => {
            output::warn(&format!("cannot try the reference solution: {}", problem.cause));
        }
    }
}

/// Refuses a lab whose reference fails under `settings`, and warns of what else looks unfinished.
pub fn clear_for_shipping(lab: &Lab, settings: Settings) -> Result<()> {
    let id = &lab.manifest.id;
    let warn = |message: String| output::warn(&format!("lab {id}: {message}"));
    for (requirement, stated) in misstated_points(lab) {
        let (name, points) = (&requirement.id, requirement.points);
        warn(format!("the handout gives {name} {stated} points, and lab.yaml gives it {points}"));
    }
    let Some(course) = lab.course().filter(|_| lab.has_solutions()) else {
        warn("it has no reference solution, so it goes out untried".into());
        return Ok(());
    };

    let spinner = progress::spinner(&format!("Trying the reference solution of lab {id}"));
    let report = try_reference(lab, settings)?;
    drop(spinner);
    if let Some((what, next)) = failure(lab, &report) {
        return Err(
            Problem::input(format!("nothing was written, since in lab {id} {what}")).help(next)
        );
    }
    let own = Selection::new(&[format!("labs/{}", lab.folder_name())]);
    let pending = Store::new(course.join("snapshots")).pending_names(&own)?.len();
    if pending > 0 {
        let review = next_step(Some(course), "snapshots review");
        warn(format!("`{review}` has {} that nobody has accepted", text::count(pending, "change")));
    }
    if report.uncounted().next().is_some() {
        let tests = text::list(report.uncounted());
        warn(format!("cases of {tests} count for nobody, for want of an accepted transcript"));
    }
    Ok(())
}

fn try_reference(lab: &Lab, settings: Settings) -> Result<Report> {
    let settings = Settings { purpose: Purpose::Proof(Recall::Reuse), ..settings };
    Grader::start(lab, settings)?.grade(&lab.reference(Part::Score)?, &grader::Selection::default())
}

/// What the reference fails, and what to do next.
fn failure(lab: &Lab, report: &Report) -> Option<(String, String)> {
    let failed: Vec<_> = report.failed_tests().map(|test| &test.name).collect();
    let (score, most, tests) = (report.score, report.max_score, text::some_of(&failed, 6));
    let step = |arguments: &str| next_step(lab.course(), arguments);
    let check = step("snapshots check");
    let test = step(&format!("test {} --solution --seed {}", lab.manifest.id, report.seed));
    failed.first().map(|_| {
        (
            format!("the reference solution gets {score}/{most}, and fails {tests}"),
            format!("run `{check}` to see what changed, or `{test}` to see it fail"),
        )
    })
}
