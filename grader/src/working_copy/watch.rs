//! Waits for a student to save.

use std::path::Path;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};
use support::{Context, Result};

/// An editor saves in several steps.
const SETTLE: Duration = Duration::from_millis(80);

#[derive(Debug)]
pub struct Watcher {
    changes: Receiver<()>,
    _watching: RecommendedWatcher,
}

impl Watcher {
    pub fn start(folder: &Path) -> Result<Self> {
        let (sender, changes) = channel();
        let on_event = move |event: notify::Result<notify::Event>| {
            if event.is_ok_and(|event| !event.kind.is_access()) {
                // Fails only once nobody is waiting.
                let _ = sender.send(());
            }
        };
        let action = format!("watch {}", folder.display());
        let mut watching = notify::recommended_watcher(on_event).or_machine(&action)?;
        watching.watch(folder, RecursiveMode::Recursive).or_machine(&action)?;
        Ok(Self { changes, _watching: watching })
    }

    /// Returns once something below the folder has changed since the last call.
    pub fn wait(&self) -> Result<()> {
        self.changes.recv().or_machine("watch for changes")?;
        while self.changes.recv_timeout(SETTLE).is_ok() {}
        Ok(())
    }
}
