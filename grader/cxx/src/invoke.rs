//! Runs the compiler once, and decides from the evidence whose fault a failure is.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use contain::{End, Input, Job, Limit, Limits, MachineFault, Outcome, Runner};
use support::Problem;
use support::cache::{Cache, Key};

use crate::compiler::LIMITS;
use crate::{Compiler, Tree, errors};

/// Three results, of which only a [`Rejection`] can cost a point.
pub type Made<T> = Result<Result<T, Rejection>, MachineFault>;

/// What an ordinary compile needs. With less, even an error at a line may be the machine's.
const MODEST: Limits = Limits { file_size: 16 << 20, cpu: std::time::Duration::ZERO, ..LIMITS };

const KNOWN_GOOD: &str = "#include <cstddef>\nstd::size_t known() { return 0; }\n";

/// What the compiler or the linker has against a submission.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rejection {
    pub end: End,
    /// What a student should read first.
    pub errors: String,
    /// An include that is not found, and the file that it would name but for its letter case.
    pub miscased: Option<(String, String)>,
}

/// One run of the compiler, with all that it reads.
#[derive(Clone)]
pub(crate) struct Invocation {
    pub arguments: Vec<String>,
    pub files: Tree,
    /// Entries of the cache, by their names in the job.
    pub lent: Vec<(String, PathBuf)>,
}

/// All that any run of the compiler needs.
#[derive(Debug, Clone)]
pub(crate) struct Invoker {
    pub compiler: Compiler,
    /// The lab's headers, which every compilation is given.
    pub contract: Tree,
    pub cache: Cache,
    pub runner: Arc<dyn Runner>,
}

impl Invoker {
    pub(crate) fn compilation(&self, arguments: &[&str], mut files: Tree) -> Invocation {
        let arguments = arguments.iter().copied().map(str::to_owned);
        files.extend(self.contract.clone());
        let arguments = self.compiler.compile_flags().into_iter().chain(arguments).collect();
        Invocation { arguments, files, lent: Vec::new() }
    }

    pub(crate) fn key(&self, invocation: &Invocation) -> Key {
        let Invocation { arguments, files, lent } = invocation;
        let lent = lent.iter().map(|(_, entry)| entry.file_name().unwrap_or_default());
        let lent = lent.map(std::ffi::OsStr::as_encoded_bytes);
        self.compiler.key.clone().all(arguments).files(files).all(lent)
    }

    pub(crate) fn make(&self, invocation: &Invocation) -> Made<PathBuf> {
        self.cache.get_or_make(&self.key(invocation), |output| {
            Ok(self.invoke(invocation, output)?.map(drop))
        })
    }

    /// What is not the student's must build, and is never held against them.
    pub(crate) fn make_ours(
        &self,
        name: &str,
        invocation: &Invocation,
    ) -> Result<PathBuf, MachineFault> {
        self.make(invocation)?.map_err(|rejection| {
            let cause = format!("cannot build {name}, which is not the student's:\n{rejection}");
            Problem::machine(cause).help("run `course doctor`").into()
        })
    }

    /// Returns what the compiler said as it made `output`.
    pub(crate) fn invoke(&self, invocation: &Invocation, output: &Path) -> Made<Vec<u8>> {
        let job = self.job(invocation, output);
        let outcome = self.runner.run_or_retry(&job, &|it| is_conclusive(invocation, it))?;
        let rejection = Rejection::from(&outcome);
        match outcome.end {
            End::Exited(0) => return Ok(Ok(outcome.stderr)),
            _ if is_conclusive(invocation, &outcome) => self.runner.affords(&MODEST)?,
            end => {
                self.runner.affords(&LIMITS)?;
                match end {
                    End::Signalled(signal) if signal.is_termination() => {
                        return Err(MachineFault::Killed(signal));
                    }
                    End::Exited(_) if !has_crashed(&outcome) => return Err(broken(&rejection)),
                    // Code can crash a compiler, but so can a broken machine.
                    _ => self.build_known_good()?,
                }
            }
        }
        Ok(Err(rejection))
    }

    pub(crate) fn job(&self, invocation: &Invocation, output: &Path) -> Job {
        let given = invocation.files.iter().map(|(name, bytes)| Input::bytes(name, &bytes[..]));
        let lent = invocation.lent.iter().map(|(name, entry)| Input::lent(name, entry));
        self.compiler.job(&invocation.arguments, given.chain(lent).collect(), output)
    }

    fn build_known_good(&self) -> Result<(), MachineFault> {
        let files = Tree::from([("known.cpp".into(), KNOWN_GOOD.into())]);
        let mut invocation = self.compilation(&["known.cpp"], files);
        invocation.arguments.extend(self.compiler.library_flags());
        let job = Job { outputs: Vec::new(), ..self.job(&invocation, Path::new("")) };
        let outcome = self.runner.run(&job)?;
        if outcome.end == End::Exited(0) { Ok(()) } else { Err(broken(&(&outcome).into())) }
    }
}

/// Whether it succeeded, passed a limit that we measure, or pointed at a place in what it read.
fn is_conclusive(invocation: &Invocation, outcome: &Outcome) -> bool {
    let said = String::from_utf8_lossy(&outcome.stderr);
    match outcome.end {
        End::Exited(0) => true,
        End::Exited(1) => {
            // A warning has a place too, and says nothing of why the compiler failed.
            let names = |(name, _): &(String, PathBuf)| said.contains(&format!("{name}:"));
            invocation.lent.iter().any(names) || said.lines().any(errors::is_error_at_a_place)
        }
        End::Exited(_) | End::Signalled(_) | End::Exceeded(Limit::Wall | Limit::FileSize) => false,
        End::Exceeded(_) => true,
    }
}

/// clang's driver may outlive its own crash, and then exits with 1.
fn has_crashed(outcome: &Outcome) -> bool {
    memchr::memmem::find(&outcome.stderr, b"\nStack dump:\n").is_some()
}

fn broken(rejection: &Rejection) -> MachineFault {
    let cause = format!("the compiler failed, and blamed nothing in the code:\n{rejection}");
    Problem::machine(cause).help("run `course doctor`, and try again").into()
}

impl Invocation {
    /// Links `objects`, each after the name of its source.
    pub(crate) fn link(objects: Vec<(String, PathBuf)>, flags: Vec<String>) -> Self {
        let named = |(source, object)| (format!("{source}.o"), object);
        let lent: Vec<_> = objects.into_iter().map(named).collect();
        let arguments = lent.iter().map(|(name, _)| name.clone()).chain(flags).collect();
        Self { arguments, files: Tree::new(), lent }
    }
}

impl Rejection {
    /// Whether the linker misses something that could be a template's, as `std::string`'s are.
    pub(crate) fn lacks_a_template(&self) -> bool {
        let missing = self.errors.lines().filter_map(|line| line.split_once("undefined symbol: "));
        missing.filter_map(|(_, symbol)| symbol.split('(').next()).any(|name| name.contains('<'))
    }
}

impl From<&Outcome> for Rejection {
    fn from(outcome: &Outcome) -> Self {
        let errors = errors::shorten(&String::from_utf8_lossy(&outcome.stderr));
        Self { end: outcome.end, errors, miscased: None }
    }
}

impl Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.end {
            End::Exited(_) => f.write_str(&self.errors),
            end => f.write_str(format!("the compiler {end}\n{}", self.errors).trim_end()),
        }
    }
}
