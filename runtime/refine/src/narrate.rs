//! Sentences about the steps of a run that was logged.

use std::fmt::{self, Display};

use crate::run::{Step, Trace};
use crate::value::{Scalar, State};
use crate::{listing, show};

/// One step of a run.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Moment<'t> {
    trace: &'t Trace<'t>,
    steps: &'t [Step<'t>],
    index: usize,
}

impl<'t> Moment<'t> {
    pub(crate) fn at(trace: &'t Trace<'t>, index: usize) -> Option<Self> {
        let steps = &trace.log.as_ref()?.steps;
        (index < steps.len()).then_some(Self { trace, steps, index })
    }

    pub(crate) fn last(trace: &'t Trace<'t>) -> Option<Self> {
        Self::at(trace, trace.last_step()?)
    }

    pub(crate) fn all(trace: &'t Trace<'t>) -> impl Iterator<Item = Self> {
        (0..).map_while(|index| Self::at(trace, index))
    }

    fn step(self) -> &'t Step<'t> {
        &self.steps[self.index]
    }

    pub(crate) fn text(self) -> &'t str {
        &self.step().instruction.text
    }

    pub(crate) fn operand_count(self) -> usize {
        self.step().operands.len()
    }

    pub(crate) fn operand(self, index: usize) -> &'t [Scalar] {
        &self.step().operands[index]
    }

    pub(crate) fn shown_operand(self, index: usize) -> String {
        let ty = &self.step().instruction.operands[index].ty;
        show::value(self.trace.program, ty, self.operand(index))
    }

    /// The step that computed an operand, looking through each `phi`.
    pub(crate) fn producer(self, index: usize) -> Option<Self> {
        let (mut user, mut index, value) = (self, index, self.operand(index));
        loop {
            let producer = user.definition(index)?;
            if listing::opcode(producer.text()) != "phi" {
                return Some(producer);
            }
            let taken = (0..producer.operand_count()).filter(|&at| producer.operand(at) == value);
            match taken.max_by_key(|&at| producer.definition(at).map(|it| it.index)) {
                Some(at) if producer.definition(at).is_some() => (user, index) = (producer, at),
                _ => return Some(producer),
            }
        }
    }

    fn definition(self, index: usize) -> Option<Self> {
        let (name, depth) =
            (self.step().instruction.operands[index].name.as_deref()?, self.step().depth);
        let earlier = (0..self.index).rev().map(|index| Self { index, ..self });
        let mut in_this_call =
            earlier.take_while(|it| it.step().depth >= depth).filter(|it| it.step().depth == depth);
        in_this_call.find(|it| listing::result(it.text()) == Some(name))
    }

    /// The earliest step on the way of a bad `value` to this one.
    pub(crate) fn spreader(self, value: Scalar) -> Option<Self> {
        let is_bad = |it: &Scalar| it.state >= value.state.max(State::Undef);
        let source = |it: &Self| {
            it.producer((0..it.operand_count()).find(|&at| it.operand(at).iter().any(is_bad))?)
        };
        std::iter::successors(source(&self), source).last()
    }
}

/// The instruction with its operands' values in the place of their names.
impl Display for Moment<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (text, operands) = (listing::operation(self.text()), &self.step().instruction.operands);
        if listing::opcode(text) == "phi" {
            return f.write_str(text);
        }
        f.write_str(&listing::substitute(text, |name| {
            let index = operands.iter().position(|it| it.name.as_deref() == Some(name))?;
            Some(self.shown_operand(index))
        }))
    }
}

/// Where `value` became poison, if an instruction made it so, and a sentence that says why.
pub(crate) fn poison<'t>(trace: &'t Trace<'t>, value: Scalar) -> Option<(Moment<'t>, String)> {
    let &(step, because) =
        trace.log.as_ref()?.causes.get((value.cause as usize).checked_sub(1)?)?;
    let moment = Moment::at(trace, step)?;
    let verb = if moment.text().starts_with("define") { "makes" } else { "is" };
    Some((moment, format!("`{moment}` {verb} poison, because {because}")))
}

/// Says why the last step is undefined behaviour.
pub(crate) fn undefined(trace: &Trace<'_>, because: &str, culprit: Option<&Scalar>) -> String {
    let step = Moment::last(trace).map(|it| it.to_string()).unwrap_or_default();
    let sentence = format!("`{step}` is undefined behaviour, because {because}");
    match culprit.and_then(|&value| poison(trace, value)) {
        Some((_, origin)) => format!("{sentence}; {origin}"),
        None => sentence,
    }
}
