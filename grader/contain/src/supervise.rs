//! Watches one job until it ends or passes a limit.

use std::io::{self, ErrorKind};
use std::os::fd::BorrowedFd;
use std::time::{Duration, Instant};

use crate::capture::Capture;
use crate::group::{Group, Usage};
use crate::platform::{self, Confinement};
use crate::signals::Signals;
use crate::wire::{Order, Summary};
use crate::{End, Entry, Limit, Limits, child, folder};

/// When a job's usage is first read. Most tests are over by then.
const FIRST_SAMPLE: Duration = Duration::from_millis(75);
const SAMPLE_EVERY: Duration = Duration::from_millis(25);

/// Waiting for a busy machine is not held against a job, until this much time has passed.
pub(crate) fn most_wall(limit: Duration) -> Duration {
    limit.saturating_mul(10).max(Duration::from_secs(10))
}

#[derive(Debug)]
pub(crate) struct Supervisor<'a> {
    pub entry: Entry,
    pub confinement: Confinement,
    pub signals: Signals,
    /// Silent during a job, so it becomes readable only when the caller is gone.
    pub caller: BorrowedFd<'a>,
}

type Streams = [Capture; 3];

impl Supervisor<'_> {
    /// The inner error says why the job did not start. The outer one ends the warden.
    pub(crate) fn run(&self, order: &Order) -> io::Result<Result<(Summary, Streams), String>> {
        let (stdout, stdout_end) = Capture::new(order.limits.output)?;
        let (stderr, stderr_end) = Capture::new(order.limits.output)?;
        let (report, report_end) = Capture::new(order.limits.output)?;
        let (mut complaint, complaint_end) = Capture::new(4096)?;
        let mut streams = [stdout, stderr, report];

        let meter = Meter::start(order);
        let mut group = Group::fork(|| {
            let ends = [stdout_end, stderr_end, report_end].map(Into::into);
            child::run(order, &self.confinement, self.entry, ends, complaint_end.into())
        })?;
        let stopped_for = self.watch(&group, &meter, &mut streams)?;
        let (status, usage) = group.kill()?;
        let wall = meter.started.elapsed();

        complaint.drain()?;
        if !complaint.bytes().is_empty() {
            return Ok(Err(String::from_utf8_lossy(complaint.bytes()).into_owned()));
        }
        let flooded = drain(&mut streams)?;
        let exceeded = stopped_for.or(flooded).or_else(|| meter.exceeded(usage));
        let end = exceeded.map_or_else(|| status.into(), End::Exceeded);
        let lengths = streams.each_ref().map(|stream| stream.bytes().len());
        Ok(Ok((Summary { end, wall, lengths }, streams)))
    }

    /// Returns when the job's first process ends, or with the limit that the job has passed.
    fn watch(
        &self,
        group: &Group,
        meter: &Meter,
        streams: &mut Streams,
    ) -> io::Result<Option<Limit>> {
        let mut next_sample = meter.started + FIRST_SAMPLE;
        loop {
            // Waking for each line would slow a short job, whose pipes hold all that it writes.
            let is_young = meter.started.elapsed() < FIRST_SAMPLE;
            let pipes = streams.iter().filter(|_| !is_young).filter_map(Capture::fd);
            let fds: Vec<_> = [self.caller].into_iter().chain(pipes).collect();
            let timeout = next_sample.saturating_duration_since(Instant::now());
            if self.signals.poll(&fds, Some(timeout))?[0] {
                return Err(ErrorKind::BrokenPipe.into());
            }
            let flooded = drain(streams)?;
            if flooded.is_some() || group.leader_has_ended()? {
                return Ok(flooded);
            }
            if Instant::now() >= next_sample {
                let usage = platform::usage(group.leader());
                if let Some(limit) = meter.exceeded(usage).or_else(|| meter.overdue(usage)) {
                    return Ok(Some(limit));
                }
                next_sample = Instant::now() + SAMPLE_EVERY;
            }
        }
    }
}

/// Sets what a job has used against its limits.
struct Meter<'a> {
    order: &'a Order,
    size_of_inputs: u64,
    started: Instant,
}

impl<'a> Meter<'a> {
    fn start(order: &'a Order) -> Self {
        Self { order, size_of_inputs: folder::size(&order.folder), started: Instant::now() }
    }

    fn exceeded(&self, usage: Usage) -> Option<Limit> {
        let Limits { cpu, memory, processes, file_size, .. } = self.order.limits;
        let written = folder::size(&self.order.folder).saturating_sub(self.size_of_inputs);
        let checks = [
            (usage.threads > processes, Limit::Processes),
            (usage.memory > memory, Limit::Memory),
            (written > file_size, Limit::FileSize),
            (usage.cpu > cpu, Limit::Cpu),
        ];
        checks.into_iter().find_map(|(is_over, limit)| is_over.then_some(limit))
    }

    fn overdue(&self, usage: Usage) -> Option<Limit> {
        let (wall, elapsed) = (self.order.limits.wall, self.started.elapsed());
        let is_over = elapsed.saturating_sub(usage.queued) > wall || elapsed > most_wall(wall);
        is_over.then_some(Limit::Wall)
    }
}

fn drain(streams: &mut Streams) -> io::Result<Option<Limit>> {
    streams.iter_mut().try_for_each(Capture::drain)?;
    Ok(streams.iter().any(Capture::overflowed).then_some(Limit::Output))
}
