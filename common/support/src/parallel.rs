//! Threads for work that mostly waits, for a process or for a lock.
//!
//! Not a work-stealing pool: a thread that holds a cache entry's lock must never pick up other
//! work, which might want the same entry.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Applies `work` to each item, starting them in order on at most `threads` threads.
pub fn map<T: Sync, R: Send>(threads: usize, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> =
            (0..threads.min(items.len())).map(|_| scope.spawn(take_turns)).collect();
        workers.into_iter().flat_map(join).collect()
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Does two short pieces of work side by side, unless this is one of many threads already.
pub fn both<A: Send, B>(lesser: impl FnOnce() -> A + Send, greater: impl FnOnce() -> B) -> (A, B) {
    if thread::current().name() != Some("main") {
        return (lesser(), greater());
    }
    thread::scope(|scope| {
        let lesser = scope.spawn(lesser);
        let greater = greater();
        (join(lesser), greater)
    })
}

/// Waits for a thread, whose panic becomes ours.
pub fn join<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
