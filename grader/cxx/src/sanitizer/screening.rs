//! Runs each case on the quick heap first, and on AddressSanitizer's own if it dies there.
//!
//! So every crash and every report is the sanitizer's, and a case that lives costs half as much.

use std::fs::File;
use std::path::Path;

use contain::{End, Job, Limit, Limits, MachineFault, Outcome, Pool, Program, Runner};
use support::Result;

use super::{Detail, Sanitizers};

/// Checks.cpp starts the quick heap in a job that has this.
const SWITCH: &str = "COURSE_QUICK_HEAP";

#[derive(Debug)]
pub struct Screening {
    pool: Pool,
    /// Each warden loads it from this descriptor.
    quick_heap: Option<File>,
}

impl Screening {
    /// Wardens whose forks can load a library that was built for `sanitizers`.
    pub fn start(course_exe: &Path, size: usize, sanitizers: Option<&Sanitizers>) -> Result<Self> {
        let quick_heap = sanitizers.and_then(|_| quick_heap());
        let mut environment =
            sanitizers.map(|it| it.environment(Detail::Quick, None)).unwrap_or_default();
        for (name, value) in &mut environment {
            match (name.as_str(), &quick_heap) {
                ("LD_PRELOAD", Some(file)) => {
                    let number = std::os::fd::AsRawFd::as_raw_fd(file);
                    *value = format!("/proc/self/fd/{number} {value}");
                }
                ("ASAN_OPTIONS", Some(_)) => *value += ":verify_asan_link_order=0",
                _ => {}
            }
        }
        Ok(Self { pool: Pool::start(course_exe, size, environment)?, quick_heap })
    }

    pub fn protections(&self) -> Result<contain::Protections> {
        self.pool.protections()
    }

    fn screen(
        &self,
        job: &Job,
        run: impl Fn(&Job) -> Result<Outcome, MachineFault>,
    ) -> Result<Outcome, MachineFault> {
        if self.quick_heap.is_none() || job.program != Program::Course {
            return run(job);
        }
        let mut quick = job.clone();
        quick.env.push((SWITCH.into(), "1".into()));
        let outcome = run(&quick)?;
        match outcome.end {
            End::Signalled(signal) if signal.is_termination() => Ok(outcome),
            End::Signalled(_) | End::Exceeded(Limit::Memory) => run(job),
            End::Exited(_) | End::Exceeded(_) => Ok(outcome),
        }
    }
}

impl Runner for Screening {
    fn run(&self, job: &Job) -> Result<Outcome, MachineFault> {
        self.screen(job, |job| self.pool.run(job))
    }

    fn run_alone(&self, job: &Job) -> Result<Outcome, MachineFault> {
        self.screen(job, |job| self.pool.run_alone(job))
    }

    fn affords(&self, limits: &Limits) -> Result<(), MachineFault> {
        self.pool.affords(limits)
    }
}

/// In memory, since LD_PRELOAD cannot name a path with a space. Without it, cases are only slower.
#[cfg(target_os = "linux")]
fn quick_heap() -> Option<File> {
    use std::io::Write;
    let inherited = rustix::fs::memfd_create("quick-heap", rustix::fs::MemfdFlags::empty());
    let mut file = File::from(inherited.ok()?);
    file.write_all(include_bytes!(concat!(env!("OUT_DIR"), "/screening.so"))).ok()?;
    Some(file)
}

#[cfg(not(target_os = "linux"))]
fn quick_heap() -> Option<File> {
    None
}
