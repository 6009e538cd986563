//! JITDylibs, what they define, and the references to be resolved.

use itertools::Itertools;

use crate::Listing;
use crate::toy::{Name, Toy};

pub(crate) type DylibId = usize;

/// LLJIT's own dylib.
pub(crate) const MAIN: DylibId = 0;

#[derive(Debug, Clone)]
pub(crate) struct Layout {
    pub dylibs: Vec<Dylib>,
    /// In the order in which they are added.
    pub definitions: Vec<Definition>,
    pub references: Vec<Reference>,
}

#[derive(Debug, Clone)]
pub(crate) struct Dylib {
    pub name: Name,
    /// Starts with the dylib itself.
    pub link_order: Vec<DylibId>,
}

/// A function that returns a number of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Definition {
    pub dylib: DylibId,
    pub function: Toy,
}

/// A function that returns whatever its call of `symbol` does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Reference {
    pub dylib: DylibId,
    pub caller: Name,
    pub symbol: Name,
}

/// The number of the definition that a reference reaches, or `None` if linking fails.
pub(crate) type Reached = Option<i64>;

impl Definition {
    pub(crate) fn number(self) -> i64 {
        self.function.constant
    }
}

impl Reference {
    pub(crate) fn function(self) -> Toy {
        Toy::calling(self.caller, self.symbol, 0)
    }
}

impl Layout {
    pub(crate) fn name(&self, dylib: DylibId) -> Name {
        self.dylibs[dylib].name
    }

    pub(crate) fn link_order(&self, dylib: DylibId) -> &[DylibId] {
        &self.dylibs[dylib].link_order
    }

    pub(crate) fn spell_link_order(&self, dylib: DylibId) -> String {
        self.link_order(dylib).iter().map(|&next| self.name(next)).join(", ")
    }

    pub(crate) fn definitions_of(&self, symbol: Name) -> impl Iterator<Item = Definition> {
        self.definitions.iter().copied().filter(move |it| it.function.name == symbol)
    }

    /// Each has a module to itself, so that one failure to link spoils nothing else.
    pub(crate) fn functions(&self, dylib: DylibId) -> impl Iterator<Item = Toy> {
        let definitions = self.definitions.iter().filter(move |it| it.dylib == dylib);
        let references = self.references.iter().filter(move |it| it.dylib == dylib);
        definitions.map(|it| it.function).chain(references.map(|it| it.function()))
    }

    pub(crate) fn module_name(&self, dylib: DylibId, function: Toy) -> String {
        match function.callee {
            Some(_) => format!("{}-{}", self.name(dylib), function.name),
            None => format!("{}-{}-{}", self.name(dylib), function.name, function.constant),
        }
    }

    pub(crate) fn listing(&self, dylib: DylibId) -> Listing {
        Listing {
            title: self.name(dylib).into(),
            note: format!("link order: {}", self.spell_link_order(dylib)),
            lines: self.functions(dylib).map(|function| function.to_string()).collect(),
        }
    }
}
