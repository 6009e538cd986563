//! Expands the tests of one part of a lab into the cases to run for one seed.

use std::sync::Arc;

use contain::Limits;
use support::Result;

use crate::case::Case;
use crate::manifest::{Mode, Part, Recipe, Rubric, Test};
use crate::transformation::Transformation;
use crate::{Files, Lab, Selection, check};

/// An author cannot know how long a generated case will be, so its time grows with its steps.
const STEPS_PER_LIMIT: usize = 12;
const MOST_LIMITS: usize = 8;
/// Likewise with the functions that a pass is given, each of which it may make this many times as long.
const FUNCTIONS_PER_LIMIT: usize = 300;
const MOST_GROWTH: u64 = 32;

#[derive(Debug)]
pub(crate) struct Plan<'a> {
    pub lab: &'a Lab,
    pub rubric: Rubric<'a>,
    pub seed: u64,
    pub rows: Vec<Row<'a>>,
}

#[derive(Debug)]
pub(crate) struct Row<'a> {
    pub test: &'a Test,
    pub cases: Vec<Arc<Case<'a>>>,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(lab: &'a Lab, part: Part, seed: u64, with_hidden: bool) -> Result<Self> {
        let rubric = lab.manifest.rubric(part);
        let tests = rubric.tests.iter().filter(|test| with_hidden || !test.hidden);
        let rows = tests.map(|test| row(lab, test, seed)).collect::<Result<_>>()?;
        Ok(Self { lab, rubric, seed, rows })
    }

    pub(crate) fn cases(&self) -> impl Iterator<Item = &Arc<Case<'a>>> + Clone {
        self.rows.iter().flat_map(|row| &row.cases)
    }

    pub(crate) fn transformations(&self) -> Vec<(&Case<'a>, &Transformation)> {
        self.cases().filter_map(|case| Some((&**case, case.transformation.as_deref()?))).collect()
    }

    /// Those that `selection` takes, and that can be judged.
    pub(crate) fn selected(&self, selection: &Selection) -> Vec<Arc<Case<'a>>> {
        let rows = self.rows.iter().filter(|row| selection.takes(&self.lab.manifest, row.test));
        rows.flat_map(|row| &row.cases).filter(|case| !case.awaits_transcript).cloned().collect()
    }

    /// A history with only the steps at `kept`, if the lab's model can say what they must do.
    pub(crate) fn shorten(&self, whole: &Case<'a>, kept: &[usize]) -> Option<Arc<Case<'a>>> {
        let actions = kept.iter().map(|&at| Some(&*whole.recipe.steps.get(at)?.action));
        let actions: Vec<_> = actions.collect::<Option<_>>()?;
        let (model, generator) = (self.lab.code?.model?, whole.test.generate.as_deref()?);
        let recipe = model(generator, self.seed, &whole.mode.name, &actions)?;
        case(self.lab, whole.id.clone(), whole.test, whole.mode, recipe, &whole.inputs, self.seed)
            .ok()
    }
}

fn row<'a>(lab: &'a Lab, test: &'a Test, seed: u64) -> Result<Row<'a>> {
    let generated = lab.generate(test, seed);
    let mut cases = Vec::new();
    for (recipe, number) in test.cases.iter().chain(&generated.cases).zip(1..) {
        for mode in lab.manifest.modes.iter().filter(|mode| mode.runs(recipe)) {
            let id = format!("{}/{number}/{}", test.name, mode.name.replace(' ', ""));
            cases.push(case(lab, id, test, mode, recipe.clone(), &generated.inputs, seed)?);
        }
    }
    Ok(Row { test, cases })
}

fn case<'a>(
    lab: &Lab,
    id: String,
    test: &'a Test,
    mode: &'a Mode,
    recipe: Recipe,
    generated: &Files,
    seed: u64,
) -> Result<Arc<Case<'a>>> {
    let input = |name: &str| lab.input(name).or(generated.get(name)).cloned();
    let mut limits = limits(lab, test, &recipe);
    let transformation = Transformation::of(&recipe, seed, limits, input)?.map(Arc::new);
    let given = transformation.as_ref().filter(|it| it.is_rewrite);
    if let Some(given) = given {
        let times = 1 + (given.function_count() / FUNCTIONS_PER_LIMIT) as u32;
        (limits.cpu, limits.wall) = (limits.cpu * times, limits.wall * times);
        limits.output += MOST_GROWTH * given.before.len() as u64;
    }
    let stdin = match (given, &recipe.stdin) {
        (Some(given), _) => given.before.clone().into(),
        (None, Some(name)) => input(name).unwrap_or_default(),
        (None, None) => {
            recipe.steps.iter().flat_map(|it| format!("{}\n", it.action).into_bytes()).collect()
        }
    };
    let transcript = lab.transcript(&test.name).filter(|_| recipe.needs_transcript());
    let accepted = transcript
        .and_then(|it| it.run_of(&recipe.name_in_transcript(), &recipe.steps, &mode.name));
    let mut case = Case {
        id,
        test,
        mode,
        limits,
        stdin,
        inputs: recipe.words().filter_map(|word| Some((word, input(word)?))).collect(),
        checks: check::all_for(&recipe, transformation.clone(), accepted, |name| {
            input(name).unwrap_or_default()
        }),
        transformation,
        awaits_transcript: recipe.needs_transcript() && accepted.is_none(),
        has_own_output: false,
        recipe,
    };
    lab.format.adapt(&mut case);
    Ok(Arc::new(case))
}

fn limits(lab: &Lab, test: &Test, recipe: &Recipe) -> Limits {
    let limits = Limits::from(lab.manifest.limits);
    if test.generate.is_none() {
        return limits;
    }
    let times = (1 + recipe.steps.len() / STEPS_PER_LIMIT).min(MOST_LIMITS) as u32;
    Limits { cpu: limits.cpu * times, wall: limits.wall * times, ..limits }
}
