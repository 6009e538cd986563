//! Finds the LLVM installation and its tools.

#![forbid(unsafe_code)]

mod install;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use support::{Context, Problem, Result};

pub use crate::install::install_advice;

/// The major version of the LLVM that this program was built for.
pub const MAJOR: &str = env!("BUILD_LLVM_MAJOR");

/// Names the `llvm-config` to ask, for a binary that was built on another machine.
pub const CONFIG_VARIABLE: &str = "COURSE_LLVM_CONFIG";

/// The LLVM that this program runs on, which students' code must be built against too.
#[derive(Debug)]
pub struct Llvm {
    /// The full version, such as `22.1.8`.
    pub version: String,
    pub prefix: PathBuf,
    pub bin_dir: PathBuf,
    pub lib_dir: PathBuf,
    /// These name an old C++ standard, so a client's own `-std` must come after them.
    pub cxx_flags: Vec<String>,
    pub libraries: Vec<String>,
    config: PathBuf,
}

impl Llvm {
    /// Asks `llvm-config`, once for each process.
    pub fn find() -> Result<&'static Self> {
        static FOUND: OnceLock<Result<Llvm>> = OnceLock::new();
        let found = FOUND.get_or_init(|| {
            let config = std::env::var_os(CONFIG_VARIABLE).filter(|path| !path.is_empty());
            let config = config.unwrap_or_else(|| env!("BUILD_LLVM_CONFIG").into());
            Self::describe(Path::new(&config)).map_err(|problem| problem.help(install_advice()))
        });
        found.as_ref().map_err(Clone::clone)
    }

    /// The path of one of this LLVM's programs, such as `clang++` or `ld.lld`.
    pub fn tool(&self, name: &str) -> Result<PathBuf> {
        let own = Some(self.bin_dir.join(name)).filter(|path| path.exists());
        // Homebrew keeps lld apart from LLVM, and any version of it will do.
        own.or_else(|| on_path(name).filter(|_| name.ends_with("lld"))).ok_or_else(|| {
            let folder = self.bin_dir.display();
            Problem::machine(format!("LLVM {} has no `{name}` in {folder}", self.version))
                .help(install_advice())
        })
    }

    /// What `llvm-config` prints for `arguments`.
    pub fn config(&self, arguments: &[&str]) -> Result<String> {
        ask(&self.config, arguments)
    }

    fn describe(config: &Path) -> Result<Self> {
        let questions = ["--version", "--prefix", "--bindir", "--libdir", "--cxxflags", "--libs"];
        let answers = ask(config, &questions)?;
        let [version, prefix, bin_dir, lib_dir, cxx_flags, libraries] =
            answers.lines().collect::<Vec<_>>()[..]
        else {
            return Err(Problem::machine(format!("{} answered: {answers}", config.display())));
        };
        if version.split('.').next() != Some(MAJOR) {
            let config = config.display();
            return Err(Problem::machine(format!("{config} is LLVM {version}, not {MAJOR}")));
        }
        let words = |line: &str| line.split_whitespace().map(str::to_owned).collect();
        Ok(Self {
            version: version.to_owned(),
            prefix: prefix.into(),
            bin_dir: bin_dir.into(),
            lib_dir: lib_dir.into(),
            cxx_flags: words(cxx_flags),
            libraries: words(libraries),
            config: config.to_owned(),
        })
    }
}

/// The program that a shell would run for `name`.
pub fn on_path(name: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.is_file())
}

fn ask(config: &Path, arguments: &[&str]) -> Result<String> {
    let name = config.display();
    let output = Command::new(config).args(arguments).output().or_machine(format!("run {name}"))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(Problem::machine(format!("{name} failed: {}", complaint.trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}
