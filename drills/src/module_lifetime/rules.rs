//! How LLJIT adds, links and removes modules, and how students think that it does.

use std::collections::{BTreeMap, BTreeSet};

use strum::EnumIter;

use super::history::{Action, EXPRESSION, History, ModuleId, Response};
use crate::toy::{Name, Toy};

/// A wrong idea, the plainest first. Each changes one rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumIter)]
pub(crate) enum Belief {
    Redefines,
    ClashesOnceCompiled,
    AddsTheRest,
    NamesStayTaken,
    CompiledSurvives,
    RemovesTheExpression,
    RemovesDependents,
    LinksAtAdd,
    LinksOneFunction,
}

use Belief::*;

/// A function, and the module that it came in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Symbol {
    pub module: ModuleId,
    pub function: Toy,
}

/// A [`Response`] with its grounds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Effect {
    Added,
    /// The module was refused, because this symbol has one of its names.
    Clashed(Symbol),
    /// The functions that ran, the outermost first.
    Ran(Vec<Symbol>),
    /// No symbol has this name, which the host wanted, or else a function that had to be linked.
    Missed(Name, Option<Symbol>),
    Removed(Vec<Name>),
}

impl Effect {
    pub(crate) fn outcome(&self) -> Response {
        match self {
            Self::Added | Self::Removed(_) => Response::Done,
            Self::Clashed(_) => Response::Duplicate,
            Self::Ran(calls) => {
                Response::Returned(calls.iter().map(|it| it.function.constant).sum())
            }
            Self::Missed(..) => Response::NotFound,
        }
    }
}

impl History {
    pub(crate) fn effects(&self, belief: Option<Belief>) -> Vec<Effect> {
        let mut jit = Jit { belief, ..Jit::default() };
        self.actions.iter().map(|&action| jit.perform(action, &self.modules)).collect()
    }

    pub(crate) fn outcomes(&self, belief: Option<Belief>) -> Vec<Response> {
        self.effects(belief).iter().map(Effect::outcome).collect()
    }
}

/// A model of one JITDylib.
#[derive(Debug, Clone, Default)]
pub(crate) struct Jit {
    belief: Option<Belief>,
    symbols: BTreeMap<Name, Symbol>,
    ever_defined: BTreeSet<Name>,
    linked: BTreeSet<ModuleId>,
    /// Modules that failed to link, which ORC never tries again, or that hold a stale address.
    spoiled: BTreeSet<ModuleId>,
}

impl Jit {
    pub(crate) fn perform(&mut self, action: Action, modules: &[Vec<Toy>]) -> Effect {
        match action {
            Action::Add(module) => self.add(module, &modules[module]),
            Action::Call(name) => self.call(name),
            Action::Remove(module) => Effect::Removed(self.remove(module)),
        }
    }

    /// Whether a call has a defined outcome. This model predicts no other.
    pub(crate) fn may_call(&self, name: Name) -> bool {
        self.needed_by(name).iter().all(|symbol| !self.spoiled.contains(&symbol.module))
    }

    fn add(&mut self, module: ModuleId, functions: &[Toy]) -> Effect {
        let symbols = || functions.iter().map(|&function| Symbol { module, function });
        let is_own = |name| functions.iter().any(|function| function.name == name);
        if self.belief == Some(LinksAtAdd)
            && let Some((name, user)) =
                symbols().filter_map(|it| self.unresolved(it)).find(|&(name, _)| !is_own(name))
        {
            return Effect::Missed(name, Some(user));
        }
        let clash = symbols().find_map(|symbol| self.rival(symbol));
        for symbol in symbols() {
            if clash.is_none() || (self.belief == Some(AddsTheRest) && self.rival(symbol).is_none())
            {
                self.symbols.insert(symbol.function.name, symbol);
                self.ever_defined.insert(symbol.function.name);
            }
        }
        clash.map_or(Effect::Added, Effect::Clashed)
    }

    fn rival(&self, new: Symbol) -> Option<Symbol> {
        let old = self.symbols.get(new.function.name).copied();
        match self.belief {
            Some(Redefines) => None,
            Some(ClashesOnceCompiled) => old.filter(|old| self.linked.contains(&old.module)),
            Some(NamesStayTaken) => self.ever_defined.contains(new.function.name).then_some(new),
            _ => old,
        }
    }

    fn call(&mut self, name: Name) -> Effect {
        let needed = self.needed_by(name);
        let modules = needed.iter().map(|symbol| symbol.module);
        if needed.is_empty() {
            Effect::Missed(name, None)
        } else if let Some((name, user)) = needed.iter().find_map(|&it| self.unresolved(it)) {
            self.spoiled.extend(modules);
            Effect::Missed(name, Some(user))
        } else {
            self.linked.extend(modules);
            Effect::Ran(self.chain(name).collect())
        }
    }

    fn remove(&mut self, module: ModuleId) -> Vec<Name> {
        let has_expression = self.within(module).any(|it| it.function.name == EXPRESSION);
        let goes = |symbol: &Symbol| match self.belief {
            Some(CompiledSurvives) => !self.linked.contains(&module),
            Some(RemovesTheExpression) => symbol.function.name == EXPRESSION || !has_expression,
            _ => true,
        };
        let gone: Vec<Name> = self.within(module).filter(goes).map(|it| it.function.name).collect();
        self.symbols.retain(|name, _| !gone.contains(name));
        let refers = |it: &&Symbol| it.function.callee.is_some_and(|callee| gone.contains(&callee));
        let dependents: Vec<_> = self.symbols.values().filter(refers).map(|it| it.module).collect();
        for dependent in dependents {
            if self.belief == Some(RemovesDependents) {
                self.remove(dependent);
            } else if self.linked.contains(&dependent) {
                self.spoiled.insert(dependent);
            }
        }
        gone
    }

    /// Every function that a lookup of `name` has to link: those that run, and then the rest.
    fn needed_by(&self, name: Name) -> Vec<Symbol> {
        let mut needed: Vec<Symbol> = self.chain(name).collect();
        let mut next = 0;
        while let Some(&symbol) = needed.get(next).filter(|_| self.belief != Some(LinksOneFunction))
        {
            for other in self.within(symbol.module).flat_map(|it| self.chain(it.function.name)) {
                if !needed.contains(&other) {
                    needed.push(other);
                }
            }
            next += 1;
        }
        needed
    }

    /// The functions that a call of `name` runs. No history has a recursion.
    fn chain(&self, name: Name) -> impl Iterator<Item = Symbol> {
        let callee = |caller: &Symbol| self.symbols.get(caller.function.callee?).copied();
        std::iter::successors(self.symbols.get(name).copied(), callee)
    }

    fn unresolved(&self, user: Symbol) -> Option<(Name, Symbol)> {
        Some((user.function.callee.filter(|callee| !self.symbols.contains_key(callee))?, user))
    }

    fn within(&self, module: ModuleId) -> impl Iterator<Item = Symbol> {
        self.symbols.values().copied().filter(move |symbol| symbol.module == module)
    }
}
