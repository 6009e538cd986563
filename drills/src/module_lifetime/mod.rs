//! `jit-module-lifetime`: which steps of a REPL's history fail, as modules come and go.

mod explain;
mod history;
mod observe;
mod rules;
#[cfg(test)]
mod tests;
mod v1;

use engines::Call;
use strum::IntoEnumIterator;
use support::text::list;

use self::history::{Action, History, Response, module_name};
use self::observe::{Observed, observe};
use self::rules::Belief;
use crate::{Answer, Block, Choice, Drill, Exercise, Moment, Part, Trace, Variant, toy};

pub(crate) static DRILL: Drill = Drill {
    name: "jit-module-lifetime",
    summary: "Which steps of a REPL fail as modules are added and removed?",
    generators: &[|variant| {
        let history = v1::generate(variant);
        observe(&history).map(|observed| exercise(&history, &observed))
    }],
    foresee,
};

const SETTING: &str = "A REPL takes these steps on one LLJIT, and carries on after any error. \
    `add` gives the main JITDylib a module, under a resource tracker of its own. `call` looks a \
    function up and calls it. `remove` removes that module's tracker.";

/// A part of the question, and how its answer follows from the outcomes of the steps.
struct Ask {
    id: &'static str,
    prompt: &'static str,
    hints: [&'static str; 2],
    answer: fn(&[Response]) -> Option<Answer>,
}

const ASKS: [Ask; 3] = [
    Ask {
        id: "duplicate",
        prompt: "Which steps fail with a duplicate definition?",
        hints: [
            "Go down the steps with a table of the names that are defined, and by which module.",
            "An `add` fails if any of its names is in the table, and then puts none of them there.",
        ],
        answer: |outcomes| Some(steps_that_end_in(Response::Duplicate, outcomes)),
    },
    Ask {
        id: "not-found",
        prompt: "Which steps fail because a symbol is not found?",
        hints: [
            "A `remove` takes away every name of its module, and a refused module never had any.",
            "A `call` needs the function's name, and every name that its module refers to.",
        ],
        answer: |outcomes| Some(steps_that_end_in(Response::NotFound, outcomes)),
    },
    Ask {
        id: "result",
        prompt: "What does the last step return?",
        hints: [
            "Which of the definitions of that name were accepted, and which are still there?",
            "The definition that counts is the first one added after the name was last free.",
        ],
        answer: |outcomes| match outcomes.last()? {
            Response::Returned(value) => Some(Answer::Number(*value as f64)),
            _ => None,
        },
    },
];

fn steps_that_end_in(wanted: Response, outcomes: &[Response]) -> Answer {
    let steps = (1..).zip(outcomes).filter(|(_, outcome)| **outcome == wanted);
    Answer::set(steps.map(|(step, _): (usize, _)| step.to_string()))
}

fn foresee(variant: Variant) -> Vec<Part> {
    let history = v1::generate(variant);
    let (outcomes, reasons) = (history.outcomes(None), history.reasons());
    ASKS.iter().filter_map(|ask| part(ask, &history, &outcomes, &reasons)).collect()
}

fn exercise(history: &History, observed: &[Observed]) -> Exercise {
    let outcomes: Vec<Response> = observed.iter().map(|step| step.outcome).collect();
    let agrees = outcomes == history.outcomes(None);
    let reasons = if agrees { history.reasons() } else { vec![String::new(); outcomes.len()] };
    let trace = walkthrough(history, observed, &reasons);
    let mut exercise = Exercise {
        question: vec![Block::Listings(vec![history.listing()]), Block::prose(SETTING)],
        parts: ASKS.iter().filter_map(|ask| part(ask, history, &outcomes, &reasons)).collect(),
        solution: Some(Box::new(move || Ok(vec![Block::Trace(trace.clone())]))),
        ..Exercise::default()
    };
    for (step, &action) in (1..).zip(&history.actions) {
        match action {
            Action::Add(id) => {
                let (remark, toys) = (format!("Added at step {step}."), &history.modules[id]);
                exercise.modules.push(toy::readable(module_name(id), &remark, toys));
            }
            Action::Call(name) => exercise.calls.push(Call::new(name, [])),
            Action::Remove(_) => {}
        }
    }
    if !agrees {
        exercise.overrule("LLJIT");
    }
    exercise
}

fn part(ask: &Ask, history: &History, outcomes: &[Response], reasons: &[String]) -> Option<Part> {
    let misconception = |belief: Belief| {
        (ask.answer)(&history.outcomes(Some(belief))).map(|answer| belief.misconception(answer))
    };
    let part = Part {
        hints: ask.hints.map(Into::into).into(),
        misconceptions: Belief::iter().filter_map(misconception).collect(),
        ..Part::new(ask.id, ask.prompt, (ask.answer)(outcomes)?)
    };
    let prefixes = ["step ", "steps ", "step", "line ", "lines "];
    let option = |(step, reason): (usize, &String)| Choice {
        aliases: prefixes.map(|word| format!("{word}{step}")).into(),
        ..Choice::new(step.to_string(), reason)
    };
    Some(match part.key {
        Answer::Set(_) => {
            Part { noun: "step", options: (1..).zip(reasons).map(option).collect(), ..part }
        }
        _ => Part { explanation: reasons.last()?.clone(), ..part },
    })
}

fn walkthrough(history: &History, observed: &[Observed], reasons: &[String]) -> Trace {
    let step = |((&action, observed), reason): ((&Action, &Observed), &String)| {
        let ending = match observed.outcome {
            Response::Done => String::new(),
            Response::Returned(value) => format!(" = {value}"),
            Response::Duplicate => ": duplicate definition".into(),
            Response::NotFound => ": symbol not found".into(),
        };
        let mut why = reason.clone();
        // How far a lookup gets before it fails varies from run to run.
        if observed.outcome != Response::NotFound && !observed.compiled.is_empty() {
            let modules = observed.compiled.iter().map(|module| format!("`{module}`"));
            why = format!("The lookup compiles {}. {why}", list(modules));
        }
        Moment::new(format!("{action}{ending}"), why)
    };
    let steps = history.actions.iter().zip(observed).zip(reasons).map(step).collect();
    Trace { title: "LLJIT".into(), manner: "eager", steps, ..Trace::default() }
}
