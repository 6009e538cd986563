//! A few wardens, and the threads that keep them busy.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError, RwLock};
use std::thread;

use contain::{Job, Outcome, Protections, Warden};
use support::Result;

/// Shared by the jobs of every pool, so that one job can have the machine to itself.
static MACHINE: RwLock<()> = RwLock::new(());

#[derive(Debug)]
pub struct Pool {
    size: usize,
    idle: Mutex<Vec<Warden>>,
    returned: Condvar,
}

impl Pool {
    pub fn start(course_exe: &Path, size: usize) -> Result<Self> {
        let wardens = (0..size).map(|_| Warden::start(course_exe)).collect::<Result<_>>()?;
        Ok(Self { size, idle: Mutex::new(wardens), returned: Condvar::new() })
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn protections(&self) -> Result<Protections> {
        self.with_warden(Warden::protections)
    }

    /// Runs `job` as soon as a warden is free.
    pub fn run(&self, job: &Job) -> Result<Outcome> {
        self.with_warden(|warden| {
            let _shared = MACHINE.read();
            warden.run(job)
        })
    }

    /// Runs `job` while this process runs no other.
    pub fn run_alone(&self, job: &Job) -> Result<Outcome> {
        self.with_warden(|warden| {
            let _exclusive = MACHINE.write();
            warden.run(job)
        })
    }

    fn with_warden<T>(&self, work: impl FnOnce(&mut Warden) -> T) -> T {
        let lock = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.returned.wait_while(lock(), |idle| idle.is_empty());
        let mut warden = waited.unwrap_or_else(PoisonError::into_inner).pop().expect("not empty");
        let result = work(&mut warden);
        lock().push(warden);
        self.returned.notify_one();
        result
    }
}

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

/// Waits for a thread, whose panic becomes ours.
pub fn join<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
