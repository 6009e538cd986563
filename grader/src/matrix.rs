//! Runs cases, each in its own process, and decides how long to wait for them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use contain::{End, Isolation, Job, Limit, Outcome, Program};
use support::Result;

use crate::build::{LIBRARY, inputs, lend};
use crate::observation::Observation;
use crate::plan::Case;
use crate::pool::{self, Pool};
use crate::{Event, Lab, Observer};

/// What a case gets once those like it are known to hang. Most right runs need a tenth.
const HURRIED: Duration = Duration::from_millis(300);

/// What runs the cases.
#[derive(Debug, Clone, Copy)]
pub enum Subject<'a> {
    /// A built submission.
    Library(&'a Path),
    /// The user's own build of the lab's program, which may need anything on their machine.
    Executable(&'a Path),
}

pub struct Matrix<'a> {
    pub lab: &'a Lab,
    pub pool: &'a Pool,
    pub subject: Subject<'a>,
    pub observer: &'a Observer<'a>,
}

impl Matrix<'_> {
    pub fn run(&self, cases: &[&Case]) -> Result<Vec<Observation>> {
        let patience = Patience::default();
        let first_try = |case: &&Case| {
            let hurried = patience.is_lost(case);
            let outcome = if hurried { self.hurry(case)? } else { self.wait(case, &patience)? };
            patience.record(case, &outcome);
            (self.observer)(Event::Ran { of: cases.len() });
            Ok((hurried, outcome))
        };
        let tried: Result<Vec<_>> =
            pool::map(self.pool.size(), cases, first_try).into_iter().collect();
        let tried: Vec<_> = cases.iter().zip(tried?).collect();

        // If most cases of its kind ended after all, a hurried one is owed its full time.
        let settle = |(case, (hurried, outcome)): &(&&Case, (bool, Outcome))| {
            let is_owed = *hurried && timed_out(outcome) && !patience.is_lost(case);
            let again = is_owed.then(|| self.wait(case, &patience)).transpose()?;
            Ok(Observation::new(again.as_ref().unwrap_or(outcome), &self.lab.manifest.stderr))
        };
        pool::map(self.pool.size(), &tried, settle).into_iter().collect()
    }

    fn hurry(&self, case: &Case) -> Result<Outcome> {
        let mut job = self.job(case);
        job.limits.cpu = HURRIED.min(job.limits.cpu);
        // A little longer, so that a case that spins is not said to be waiting.
        job.limits.wall = (HURRIED + HURRIED / 5).min(job.limits.wall);
        self.pool.run(&job)
    }

    fn wait(&self, case: &Case, patience: &Patience) -> Result<Outcome> {
        let job = self.job(case);
        let outcome = self.pool.run(&job)?;
        if outcome.end != End::Exceeded(Limit::Wall) {
            return Ok(outcome);
        }
        // The wall clock also runs while a busy machine does other work.
        let mut waits_for_ever = lock(&patience.waits_for_ever);
        if *waits_for_ever {
            return Ok(outcome);
        }
        let alone = self.pool.run_alone(&job)?;
        *waits_for_ever = timed_out(&alone);
        Ok(alone)
    }

    fn job(&self, case: &Case) -> Job {
        let mut job = Job::new(Program::Course, self.lab.manifest.limits.into());
        job.stdin.clone_from(&case.stdin);
        job.inputs = inputs(&case.inputs);
        match self.subject {
            Subject::Library(library) => {
                job.inputs.push(lend(LIBRARY, library));
                job.args = self.lab.host_arguments();
                job.args.extend([format!("./{LIBRARY}"), case.program.clone()]);
            }
            Subject::Executable(path) => {
                job.program = Program::Executable(path.to_owned());
                job.isolation = Isolation::LimitsOnly;
                let text = |word: std::ffi::OsString| word.into_string().ok();
                let own = std::env::vars_os().filter_map(|(k, v)| Some((text(k)?, text(v)?)));
                job.env = own.filter(|(name, _)| name != "PWD").collect();
            }
        }
        job.args.extend_from_slice(&case.arguments);
        job
    }
}

/// Keeps a submission that hangs everywhere from costing every case its full limit.
///
/// Modes that share their first word share a tally, so that a lazy configuration that hangs does
/// not hurry the eager one.
#[derive(Default)]
struct Patience {
    tallies: Mutex<BTreeMap<String, Tally>>,
    /// Whether a case has timed out even with the machine to itself.
    waits_for_ever: Mutex<bool>,
}

#[derive(Default)]
struct Tally {
    timed_out: usize,
    ended: usize,
}

impl Patience {
    fn record(&self, case: &Case, outcome: &Outcome) {
        let mut tallies = lock(&self.tallies);
        let tally = tallies.entry(family(case).to_owned()).or_default();
        *if timed_out(outcome) { &mut tally.timed_out } else { &mut tally.ended } += 1;
    }

    fn is_lost(&self, case: &Case) -> bool {
        let tallies = lock(&self.tallies);
        tallies.get(family(case)).is_some_and(|tally| tally.timed_out > tally.ended)
    }
}

fn timed_out(outcome: &Outcome) -> bool {
    matches!(outcome.end, End::Exceeded(Limit::Cpu | Limit::Wall))
}

fn family(case: &Case) -> &str {
    case.mode.split(' ').next().unwrap_or_default()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
