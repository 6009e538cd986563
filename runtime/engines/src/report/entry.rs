//! A run's events, with what a closer look saw in its place among them.

use serde::Serialize;

use crate::Event;
use crate::insight::{Insight, Stub, UnitView};
use crate::isolated::Execution;

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Entry<'r> {
    Stub(&'r Stub),
    #[serde(untagged)]
    Event {
        #[serde(flatten)]
        event: &'r Event,
        /// For a compile.
        #[serde(flatten)]
        view: Option<&'r UnitView>,
    },
}

pub fn entries<'r>(execution: &'r Execution, insight: &'r Insight) -> Vec<Entry<'r>> {
    let (mut stubs, mut views) = (insight.stubs.iter().peekable(), insight.units.iter());
    let mut entries = Vec::new();
    for (at, event) in execution.events.iter().enumerate() {
        while let Some((_, stub)) = stubs.next_if(|(before, _)| *before <= at) {
            entries.push(Entry::Stub(stub));
        }
        let view = matches!(event, Event::Compiled(_)).then(|| views.next()).flatten();
        entries.push(Entry::Event { event, view });
    }
    entries.extend(stubs.map(|(_, stub)| Entry::Stub(stub)));
    entries
}
