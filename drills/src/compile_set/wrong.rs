//! Each misconception, written as a solver that holds it.

use itertools::Itertools;

use super::explain::Explainer;
use super::model::CallTree;
use super::program::{FunctionId, ModuleId, Program, Reference};
use crate::graph::reachable;
use crate::{Answer, Misconception};

pub(crate) struct WrongSolver {
    pub id: &'static str,
    idea: &'static str,
    truth: &'static str,
    pub solve: fn(&Program, &CallTree) -> Vec<FunctionId>,
}

impl WrongSolver {
    pub(crate) fn misconception(
        &self,
        of: &Explainer,
        kind: fn(Vec<String>) -> Answer,
    ) -> Misconception {
        let Self { id, idea, truth, solve } = *self;
        let answer = kind(of.program.names(solve(&of.program, &of.run)));
        Misconception { id: id.into(), idea: idea.into(), truth: truth.into(), answer }
    }
}

/// Wrong ways to LLJIT's compile set.
pub(crate) const EAGER: [WrongSolver; 8] = [
    WrongSolver {
        id: "everything",
        idea: "LLJIT compiles everything that is added to it",
        truth: "Adding a module compiles nothing. It is compiled only when one of its symbols is \
                needed, by a lookup or by the linking of another module.",
        solve: |program, _| program.source_order().collect(),
    },
    WrongSolver {
        id: "entry-module",
        idea: "LLJIT compiles only the entry's module, the one that the host looks into",
        truth: "That module must also be linked, and linking looks up every function that its \
                code refers to, which compiles their modules too.",
        solve: |program, _| whole(program, &entry_modules(program)),
    },
    WrongSolver {
        id: "only-what-ran",
        idea: "LLJIT compiles only what ran",
        truth: "That is LLLazyJIT. LLJIT compiles at the lookup, before anything has run, and it \
                compiles whole modules.",
        solve: |_, run| run.lazy_order(),
    },
    WrongSolver {
        id: "call-graph",
        idea: "LLJIT follows the call graph, and compiles only the functions reachable in it",
        truth: "Its unit is the module, not the function: an unreachable function is compiled \
                with the rest of its module, and its references count.",
        solve: |program, _| call_graph(program, |_| true),
    },
    WrongSolver {
        id: "declaration-is-reference",
        idea: "a declaration counts as a reference",
        truth: "A declaration that no code uses leaves nothing in the object file, so the linker \
                never asks for it.",
        solve: |program, _| {
            let declared = |module| homes(program, program.declarations(module));
            whole(program, &reachable(entry_modules(program), declared))
        },
    },
    WrongSolver {
        id: "modules-that-ran",
        idea: "LLJIT compiles a module only if something in it runs",
        truth: "The linker cannot know what will run. It resolves every reference, also those in \
                dead functions and untaken branches.",
        solve: |program, run| whole(program, &homes(program, run.calls())),
    },
    WrongSolver {
        id: "one-step",
        idea: "only the entry's module can bring in other modules",
        truth: "Each module that is compiled is linked in turn, so references are followed \
                through any number of modules.",
        solve: |program, _| {
            let mut modules = entry_modules(program);
            let imports = entry_modules(program).into_iter().flat_map(|m| program.imports(m));
            modules.extend(imports.map(|reference| program.home(reference.to)));
            whole(program, &modules)
        },
    },
    WrongSolver {
        id: "only-calls-refer",
        idea: "only a call is a reference, and taking an address is not",
        truth: "The linker has to fill in that address, so it looks the function up just as it \
                does for a call.",
        solve: |program, _| {
            let called = |module| {
                let calls = program.imports(module).filter(|reference| !reference.by_address);
                calls.map(|reference| program.home(reference.to))
            };
            whole(program, &reachable(entry_modules(program), called))
        },
    },
];

/// Wrong ways to LLLazyJIT's compile order.
pub(crate) const LAZY: [WrongSolver; 8] = [
    WrongSolver {
        id: "source-order",
        idea: "the functions that run are compiled in source order",
        truth: "Each is compiled at the moment of its first call, wherever it is written.",
        solve: |program, run| program.source_order().filter(|&f| run.ran(f)).collect(),
    },
    WrongSolver {
        id: "return-order",
        idea: "functions are compiled in order of return, a callee before its caller",
        truth: "A caller is compiled first: it has to be running to make the call. Until then a \
                stub stands in for its callee.",
        solve: |_, run| run.returns.iter().copied().unique().collect(),
    },
    WrongSolver {
        id: "repeats",
        idea: "a function is compiled again at each repeated call",
        truth: "The first call points the stub at the compiled body, so later calls, recursive \
                ones included, compile nothing.",
        solve: |_, run| run.calls().collect(),
    },
    WrongSolver {
        id: "address-compiles",
        idea: "taking a function's address compiles it",
        truth: "The address is that of the function's stub. Only a call through the stub compiles \
                the body.",
        solve: |program, run| {
            let with_addresses = |f: FunctionId| [vec![f], program.functions[f].body.addresses()];
            run.calls().flat_map(with_addresses).flatten().unique().collect()
        },
    },
    WrongSolver {
        id: "both-branches",
        idea: "compiling a function compiles all that it could call, on either branch",
        truth: "Its calls are linked to stubs. A callee is compiled only if the call is executed.",
        solve: |program, _| call_graph(program, |reference| !reference.by_address),
    },
    WrongSolver {
        id: "entry-at-lookup",
        idea: "what the host calls is not compiled lazily",
        truth: "A lookup returns a stub too, so the host's own call compiles the function.",
        solve: |program, run| {
            let by_host = |function: &_| entries(program).any(|entry| entry == *function);
            run.lazy_order().into_iter().filter(|function| !by_host(function)).collect()
        },
    },
    WrongSolver {
        id: "lazy-by-module",
        idea: "LLLazyJIT compiles a whole module at the first call into it",
        truth: "By default it splits modules, and compiles one function at a time.",
        solve: |program, run| whole(program, &homes(program, run.calls())),
    },
    WrongSolver {
        id: "lazy-everything",
        idea: "LLLazyJIT compiles everything in the end, in source order",
        truth: "A function that is never called is never compiled.",
        solve: |program, _| program.source_order().collect(),
    },
];

fn entries(program: &Program) -> impl Iterator<Item = FunctionId> {
    program.host_calls.iter().map(|&(function, _)| function)
}

fn entry_modules(program: &Program) -> Vec<ModuleId> {
    homes(program, entries(program))
}

fn homes(program: &Program, functions: impl IntoIterator<Item = FunctionId>) -> Vec<ModuleId> {
    functions.into_iter().map(|function| program.home(function)).unique().collect()
}

fn whole(program: &Program, modules: &[ModuleId]) -> Vec<FunctionId> {
    modules.iter().unique().flat_map(|&id| program.modules[id].functions.clone()).collect()
}

fn call_graph(program: &Program, counts: fn(&Reference) -> bool) -> Vec<FunctionId> {
    let next = |function| program.references_from(function).filter(counts).map(|r| r.to);
    reachable(entries(program), next)
}
