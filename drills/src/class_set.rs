//! Poses many variants at once, on every core.

use std::collections::BTreeSet;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::mpsc;
use std::thread;

use support::{Problem, Result, text};

use crate::{Paper, Series};

/// After this many repeats in a row, a series is taken to have no new questions.
const REPEAT_LIMIT: usize = 1000;

impl Series<'_> {
    /// Gives `deliver` the first `count` different papers from `seed` onward, in order, unless it
    /// breaks off.
    ///
    /// Each is passed to `reduce` as soon as it is posed, so only a few are ever in memory.
    pub fn distinct<T: Send>(
        &self,
        mut seed: u64,
        count: usize,
        reduce: impl Fn(u64, Paper) -> Result<T> + Sync,
        mut deliver: impl FnMut(T) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        if count > self.size {
            return Err(self.exhausted(self.size));
        }
        let (mut seen, mut repeats) = (BTreeSet::new(), 0);
        while seen.len() < count {
            let (start, wanted) = (seed, count - seen.len());
            seed = start.wrapping_add(wanted as u64);
            let pose = |offset| {
                let seed = start.wrapping_add(offset as u64);
                let paper = self.paper(seed)?;
                Ok((*paper.exercise.digest().as_bytes(), reduce(seed, paper)?))
            };
            let flow = in_parallel(wanted, pose, |(digest, item)| {
                if seen.insert(digest) {
                    repeats = 0;
                    return deliver(item);
                }
                repeats += 1;
                if repeats >= REPEAT_LIMIT.min(self.size.saturating_mul(20)) {
                    return Err(self.exhausted(seen.len()));
                }
                Ok(Continue(()))
            })?;
            if flow.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn exhausted(&self, found: usize) -> Problem {
        let (topic, papers) = (&self.cover.topic, text::count(found, "different paper"));
        Problem::input(format!("{topic} has only about {papers}"))
            .help("ask for fewer, or for a drill's harder level, or give a quiz more `values`")
    }
}

/// Gives `deliver` the results of `work(0)` to `work(count - 1)` in order, until one is an error
/// or it breaks off.
pub fn in_parallel<T: Send>(
    count: usize,
    work: impl Fn(usize) -> Result<T> + Sync,
    mut deliver: impl FnMut(T) -> Result<ControlFlow<()>>,
) -> Result<ControlFlow<()>> {
    const AHEAD: usize = 16;
    let workers = thread::available_parallelism().map_or(1, usize::from).min(count);
    thread::scope(|scope| {
        let start_worker = |first: usize| {
            let (sender, receiver) = mpsc::sync_channel(AHEAD);
            let work = &work;
            // Sending fails once the receiver has gone, which is how a worker learns to stop.
            scope.spawn(move || {
                (first..count).step_by(workers).all(|index| sender.send(work(index)).is_ok())
            });
            receiver
        };
        let receivers: Vec<_> = (0..workers).map(start_worker).collect();
        for result in receivers.iter().cycle().take(count).map_while(|from| from.recv().ok()) {
            if deliver(result?)?.is_break() {
                return Ok(Break(()));
            }
        }
        Ok(Continue(()))
    })
}
