//! Tells a student who is waiting of the first failure, and has the likeliest cases run first.
//!
//! That changes the order of the cases, and nothing else.

use std::fs;
use std::sync::Once;

use support::cache::Key;
use support::style::{ERROR, FAINT};
use support::text::printable;

use crate::judge::Attempt;
use crate::lab::manifest::Test;
use crate::plan::Case;
use crate::{Grader, diagnose};

/// With fewer cases, the whole report comes as soon.
pub(crate) const FEWEST_CASES: usize = 20;

/// Watches one run of the cases.
pub(crate) struct Lookout<'a> {
    grader: &'a Grader<'a>,
    failed_last_time: String,
    tell: &'a (dyn Fn(String) + Sync),
    told: Once,
}

impl<'a> Lookout<'a> {
    pub fn new(grader: &'a Grader<'a>, tell: &'a (dyn Fn(String) + Sync)) -> Self {
        let stored = grader.cache.get(&key(grader)).and_then(|path| fs::read_to_string(path).ok());
        Self { grader, failed_last_time: stored.unwrap_or_default(), tell, told: Once::new() }
    }

    /// How soon each case should run, the least first: what failed last time, and then the first
    /// and the last of each test, which differ most. A long case would keep the others waiting.
    pub fn ranks(&self, cases: &[(&Test, &Case)]) -> Vec<u8> {
        let least = cases.iter().map(|(_, case)| case.limits.wall).min();
        let of_a_test = cases.chunk_by(|(one, _), (next, _)| one.name == next.name);
        let ranks = of_a_test.flat_map(|cases| {
            cases.iter().enumerate().map(move |(at, (_, case))| {
                let is_outer = at == 0 || at + 1 == cases.len();
                match self.failed_last_time.lines().any(|id| id == case.id) {
                    true => 0,
                    false if is_outer && Some(case.limits.wall) == least => 1,
                    false => 2,
                }
            })
        });
        ranks.collect()
    }

    pub fn is_waiting(&self) -> bool {
        !self.told.is_completed()
    }

    pub fn see(&self, attempt: &Attempt<'_>) {
        // A time-out may be the machine's, and is tried again.
        if attempt.failed() && !attempt.seen.end.is_timeout() {
            let (label, _) = diagnose::name(self.grader.lab, attempt);
            let (label, id) = (printable(&label), printable(&attempt.case.id));
            let line = format!("{ERROR}first failure:{ERROR:#} {label} {FAINT}({id}){FAINT:#}");
            self.told.call_once(|| (self.tell)(line));
        }
    }

    pub fn remember(&self, attempts: &[Attempt<'_>]) {
        let failed = attempts.iter().filter(|attempt| attempt.failed());
        let ids: String = failed.map(|attempt| format!("{}\n", attempt.case.id)).collect();
        let (cache, key) = (&self.grader.cache, key(self.grader));
        cache.forget(&key);
        // Without it, the next run is only in another order.
        let _ = cache.put(&key, &ids);
    }
}

fn key(grader: &Grader<'_>) -> Key {
    Key::default().with("failed last time").with(&grader.lab.manifest.id)
}
