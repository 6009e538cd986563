//! Runs a submission's cases, so that each ends as it would alone on a quiet machine.
//!
//! Nothing here depends on the number of threads, or on which job ends first.

#[cfg(test)]
mod tests;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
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

type Outcomes = Result<Vec<Outcome>, MachineFault>;

pub struct Schedule<'a> {
    pub runner: &'a dyn Runner,
    pub threads: usize,
    /// Of each job, or empty. Lower ranks start sooner, which changes no job's limits.
    pub ranks: &'a [u8],
    /// Called with the place of each job that has had its full time.
    pub on_done: &'a (dyn Fn(usize, &Outcome) + Sync),
}

impl Schedule<'_> {
    /// The outcomes of `jobs`, in their order.
    pub fn run(&self, jobs: &[Job]) -> Outcomes {
        let (mut sample, mut rest) = split(jobs);
        for places in [&mut sample, &mut rest] {
            places.sort_by_key(|&at| self.ranks.get(at));
        }
        let order = [&sample[..], &rest].concat();
        let mut outcomes = self.run_unless_sample_hangs(jobs, &order, sample.len())?;
        if outcomes.len() < order.len() {
            let others: Vec<_> = rest.iter().map(|&at| &jobs[at]).collect();
            let glances = self.glance_at(&others)?;
            outcomes.extend(glances.map_or_else(|| self.run_in_full(jobs, &rest), Ok)?);
        }

        let mut placed: Vec<_> = order.into_iter().zip(outcomes).collect();
        placed.sort_by_key(|(at, _)| *at);
        let waited = |outcome: &Outcome| outcome.end == End::Exceeded(Limit::Wall);
        let few_waited = placed.iter().filter(|(_, outcome)| waited(outcome)).count() <= FEW;
        let confirm = |(at, outcome)| match few_waited && waited(&outcome) {
            true => self.run_again(&jobs[at]),
            false => Ok(outcome),
        };
        placed.into_iter().map(confirm).collect()
    }

    /// Runs the first `sampled` of `order`, and goes on as soon as one of those does not hang.
    fn run_unless_sample_hangs(&self, jobs: &[Job], order: &[usize], sampled: usize) -> Outcomes {
        let (hangs, goes_on) = (AtomicUsize::new(0), OnceLock::<bool>::new());
        let run = |at: &usize| {
            if !order[..sampled].contains(at) {
                return goes_on.wait().then(|| self.run_and_tell(jobs, *at));
            }
            let outcome = self.run_and_tell(jobs, *at);
            let has_hung = outcome.as_ref().is_ok_and(|it| it.end.is_timeout());
            if !has_hung || hangs.fetch_add(1, Ordering::Relaxed) + 1 == sampled {
                goes_on.get_or_init(|| !has_hung);
            }
            Some(outcome)
        };
        parallel::map(self.threads, order, run).into_iter().flatten().collect()
    }

    fn run_in_full(&self, jobs: &[Job], places: &[usize]) -> Outcomes {
        parallel::map(self.threads, places, |&at| self.run_and_tell(jobs, at)).into_iter().collect()
    }

    fn run_and_tell(&self, jobs: &[Job], at: usize) -> Result<Outcome, MachineFault> {
        self.run_one(&jobs[at]).inspect(|outcome| (self.on_done)(at, outcome))
    }

    /// What `jobs` do in a short time, if all of them hang. One that ends earns all their full time.
    fn glance_at(&self, jobs: &[&Job]) -> Result<Option<Vec<Outcome>>, MachineFault> {
        let least = |limit: fn(&Limits) -> Duration| {
            jobs.iter().map(|job| limit(&job.limits)).min().unwrap_or_default() / GLANCE
        };
        let (cpu, wall) = (least(|limits| limits.cpu), least(|limits| limits.wall));
        let glance = |job: &&Job| {
            let job = Job { limits: Limits { cpu, wall, ..job.limits }, ..(*job).clone() };
            self.run_one(&job)
        };
        let outcomes: Outcomes = parallel::map(self.threads, jobs, glance).into_iter().collect();
        Ok(Some(outcomes?).filter(|outcomes| outcomes.iter().all(|it| it.end.is_timeout())))
    }

    fn run_one(&self, job: &Job) -> Result<Outcome, MachineFault> {
        match self.runner.run(job) {
            Ok(Outcome { end: End::Signalled(signal), .. }) if signal.is_termination() => {
                self.run_again(job)
            }
            Err(_) => self.run_again(job),
            outcome => outcome,
        }
    }

    /// A job can send itself any signal but SIGKILL, so another that comes twice is its own.
    fn run_again(&self, job: &Job) -> Result<Outcome, MachineFault> {
        match self.runner.run_alone(job)? {
            Outcome { end: End::Signalled(Signal::KILL), .. } => {
                self.runner.affords(&job.limits).and(Err(MachineFault::Killed(Signal::KILL)))
            }
            outcome => Ok(outcome),
        }
    }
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
