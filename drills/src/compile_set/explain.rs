//! Says, in terms of one program, why each function is or is not compiled.

use itertools::Itertools;
use support::text;

use super::model::{self, CallTree, Cause};
use super::program::{FunctionId, ModuleId, Program, Reference, module_name};
use crate::Answer;

/// A program, with what the model expects of it.
#[derive(Debug)]
pub(crate) struct Explainer {
    pub program: Program,
    pub run: CallTree,
    pub eager: Vec<(ModuleId, Cause)>,
}

impl Explainer {
    pub(crate) fn new(program: Program, run: CallTree) -> Self {
        Self { eager: model::eager_modules(&program), program, run }
    }

    /// What the model expects LLJIT's set and LLLazyJIT's order to be.
    pub(crate) fn keys(&self) -> [Answer; 2] {
        let Self { program, run, eager } = self;
        let compiled = eager.iter().flat_map(|&(id, _)| program.modules[id].functions.clone());
        [Answer::set(program.names(compiled)), Answer::order(program.names(run.lazy_order()))]
    }

    pub(crate) fn cause(&self, module: ModuleId) -> Option<Cause> {
        self.eager.iter().find(|(compiled, _)| *compiled == module).map(|(_, cause)| *cause)
    }

    /// Why LLJIT does or does not compile `module`.
    pub(crate) fn module(&self, module: ModuleId) -> String {
        let name = module_name(module);
        match self.cause(module) {
            Some(cause) => format!("`{name}` is compiled because {}.", self.because(cause)),
            None => {
                let verdict = format!("`{name}` is not compiled: no compiled code refers to it.");
                self.false_leads(module).fold(verdict, |text, lead| text + " " + &lead)
            }
        }
    }

    /// Why `function` is or is not in LLJIT's set.
    pub(crate) fn eager_reason(&self, function: FunctionId) -> String {
        let module = self.program.home(function);
        match self.cause(module) {
            Some(_) => self.module(module) + " A module is compiled whole.",
            None => self.module(module),
        }
    }

    fn because(&self, cause: Cause) -> String {
        let reference = match cause {
            Cause::Lookup(f) => return format!("the host looks up `{}`", self.program.name(f)),
            Cause::Reference(reference) => reference,
        };
        let (from, to) = (self.program.name(reference.from), self.program.name(reference.to));
        let verb = if reference.by_address { "takes the address of" } else { "refers to" };
        let though = if !self.run.ran(reference.from) {
            format!(", though `{from}` never runs")
        } else if self.run.follows(reference) {
            String::new()
        } else if reference.by_address {
            ", though it never calls it".into()
        } else {
            ", though that branch is never taken".into()
        };
        let home = module_name(self.program.home(reference.from));
        format!("`{from}`, in `{home}`, {verb} `{to}`{though}")
    }

    /// What on the screen might suggest that the idle `module` is compiled.
    fn false_leads(&self, module: ModuleId) -> impl Iterator<Item = String> {
        let program = &self.program;
        let declared = self.eager.iter().find_map(|&(declarer, _)| {
            let unused = &program.modules[declarer].unused_declarations;
            let name = program.name(*unused.iter().find(|&&f| program.home(f) == module)?);
            Some(format!("`{}` declares `{name}` but never uses it.", module_name(declarer)))
        });
        let inward = |r: &Reference| program.home(r.to) == module && program.home(r.from) != module;
        let from_idle = program.references().find(inward).map(|Reference { from, to, .. }| {
            let (home, to) = (module_name(program.home(from)), program.name(to));
            format!("`{}` refers to `{to}`, but `{home}` is not compiled.", program.name(from))
        });
        let outward = program.imports(module).find(|r| self.cause(program.home(r.to)).is_some());
        let outward = outward.map(|Reference { to, .. }| {
            format!("Its own reference to `{}` points the wrong way to matter.", program.name(to))
        });
        [declared, from_idle, outward].into_iter().flatten().take(2)
    }

    /// Why `function` has its place in LLLazyJIT's order, or has none.
    pub(crate) fn lazy_reason(&self, function: FunctionId) -> String {
        let order = self.run.lazy_order();
        let name = self.program.name(function);
        let Some(place) = order.iter().position(|&compiled| compiled == function) else {
            return self.why_never_called(function);
        };
        let when = match place.checked_sub(1) {
            Some(previous) => format!("right after `{}`", self.program.name(order[previous])),
            None => "first".into(),
        };
        let again = self.run.frames_of(function).count() > 1;
        let later = if again { " Later calls find it compiled." } else { "" };
        format!("`{name}` is compiled {when}, when {}.{later}", self.first_call(function))
    }

    /// "`otter(12)` calls `fern(9)`", for a function that runs.
    pub(crate) fn first_call(&self, function: FunctionId) -> String {
        let Some(frame) = self.run.frames_of(function).next() else { return String::new() };
        let call = self.program.invocation(function, frame.argument);
        let Some((caller, argument)) = frame.caller else {
            return format!("the host calls `{call}`");
        };
        let direct = self.program.functions[caller].body.calls().any(|c| c.callee == function);
        let how = if direct { "" } else { " through a pointer" };
        format!("`{}` calls `{call}`{how}", self.program.invocation(caller, argument))
    }

    fn why_never_called(&self, function: FunctionId) -> String {
        let mut mentions = self.program.references().filter(|r| r.to == function);
        let Some(Reference { from, by_address, .. }) = mentions.find(|r| self.run.ran(r.from))
        else {
            return "Nothing that runs refers to it, and only a call compiles a function.".into();
        };
        let (name, taker) = (self.program.name(function), self.program.name(from));
        if by_address {
            return format!(
                "`{taker}` takes the address of `{name}`, which is only a stub's address, and \
                 nothing calls it."
            );
        }
        let frames = self.run.frames_of(from);
        let calls =
            frames.map(|f| self.program.invocation(from, f.argument)).unique().collect_vec();
        let verb = if calls.len() == 1 { "takes" } else { "take" };
        let calls = text::list(calls.iter().map(|call| format!("`{call}`")));
        format!("`{name}` is never called: {calls} {verb} the other branch.")
    }

    pub(crate) fn eager_hints(&self) -> Vec<String> {
        let entry = self.program.host_calls[0].0;
        let (name, home) = (self.program.name(entry), module_name(self.program.home(entry)));
        vec![
            format!("LLJIT compiles whole modules. Looking up `{name}` compiles all of `{home}`."),
            "A compiled module is then linked, which needs the address of every function that its \
             code mentions, whether or not that code will run."
                .into(),
            format!(
                "Read the body of every function in `{home}`, and mark the module of each name in \
                 them. Do the same for each module that you mark. A name that is only declared \
                 does not count."
            ),
        ]
    }

    pub(crate) fn lazy_hints(&self) -> Vec<String> {
        let order = self.run.lazy_order();
        let start =
            text::list(order.iter().take(2).map(|&f| format!("`{}`", self.program.name(f))));
        vec![
            "LLLazyJIT puts a stub in front of each function. A lookup, or taking an address, \
             gives only the stub. Calling the stub compiles that one function."
                .into(),
            "Go through the calls in the order in which they start, and write a name down only \
             the first time that you meet it."
                .into(),
            format!("{} functions are compiled, starting with {start}.", order.len()),
        ]
    }
}
