//! Plays a history on the real LLJIT.

use std::collections::BTreeMap;

use engines::Error;
use support::{Context, Result};

use super::history::{Action, History, Response, module_name};
use crate::toy;

#[derive(Debug)]
pub(crate) struct Observed {
    pub outcome: Response,
    /// The modules that the step compiled, sorted, because LLJIT's own order varies.
    pub compiled: Vec<String>,
}

/// What came of each step. The history must make no call through a stale address.
pub(crate) fn observe(history: &History) -> Result<Vec<Observed>> {
    let (mut jit, units) = toy::lljit()?;
    let mut trackers = BTreeMap::new();
    let perform = |&action| {
        let result = match action {
            Action::Add(id) => {
                let module = toy::runnable(&module_name(id), &history.modules[id])?;
                let tracker = trackers.entry(id).or_insert(jit.create_tracker(jit.main()));
                jit.add_tracked(tracker, module).map(|()| Response::Done)
            }
            Action::Call(name) => {
                jit.lookup(jit.main(), name).and_then(|it| it.call(&[])).map(Response::Returned)
            }
            Action::Remove(id) => {
                let tracker =
                    trackers.remove(&id).expect("a module is removed once, after its add");
                jit.remove(tracker).map(|()| Response::Done)
            }
        };
        let outcome = match result {
            Err(Error::Duplicate(_)) => Response::Duplicate,
            Err(Error::NotFound(_)) => Response::NotFound,
            other => other.or_machine("play the drill's history")?,
        };
        let mut compiled: Vec<String> = units.try_iter().map(|unit| unit.module).collect();
        compiled.sort();
        Ok(Observed { outcome, compiled })
    };
    history.actions.iter().map(perform).collect()
}
