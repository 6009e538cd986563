//! A few wardens, for any number of threads to share.

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, PoisonError, RwLock};

use support::Result;

use crate::supervise::most_wall;
use crate::{End, Job, Limit, Limits, MachineFault, Outcome, Protections, Shortage, Warden};

/// Shared by the jobs of every pool, so that one job can have the machine to itself.
static MACHINE: RwLock<()> = RwLock::new(());

/// Whatever runs jobs. Code that meets processes only through this is tested without any.
pub trait Runner: Debug + Send + Sync {
    fn run(&self, job: &Job) -> Result<Outcome, MachineFault>;

    /// Runs `job` while no other runs, for a second try.
    fn run_alone(&self, job: &Job) -> Result<Outcome, MachineFault>;

    /// Runs `job`, and once more alone unless the first outcome `is_final`.
    fn run_or_retry(
        &self,
        job: &Job,
        is_final: &dyn Fn(&Outcome) -> bool,
    ) -> Result<Outcome, MachineFault> {
        match self.run(job) {
            Ok(outcome) if is_final(&outcome) => Ok(outcome),
            _ => self.run_alone(job),
        }
    }

    /// Fails if the machine cannot give a job all that `limits` allow it.
    fn affords(&self, limits: &Limits) -> Result<(), MachineFault>;
}

#[derive(Debug)]
pub struct Pool {
    course_exe: PathBuf,
    env: Vec<(String, String)>,
    /// `None` takes the place of a warden that failed, until a job needs a new one.
    idle: Mutex<Vec<Option<Warden>>>,
    returned: Condvar,
}

impl Pool {
    /// The wardens start with `env`, which their jobs do not see.
    pub fn start(course_exe: &Path, size: usize, env: Vec<(String, String)>) -> Result<Self> {
        let wardens = (0..size).map(|_| Warden::start_with(course_exe, &env).map(Some));
        let idle = Mutex::new(wardens.collect::<Result<_>>()?);
        Ok(Self { course_exe: course_exe.into(), env, idle, returned: Condvar::new() })
    }

    pub fn protections(&self) -> Result<Protections> {
        let ask = || self.with_warden(Warden::protections);
        ask().or_else(|_| ask())
    }

    fn run_holding<Turn>(
        &self,
        job: &Job,
        take_turn: impl FnOnce() -> Turn,
    ) -> Result<Outcome, MachineFault> {
        let outcome = self.with_warden(|warden| {
            let _turn = take_turn();
            warden.run(job)
        })?;
        let was_starved = outcome.wall > most_wall(job.limits.wall);
        match outcome.end {
            End::Exceeded(Limit::Wall) if was_starved => Err(MachineFault::Overloaded),
            _ => Ok(outcome),
        }
    }

    fn with_warden<T>(&self, work: impl FnOnce(&mut Warden) -> Result<T>) -> Result<T> {
        let lock = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.returned.wait_while(lock(), |idle| idle.is_empty());
        let mut place = waited.unwrap_or_else(PoisonError::into_inner).pop().flatten();
        let result = self.staff(&mut place).and_then(work);
        if result.is_err() {
            place = None;
        }
        lock().push(place);
        self.returned.notify_one();
        result
    }

    /// The warden at `place`, who is a new one if need be.
    fn staff<'a>(&self, place: &'a mut Option<Warden>) -> Result<&'a mut Warden> {
        place.take_if(Warden::is_spent);
        match place {
            Some(warden) => Ok(warden),
            None => Ok(place.insert(Warden::start_with(&self.course_exe, &self.env)?)),
        }
    }
}

impl Runner for Pool {
    fn run(&self, job: &Job) -> Result<Outcome, MachineFault> {
        self.run_holding(job, || MACHINE.read())
    }

    fn run_alone(&self, job: &Job) -> Result<Outcome, MachineFault> {
        self.run_holding(job, || MACHINE.write())
    }

    fn affords(&self, limits: &Limits) -> Result<(), MachineFault> {
        Shortage::under(limits).map_or(Ok(()), |shortage| Err(MachineFault::Short(shortage)))
    }
}
