//! Remembers how each job went, so that a second check of a lab runs only what can have changed.
//!
//! A job holds all that its process is given, and nothing of points, expected values or wording.

use std::fs;
use std::sync::Arc;

use contain::{Content, End, Job, Limits, MachineFault, Outcome, Runner};
use support::cache::{Cache, Key};
use support::{Context, Result};

use crate::Grader;

/// What becomes of the outcomes that an earlier run left.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recall {
    Reuse,
    Renew,
}

#[derive(Debug, Clone)]
pub(crate) struct Memory {
    cache: Cache,
    /// Of all that a job meets besides its own inputs.
    surroundings: Key,
    recall: Recall,
}

#[derive(Debug)]
struct Remembering {
    memory: Memory,
    runner: Arc<dyn Runner>,
}

impl Grader<'_> {
    /// For the lab's own specimens. A student's verdict is never remembered.
    pub fn remembering(mut self, recall: Recall) -> Result<Self> {
        let compiler = self.builder.compiler();
        let maps = fs::read_to_string("/proc/self/maps").unwrap_or_default();
        let mut loaded: Vec<_> =
            maps.lines().filter_map(|line| Some(line[line.find('/')?..].as_ref())).collect();
        loaded.retain(|path: &&std::path::Path| path.to_string_lossy().contains(".so"));
        loaded.sort();
        loaded.extend(compiler.active_sanitizers().map(cxx::sanitizer::Sanitizers::runtime));
        let surroundings = compiler.key.clone().with(self.protections()?.to_string());
        let surroundings =
            loaded.into_iter().fold(surroundings.stamp(&self.settings.exe), Key::stamp);
        self.memory = Some(Memory { cache: self.cache.clone(), surroundings, recall });
        self.builder.runner = self.runner(self.pool.clone());
        Ok(self)
    }

    pub(crate) fn runner(&self, runner: Arc<dyn Runner>) -> Arc<dyn Runner> {
        match self.memory.clone() {
            Some(memory) => Arc::new(Remembering { memory, runner }),
            None => runner,
        }
    }
}

impl Remembering {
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
        let Memory { cache, surroundings, recall } = &self.memory;
        let key = key(surroundings.clone().with(manner), job);
        if *recall == Recall::Reuse
            && let Some(stored) = cache.get(&key).and_then(|path| fs::read(path).ok())
            && let Ok(outcome) = serde_json::from_slice(&stored)
        {
            return Ok(outcome);
        }
        let outcome = run()?;
        cache.forget(&key);
        let may_be_the_machines = self.affords(&job.limits).is_err()
            || matches!(outcome.end, End::Signalled(signal) if signal.is_termination());
        if !may_be_the_machines {
            cache.put(&key, &serde_json::to_string(&outcome).or_machine("write JSON")?)?;
        }
        Ok(outcome)
    }
}

impl Runner for Remembering {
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
