//! `jit-compile-set`: what LLJIT compiles, and in what order LLLazyJIT does.

mod explain;
mod ir;
mod model;
mod program;
#[cfg(test)]
mod tests;
mod v1;
mod walkthrough;
mod wrong;

use engines::{Call, Engine, Ir, Options};
use inkwell::context::Context;
use itertools::Itertools;
use support::{Problem, Result, parallel};
use toolchain::MAJOR;

use self::explain::Explainer;
use self::program::{FunctionId, Program, module_name};
use crate::{
    Answer, Block, Choice, Difficulty, Drill, Exercise, Group, IrModule, Kit, Part, Variant,
};

pub(crate) static DRILL: Drill = Drill {
    name: "jit-compile-set",
    summary: "What does LLJIT compile, and in what order does LLLazyJIT?",
    generators: &[|variant| {
        let (program, run) = v1::generate(variant);
        let observed = Observed::of(&program)?;
        Ok(exercise(Explainer::new(program, run), observed, variant.difficulty))
    }],
    foresee,
};

fn foresee(variant: Variant) -> Vec<Part> {
    let (program, run) = v1::generate(variant);
    let explainer = Explainer::new(program, run);
    parts(&explainer, explainer.keys())
}

/// What the real JITs did.
struct Observed {
    eager: engines::Trace,
    lazy: engines::Trace,
}

impl Observed {
    fn of(program: &Program) -> Result<Self> {
        let (eager, lazy) =
            parallel::both(|| observe(program, Engine::Lljit), || observe(program, Engine::Lazy));
        Ok(Self { eager: eager?, lazy: lazy? })
    }

    fn keys(&self) -> [Answer; 2] {
        [Answer::set(self.eager.compiled()), Answer::order(self.lazy.compiled())]
    }

    fn agrees_with(&self, explainer: &Explainer) -> bool {
        self.keys() == explainer.keys()
            && self.eager.results() == explainer.run.results
            && self.lazy.results() == explainer.run.results
    }
}

fn observe(program: &Program, engine: Engine) -> Result<engines::Trace> {
    let build =
        |module| crate::toy::trusted(Ir::build(|context| ir::module(context, program, module)));
    let modules = (0..program.modules.len()).map(build).collect::<Result<_>>()?;
    let trace = engines::run(engine, &Options::default(), modules, &host_calls(program));
    match &trace.error {
        Some(error) => Err(Problem::machine(format!("cannot run the drill's program: {error}"))),
        None => Ok(trace),
    }
}

fn exercise(explainer: Explainer, observed: Observed, level: Difficulty) -> Exercise {
    let program = &explainer.program;
    let context = Context::create();
    let text = |name, module: inkwell::module::Module| IrModule { name, ir: module.to_string() };
    let module = |id| text(module_name(id), ir::module(&context, program, id));
    let modules: Vec<IrModule> = (0..program.modules.len()).map(module).collect();
    let host = text("lli/host".into(), ir::host(&context, program));
    let mut exercise = Exercise {
        question: question(&explainer, level),
        calls: host_calls(program),
        kit: kit(program, &modules, host),
        modules,
        parts: parts(&explainer, observed.keys()),
        ..Exercise::default()
    };
    if !observed.agrees_with(&explainer) {
        exercise.overrule("the JITs");
    }
    exercise.solution = Some(Box::new(move || walkthrough::blocks(&explainer, &observed)));
    exercise
}

fn question(Explainer { program, run, .. }: &Explainer, level: Difficulty) -> Vec<Block> {
    let listings = (0..program.modules.len()).map(|module| program.listing(module)).collect();
    let quoted = |function, argument| format!("`{}`", program.invocation(function, argument));
    let calls = program.host_calls.iter().map(|&(f, x)| quoted(f, x)).join(", and then ");
    let setting = format!(
        "The modules are added, unoptimized, to one JITDylib. Every function is external. The \
         host looks up and calls {calls}."
    );
    let guide = if level == Difficulty::Hard {
        "`&f` is the address of `f`, `store` writes it to memory, and `(p)(x)` calls through the \
         pointer `p`. The calls of a sum are made left to right."
            .into()
    } else {
        let calls = run.frames.iter().map(|f| quoted(f.function, f.argument)).join(", ");
        format!("Trace of calls, as they start: {calls}")
    };
    vec![Block::Listings(listings), Block::Prose(setting), Block::Prose(guide)]
}

fn parts(explainer: &Explainer, [eager, lazy]: [Answer; 2]) -> Vec<Part> {
    let program = &explainer.program;
    let options = |reason: fn(&Explainer, FunctionId) -> String| {
        program.source_order().map(|f| Choice::new(program.name(f), reason(explainer, f))).collect()
    };
    let eager = Part {
        noun: "function",
        options: options(Explainer::eager_reason),
        groups: groups(program),
        hints: explainer.eager_hints(),
        misconceptions: wrong::EAGER.map(|it| it.misconception(explainer, Answer::set)).into(),
        ..Part::new("eager", "Which functions does LLJIT compile?", eager)
    };
    let lazy = Part {
        noun: "function",
        options: options(Explainer::lazy_reason),
        groups: groups(program),
        hints: explainer.lazy_hints(),
        misconceptions: wrong::LAZY.map(|it| it.misconception(explainer, Answer::order)).into(),
        ..Part::new("lazy", "Which functions does LLLazyJIT compile, in order?", lazy)
    };
    vec![eager, lazy]
}

fn groups(program: &Program) -> Vec<Group> {
    let group = |(id, module): (usize, &program::Module)| Group {
        name: module_name(id),
        members: program.names(module.functions.iter().copied()),
    };
    program.modules.iter().enumerate().map(group).collect()
}

fn host_calls(program: &Program) -> Vec<Call> {
    let call = |&(f, x): &(FunctionId, i64)| Call::new(program.name(f), [x]);
    program.host_calls.iter().map(call).collect()
}

fn kit(program: &Program, modules: &[IrModule], host: IrModule) -> Kit {
    let files = || modules.iter().map(IrModule::file_name);
    let mut jit = vec![support::program::name(), "jit".into()];
    jit.extend(files());
    for &(function, argument) in &program.host_calls {
        jit.extend(["--call".into(), program.invocation(function, argument)]);
    }
    let lli = |kind: &str| {
        let start = format!("lli-{MAJOR} -O0 -jit-kind {kind} -orc-lazy-debug funcs-to-stdout");
        let extras = files().flat_map(|file| ["-extra-module".into(), file]);
        start.split(' ').map(String::from).chain(extras).chain([host.file_name()]).collect()
    };
    let commands = vec![jit, lli("orc"), lli("orc-lazy")];
    Kit { extra_modules: vec![host], commands }
}
