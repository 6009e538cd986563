//! How ORC resolves a reference, and how students think that it does.

use itertools::Itertools;
use strum::EnumIter;

use super::layout::{Definition, DylibId, Layout, MAIN, Reached, Reference};
use crate::graph::reachable;
use crate::toy::{Binding, Name};

/// A wrong idea, the plainest first. Each changes one rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumIter)]
pub(crate) enum Belief {
    HiddenExported,
    HiddenInModule,
    HiddenBlocks,
    StrongAnywhere,
    FirstAdded,
    CreationOrder,
    LastWins,
    OwnLast,
    Ambiguous,
    Transitive,
    MainVisible,
    MainsOrder,
}

use Belief::*;

impl Layout {
    pub(crate) fn resolve(&self, reference: Reference) -> Option<Definition> {
        self.search(reference, None)
    }

    pub(crate) fn resolve_believing(&self, reference: Reference, belief: Belief) -> Reached {
        self.search(reference, Some(belief)).map(Definition::number)
    }

    /// What `dylib`'s symbol table holds for `symbol` once every module is added.
    pub(crate) fn entry(&self, dylib: DylibId, symbol: Name) -> Option<Definition> {
        let own = self.definitions_of(symbol).filter(|it| it.dylib == dylib);
        own.min_by_key(|it| it.function.binding == Binding::Weak)
    }

    fn search(&self, reference: Reference, belief: Option<Belief>) -> Option<Definition> {
        let Reference { dylib: home, symbol, .. } = reference;
        let entry = |dylib| match belief {
            Some(FirstAdded) => self.definitions_of(symbol).find(|it| it.dylib == dylib),
            _ => self.entry(dylib, symbol),
        };
        let visible = |it: &Definition| match (it.function.binding, belief) {
            (Binding::Strong | Binding::Weak, _) | (_, Some(HiddenExported)) => true,
            (Binding::Hidden, Some(HiddenInModule)) => false,
            (Binding::Hidden, _) => it.dylib == home,
        };
        let mut entries = self.dylibs_searched(home, belief).into_iter().filter_map(entry);
        if belief == Some(HiddenBlocks) {
            return entries.next().filter(visible);
        }
        let mut found = entries.filter(visible);
        match belief {
            Some(LastWins) => found.next_back(),
            Some(Ambiguous) => found.exactly_one().ok(),
            Some(StrongAnywhere) => found.min_by_key(|it| it.function.binding == Binding::Weak),
            _ => found.next(),
        }
    }

    fn dylibs_searched(&self, home: DylibId, belief: Option<Belief>) -> Vec<DylibId> {
        let mut order = self.link_order(home).to_vec();
        match belief {
            Some(CreationOrder) => order = (0..self.dylibs.len()).collect(),
            Some(MainsOrder) => order = self.link_order(MAIN).to_vec(),
            Some(OwnLast) => order.rotate_left(1),
            Some(MainVisible) => order.push(MAIN),
            Some(Transitive) => order = reachable([home], |it| self.link_order(it).to_vec()),
            _ => {}
        }
        order
    }
}
