//! Expands a lab's tests into the cases to run for one seed.

use support::{Problem, Result, text};

use crate::lab::document::Matcher;
use crate::lab::manifest::{Mode, Recipe, Test};
use crate::lab::transcript::{Run, Streams};
use crate::lab::{Command, Step};
use crate::observation::STDOUT;
use crate::{Files, Lab, Layout};

/// An author cannot know how long a generated case will be, so its time grows with its steps.
const STEPS_PER_LIMIT: usize = 12;
const MOST_LIMITS: usize = 8;

#[derive(Debug)]
pub struct Plan<'a> {
    pub rows: Vec<Row<'a>>,
}

#[derive(Debug)]
pub struct Row<'a> {
    pub test: &'a Test,
    pub cases: Vec<Case>,
}

/// One process to run and judge.
#[derive(Debug, Clone)]
pub struct Case {
    /// Such as `jit.pbl/2/lazy-O0`: the test, its second command, the mode.
    pub id: String,
    pub mode: String,
    pub milestone: usize,
    pub requirements: Vec<String>,
    /// The command line without the mode's flags, which is its name in a transcript.
    pub recipe: String,
    /// The command line as it is run.
    pub command: String,
    pub program: String,
    pub arguments: Vec<String>,
    pub limits: contain::Limits,
    pub stdin: Vec<u8>,
    pub inputs: Files,
    pub steps: Vec<Step>,
    /// All must hold. `None` until a transcript that the case needs has been accepted.
    pub expected: Option<Vec<Expected>>,
    /// What `lab.yaml` itself fixes.
    pub fixed: Expected,
    pub any_order: Vec<String>,
    pub matcher: Matcher,
    /// For a CMake project's own test, whether its runner may skip it. The student's code could
    /// have gtest or CTest do so, and must gain nothing by that.
    pub may_skip: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Expected {
    pub status: Option<u8>,
    /// A stream that is not listed is not graded, so that one mistake does not fail every test.
    pub streams: Streams,
}

impl<'a> Plan<'a> {
    pub fn new(lab: &'a Lab, seed: u64, hidden: bool) -> Self {
        let inputs = lab.inputs();
        let tests = lab.manifest.tests.iter().filter(|test| hidden || !test.hidden);
        Self { rows: tests.map(|test| Row::new(lab, test, &inputs, seed)).collect() }
    }

    pub fn cases(&self) -> impl Iterator<Item = &Case> {
        self.rows.iter().flat_map(|row| &row.cases)
    }

    pub fn cases_with_tests(&self) -> impl Iterator<Item = (&Test, &Case)> {
        self.rows.iter().flat_map(|row| row.cases.iter().map(|case| (row.test, case)))
    }

    pub fn case(&self, id: &str) -> Result<(&Test, &Case)> {
        self.cases_with_tests().find(|(_, case)| case.id == id).ok_or_else(|| {
            let problem = Problem::input(format!("there is no case `{id}`"));
            match text::closest(id, self.cases().map(|case| case.id.as_str())) {
                Some(near) => problem.help(format!("the closest is `{near}`")),
                None => problem.help("`course test` prints a case's name beside its failure"),
            }
        })
    }
}

impl<'a> Row<'a> {
    fn new(lab: &Lab, test: &'a Test, inputs: &Files, seed: u64) -> Self {
        let generated = lab.generate(test, seed);
        let inputs = generated.inputs.and(inputs.clone());
        let mut cases = Vec::new();
        for (recipe, number) in test.cases.iter().chain(&generated.cases).zip(1..) {
            let modes = lab.manifest.modes.iter().filter(|mode| recipe.runs_in(mode));
            cases.extend(modes.map(|mode| Case::new(lab, test, (number, recipe), mode, &inputs)));
        }
        Self { test, cases }
    }
}

impl Case {
    /// Whether all that the case expects is known. If not, it has no part in a grade.
    pub fn is_ready(&self) -> bool {
        self.expected.is_some()
    }

    /// This history with only the steps at `kept`, if the lab's model can say what they must do.
    pub fn with_steps(&self, lab: &Lab, test: &Test, seed: u64, kept: &[usize]) -> Option<Self> {
        let actions = kept.iter().map(|&at| Some(&*self.steps.get(at)?.action));
        let actions: Vec<_> = actions.collect::<Option<_>>()?;
        let recipe = lab.model()?(test.generate.as_deref()?, seed, &self.mode, &actions)?;
        let mode = lab.manifest.modes.iter().find(|mode| mode.name == self.mode)?;
        let shorter = Self::new(lab, test, (0, &recipe), mode, &self.inputs);
        Some(Self { id: self.id.clone(), ..shorter })
    }

    fn new(
        lab: &Lab,
        test: &Test,
        (number, recipe): (usize, &Recipe),
        mode: &Mode,
        inputs: &Files,
    ) -> Self {
        let command = |flags: &[String]| {
            let words = [&recipe.run.program].into_iter().chain(flags).chain(&recipe.run.arguments);
            let (words, redirection) =
                (Vec::from_iter(words), recipe.stdin.as_ref().map(|file| format!(" < {file}")));
            // It is a pipeline's first part that reads.
            let (first, rest) =
                words.split_at(words.iter().position(|it| *it == "|").unwrap_or(words.len()));
            let rest = if rest.is_empty() {
                String::new()
            } else {
                format!(" {}", Command::spell(rest.iter().copied()))
            };
            Command::spell(first.iter().copied()) + &redirection.unwrap_or_default() + &rest
        };
        let name = command(&[]);
        let fixed = Expected::fixed(recipe);
        let expected = if recipe.needs_transcript() {
            let run =
                lab.transcript(&test.name).and_then(|t| t.run_of(&name, &recipe.steps, &mode.name));
            run.map(|run| vec![fixed.clone(), Expected::accepted(run)])
        } else {
            Some(vec![fixed.clone()])
        };
        let stdin = match &recipe.stdin {
            Some(file) => inputs.get(file).cloned().unwrap_or_default(),
            None => {
                recipe.steps.iter().flat_map(|s| format!("{}\n", s.action).into_bytes()).collect()
            }
        };
        let mut limits = contain::Limits::from(lab.manifest.limits);
        if test.generate.is_some() {
            let times = (1 + recipe.steps.len() / STEPS_PER_LIMIT).min(MOST_LIMITS) as u32;
            (limits.cpu, limits.wall) = (limits.cpu * times, limits.wall * times);
        }
        let is_of_project = lab.layout() == Layout::Project;
        let mut requirements =
            lab.manifest.requirements.iter().filter(|it| test.requirements.contains(&it.id));
        let may_skip = is_of_project
            .then(|| recipe.run.program == "lit" || requirements.all(|it| it.points == 0));
        let inputs = match is_of_project {
            true => lab.private_files(test).inside(suite::GIVEN),
            false => recipe.words().filter_map(|w| Some((w, inputs.get(w)?.clone()))).collect(),
        };
        let id = format!("{}/{number}/{}", test.name, mode.name.replace(' ', ""));
        Self {
            id: if is_of_project && test.cases.len() * lab.manifest.modes.len() == 1 {
                test.name.clone()
            } else {
                id
            },
            matcher: lab
                .details
                .matchers
                .get(&(test.name.clone(), number))
                .cloned()
                .unwrap_or_default(),
            may_skip,
            mode: mode.name.clone(),
            milestone: test.milestone.max(recipe.milestone).max(mode.milestone),
            requirements: match recipe.requirements.is_empty() {
                true => test.requirements.clone(),
                false => recipe.requirements.clone(),
            },
            recipe: name,
            command: command(&mode.flags),
            program: recipe.run.program.clone(),
            arguments: [&mode.flags[..], &recipe.run.arguments].concat(),
            limits,
            stdin,
            inputs,
            steps: recipe.steps.clone(),
            expected,
            fixed,
            any_order: recipe.expect.iter().flat_map(|e| e.any_order.clone()).collect(),
        }
    }
}

impl Expected {
    fn fixed(recipe: &Recipe) -> Self {
        let expect = recipe.expect.clone().unwrap_or_default();
        let mut streams = expect.stderr;
        streams.extend(expect.stdout.map(|lines| (STDOUT.to_owned(), lines)));
        Self { status: expect.status.or((!recipe.needs_transcript()).then_some(0)), streams }
    }

    fn accepted(run: &Run) -> Self {
        let mut streams = run.streams.clone();
        streams.entry(STDOUT.to_owned()).or_default();
        Self { status: Some(run.status), streams }
    }
}

/// Which tests to run. The default is all of them.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// A test is taken if its name has one of these in it, in any letter case.
    pub filters: Vec<String>,
    /// A test is taken if it has one of these. A requirement counts as a label.
    pub labels: Vec<String>,
}

impl Selection {
    pub(crate) fn takes(&self, lab: &Lab, test: &Test) -> bool {
        let name = test.name.to_lowercase();
        let named = |filter: &String| name.contains(&filter.to_lowercase());
        let labelled = |wanted: &String| labels(lab, test).any(|l| l.eq_ignore_ascii_case(wanted));
        (self.filters.is_empty() || self.filters.iter().any(named))
            && (self.labels.is_empty() || self.labels.iter().any(labelled))
    }

    /// Refuses a selection of nothing, which would otherwise pass.
    pub(crate) fn check(&self, lab: &Lab, plan: &Plan<'_>) -> Result<()> {
        let tests = || plan.rows.iter().map(|row| row.test);
        if tests().any(|test| self.takes(lab, test)) {
            return Ok(());
        }
        let (kind, choices): (_, std::collections::BTreeSet<_>) = if self.filters.is_empty() {
            let goals = lab
                .stretch()
                .into_iter()
                .flat_map(|lab| lab.manifest.tests.iter().flat_map(move |test| labels(lab, test)));
            ("labels", tests().flat_map(|test| labels(lab, test)).chain(goals).collect())
        } else {
            ("tests", tests().map(|test| &test.name).collect())
        };
        let options = self.filters.iter().flat_map(|filter| ["--filter", filter]);
        let options = options.chain(self.labels.iter().flat_map(|label| ["--label", label]));
        Err(Problem::input(format!("no test matches {}", text::command(options)))
            .help(format!("the {kind} are {}", text::list(choices))))
    }
}

fn labels<'a>(lab: &'a Lab, test: &'a Test) -> impl Iterator<Item = &'a String> {
    lab.manifest.labels.iter().chain(&test.labels).chain(&test.requirements)
}
