//! Says why a reference reaches one definition and no other.

use super::layout::{Definition, DylibId, Layout, Reference};
use super::rules::Belief;
use crate::toy::Binding;
use crate::{Answer, Misconception};

impl Layout {
    /// The search, dylib by dylib.
    pub(crate) fn narrate(&self, reference: Reference) -> String {
        let (reached, symbol) = (self.resolve(reference), reference.symbol);
        let mut sentences = vec![self.state_link_order(reference.dylib)];
        for &dylib in self.link_order(reference.dylib) {
            let name = self.name(dylib);
            let Some(found) = reached.filter(|found| found.dylib == dylib) else {
                sentences.push(match self.entry(dylib, symbol) {
                    Some(_) => format!("`{name}` hides its `{symbol}` from other dylibs."),
                    None => format!("`{name}` has no `{symbol}`."),
                });
                continue;
            };
            let rivals = self.definitions_of(symbol).filter(|it| it.dylib == dylib).count() - 1;
            let remark = match found.function.binding {
                Binding::Strong if rivals > 0 => ", and there the strong one replaced the weak one",
                Binding::Strong => "",
                Binding::Weak => ", and a weak definition ends the search as any other does",
                Binding::Hidden => ", which is hidden only from other dylibs",
            };
            sentences.push(format!("`{name}` defines `{symbol}`{remark}."));
            break;
        }
        sentences.join(" ")
    }

    /// Why `reference` does not reach `definition`. Empty if it does.
    pub(crate) fn rule_out(&self, reference: Reference, definition: Definition) -> String {
        let (home, there) = (self.name(reference.dylib), self.name(definition.dylib));
        let place = |dylib| self.link_order(reference.dylib).iter().position(|&it| it == dylib);
        let why = match self.resolve(reference) {
            Some(reached) if reached == definition => return String::new(),
            _ if place(definition.dylib).is_none() => {
                format!("`{there}` is not in the link order of `{home}`")
            }
            Some(reached) if reached.dylib == definition.dylib => {
                "it is weak, and that dylib has a strong one too".into()
            }
            Some(reached) if place(reached.dylib) < place(definition.dylib) => {
                "the search ends before it gets there".into()
            }
            _ => format!("it is hidden, so code in `{home}` cannot see it"),
        };
        format!("That is the `{}` of `{there}`, but {why}.", reference.symbol)
    }

    pub(crate) fn hints(&self, reference: Reference) -> Vec<String> {
        let mut hints = vec![
            "A reference is searched for in the link order of its own dylib, and nowhere else."
                .into(),
            self.state_link_order(reference.dylib)
                + &format!(" Which is the first of those with a `{}`?", reference.symbol),
        ];
        if self.definitions_of(reference.symbol).any(|it| it.function.binding != Binding::Strong) {
            hints.push(
                "`hidden` matters only between dylibs, and `weak` only within one dylib.".into(),
            );
        }
        hints
    }

    fn state_link_order(&self, dylib: DylibId) -> String {
        format!("The link order of `{}` is {}.", self.name(dylib), self.spell_link_order(dylib))
    }
}

impl Belief {
    pub(crate) fn misconception(self, answer: Answer) -> Misconception {
        let (id, idea, truth) = match self {
            Self::CreationOrder => (
                "creation-order",
                "every dylib is searched, in the order in which they are listed",
                "Only the link order of the referring dylib is searched, from left to right.",
            ),
            Self::LastWins => (
                "last-wins",
                "a later dylib in the link order overrides an earlier one",
                "The search stops at the first dylib that offers the name.",
            ),
            Self::OwnLast => (
                "own-dylib-last",
                "the dylibs that are linked against come before a dylib's own definitions",
                "A dylib is the first in its own link order.",
            ),
            Self::Ambiguous => (
                "ambiguous",
                "a name that two dylibs of the link order define is an error",
                "Definitions clash only within one dylib. Between dylibs the first one wins.",
            ),
            Self::Transitive => (
                "transitive",
                "a dylib also sees what the dylibs in its link order link against",
                "A link order is not transitive: each dylib in it offers only its own definitions.",
            ),
            Self::MainVisible => (
                "main-is-visible",
                "every dylib can fall back on `main`",
                "`main` is searched only where a link order names it.",
            ),
            Self::MainsOrder => (
                "mains-order",
                "every reference follows the link order of `main`",
                "Algorithm 10.8.5 reads that way because it has one dylib. Each dylib's code \
                 follows that dylib's link order (Proposition 10.8.9).",
            ),
            Self::HiddenExported => (
                "hidden-is-exported",
                "another dylib can reach a hidden symbol",
                "Other dylibs see only what a dylib exports, and a hidden symbol is not exported.",
            ),
            Self::HiddenInModule => (
                "hidden-is-internal",
                "a hidden symbol is private to its module",
                "That is `internal`. Every module of the same dylib sees a hidden symbol.",
            ),
            Self::HiddenBlocks => (
                "hidden-blocks",
                "a hidden symbol in another dylib ends the search with an error",
                "The search passes over it and goes on to the next dylib.",
            ),
            Self::StrongAnywhere => (
                "strong-beats-weak",
                "a strong definition in a later dylib beats a weak one in an earlier dylib",
                "Strong beats weak only within one dylib. Between dylibs the first one wins.",
            ),
            Self::FirstAdded => (
                "first-added",
                "a dylib keeps the first definition that it is given, even a weak one",
                "A strong definition replaces a weak one that nothing has looked up yet.",
            ),
        };
        Misconception { id: id.into(), idea: idea.into(), truth: truth.into(), answer }
    }
}
