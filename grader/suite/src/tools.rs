//! The programs that only a project needs.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use support::cache::Key;
use support::{Problem, Result};
use toolchain::{Llvm, MAJOR, on_path};

use crate::Setup;

/// How the names start of the folders in `share/` that build tools cannot do without.
const SHARED: [&str; 7] = ["awk", "bison", "cmake", "m4", "perl", "pkgconfig", "python"];

#[derive(Debug, Clone)]
pub struct Tools {
    /// CMake, or the shell of a project that has its own command.
    pub builder: PathBuf,
    /// Those of the others that are installed.
    others: Vec<PathBuf>,
    llvm: &'static Llvm,
}

impl Tools {
    pub fn find(setup: &Setup, needs_lit: bool) -> Result<Self> {
        let llvm = Llvm::find()?;
        let program =
            |name| llvm.tool(name).ok().or_else(|| on_path(name)).ok_or_else(|| missing(name));
        let is_cmakes = setup.command.is_none();
        let builder = program(if is_cmakes { "cmake" } else { "bash" })?;
        let mut others = Vec::new();
        for (found, is_needed) in [
            (program("lit"), needs_lit),
            (file_check(), needs_lit),
            (program("make"), is_cmakes),
            (program("cmake"), false),
            (program("bison"), false),
            (program("flex"), false),
        ] {
            if is_needed || found.is_ok() {
                others.push(found?);
            }
        }
        Ok(Self { builder, others, llvm })
    }

    pub(crate) fn lit(&self) -> Option<&PathBuf> {
        self.others.iter().find(|program| program.ends_with("lit"))
    }

    fn programs(&self) -> impl Iterator<Item = &PathBuf> {
        self.others.iter().chain([&self.builder])
    }

    pub(crate) fn key(&self, start: Key) -> Key {
        self.programs().fold(start, |key, program| key.stamp(program))
    }

    /// A `PATH` with LLVM's own tools first.
    pub(crate) fn path(&self) -> String {
        let folders = self.programs().filter_map(|program| program.parent());
        let folders = [&*self.llvm.bin_dir].into_iter().chain(folders);
        folders.map(|it| format!("{}:", it.display())).collect::<String>() + "/usr/bin:/bin"
    }

    /// Of `share/`, a job sees only what is [`SHARED`].
    pub(crate) fn readable(&self) -> Vec<PathBuf> {
        let real = self.programs().filter_map(|program| program.canonicalize().ok());
        let prefixes = real.filter_map(|it| Some(it.parent()?.parent()?.to_owned()));
        let prefixes = prefixes.chain([self.llvm.prefix.clone()]).sorted().dedup().collect_vec();
        let is_shared = |it: &PathBuf| {
            let name = it.file_name().unwrap_or_default().to_string_lossy();
            SHARED.iter().any(|start| name.starts_with(start))
        };
        let shares = prefixes.iter().flat_map(|it| it.join("share").read_dir()).flatten().flatten();
        let modules: Vec<_> = shares.map(|entry| entry.path()).filter(is_shared).collect();
        // The sanitizers read their own process's maps, and CTest looks there for what to stop.
        [prefixes, modules, vec!["/usr/src/googletest".into(), "/proc".into()]].concat()
    }
}

pub fn file_check() -> Result<PathBuf> {
    let llvm = Llvm::find()?;
    let in_conda = Some(llvm.prefix.join("libexec/llvm/FileCheck")).filter(|it| Path::exists(it));
    llvm.tool("FileCheck").ok().or(in_conda).ok_or_else(|| missing("FileCheck"))
}

fn missing(name: &str) -> Problem {
    Problem::machine(format!("this lab needs `{name}`, which is not installed")).help(format!(
        "sudo apt-get install cmake make llvm-{MAJOR}-tools libzstd-dev\nor, without root:\n  \
         micromamba install -p ~/.local/share/course/llvm-{MAJOR} -c conda-forge cmake make lit"
    ))
}
