//! Remembers how each job went, so that a second check of a lab runs only what can have changed.
//!
//! A job holds all that its process is given, and nothing of points, expected values or wording.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use contain::{Content, End, Job, Limits, MachineFault, Outcome, Protections, Runner};
use cxx::Compiler;
use support::cache::{Cache, Key};
use support::{Context, Result};

/// What becomes of the outcomes that an earlier run left.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recall {
    Reuse,
    Renew,
}

#[derive(Debug)]
pub(crate) struct Memory {
    pub runner: Arc<dyn Runner>,
    pub cache: Cache,
    pub surroundings: Key,
    pub recall: Recall,
}

/// Of all that a job meets besides its own inputs. `exe` hosts it, under `protections`.
pub(crate) fn surroundings(compiler: &Compiler, exe: &Path, protections: Protections) -> Key {
    let maps = fs::read_to_string("/proc/self/maps").unwrap_or_default();
    let mapped = maps.lines().filter_map(|line| Some(&line[line.find('/')?..]));
    let mut loaded: Vec<_> = mapped.filter(|path| path.contains(".so")).map(Path::new).collect();
    loaded.sort();
    loaded.extend(compiler.active_sanitizers().map(cxx::sanitizer::Sanitizers::runtime));
    let start = compiler.key.clone().with(protections.to_string()).stamp(exe);
    loaded.into_iter().fold(start, Key::stamp)
}

impl Memory {
    fn recall_or(
        &self,
        manner: &str,
        job: &Job,
        run: impl FnOnce() -> Result<Outcome, MachineFault>,
    ) -> Result<Outcome, MachineFault> {
        // The builder keeps a compiler's products itself.
        if !job.outputs.is_empty() {
            return run();
        }
        let Self { cache, surroundings, recall, .. } = self;
        let key = key(surroundings.clone().with(manner), job);
        if *recall == Recall::Reuse
            && let Some(stored) = cache.text(&key)
            && let Ok(outcome) = serde_json::from_str(&stored)
        {
            return Ok(outcome);
        }
        let outcome = run()?;
        cache.forget(&key);
        let may_be_the_machines = self.affords(&job.limits).is_err()
            || outcome.end.is_timeout()
            || matches!(outcome.end, End::Signalled(signal) if signal.is_termination());
        if !may_be_the_machines {
            cache.put(&key, &serde_json::to_string(&outcome).or_machine("write JSON")?)?;
        }
        Ok(outcome)
    }
}

impl Runner for Memory {
    fn run(&self, job: &Job) -> Result<Outcome, MachineFault> {
        self.recall_or("among others", job, || self.runner.run(job))
    }

    fn run_alone(&self, job: &Job) -> Result<Outcome, MachineFault> {
        self.recall_or("alone", job, || self.runner.run_alone(job))
    }

    fn affords(&self, limits: &Limits) -> Result<(), MachineFault> {
        self.runner.affords(limits)
    }
}

fn key(start: Key, job: &Job) -> Key {
    let Job { program, args, env, stdin, inputs, outputs: _, readable, limits, isolation } = job;
    let key = start.with(format!("{:?}", (program, args, env, readable, limits, isolation)));
    inputs.iter().fold(key.with(stdin), |key, input| match &input.content {
        Content::Bytes(bytes) => key.with(&input.name).with(bytes),
        Content::File(path) => key.with(&input.name).stamp(path),
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;
    use std::time::Duration;

    use contain::{Limit, Program};

    use super::*;

    /// Its jobs end in these ways, the last first.
    #[derive(Debug)]
    struct Scripted(Mutex<Vec<End>>);

    impl Runner for Scripted {
        fn run(&self, _: &Job) -> Result<Outcome, MachineFault> {
            let (end, wall) = (self.0.lock().unwrap().pop().unwrap(), Duration::ZERO);
            let (stdout, stderr, report) = Default::default();
            Ok(Outcome { end, stdout, stderr, report, wall })
        }

        fn run_alone(&self, job: &Job) -> Result<Outcome, MachineFault> {
            self.run(job)
        }

        fn affords(&self, _: &Limits) -> Result<(), MachineFault> {
            Ok(())
        }
    }

    #[test]
    fn a_time_out_is_forgotten_and_what_follows_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path()).unwrap();
        let (stall, success) = (End::Exceeded(Limit::Wall), End::Exited(0));
        let runner = Arc::new(Scripted(vec![success, stall].into()));
        let memory = Memory { runner, cache, surroundings: Key::default(), recall: Recall::Reuse };
        let job = Job::new(Program::Course, crate::manifest::Limits::default().into());
        assert_eq!([(); 3].map(|()| memory.run(&job).unwrap().end), [stall, success, success]);
    }
}
