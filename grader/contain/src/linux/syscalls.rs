//! Which system calls a job may make, enforced by seccomp.
//!
//! What is not listed fails with `ENOSYS`, which makes the C library fall back from a new call to
//! an old one. Left out on purpose: sockets, tracing, leaving the process group, anything that
//! outlives the job (System V IPC, keys), the changes to files that Landlock does not govern
//! (modes, owners, times), and making links and folders, so that a job's folder is easy to empty.

use std::collections::BTreeMap;

use libc::*;
use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter,
    SeccompRule,
};
use support::{Context, Result};

use super::steward;

#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    // Descriptors
    SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_epoll_create1, SYS_epoll_ctl,
    SYS_epoll_pwait, SYS_eventfd2, SYS_lseek, SYS_pipe2, SYS_ppoll, SYS_pread64, SYS_pselect6,
    SYS_pwrite64, SYS_read, SYS_readv, SYS_write, SYS_writev,
    // Files
    SYS_chdir, SYS_faccessat, SYS_faccessat2, SYS_fchdir, SYS_fdatasync, SYS_fstat, SYS_fstatfs,
    SYS_fsync, SYS_ftruncate, SYS_getcwd, SYS_getdents64, SYS_newfstatat, SYS_readlinkat,
    SYS_renameat2, SYS_statfs, SYS_statx, SYS_umask, SYS_unlinkat,
    // Memory
    SYS_brk, SYS_madvise, SYS_membarrier, SYS_mmap, SYS_mprotect, SYS_mremap, SYS_msync,
    SYS_munmap,
    // Processes and threads
    SYS_execve, SYS_exit, SYS_exit_group, SYS_futex, SYS_rseq, SYS_sched_getaffinity,
    SYS_sched_yield, SYS_set_robust_list, SYS_set_tid_address, SYS_wait4, SYS_waitid,
    // Signals and time
    SYS_clock_getres, SYS_clock_gettime, SYS_clock_nanosleep, SYS_gettimeofday, SYS_nanosleep,
    SYS_restart_syscall, SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn,
    SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_setitimer, SYS_sigaltstack,
    // Questions
    SYS_getcpu, SYS_getegid, SYS_geteuid, SYS_getgid, SYS_getpgid, SYS_getpid, SYS_getppid,
    SYS_getrandom, SYS_getrusage, SYS_gettid, SYS_getuid, SYS_sysinfo, SYS_times, SYS_uname,
    // Without an answer, bash takes its input for a remote login's and reads `bashrc`.
    SYS_getpeername,
];

#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const ALLOWED_HERE: &[c_long] = &[
    SYS_access, SYS_alarm, SYS_arch_prctl, SYS_dup2, SYS_epoll_wait, SYS_fork, SYS_getpgrp,
    SYS_getrlimit, SYS_lstat, SYS_pause, SYS_pipe, SYS_poll, SYS_readlink, SYS_rename,
    SYS_renameat, SYS_select, SYS_stat, SYS_time, SYS_unlink, SYS_vfork,
];

/// `renameat`, which the `libc` crate does not name on every architecture.
#[cfg(not(target_arch = "x86_64"))]
const ALLOWED_HERE: &[c_long] = &[38];

const NEW_NAMESPACES: c_int = CLONE_NEWCGROUP
    | CLONE_NEWIPC
    | CLONE_NEWNET
    | CLONE_NEWNS
    | CLONE_NEWPID
    | CLONE_NEWUSER
    | CLONE_NEWUTS;

/// What a job that builds a tree may call too.
#[rustfmt::skip]
const FOR_TREES: &[c_long] = &[
    SYS_flock, SYS_getgroups, SYS_getresgid, SYS_getresuid, SYS_sendfile, SYS_socketpair,
    SYS_symlinkat, SYS_timer_create, SYS_timer_delete, SYS_timer_settime,
    #[cfg(target_arch = "x86_64")] SYS_rmdir,
    #[cfg(target_arch = "x86_64")] SYS_symlink,
];

/// Build systems stop if these fail, and Landlock would let them reach any file of the user's.
/// `make` resets its ids for each command, to those that it has.
#[rustfmt::skip]
const FEIGNED: &[c_long] = &[
    SYS_fchmod, SYS_fchmodat, SYS_setresgid, SYS_setresuid, SYS_utimensat,
    #[cfg(target_arch = "x86_64")] SYS_chmod,
    #[cfg(target_arch = "x86_64")] SYS_utimes,
];

const OWNER: c_int = 0o700;

/// A job that `has_own_user` can signal no stranger, whatever it is allowed to call.
pub(super) fn restrict(builds_a_tree: bool, has_own_user: bool) -> Result<()> {
    let pid = std::process::id().cast_signed();
    let mut signals_its_own = false;
    if builds_a_tree {
        apply(feigned(pid))?;
        signals_its_own =
            has_own_user || steward::start(&asking().or_machine("build a seccomp filter")?);
    }
    apply(own_sigkill(pid, builds_a_tree))?;
    // Last, since it forbids adding another.
    apply(filter(pid, builds_a_tree, signals_its_own))
}

/// `timeout` signals a group that it thinks it has made, which is really the whole job.
fn feigned(pid: pid_t) -> Result<BpfProgram, BackendError> {
    let mut calls: BTreeMap<_, _> = FEIGNED.iter().map(|&call| (call, Vec::new())).collect();
    calls.insert(SYS_kill, one_of(0, &[0, -pid])?);
    compile(calls, SeccompAction::Allow, SeccompAction::Errno(0))
}

/// Has the steward decide on each signal. seccompiler has no name for that action.
fn asking() -> Result<BpfProgram, BackendError> {
    let calls = [SYS_kill, SYS_tgkill].map(|call| (call, Vec::new())).into();
    let mut program = compile(calls, SeccompAction::Allow, SeccompAction::Log)?;
    for instruction in program.iter_mut().filter(|it| it.k == SECCOMP_RET_LOG) {
        instruction.k = SECCOMP_RET_USER_NOTIF;
    }
    Ok(program)
}

fn apply(filter: Result<BpfProgram, BackendError>) -> Result<()> {
    seccompiler::apply_filter(&filter.or_machine("build a seccomp filter")?)
        .or_machine("use seccomp")
}

/// A job that sends itself SIGKILL dies of SIGSYS, so that SIGKILL always comes from outside.
fn own_sigkill(pid: pid_t, builds_a_tree: bool) -> Result<BpfProgram, BackendError> {
    let sent_to = |target, signal_argument| {
        SeccompRule::new(vec![condition(0, Eq, target)?, condition(signal_argument, Eq, SIGKILL)?])
    };
    let mut kills = vec![sent_to(pid, 1)?];
    if !builds_a_tree {
        kills.extend([sent_to(0, 1)?, sent_to(-pid, 1)?]);
    }
    let rules = BTreeMap::from([(SYS_kill, kills), (SYS_tgkill, vec![sent_to(pid, 2)?])]);
    compile(rules, SeccompAction::Allow, SeccompAction::KillProcess)
}

fn filter(
    pid: pid_t,
    builds_a_tree: bool,
    signals_its_own: bool,
) -> Result<BpfProgram, BackendError> {
    let controls = [FIOCLEX, FIONBIO, FIONCLEX, FIONREAD, TCGETS, TIOCGWINSZ];
    let mut rules = BTreeMap::from([
        // Signals only to the job's first process or its whole group, as `abort` needs.
        (SYS_kill, one_of(0, &[pid, 0, -pid])?),
        (SYS_tgkill, one_of(0, &[pid])?),
        (SYS_prlimit64, one_of(0, &[0])?),
        (SYS_prctl, one_of(0, &[PR_GET_NAME, PR_SET_NAME])?),
        (SYS_clone, vec![rule(0, masked(NEW_NAMESPACES), 0)?]),
        // Other commands can direct a signal at any process, or lock a shared file.
        (SYS_fcntl, one_of(1, &[F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL])?),
        (SYS_ioctl, one_of(1, &controls.map(|code| code as c_int))?),
        (SYS_openat, opening(2)?),
        #[cfg(target_arch = "x86_64")]
        (SYS_open, opening(1)?),
    ]);
    rules.extend(ALLOWED.iter().chain(ALLOWED_HERE).map(|&call| (call, Vec::new())));
    if signals_its_own {
        let one_process = || rule(0, masked(c_int::MIN), 0);
        rules.insert(SYS_kill, vec![one_process()?, rule(0, Eq, -pid)?]);
        rules.insert(SYS_tgkill, vec![one_process()?]);
    }
    if builds_a_tree {
        rules.extend(FOR_TREES.iter().chain(FEIGNED).map(|&call| (call, Vec::new())));
        // Its owner must be able to empty each folder.
        rules.extend([
            (SYS_umask, vec![rule(0, masked(OWNER), 0)?]),
            (SYS_mkdirat, vec![rule(2, masked(OWNER), OWNER)?]),
            #[cfg(target_arch = "x86_64")]
            (SYS_mkdir, vec![rule(1, masked(OWNER), OWNER)?]),
        ]);
    }
    compile(rules, SeccompAction::Errno(ENOSYS.cast_unsigned()), SeccompAction::Allow)
}

fn compile(
    rules: BTreeMap<c_long, Vec<SeccompRule>>,
    unlisted: SeccompAction,
    listed: SeccompAction,
) -> Result<BpfProgram, BackendError> {
    SeccompFilter::new(rules, unlisted, listed, std::env::consts::ARCH.try_into()?)?.try_into()
}

/// Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
fn opening(flags: u8) -> Result<Vec<SeccompRule>, BackendError> {
    let access = || masked(O_ACCMODE);
    Ok(vec![
        rule(flags, masked(O_TRUNC), 0)?,
        rule(flags, access(), O_WRONLY)?,
        rule(flags, access(), O_RDWR)?,
    ])
}

fn one_of(argument: u8, values: &[c_int]) -> Result<Vec<SeccompRule>, BackendError> {
    values.iter().map(|&value| rule(argument, Eq, value)).collect()
}

fn masked(bits: c_int) -> SeccompCmpOp {
    MaskedEq(bits.cast_unsigned().into())
}

fn rule(argument: u8, test: SeccompCmpOp, value: c_int) -> Result<SeccompRule, BackendError> {
    SeccompRule::new(vec![condition(argument, test, value)?])
}

fn condition(
    argument: u8,
    test: SeccompCmpOp,
    value: c_int,
) -> Result<SeccompCondition, BackendError> {
    SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value.cast_unsigned().into())
}
