//! Tells what lies at each address that a worker reported.

use std::collections::BTreeMap;

use super::protocol::Message;
use crate::Event;
use crate::event::name_as_written;
use crate::place::{Address, Holder, Link, Place};
use crate::shim::{Binding, Detail};

pub(crate) struct Places(BTreeMap<u64, Holder>);

impl Places {
    /// Takes all the messages, since a unit may be bound to one that is placed after it.
    pub(crate) fn of(messages: &[Message]) -> Self {
        let mut holders = BTreeMap::from([(0, Holder::Nothing)]);
        let mut modules = Vec::new();
        for message in messages {
            match message {
                Message::Event { event: Event::Compiled(unit), .. } => modules.push(&*unit.module),
                Message::Detail(Detail::Stub { address, .. }) => {
                    holders.insert(*address, Holder::Stub);
                }
                Message::Detail(Detail::Placed { unit, addresses }) => {
                    let module = modules.get(*unit).copied().unwrap_or_default().to_owned();
                    let holder = Holder::Definition { module, unit: *unit };
                    holders.extend(addresses.iter().map(|address| (*address, holder.clone())));
                }
                _ => {}
            }
        }
        Self(holders)
    }

    pub(crate) fn link(&self, (symbol, address, library): Binding) -> Link {
        let otherwise = library.map_or(Holder::Platform, |library| Holder::Library { library });
        Link { symbol: name_as_written(&symbol).into(), target: self.at(address, otherwise) }
    }

    pub(crate) fn stub_target(&self, address: u64) -> Place {
        self.at(address, Holder::Trampoline)
    }

    fn at(&self, address: u64, otherwise: Holder) -> Place {
        Place {
            address: Address(address),
            holder: self.0.get(&address).cloned().unwrap_or(otherwise),
        }
    }
}
