//! The reference solution as a control, wherever a lab is about to give real grades.
//!
//! An edited input, a mistake in `lab.yaml`, a new LLVM and an unlucky seed all show in the same
//! way: work that is known to be right loses marks.

use grader::costs::Costs;
use grader::lab::misstated_points;
use grader::{Grader, Lab, Part, Purpose, Recall, Report, Settings};
use snapshots::{Selection, Store};
use support::{Problem, Result, progress, text};

use crate::exit::Exit;
use crate::{next_step, output};

/// Why no grade may go out, and the exit code for that. A lab that comes without its solutions has
/// nothing to try.
pub(crate) fn objection(lab: &Lab, grader: &Grader<'_>) -> Option<(Problem, Exit)> {
    if !lab.has_solutions() {
        return None;
    }
    let _spinner = progress::spinner("Trying the reference solution");
    match try_reference(lab, grader.settings().clone()) {
        Ok((report, _)) => {
            let (what, next) = failure(lab, &report)?;
            let cause = format!("nothing is written for upload, since {what}");
            Some((Problem::input(cause).help(next), Exit::Wrong))
        }
        Err(problem) => {
            let why = "nothing is written for upload, since the reference solution cannot be tried";
            Some((problem.clone().within(why), problem.blame.into()))
        }
    }
}

/// Refuses a lab whose reference fails under `settings`, and warns of what else looks unfinished.
/// The lab gets the reference's costs, since the reference itself stays behind.
pub(crate) fn clear_for_shipping(lab: &mut Lab, settings: Settings) -> Result<()> {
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
    // Hidden tests take part only where real grades are given.
    let gives_grades = settings.hidden;
    let (report, costs) = try_reference(lab, settings)?;
    drop(spinner);
    let refusal = |why| Problem::input(format!("nothing was written, since in lab {id} {why}"));
    if let Some((why, next)) = failure(lab, &report) {
        return Err(refusal(why).help(next));
    }
    let own = Selection::new(&[format!("labs/{}", lab.folder_name())]);
    let pending = Store::new(course.join("snapshots")).pending_names(&own)?.len();
    if pending > 0 {
        let review = next_step(Some(course), "snapshots review");
        warn(format!("`{review}` has {} that nobody has accepted", text::count(pending, "change")));
    }
    if report.uncounted().next().is_some() {
        let tests = text::list(report.uncounted());
        let why = format!("cases of {tests} count for nobody, for want of an accepted transcript");
        if gives_grades {
            let check = next_step(Some(course), "snapshots check");
            return Err(refusal(why).help(format!("run `{check}`")));
        }
        warn(why);
    }
    lab.costs = costs;
    Ok(())
}

fn try_reference(lab: &Lab, settings: Settings) -> Result<(Report, Costs)> {
    let settings = Settings { purpose: Purpose::Proof(Recall::Reuse), ..settings };
    let grader = Grader::start(lab, settings)?;
    Ok((grader.grade(&lab.reference(Part::Score)?, &grader::Selection::default())?, grader.costs()))
}

/// What the reference fails, and what to do next.
fn failure(lab: &Lab, report: &Report) -> Option<(String, String)> {
    let failed: Vec<_> = report.costly_failures().map(|test| &test.name).collect();
    let (score, most, tests) = (report.score, report.max_score, text::some_of(&failed, 6));
    let skipped: Vec<_> = report.costly_skips().collect();
    if !skipped.is_empty() {
        return Some((
            format!("the reference solution is skipped on {}", text::some_of(skipped, 6)),
            "give each `waived: true` in lab.yaml, so that it counts for nobody".into(),
        ));
    }
    if failed.is_empty() {
        return None;
    }
    let step = |arguments: &str| next_step(lab.course(), arguments);
    let check = step("snapshots check");
    let test = step(&format!("test {} --solution --seed {}", lab.manifest.id, report.seed));
    Some((
        format!("the reference solution gets {score}/{most}, and fails {tests}"),
        format!("run `{check}` to see what changed, or `{test}` to see it fail"),
    ))
}
