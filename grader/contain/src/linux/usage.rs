//! Reads what a process group uses from `/proc`.

use std::time::Duration;

use procfs::process::Process;
use rustix::process::Pid;

use crate::group::Usage;

/// The kernel reports times in hundredths of a second, whatever its own tick.
const TICK: Duration = Duration::from_millis(10);

/// A process that ends meanwhile is passed over.
pub(crate) fn usage(group: Pid) -> Usage {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    // SAFETY: `getpgid` takes any number. rustix's cannot return a kernel thread's group, 0.
    let is_member = |pid: &i32| unsafe { libc::getpgid(*pid) } == group.as_raw_nonzero().get();
    let members: Vec<_> = pids.filter(is_member).collect();
    let each = members.iter().filter_map(|&pid| of_process(pid, members.len() > 1));
    each.fold(Usage::default(), |sum, one| Usage {
        cpu: sum.cpu + one.cpu,
        memory: sum.memory + one.memory,
        threads: sum.threads + one.threads,
        queued: sum.queued.max(one.queued),
    })
}

fn of_process(pid: i32, shares_memory: bool) -> Option<Usage> {
    let process = Process::new(pid).ok()?;
    let stat = process.stat().ok()?;
    let ticks = stat.utime + stat.stime + (stat.cutime + stat.cstime).unsigned_abs();
    let threads = || process.tasks().into_iter().flatten().flatten();
    // Once the main thread has ended, only the others show the memory.
    let pages = threads().filter_map(|thread| Some(thread.stat().ok()?.rss)).find(|&rss| rss > 0);
    let share = shares_memory.then(|| share_of_memory(&process)).flatten();
    let queued = threads().filter_map(|thread| Some(thread.schedstat().ok()?.run_delay)).max();
    Some(Usage {
        cpu: TICK * u32::try_from(ticks).ok()?,
        memory: share.unwrap_or(pages.unwrap_or(0) * procfs::page_size()),
        threads: stat.num_threads.unsigned_abs(),
        queued: Duration::from_nanos(queued.unwrap_or(0)),
    })
}

/// Slower to read than resident memory, but a page that forks share counts once.
fn share_of_memory(process: &Process) -> Option<u64> {
    let rollup = process.smaps_rollup().ok()?.memory_map_rollup;
    rollup.0.first()?.extension.map.get("Pss").copied()
}
