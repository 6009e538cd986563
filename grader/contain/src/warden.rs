//! The caller's side.

use std::fs::Permissions;
use std::io::{self, BufReader, Read};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use support::{Context, Problem, Result};
use tempfile::TempDir;

use crate::NO_LANDLOCK;
use crate::folder::{Folder, set_mode};
use crate::wire::{self, Order, Reply, WARDEN_ARGUMENT};
use crate::{Job, Outcome, Protections};

const INHERITED: [&str; 2] = [NO_LANDLOCK, "LD_LIBRARY_PATH"];

/// A sanitizer keeps what a warden frees, so each fork has more to copy than the last.
const JOBS_BEFORE_RETIRING: usize = 64;

/// A process that runs jobs, one at a time. It ends, and they with it, when this is dropped or
/// the caller dies.
#[derive(Debug)]
pub struct Warden {
    process: Child,
    socket: BufReader<UnixStream>,
    /// Only we may list it, so a job reaches its own folder by starting there and no other.
    home: TempDir,
    protections: Option<Protections>,
    jobs_run: usize,
}

impl Warden {
    /// Starts `course_exe`, which must call [`serve`](crate::serve), and does not wait for it.
    pub fn start(course_exe: &Path) -> Result<Self> {
        Self::start_with(course_exe, &[])
    }

    /// What `env` preloads is there for the jobs that are forks, and not for other programs.
    pub(crate) fn start_with(course_exe: &Path, env: &[(String, String)]) -> Result<Self> {
        let home = tempfile::Builder::new()
            .prefix("course-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()
            .or_machine("make a temporary folder")?;
        let (ours, theirs) = UnixStream::pair().or_machine("make a socket")?;
        let process = Command::new(course_exe)
            // A failed assertion prints it, so it must not depend on what the file is called.
            .arg0("course")
            .arg(WARDEN_ARGUMENT)
            .arg(home.path())
            .env_clear()
            .envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
            .envs(env.iter().cloned())
            // Symbols are then bound once, and not again by every job that is forked.
            .env("LD_BIND_NOW", "1")
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            // Whatever kills our process group leaves the warden alive to clean up.
            .process_group(0)
            .spawn()
            .or_machine(format!("start {}", course_exe.display()))?;
        Ok(Self { process, socket: BufReader::new(ours), home, protections: None, jobs_run: 0 })
    }

    pub fn protections(&mut self) -> Result<Protections> {
        let protections = match self.protections {
            Some(known) => known,
            None => wire::receive(&mut self.socket).or_machine("hear from the warden process")?,
        };
        Ok(*self.protections.insert(protections))
    }

    pub(crate) fn is_spent(&mut self) -> bool {
        self.jobs_run >= JOBS_BEFORE_RETIRING || !matches!(self.process.try_wait(), Ok(None))
    }

    /// Runs `job` to its end. An error is never the job's own doing.
    pub fn run(&mut self, job: &Job) -> Result<Outcome> {
        self.jobs_run += 1;
        let folder = Folder::fill(self.home.path(), job).or_machine("prepare a job's folder")?;
        let Protections { separate_user, landlock, .. } = self.protections()?;
        // Such a user passes through no private folder.
        let is_passable = job.builds_a_tree() && separate_user && !landlock;
        set_mode(self.home.path(), if is_passable { 0o711 } else { 0o700 })
            .or_machine("prepare a job's folder")?;
        let order = Order {
            program: job.program.clone(),
            args: job.args.clone(),
            env: job.env.clone(),
            folder: folder.path().to_owned(),
            stdin: folder.stdin().to_owned(),
            lent: folder.lent().to_vec(),
            readable: job.readable.clone(),
            limits: job.limits,
            isolation: job.isolation,
            builds_a_tree: job.builds_a_tree(),
        };
        let outcome = self.exchange(&order).or_machine("hear from the warden process")??;
        for output in &job.outputs {
            folder.take(output).or_machine(format!("write {}", output.to.display()))?;
        }
        Ok(outcome)
    }

    fn exchange(&mut self, order: &Order) -> io::Result<Result<Outcome>> {
        wire::send(self.socket.get_ref(), order)?;
        let summary = match wire::receive::<Reply>(&mut self.socket)? {
            Ok(summary) => summary,
            Err(cause) => return Ok(Err(Problem::machine(cause).help("run `course doctor`"))),
        };
        let mut streams = summary.lengths.map(|length| vec![0; length]);
        streams.iter_mut().try_for_each(|stream| self.socket.read_exact(stream))?;
        let [stdout, stderr, report] = streams;
        Ok(Ok(Outcome { end: summary.end, stdout, stderr, report, wall: summary.wall }))
    }
}

impl Drop for Warden {
    fn drop(&mut self) {
        // Either fails only if the warden is gone already.
        let _ = self.socket.get_ref().shutdown(Shutdown::Both);
        let _ = self.process.wait();
    }
}
