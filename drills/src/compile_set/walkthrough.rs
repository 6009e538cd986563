//! The worked solution: each engine's real trace, with the model's reason beside each step.

use engines::{Engine, Event, Unit};
use itertools::Itertools;
use support::Result;

use super::explain::Explainer;
use super::model::{Cause, Frame};
use super::program::{FunctionId, ModuleId, Program, module_name};
use super::{Observed, groups, observe};
use crate::{Answer, Block, Edge, EdgeKind, Listing, Moment, Picture, Trace};

const ORDER_VARIES: &str = "Within one lookup, LLJIT's order of modules can change from run to \
    run, which is why the answer is a set. They are listed here as the references lead to them.";

pub(crate) fn blocks(explainer: &Explainer, observed: &Observed) -> Result<Vec<Block>> {
    let mut eager = eager_trace(explainer, "LLJIT", &observed.eager);
    let mut lazy = lazy_trace(explainer, &observed.lazy);
    let mcjit = Block::Trace(mcjit_trace(explainer, &observed.eager)?);
    if observed.agrees_with(explainer) {
        return Ok(vec![Block::Trace(eager), call_tree(explainer), Block::Trace(lazy), mcjit]);
    }
    for trace in [&mut eager, &mut lazy] {
        for step in &mut trace.steps {
            (step.why, step.along) = Default::default();
        }
        trace.remarks.clear();
    }
    Ok(vec![Block::Trace(eager), Block::Trace(lazy), mcjit])
}

fn mcjit_trace(explainer: &Explainer, lljit: &engines::Trace) -> Result<Trace> {
    let mcjit = observe(&explainer.program, Engine::Mcjit)?;
    let mut trace = eager_trace(explainer, "MCJIT", &mcjit);
    for step in &mut trace.steps {
        step.why.clear();
    }
    let remark = if Answer::set(mcjit.compiled()) == Answer::set(lljit.compiled()) {
        "MCJIT also compiles whole modules and follows references, so its set is LLJIT's."
    } else {
        "Here MCJIT's set is not LLJIT's."
    };
    Ok(Trace { remarks: vec![remark.into()], ..trace })
}

fn eager_trace(explainer: &Explainer, title: &str, trace: &engines::Trace) -> Trace {
    let program = &explainer.program;
    let modules = 0..program.modules.len();
    let id = |unit: &Unit| modules.clone().find(|&module| module_name(module) == unit.module);
    let rank = |event: &Event| match event {
        Event::Compiled(unit) => {
            let discovered = explainer.eager.iter().position(|(m, _)| Some(*m) == id(unit));
            Some((discovered, id(unit)))
        }
        _ => None,
    };
    // The engine's own order among the modules of one lookup changes from run to run.
    let mut events: Vec<&Event> = trace.events.iter().collect();
    let batches = events.chunk_by_mut(|a, b| rank(a).is_some() && rank(b).is_some());
    let mut most_at_once = 0;
    for batch in batches {
        batch.sort_by_key(|event| rank(event));
        most_at_once = most_at_once.max(batch.len());
    }
    let compile = |unit: &Unit| {
        let place = |name: &String| program.source_order().position(|f| program.name(f) == name);
        let lights = unit.functions.iter().cloned().sorted_by_key(place).collect_vec();
        let event = format!("compile {}: {}", unit.module, lights.join(", "));
        let along = match id(unit).and_then(|module| explainer.cause(module)) {
            Some(Cause::Reference(by)) => Some(arrow(program, by.from, by.to)),
            Some(Cause::Lookup(_)) | None => None,
        };
        let why = id(unit).map(|module| explainer.module(module)).unwrap_or_default();
        Moment { event, why, lights, along }
    };
    let idle = modules.clone().filter(|&module| explainer.cause(module).is_none());
    let mut remarks: Vec<String> = idle.map(|module| explainer.module(module)).collect();
    if most_at_once > 2 {
        remarks.push(ORDER_VARIES.into());
    }
    let steps = steps(events, "", compile);
    Trace { title: title.into(), manner: "eager", steps, remarks, picture: Some(picture(program)) }
}

fn lazy_trace(explainer: &Explainer, trace: &engines::Trace) -> Trace {
    let Explainer { program, run, .. } = explainer;
    let compile = |unit: &Unit| {
        let id = program.source_order().find(|&f| unit.functions == [program.name(f)]);
        Moment {
            event: format!("compile {}", unit.functions.join(", ")),
            why: id.map(|function| explainer.first_call(function)).unwrap_or_default(),
            lights: unit.functions.clone(),
            along: id.and_then(|function| {
                let (caller, _) = run.frames_of(function).next()?.caller?;
                Some(arrow(program, caller, function))
            }),
        }
    };
    let near_miss = |&function: &FunctionId| {
        !run.ran(function) && program.references().any(|r| r.to == function && run.ran(r.from))
    };
    let near_misses = program.source_order().filter(near_miss);
    Trace {
        title: "LLLazyJIT".into(),
        manner: "lazy",
        steps: steps(&trace.events, "gives a stub, and compiles nothing", compile),
        remarks: near_misses.map(|function| explainer.lazy_reason(function)).collect(),
        picture: Some(picture(program)),
    }
}

fn steps<'a>(
    events: impl IntoIterator<Item = &'a Event>,
    lookup_note: &str,
    compile: impl Fn(&Unit) -> Moment,
) -> Vec<Moment> {
    let step = |event: &Event| match event {
        Event::Lookup { function } => Some(Moment::new(format!("look up {function}"), lookup_note)),
        Event::Compiled(unit) => Some(compile(unit)),
        Event::Call(call) => Some(Moment::new(format!("call {call}"), "")),
        Event::Result { value: Some(value) } => Some(Moment::new(format!("result {value}"), "")),
        _ => None,
    };
    events.into_iter().filter_map(step).collect()
}

fn call_tree(Explainer { program, run, .. }: &Explainer) -> Block {
    let line = |(index, frame): (usize, &Frame)| {
        let call = "  ".repeat(frame.depth) + &program.invocation(frame.function, frame.argument);
        let first = !run.calls().take(index).any(|earlier| earlier == frame.function);
        if first { format!("{call:<26}first call") } else { call }
    };
    Block::Listings(vec![Listing {
        title: "What runs".into(),
        note: "each call under its caller".into(),
        lines: run.frames.iter().enumerate().map(line).collect(),
    }])
}

fn picture(program: &Program) -> Picture {
    let edge = |from, to, kind| Edge { from, to: program.name(to).into(), kind };
    let references = program.references().map(|reference| {
        let kind = if reference.by_address { EdgeKind::Address } else { EdgeKind::Call };
        edge(program.name(reference.from).into(), reference.to, kind)
    });
    let declarations = |module: ModuleId| {
        let unused = program.modules[module].unused_declarations.iter();
        unused.map(move |&function| edge(module_name(module), function, EdgeKind::Declaration))
    };
    let edges = references.chain((0..program.modules.len()).flat_map(declarations));
    Picture { boxes: groups(program), edges: edges.unique().collect() }
}

fn arrow(program: &Program, from: FunctionId, to: FunctionId) -> (String, String) {
    (program.name(from).into(), program.name(to).into())
}
