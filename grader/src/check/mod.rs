//! The ways to judge what a case did, a file for each. A case passes only on positive evidence.

mod cost;
mod filecheck;
mod judgement;
mod lines;
mod pattern;
mod refines;
mod runner;
mod stages;
mod status;
mod steps;

use std::sync::Arc;

use support::text;

use self::cost::Saves;
use self::filecheck::FileCheck;
pub(crate) use self::judgement::{Check, Judgement};
use self::lines::Lines;
use self::pattern::Matches;
use self::refines::Refines;
pub(crate) use self::runner::RunnersVerdict;
pub(crate) use self::stages::EarlierStages;
use self::status::Status;
use self::steps::Steps;
use crate::manifest::Recipe;
use crate::observation::{self, STDOUT};
use crate::transcript::Recording;
use crate::transformation::Transformation;

/// Those that `recipe` asks for, the most telling first. `input` reads one of the lab's inputs.
pub(crate) fn all_for(
    recipe: &Recipe,
    transformation: Option<Arc<Transformation>>,
    accepted: Option<&Recording>,
    input: impl Fn(&str) -> Vec<u8>,
) -> Vec<Arc<dyn Check>> {
    let expect = recipe.expect.clone().unwrap_or_default();
    let status = if recipe.needs_transcript() { expect.status } else { expect.status.or(Some(0)) };
    let mut checks: Vec<Arc<dyn Check>> =
        vec![Arc::new(Steps(recipe.steps.clone())), Arc::new(Status(status))];
    if let Some(transformation) = transformation {
        checks.insert(0, of_ir(transformation));
    }

    let in_file = expect.file.map(|name| observation::lines(&text::decode(&input(&name))));
    let mut written = expect.stderr;
    written.extend(expect.stdout.or(in_file).map(|lines| (STDOUT.to_owned(), lines)));
    let mut expected = vec![written];
    if let Some(accepted) = accepted {
        checks.push(Arc::new(Status(Some(accepted.status))));
        expected.push_mut(accepted.streams.clone()).entry(STDOUT.to_owned()).or_default();
    }
    checks.push(Arc::new(Lines { expected, any_order: expect.any_order, trims: expect.trim }));

    if let Some(pattern) = expect.pattern {
        checks.push(Arc::new(Matches { pattern, trims: expect.trim }));
    }
    if let Some(name) = expect.check {
        checks.push(Arc::new(FileCheck { directives: input(&name), name }));
    }
    checks
}

pub(crate) fn of_ir(transformation: Arc<Transformation>) -> Arc<dyn Check> {
    match transformation.has_cost() {
        true => Arc::new(Saves(transformation)),
        false => Arc::new(Refines(transformation)),
    }
}
