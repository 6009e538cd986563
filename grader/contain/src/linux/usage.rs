//! Reads what a process group uses from `/proc`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::process::Pid;

use crate::group::Usage;

/// The kernel reports times in hundredths of a second, whatever its own tick.
const TICK: Duration = Duration::from_millis(10);

/// A process that ends meanwhile is passed over.
pub fn usage(group: Pid) -> Usage {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let members = entries.filter(|entry| {
        let pid = entry.file_name().to_str().and_then(|name| name.parse().ok());
        // SAFETY: `getpgid` takes any number. rustix's cannot return a kernel thread's group, 0.
        pid.is_some_and(|pid| unsafe { libc::getpgid(pid) } == group.as_raw_nonzero().get())
    });
    let members: Vec<_> = members.map(|entry| entry.path()).collect();
    let of_member = |folder: &PathBuf| {
        let usage = of_process(folder)?;
        let share = (members.len() > 1).then(|| read_share_of_memory(folder)).flatten();
        Some(Usage { memory: share.unwrap_or(usage.memory), ..usage })
    };
    members.iter().filter_map(of_member).fold(Usage::default(), |sum, one| Usage {
        cpu: sum.cpu + one.cpu,
        memory: sum.memory + one.memory,
        threads: sum.threads + one.threads,
        queued: sum.queued.max(one.queued),
    })
}

fn of_process(folder: &Path) -> Option<Usage> {
    let mut usage = read_stat(folder)?;
    if usage.memory == 0 {
        // Once the main thread has ended, only the others show the memory.
        let threads = fs::read_dir(folder.join("task")).ok()?.flatten();
        usage.memory = threads.filter_map(|task| Some(read_stat(&task.path())?.memory)).max()?;
    }
    Some(Usage { queued: read_queued(folder).unwrap_or_default(), ..usage })
}

/// Slower to read than resident memory, but a page that forks share counts once.
fn read_share_of_memory(folder: &Path) -> Option<u64> {
    let rollup = fs::read_to_string(folder.join("smaps_rollup")).ok()?;
    let kib = rollup.lines().find_map(|line| line.strip_prefix("Pss:")?.strip_suffix("kB"))?;
    Some(kib.trim().parse::<u64>().ok()? << 10)
}

/// A kernel may be built without this file.
fn read_queued(folder: &Path) -> Option<Duration> {
    let schedstat = fs::read_to_string(folder.join("schedstat")).ok()?;
    schedstat.split(' ').nth(1)?.parse().ok().map(Duration::from_nanos)
}

fn read_stat(folder: &Path) -> Option<Usage> {
    parse_stat(&String::from_utf8_lossy(&fs::read(folder.join("stat")).ok()?))
}

fn parse_stat(stat: &str) -> Option<Usage> {
    // The second field is a name of the process's own choosing.
    let fields: Vec<_> = stat.rsplit_once(')')?.1.split_whitespace().collect();
    // Numbered as in proc_pid_stat(5).
    let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
    let ticks = field(14)? + field(15)? + field(16)? + field(17)?;
    // SAFETY: `sysconf` has no preconditions.
    let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) }.unsigned_abs();
    Some(Usage {
        cpu: TICK * u32::try_from(ticks).ok()?,
        memory: field(24)? * page_size,
        threads: field(20)?,
        queued: Duration::ZERO,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_cannot_hide_behind_its_name() {
        let stat = "7 (a) S 0 0 0 0) R 1 7 7 0 -1 0 0 0 0 0 30 10 4 6 20 0 3 0 99 4096 5 0";
        let usage = parse_stat(stat).unwrap();
        assert_eq!((usage.cpu, usage.threads), (Duration::from_millis(500), 3));
        assert!(usage.memory >= 5 * 4096);
    }
}
