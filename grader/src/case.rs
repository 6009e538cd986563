//! One process to run and judge, and how that went.

use std::sync::Arc;

use contain::{Input, Job, Limits};
use cxx::sanitizer::Finding;
use passes::Module;

use crate::Files;
use crate::check::{self, Check, Judgement};
use crate::manifest::{Command, Mode, Recipe, Test};
use crate::observation::Observation;
use crate::report::{Difference, Rewrite, Status};
use crate::transformation::Transformation;

#[derive(Debug, Clone)]
pub(crate) struct Case<'a> {
    /// Such as `jit.pbl/2/lazy-O0`: the test, its second command, the mode.
    pub id: String,
    pub test: &'a Test,
    pub mode: &'a Mode,
    pub recipe: Recipe,
    pub limits: Limits,
    pub stdin: Vec<u8>,
    pub inputs: Files,
    /// The IR that its output must refine.
    pub transformation: Option<Arc<Transformation>>,
    pub checks: Vec<Arc<dyn Check>>,
    /// Until a transcript that it needs has been accepted, it has no part in a grade.
    pub awaits_transcript: bool,
    /// Whether its output is the student's own text, so that a cause may say how that is wrong.
    pub has_own_output: bool,
}

impl Case<'_> {
    pub(crate) fn milestone(&self) -> usize {
        self.test.milestone.max(self.recipe.milestone).max(self.mode.milestone)
    }

    pub(crate) fn requirements(&self) -> &[String] {
        let own = &self.recipe.requirements;
        if own.is_empty() { &self.test.requirements } else { own }
    }

    /// The program, the mode's flags and the arguments.
    pub(crate) fn words(&self) -> Vec<String> {
        self.recipe.run.words(&self.mode.flags)
    }

    /// The command line as it is shown.
    pub(crate) fn command(&self) -> String {
        Command::spell(&self.words(), self.recipe.stdin.as_deref())
    }

    /// The same case of a pass on other IR, which it need only refine.
    pub(crate) fn on(&self, ir: String) -> Option<Self> {
        let whole = self.transformation.as_ref().filter(|it| it.is_rewrite)?;
        let (stdin, part) = (ir.clone().into_bytes(), Arc::new(whole.of_part(ir)));
        let checks = vec![check::of_ir(part.clone())];
        Some(Self { stdin, transformation: Some(part), checks, ..self.clone() })
    }

    /// On one function. `way` is its place, and then that of each smaller one among its narrowings.
    pub(crate) fn shrunk(&self, way: &[usize]) -> Option<Self> {
        let mut module = Module::new(&self.transformation.as_ref()?.before);
        let (&last, earlier) = way.split_last()?;
        let checked = |module: &Module, place| Some(place).filter(|it| *it < module.names().len());
        for &place in earlier {
            module = module.narrowed(checked(&module, place)?).0;
        }
        self.on(module.only(checked(&module, last)?..last + 1))
    }

    /// `start`, with this case's limits and all that it reads.
    pub(crate) fn job_from(&self, start: &Job) -> Job {
        let mut job = Job { limits: self.limits, stdin: self.stdin.clone(), ..start.clone() };
        job.inputs.extend(self.inputs.iter().map(|(name, bytes)| Input::bytes(name, &bytes[..])));
        job
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Attempt<'a> {
    /// The plan's, or a shorter one that stands for it.
    pub case: Arc<Case<'a>>,
    pub seen: Observation,
    pub judgement: Judgement,
}

impl Attempt<'_> {
    pub(crate) fn differences(&self) -> &[Difference] {
        &self.judgement.differences
    }

    pub(crate) fn failed(&self) -> bool {
        !self.differences().is_empty()
    }

    pub(crate) fn status(&self) -> Status {
        match self.judgement.credit {
            _ if self.failed() => Status::Failed,
            Some(_) => Status::Passed,
            None => Status::Skipped,
        }
    }

    /// The one that ended the process, unless something else had gone wrong before.
    pub(crate) fn finding(&self) -> Option<&Finding> {
        let ended = self.differences().iter().any(|it| matches!(it, Difference::Ending { .. }));
        self.seen.fatal_finding().filter(|_| ended)
    }

    pub(crate) fn rewrite(&self) -> Option<&Rewrite> {
        match self.differences().first()? {
            Difference::Rewrite(rewrite) => Some(rewrite),
            _ => None,
        }
    }

    /// The number of the step that went wrong, from 1.
    pub(crate) fn wrong_step(&self) -> Option<usize> {
        match self.differences().first()? {
            Difference::Step { number, .. } => Some(*number),
            _ => None,
        }
    }
}
