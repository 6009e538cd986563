//! Gets a question's answers from the real engines and the installed LLVM.

use std::fmt::Display;
use std::process::Stdio;

use engines::isolated::{self, Execution, Job, Worker};
use engines::{Call, Engine, Event, Options};
use refine::{Evaluation, Program};
use support::{Context, Problem, Result, text};
use toolchain::Llvm;

use super::format::{Kind, Question, Source};
use crate::{Group, Moment};

/// The option that stands for a call which the engine refuses.
const FAILS: &str = "fails";

/// Answers are compared as floating-point numbers, which tell all integers below this apart.
const EXACT: u64 = 1 << 53;

/// How long we follow a call to see whether it is defined.
const MOST_STEPS: u64 = 20_000_000;

/// An answer, spelled as a student would, and how it was found.
pub(crate) struct Finding {
    pub answer: String,
    pub steps: Vec<Moment>,
    /// The functions to choose among, by module, if it is a choice among functions.
    pub functions: Vec<Group>,
}

impl Finding {
    fn new(answer: impl Display, steps: Vec<Moment>) -> Self {
        Self { answer: answer.to_string(), steps, functions: Vec::new() }
    }
}

pub(crate) struct Oracle<'a> {
    pub question: &'a Question,
    /// The IR is an instructor's, so it runs in another process.
    pub worker: &'a Worker,
    pub passes: &'a str,
    pub calls: &'a [String],
    pub ahead: &'a [String],
}

impl Oracle<'_> {
    pub(crate) fn consult(&self, source: &Source) -> Result<Finding> {
        if !self.question.ahead.is_empty()
            && !matches!(self.question.key, Source::CompiledBy(Engine::Lazy))
        {
            return Err(Problem::input("`ahead` is only for the key `compiled-by: lazy`"));
        }
        match *source {
            Source::Given(ref answer) => Ok(Finding::new(answer, Vec::new())),
            Source::CompiledBy(engine) => self.compiled_by(engine),
            Source::ReturnedBy(engine) => self.returned_by(engine),
            Source::RunsOn(engine) => self.runs_on(engine),
            Source::LlvmConfig(ref arguments) => self.reported(arguments),
            Source::Crossover { compile_ms, interpreted_ns, native_ns } => {
                crossover(compile_ms, interpreted_ns, native_ns)
            }
        }
    }

    fn compiled_by(&self, engine: Engine) -> Result<Finding> {
        if engine == Engine::Lljit && self.question.kind == Kind::Order {
            return Err(Problem::input("LLJIT's order of modules changes from run to run")
                .help("ask for a set"));
        }
        self.require_meaning(&self.calls()?, false)?;
        let mut outcome = self.run(engine, self.calls()?)?;
        if let Some(failure) = outcome.failure() {
            return Err(Problem::input(format!("{engine}: {failure}")));
        }
        if engine == Engine::Lljit {
            sort_compilations(&mut outcome.events);
        }
        let steps = self.compilation_steps(&outcome.events);
        if self.question.kind == Kind::Number {
            return Ok(Finding::new(outcome.compiled().len(), steps));
        }
        Ok(Finding {
            answer: spell(&outcome.compiled()),
            steps,
            functions: self.functions(&outcome)?,
        })
    }

    /// Of the calls that stand in for compiling ahead, only what they compile is a step.
    fn compilation_steps(&self, events: &[Event]) -> Vec<Moment> {
        let (mut steps, mut lookups) = (Vec::new(), 0);
        for event in events {
            lookups += usize::from(matches!(event, Event::Lookup { .. }));
            if lookups <= self.calls.len() {
                steps.extend(step(event));
            } else if let (Event::Compiled(_), Some(step)) = (event, step(event)) {
                steps.push(Moment::new(step.event, "Ahead of any call."));
            }
        }
        steps
    }

    /// With those that the passes removed, whose absence would give part of the key away.
    fn functions(&self, outcome: &Execution) -> Result<Vec<Group>> {
        let written = match self.passes {
            "" => outcome.modules.clone(),
            _ => Self { passes: "", ..*self }.run(Engine::Lazy, Vec::new())?.modules,
        };
        let group = |(written, left): (isolated::Outline, &isolated::Outline)| {
            let made = left.functions.iter().filter(|name| !written.functions.contains(name));
            let members = written.functions.iter().chain(made).cloned().collect();
            Group { name: written.name, members }
        };
        Ok(written.into_iter().zip(&outcome.modules).map(group).collect())
    }

    fn returned_by(&self, engine: Engine) -> Result<Finding> {
        self.require_meaning(&self.calls()?, true)?;
        let mut outcome = self.run(engine, self.calls()?)?;
        sort_compilations(&mut outcome.events);
        let mut steps: Vec<Moment> = outcome.events.iter().filter_map(step).collect();
        if let Some(failure) = outcome.failure() {
            if !failure.is_refusal() || self.question.kind != Kind::Choice {
                return Err(Problem::input(format!("{engine}: {failure}")));
            }
            steps.push(Moment::new(format!("{FAILS}: {failure}"), ""));
            return Ok(Finding::new(FAILS, steps));
        }
        match outcome.events.iter().rfind(|it| matches!(it, Event::Call(_) | Event::Result { .. }))
        {
            Some(Event::Result { value: Some(value) }) if value.unsigned_abs() < EXACT => {
                Ok(Finding::new(value, steps))
            }
            _ => Err(Problem::input(format!(
                "the last call must return an integer between -{EXACT} and {EXACT}"
            ))),
        }
    }

    /// An engine makes something of poison and undefined behaviour too, and another may not.
    fn require_meaning(&self, calls: &[Call], is_result_asked: bool) -> Result<()> {
        let Some((program, calls)) = self.program_for(calls) else { return Ok(()) };
        let calls: Vec<_> = calls.iter().map(|it| (it.function.as_str(), &it.args[..])).collect();
        let why = match program.evaluate(&calls, MOST_STEPS) {
            Evaluation::Undefined(why) => why,
            Evaluation::Arbitrary(why) if is_result_asked => why,
            _ => return Ok(()),
        };
        Err(Problem::input(format!("no engine's answer can be the key: {why}"))
            .help("change the IR or the arguments, or ask about the rule with a `given` key"))
    }

    /// The program that `calls` run in, and those of them that it can answer for.
    fn program_for<'c>(&self, calls: &'c [Call]) -> Option<(Program, &'c [Call])> {
        let texts: Vec<_> = self.question.modules.iter().map(|it| it.ir.as_str()).collect();
        if let Ok(whole) = Program::link(texts.iter().copied()) {
            return Some((whole, calls));
        }
        // Names may repeat across dylibs. With no variable, the last call needs only its own and main.
        let is_stateless = !texts.iter().any(|text| text.contains(" global "));
        if !(self.question.own_dylibs && is_stateless) {
            return None;
        }
        let own = texts[calls.len().min(texts.len() - 1)];
        let program = Program::link([texts[0], own]).or_else(|_| Program::link([own]));
        Some((program.ok()?, &calls[calls.len() - 1..]))
    }

    fn runs_on(&self, engine: Engine) -> Result<Finding> {
        let (calls, mut ran, mut steps) = (self.calls()?, Vec::new(), Vec::new());
        for call in &calls {
            self.require_meaning(std::slice::from_ref(call), false)?;
            let outcome = self.run(engine, vec![call.clone()])?;
            let why = match outcome.failure() {
                None => {
                    ran.push(call.function.as_str());
                    let value = outcome.results().pop().map(|value| format!(" {value}"));
                    format!("Returns{}.", value.unwrap_or_default())
                }
                Some(failure) if failure.is_refusal() => format!("Fails: {failure}."),
                Some(failure) => {
                    return Err(Problem::input(format!("{engine}: `{call}` {failure}")));
                }
            };
            steps.push(Moment::new(call.to_string(), why));
        }
        let members = calls.iter().map(|call| call.function.clone()).collect();
        let functions = vec![Group { name: String::new(), members }];
        Ok(Finding { answer: spell(&ran), steps, functions })
    }

    fn reported(&self, arguments: &[String]) -> Result<Finding> {
        let printed = llvm_config(arguments)?;
        let found = self.question.options.iter().filter_map(|option| {
            let word = option.when.as_ref().filter(|word| printed.contains(word))?;
            Some((option.name.as_str(), format!("`{word}`")))
        });
        let (names, words): (Vec<_>, Vec<_>) = found.unzip();
        if names.is_empty() {
            return Err(Problem::input(format!("`llvm-config` prints `{}`", printed.join(" ")))
                .help("give the right option one of those words as its `when`"));
        }
        let event = format!("llvm-config {}", arguments.join(" "));
        let step = Moment::new(event, format!("Prints {}.", text::list(words)));
        Ok(Finding::new(spell(&names), vec![step]))
    }

    fn calls(&self) -> Result<Vec<Call>> {
        if self.question.modules.is_empty() || self.calls.is_empty() {
            return Err(Problem::input("an engine needs `modules` and `calls` to run"));
        }
        let parse = |call: &String| call.parse::<Call>().or_input(format_args!("read `{call}`"));
        self.calls.iter().chain(self.ahead).map(parse).collect()
    }

    fn run(&self, engine: Engine, calls: Vec<Call>) -> Result<Execution> {
        let modules = self.question.modules.iter();
        let sources = modules.map(|it| isolated::Source::new(&it.name, it.ir.as_str())).collect();
        let passes = Some(self.passes.to_owned()).filter(|it| !it.is_empty());
        let options = Options { own_dylibs: self.question.own_dylibs, ..Options::default() };
        if options.own_dylibs && !engine.is_orc() {
            return Err(Problem::input(format!("{engine} has no dylibs")));
        }
        let job = Job { sources, passes, calls, options, remote: false };
        self.worker.run(engine, &job, Stdio::null())
    }
}

/// The words that `llvm-config` prints.
pub(crate) fn llvm_config(arguments: &[String]) -> Result<Vec<String>> {
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    Ok(Llvm::find()?.config(&arguments)?.split_whitespace().map(Into::into).collect())
}

fn crossover(compile_ms: f64, interpreted_ns: f64, native_ns: f64) -> Result<Finding> {
    if interpreted_ns <= native_ns {
        return Err(Problem::input("there is no crossover unless `native_ns` is the smaller"));
    }
    let compile_ns = (compile_ms * 1e6).round();
    let instructions = (compile_ns / (interpreted_ns - native_ns)).round();
    let why = format!("{compile_ns} ns / ({interpreted_ns} ns - {native_ns} ns) = {instructions}");
    Ok(Finding::new(instructions, vec![Moment::new("K / (ti - tc)", why)]))
}

fn spell(names: &[&str]) -> String {
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

/// Puts the modules that one lookup compiled in an order that is the same on every run.
fn sort_compilations(events: &mut [Event]) {
    let module = |event: &Event| match event {
        Event::Compiled(unit) => Some(unit.module.clone()),
        _ => None,
    };
    for together in events.split_mut(|event| module(event).is_none()) {
        together.sort_by_key(module);
    }
}

fn step(event: &Event) -> Option<Moment> {
    let event = match event {
        Event::Lookup { function } => format!("lookup {function}"),
        Event::Compiled(unit) if !unit.functions.is_empty() => {
            format!("compile {}: {}", unit.module, unit.functions.join(" "))
        }
        Event::Call(call) => format!("call {call}"),
        Event::Result { value: Some(value) } => format!("result {value}"),
        _ => return None,
    };
    Some(Moment::new(event, ""))
}
