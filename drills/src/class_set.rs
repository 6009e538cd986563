//! Poses many variants at once, on every core.

use std::collections::BTreeSet;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::mpsc;
use std::thread;

use support::{Problem, Result};

use crate::{Paper, Variant};

/// After this many repeats in a row, a level is taken to have no new questions.
const REPEAT_LIMIT: usize = 1000;

/// Gives `deliver` the first `count` different questions from `first`'s seed onward, in order,
/// unless it breaks off.
///
/// Each paper is passed to `reduce` as soon as it is posed, so only a few are ever in memory.
pub fn distinct<T: Send>(
    first: Variant,
    count: usize,
    reduce: impl Fn(Variant, Paper) -> Result<T> + Sync,
    mut deliver: impl FnMut(T) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let mut seen = BTreeSet::new();
    let mut next_seed = first.seed;
    let mut repeats = 0;
    while seen.len() < count {
        let (start, wanted) = (next_seed, count - seen.len());
        next_seed = start.wrapping_add(wanted as u64);
        let pose = |offset| {
            let variant = first.with_seed(start.wrapping_add(offset as u64));
            let paper = variant.paper()?;
            Ok((*paper.exercise.digest().as_bytes(), reduce(variant, paper)?))
        };
        let flow = in_parallel(wanted, pose, |(digest, item)| {
            if seen.insert(digest) {
                repeats = 0;
                return deliver(item);
            }
            repeats += 1;
            if repeats < REPEAT_LIMIT {
                Ok(Continue(()))
            } else {
                Err(exhausted(first, seen.len()))
            }
        })?;
        if flow.is_break() {
            break;
        }
    }
    Ok(())
}

fn exhausted(first: Variant, found: usize) -> Problem {
    let (name, level) = (first.drill.name, first.difficulty);
    Problem::input(format!("`{name}` has only about {found} different {level} questions"))
        .help("ask for fewer, or for a harder level")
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
