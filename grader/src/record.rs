//! Writes down what the reference solution does, for an instructor to accept.

use std::collections::BTreeMap;

use contain::End;
use support::{Problem, Result};

use crate::Grader;
use crate::case::Attempt;
use crate::manifest::Part;
use crate::plan::Plan;
use crate::transcript::{Recording, Transcript};

/// The transcript of each test of `part` that is graded by one, by the test's name.
pub fn transcripts(grader: &Grader<'_>, part: Part) -> Result<BTreeMap<String, String>> {
    let reference = grader.build(&grader.lab.reference(part)?, &drop)?.map_err(|rejection| {
        Problem::input(format!("the reference solution does not build:\n{rejection}"))
    })?;
    // What was accepted before must not judge what is to replace it.
    let lab = grader.lab.with_transcripts(&BTreeMap::new())?;
    let plan = Plan::new(&lab, part, grader.settings().seed, true)?;
    let mut transcripts = BTreeMap::new();
    for row in plan.rows.iter().filter(|row| row.test.needs_transcript()) {
        let mut transcript = Transcript::default();
        for attempt in grader.rig().attempt(&reference, &row.cases)? {
            add(&mut transcript, &attempt).map_err(|how| {
                let (id, command) = (&attempt.case.id, attempt.case.command());
                Problem::input(format!("in {id}, the reference solution {how}"))
                    .help(format!("the command is `{command}`; fix it, its input or lab.yaml"))
            })?;
        }
        transcripts.insert(row.test.name.clone(), transcript.to_string());
    }
    Ok(transcripts)
}

/// An error says what the reference does that no transcript may hold.
fn add(transcript: &mut Transcript, attempt: &Attempt<'_>) -> Result<(), String> {
    let (recipe, mode, seen) = (&attempt.case.recipe, &attempt.case.mode.name, &attempt.seen);
    let End::Exited(status) = seen.end else { return Err(seen.ending()) };
    if attempt.failed() {
        return Err("does not do what lab.yaml expects".into());
    }
    let mut streams = seen.streams.clone();
    for channel in recipe.expect.iter().flat_map(|expect| &expect.any_order) {
        streams.entry(channel.clone()).and_modify(|lines| lines.sort());
    }
    let command = recipe.name_in_transcript();
    let recording = Recording { command, steps: recipe.steps.clone(), streams, status };
    transcript.record(mode, recording.clone());
    if transcript.run_of(&recording.command, &recipe.steps, mode) != Some(&recording) {
        return Err("differs from an earlier case of the same command and steps".into());
    }
    Ok(())
}
