//! What a REPL asks of its JIT, and what comes of it.

use itertools::Itertools;

use crate::Listing;
use crate::toy::{Name, Toy};

pub(crate) type ModuleId = usize;

/// Kaleidoscope wraps each top-level expression in a function of this name.
pub(crate) const EXPRESSION: Name = "__anon_expr";

#[derive(Debug, Clone, Default)]
pub(crate) struct History {
    /// Each is added once, in this order, under a tracker of its own.
    pub modules: Vec<Vec<Toy>>,
    pub actions: Vec<Action>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, derive_more::Display)]
pub(crate) enum Action {
    #[display("add {}", module_name(*_0))]
    Add(ModuleId),
    #[display("call {_0}()")]
    Call(Name),
    #[display("remove {}", module_name(*_0))]
    Remove(ModuleId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Response {
    /// An add or a removal succeeded.
    Done,
    Returned(i64),
    Duplicate,
    NotFound,
}

pub(crate) fn module_name(module: ModuleId) -> String {
    format!("m{}", module + 1)
}

impl History {
    pub(crate) fn listing(&self) -> Listing {
        let line = |(step, &action): (usize, &Action)| {
            let line = format!("{step:>2}. {action}");
            let Action::Add(module) = action else { return line };
            format!("{line}: {}", self.modules[module].iter().join(";  "))
        };
        Listing { lines: (1..).zip(&self.actions).map(line).collect(), ..Listing::default() }
    }

    pub(crate) fn defines(&self, module: ModuleId, name: Name) -> bool {
        self.modules[module].iter().any(|function| function.name == name)
    }
}
