//! Tells a student who is waiting of the first failure, and has the likeliest cases run first.
//!
//! That changes the order of the cases, and nothing else.

use std::collections::BTreeSet;
use std::sync::{Arc, Once};

use support::cache::{Cache, Key};

use super::diagnose;
use crate::case::{Attempt, Case};
use crate::plan::Plan;
use crate::{Event, Observer};

/// Watches one run of the cases.
pub(crate) struct Lookout<'a> {
    plan: &'a Plan<'a>,
    cache: &'a Cache,
    told: Once,
}

impl<'a> Lookout<'a> {
    /// With fewer cases, the whole report comes as soon.
    pub(crate) const FEWEST_CASES: usize = 20;

    pub(crate) fn new(plan: &'a Plan<'a>, cache: &'a Cache) -> Self {
        Self { plan, cache, told: Once::new() }
    }

    /// How soon each case should run, the least first: what failed last time, and then the first
    /// and the last of each test, which differ most. A long case would keep the others waiting.
    pub(crate) fn ranks(&self, cases: &[Arc<Case<'_>>]) -> Vec<u8> {
        let stored = self.cache.text(&self.key()).unwrap_or_default();
        let failed_last_time: BTreeSet<_> = stored.lines().collect();
        let least = cases.iter().map(|case| case.limits.wall).min();
        let mut ranks = Vec::new();
        for of_a_test in cases.chunk_by(|one, next| one.test.name == next.test.name) {
            for (at, case) in of_a_test.iter().enumerate() {
                let is_outer = at == 0 || at + 1 == of_a_test.len();
                ranks.push(match failed_last_time.contains(&*case.id) {
                    true => 0,
                    false if is_outer && Some(case.limits.wall) == least => 1,
                    false => 2,
                });
            }
        }
        ranks
    }

    pub(crate) fn see(&self, attempt: &Attempt<'_>, observer: &Observer<'_>) {
        // A time-out may be the machine's, and is tried again.
        if attempt.failed() && !attempt.seen.end.is_timeout() {
            self.told.call_once(|| {
                let (cause, _) = diagnose::name(self.plan.rubric.hints, attempt);
                observer(Event::FirstFailure { cause, case: attempt.case.id.clone() });
            });
        }
    }

    pub(crate) fn remember(&self, attempts: &[Attempt<'_>]) {
        let failed = attempts.iter().filter(|attempt| attempt.failed());
        let ids: String = failed.map(|attempt| format!("{}\n", attempt.case.id)).collect();
        self.cache.forget(&self.key());
        // Without it, the next run is only in another order.
        let _ = self.cache.put(&self.key(), &ids);
    }

    fn key(&self) -> Key {
        Key::default().with("failed last time").with(&self.plan.lab.manifest.id)
    }
}
