//! The small programs of this drill, and how they read on the screen.

use itertools::Itertools;

use crate::Listing;

/// An index into [`Program::functions`].
pub(crate) type FunctionId = usize;
/// An index into [`Program::modules`].
pub(crate) type ModuleId = usize;

/// Every function is external, takes one `i64` called `x`, and returns one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Program {
    pub functions: Vec<Function>,
    pub modules: Vec<Module>,
    /// What the host looks up and calls, one after the other, with the argument.
    pub host_calls: Vec<(FunctionId, i64)>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Module {
    /// In source order.
    pub functions: Vec<FunctionId>,
    pub unused_declarations: Vec<FunctionId>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Function {
    pub name: &'static str,
    pub module: ModuleId,
    pub body: Body,
}

/// Each form keeps its references through code generation at every level. A constant condition or
/// an unused result would not, and the key would then depend on more than the screen shows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Body {
    Plain(Sum),
    /// Stores a function's address, and goes on.
    Store(FunctionId, Sum),
    Branch(Test, Sum, Sum),
    /// Picks one of two addresses, and calls it with `x` plus the offset.
    Pointer(Test, FunctionId, FunctionId, i64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Test {
    Above(i64),
    Below(i64),
}

impl Test {
    pub(crate) fn holds(self, x: i64) -> bool {
        match self {
            Self::Above(bound) => x > bound,
            Self::Below(bound) => x < bound,
        }
    }
}

/// The results of the calls, made left to right, or else `x`; plus the constant.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Sum {
    pub calls: Vec<Call>,
    pub constant: i64,
}

/// `callee(x + offset)`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Call {
    pub callee: FunctionId,
    pub offset: i64,
}

/// One function's mention of another, whether or not it is ever executed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Reference {
    pub from: FunctionId,
    pub to: FunctionId,
    pub by_address: bool,
}

impl Body {
    /// The functions whose addresses are taken whenever this body runs.
    pub(crate) fn addresses(&self) -> Vec<FunctionId> {
        match *self {
            Self::Store(stored, _) => vec![stored],
            Self::Pointer(_, then, otherwise, _) => vec![then, otherwise],
            Self::Plain(_) | Self::Branch(..) => Vec::new(),
        }
    }

    /// The direct calls, in both branches, as they are written.
    pub(crate) fn calls(&self) -> impl Iterator<Item = &Call> {
        let (first, second): (&[Call], &[Call]) = match self {
            Self::Plain(sum) | Self::Store(_, sum) => (&sum.calls, &[]),
            Self::Branch(_, then, otherwise) => (&then.calls, &otherwise.calls),
            Self::Pointer(..) => (&[], &[]),
        };
        first.iter().chain(second)
    }

    /// What this body comes to for the argument `x`.
    pub(crate) fn taken(&self, x: i64) -> Sum {
        match self {
            Self::Plain(sum) | Self::Store(_, sum) => sum.clone(),
            Self::Branch(test, then, otherwise) => {
                if test.holds(x) { then } else { otherwise }.clone()
            }
            &Self::Pointer(test, then, otherwise, offset) => {
                let callee = if test.holds(x) { then } else { otherwise };
                Sum { calls: vec![Call { callee, offset }], constant: 0 }
            }
        }
    }
}

pub(crate) fn module_name(module: ModuleId) -> String {
    format!("m{}", module + 1)
}

impl Program {
    pub(crate) fn name(&self, function: FunctionId) -> &'static str {
        self.functions[function].name
    }

    pub(crate) fn names(&self, functions: impl IntoIterator<Item = FunctionId>) -> Vec<String> {
        functions.into_iter().map(|function| self.name(function).to_owned()).collect()
    }

    pub(crate) fn home(&self, function: FunctionId) -> ModuleId {
        self.functions[function].module
    }

    pub(crate) fn source_order(&self) -> impl Iterator<Item = FunctionId> {
        self.modules.iter().flat_map(|module| module.functions.iter().copied())
    }

    pub(crate) fn references_from(&self, from: FunctionId) -> impl Iterator<Item = Reference> {
        let body = &self.functions[from].body;
        let addresses = body.addresses().into_iter().map(|to| (to, true));
        let calls = body.calls().map(|call| (call.callee, false));
        addresses.chain(calls).map(move |(to, by_address)| Reference { from, to, by_address })
    }

    pub(crate) fn references(&self) -> impl Iterator<Item = Reference> {
        self.source_order().flat_map(|function| self.references_from(function))
    }

    /// The references in `module`'s code to functions of other modules.
    pub(crate) fn imports(&self, module: ModuleId) -> impl Iterator<Item = Reference> {
        let functions = self.modules[module].functions.iter();
        let references = functions.flat_map(|&function| self.references_from(function));
        references.filter(move |reference| self.home(reference.to) != module)
    }

    /// Every `declare` of `module`. They are sorted by name, so the unused ones do not stand out.
    pub(crate) fn declarations(&self, module: ModuleId) -> Vec<FunctionId> {
        let unused = self.modules[module].unused_declarations.iter().copied();
        let declared = unused.chain(self.imports(module).map(|reference| reference.to));
        declared.unique().sorted_by_key(|&function| self.name(function)).collect()
    }

    /// `otter(12)`.
    pub(crate) fn invocation(&self, function: FunctionId, argument: i64) -> String {
        format!("{}({argument})", self.name(function))
    }

    pub(crate) fn listing(&self, module: ModuleId) -> Listing {
        let declared = self.names(self.declarations(module)).join(", ");
        let width = self.functions.iter().map(|function| function.name.len()).max().unwrap_or(0);
        let line = |&function: &FunctionId| {
            let Function { name, body, .. } = &self.functions[function];
            format!("{:1$} = {2}", format!("{name}(x)"), width + 3, self.show_body(body))
        };
        Listing {
            title: module_name(module),
            note: if declared.is_empty() { declared } else { format!("declares {declared}") },
            lines: self.modules[module].functions.iter().map(line).collect(),
        }
    }

    fn show_body(&self, body: &Body) -> String {
        let choice = |test: &Test, then: String, otherwise: String| match test {
            Test::Above(bound) => format!("if x > {bound} then {then} else {otherwise}"),
            Test::Below(bound) => format!("if x < {bound} then {then} else {otherwise}"),
        };
        let address = |function: &FunctionId| format!("&{}", self.name(*function));
        match body {
            Body::Plain(sum) => self.show_sum(sum),
            Body::Store(stored, sum) => {
                format!("store {}; {}", address(stored), self.show_sum(sum))
            }
            Body::Branch(test, then, otherwise) => {
                choice(test, self.show_sum(then), self.show_sum(otherwise))
            }
            Body::Pointer(test, then, otherwise, offset) => {
                let pointer = choice(test, address(then), address(otherwise));
                format!("({pointer})({})", plus("x", *offset))
            }
        }
    }

    fn show_sum(&self, sum: &Sum) -> String {
        let show = |call: &Call| format!("{}({})", self.name(call.callee), plus("x", call.offset));
        let calls: Vec<String> = sum.calls.iter().map(show).collect();
        plus(&if calls.is_empty() { "x".into() } else { calls.join(" + ") }, sum.constant)
    }
}

fn plus(term: &str, constant: i64) -> String {
    match constant {
        0 => term.into(),
        1.. => format!("{term} + {constant}"),
        _ => format!("{term} - {}", -constant),
    }
}
