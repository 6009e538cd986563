//! Runs a submission's cases, so that each ends as it would alone on a quiet machine.
//!
//! Nothing here depends on the number of threads, or on which job ends first.

#[cfg(test)]
mod tests;

use std::time::Duration;

use contain::{End, Job, Limit, Limits, MachineFault, Outcome, Runner, Signal};
use support::parallel;

/// The cases that run first may take this long between them.
const SAMPLE_TIME: Duration = Duration::from_secs(24);
const SMALLEST_SAMPLE: usize = 4;

/// The share of its limits that a case gets to show that a submission does anything but hang.
const GLANCE: u32 = 12;

/// So few time-outs may be a stall of the machine's, and are cheap to try again.
const FEW: usize = 2;

pub(crate) struct Schedule<'a, T> {
    pub runner: &'a dyn Runner,
    pub threads: usize,
    pub jobs: &'a [Job],
    /// Of each job, or empty. Lower ranks start sooner, which changes no job's limits.
    pub ranks: &'a [u8],
    /// Makes sense of the outcome of the job at a place. If it cannot, the job is tried again.
    pub read: &'a (dyn Fn(usize, Outcome) -> Result<T, MachineFault> + Sync),
    /// Called for each job that has had its full time.
    pub on_done: &'a (dyn Fn(&T) + Sync),
}

struct Finished<T> {
    at: usize,
    end: End,
    reading: T,
}

impl<T: Send> Schedule<'_, T> {
    /// What was read of each job, in their order.
    pub(crate) fn run(&self) -> Result<Vec<T>, MachineFault> {
        let (mut sample, mut rest) = split(self.jobs);
        for places in [&mut sample, &mut rest] {
            places.sort_by_key(|&at| self.ranks.get(at));
        }
        let mut finished = self.run_in_full(&sample)?;
        let glances = if all_hang(&finished) { self.glance_at(&rest) } else { None };
        finished.extend(glances.map_or_else(|| self.run_in_full(&rest), Ok)?);
        finished.sort_by_key(|it| it.at);

        let has_waited = |it: &&mut Finished<T>| it.end == End::Exceeded(Limit::Wall);
        let waited: Vec<_> = finished.iter_mut().filter(has_waited).collect();
        if waited.len() <= FEW {
            for first_try in waited {
                *first_try = self.run_alone(first_try.at, &self.jobs[first_try.at])?;
            }
        }
        Ok(finished.into_iter().map(|it| it.reading).collect())
    }

    fn run_in_full(&self, places: &[usize]) -> Result<Vec<Finished<T>>, MachineFault> {
        let run = |&at: &usize| {
            self.run_one(at, &self.jobs[at]).inspect(|finished| (self.on_done)(&finished.reading))
        };
        parallel::map(self.threads, places, run).into_iter().collect()
    }

    /// What the jobs do in a short time, if all of them hang. One that ends earns all their full time.
    fn glance_at(&self, places: &[usize]) -> Option<Vec<Finished<T>>> {
        let limits = || places.iter().map(|&at| self.jobs[at].limits);
        let cpu = limits().map(|it| it.cpu).min()? / GLANCE;
        let wall = limits().map(|it| it.wall).min()? / GLANCE;
        let glance = |&at: &usize| {
            let job = self.jobs[at].clone();
            self.run_one(at, &Job { limits: Limits { cpu, wall, ..job.limits }, ..job }).ok()
        };
        let glances = parallel::map(self.threads, places, glance).into_iter();
        glances.collect::<Option<Vec<_>>>().filter(|glances| all_hang(glances))
    }

    fn run_one(&self, at: usize, job: &Job) -> Result<Finished<T>, MachineFault> {
        match self.runner.run(job).and_then(|outcome| self.finish(at, outcome)) {
            Ok(Finished { end: End::Signalled(signal), .. }) if signal.is_termination() => {
                self.run_alone(at, job)
            }
            Err(_) => self.run_alone(at, job),
            finished => finished,
        }
    }

    /// A job can send itself any signal but SIGKILL, so another that comes twice is its own.
    fn run_alone(&self, at: usize, job: &Job) -> Result<Finished<T>, MachineFault> {
        let outcome = self.runner.run_alone(job)?;
        if outcome.end == End::Signalled(Signal::KILL) {
            self.runner.affords(&job.limits)?;
            return Err(MachineFault::Killed(Signal::KILL));
        }
        self.finish(at, outcome)
    }

    fn finish(&self, at: usize, outcome: Outcome) -> Result<Finished<T>, MachineFault> {
        Ok(Finished { at, end: outcome.end, reading: (self.read)(at, outcome)? })
    }
}

fn all_hang<T>(finished: &[Finished<T>]) -> bool {
    finished.iter().all(|it| it.end.is_timeout())
}

/// The places of a sample, spread evenly over the jobs that have least time, and of the rest.
fn split(jobs: &[Job]) -> (Vec<usize>, Vec<usize>) {
    let least = jobs.iter().map(|job| job.limits.wall).min().unwrap_or_default();
    let size = ((SAMPLE_TIME.as_millis() / least.as_millis().max(1)) as usize).max(SMALLEST_SAMPLE);
    // Glancing at a few more would save too little.
    if jobs.len() <= 2 * size {
        return ((0..jobs.len()).collect(), Vec::new());
    }
    let short: Vec<_> = (0..jobs.len()).filter(|&at| jobs[at].limits.wall == least).collect();
    let is_sampled =
        |at: &usize| (0..size).any(|n| short[n * (short.len() - 1) / (size - 1)] == *at);
    let (sample, mut rest): (_, Vec<_>) = (0..jobs.len()).partition(is_sampled);
    // The longest first, so that no thread is left with one at the end.
    rest.sort_by_key(|&at| std::cmp::Reverse(jobs[at].limits.wall));
    (sample, rest)
}
