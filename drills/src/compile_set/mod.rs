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

use self::explain::Explainer;
use self::program::{FunctionId, Program, module_name};
use self::wrong::WrongSolver;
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
};

/// The parts by the model alone, with nothing but their keys and misconceptions.
pub(crate) fn foresee(variant: Variant) -> Vec<Part> {
    let (program, run) = v1::generate(variant);
    let eager = functions_in(&program, &model::eager_modules(&program));
    let part = |id, key, solvers: &[WrongSolver], answer: fn(Vec<String>) -> Answer| Part {
        misconceptions: misconceptions(&program, &run, solvers, answer),
        ..Part::new(id, "", answer(key))
    };
    vec![
        part("eager", eager, &wrong::EAGER, Answer::set),
        part("lazy", program.names(run.lazy_order()), &wrong::LAZY, Answer::order),
    ]
}

fn functions_in(program: &Program, compiled: &[(program::ModuleId, model::Cause)]) -> Vec<String> {
    let functions = compiled.iter().flat_map(|(module, _)| &program.modules[*module].functions);
    program.names(functions.copied())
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

    fn agrees_with(&self, Explainer { program, run, eager }: &Explainer) -> bool {
        Answer::set(self.eager.compiled()) == Answer::set(functions_in(program, eager))
            && self.lazy.compiled() == program.names(run.lazy_order())
            && self.eager.results() == run.results
            && self.lazy.results() == run.results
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
        parts: vec![eager_part(&explainer, &observed), lazy_part(&explainer, &observed)],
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

fn eager_part(explainer: &Explainer, observed: &Observed) -> Part {
    let prompt = "Which functions does LLJIT compile?";
    Part {
        hints: explainer.eager_hints(),
        misconceptions: misconceptions(
            &explainer.program,
            &explainer.run,
            &wrong::EAGER,
            Answer::set,
        ),
        ..naming_functions(
            Part::new("eager", prompt, Answer::set(observed.eager.compiled())),
            &explainer.program,
            |function| explainer.eager_reason(function),
        )
    }
}

fn lazy_part(explainer: &Explainer, observed: &Observed) -> Part {
    let prompt = "Which functions does LLLazyJIT compile, in order?";
    Part {
        hints: explainer.lazy_hints(),
        misconceptions: misconceptions(
            &explainer.program,
            &explainer.run,
            &wrong::LAZY,
            Answer::order,
        ),
        ..naming_functions(
            Part::new("lazy", prompt, Answer::order(observed.lazy.compiled())),
            &explainer.program,
            |function| explainer.lazy_reason(function),
        )
    }
}

fn naming_functions(part: Part, program: &Program, reason: impl Fn(FunctionId) -> String) -> Part {
    let options = program.source_order().map(|f| Choice::new(program.name(f), reason(f))).collect();
    Part { noun: "function", options, groups: groups(program), ..part }
}

fn misconceptions(
    program: &Program,
    run: &model::CallTree,
    solvers: &[WrongSolver],
    answer: fn(Vec<String>) -> Answer,
) -> Vec<crate::Misconception> {
    let solve = |solver: &WrongSolver| answer(program.names((solver.solve)(program, run)));
    solvers.iter().map(|solver| solver.misconception(solve(solver))).collect()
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
    let words = |text: &str| text.split(' ').map(str::to_owned).collect::<Vec<_>>();
    let mut jit = vec![support::program::name(), "jit".into()];
    jit.extend(files());
    for &(function, argument) in &program.host_calls {
        jit.extend(["--call".into(), program.invocation(function, argument)]);
    }
    let lli = |flags: &str| {
        let mut lli = words(&format!("lli-{} -O0 {flags}", toolchain::MAJOR));
        lli.extend(files().flat_map(|file| ["-extra-module".into(), file]));
        lli.push(host.file_name());
        lli
    };
    let show = "-orc-lazy-debug funcs-to-stdout";
    let commands = vec![
        jit,
        lli(&format!("-jit-kind orc {show}")),
        lli(&format!("-jit-kind orc-lazy {show}")),
    ];
    Kit { extra_modules: vec![host], commands }
}
