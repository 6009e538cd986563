//! Our model of what the JITs do. It steers the generator and writes the explanations.
//! It never gives a key.

use itertools::Itertools;

use super::program::{FunctionId, ModuleId, Program, Reference};

/// A run with more calls than this is too long to follow by hand.
const CALL_LIMIT: usize = 14;

/// One call that is executed.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Frame {
    pub function: FunctionId,
    pub argument: i64,
    /// The calling function and its own argument, or `None` for the host.
    pub caller: Option<(FunctionId, i64)>,
    pub depth: usize,
}

/// What executing a program does, under any engine.
#[derive(Debug, Default)]
pub(crate) struct CallTree {
    /// In the order in which the calls start.
    pub frames: Vec<Frame>,
    /// In the order in which the calls end.
    pub returns: Vec<FunctionId>,
    pub results: Vec<i64>,
}

impl CallTree {
    /// `None` if the program makes too many calls.
    pub(crate) fn of(program: &Program) -> Option<Self> {
        let mut run = Self::default();
        for &(function, argument) in &program.host_calls {
            let result = run.call(program, Frame { function, argument, caller: None, depth: 0 })?;
            run.results.push(result);
        }
        Some(run)
    }

    fn call(&mut self, program: &Program, frame: Frame) -> Option<i64> {
        if self.frames.len() == CALL_LIMIT {
            return None;
        }
        self.frames.push(frame);
        let Frame { function, argument: x, depth, .. } = frame;
        let sum = program.functions[function].body.taken(x);
        let mut total = sum.constant + if sum.calls.is_empty() { x } else { 0 };
        for call in sum.calls {
            let (argument, caller) = (x + call.offset, Some((function, x)));
            let inner = Frame { function: call.callee, argument, caller, depth: depth + 1 };
            total += self.call(program, inner)?;
        }
        self.returns.push(function);
        Some(total)
    }

    pub(crate) fn calls(&self) -> impl Iterator<Item = FunctionId> {
        self.frames.iter().map(|frame| frame.function)
    }

    pub(crate) fn frames_of(&self, function: FunctionId) -> impl Iterator<Item = &Frame> {
        self.frames.iter().filter(move |frame| frame.function == function)
    }

    pub(crate) fn ran(&self, function: FunctionId) -> bool {
        self.frames_of(function).next().is_some()
    }

    /// Whether some executed call goes along `reference`.
    pub(crate) fn follows(&self, reference: Reference) -> bool {
        let mut callers = self.frames_of(reference.to).filter_map(|frame| frame.caller);
        callers.any(|(caller, _)| caller == reference.from)
    }

    /// LLLazyJIT compiles an external function when it is first called.
    pub(crate) fn lazy_order(&self) -> Vec<FunctionId> {
        self.calls().unique().collect()
    }
}

/// Why an eager JIT compiles a module.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Cause {
    Lookup(FunctionId),
    Reference(Reference),
}

/// LLJIT compiles the module of each function looked up, then each module that compiled code
/// refers to. The order here is that of discovery, which LLJIT does not promise.
pub(crate) fn eager_modules(program: &Program) -> Vec<(ModuleId, Cause)> {
    let mut compiled: Vec<(ModuleId, Cause)> = Vec::new();
    let add = |compiled: &mut Vec<(ModuleId, Cause)>, function, cause| {
        let module = program.home(function);
        if compiled.iter().all(|(known, _)| *known != module) {
            compiled.push((module, cause));
        }
    };
    let mut linked = 0;
    for &(function, _) in &program.host_calls {
        add(&mut compiled, function, Cause::Lookup(function));
        while let Some(&(module, _)) = compiled.get(linked) {
            for reference in program.imports(module) {
                add(&mut compiled, reference.to, Cause::Reference(reference));
            }
            linked += 1;
        }
    }
    compiled
}
