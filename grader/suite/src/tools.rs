//! The programs that only a CMake lab needs.

use std::path::{Path, PathBuf};

use support::cache::Key;
use support::{Problem, Result};
use toolchain::{Llvm, MAJOR, on_path};

#[derive(Debug, Clone)]
pub struct Tools {
    pub cmake: PathBuf,
    make: PathBuf,
    /// Only a lab with lit tests needs it, and FileCheck.
    lit: Option<[PathBuf; 2]>,
    llvm: &'static Llvm,
}

impl Tools {
    pub fn find(needs_lit: bool) -> Result<Self> {
        let llvm = Llvm::find()?;
        let program =
            |name| llvm.tool(name).ok().or_else(|| on_path(name)).ok_or_else(|| missing(name));
        let lit =
            needs_lit.then(|| Ok::<_, Problem>([program("lit")?, file_check()?])).transpose()?;
        Ok(Self { cmake: program("cmake")?, make: program("make")?, lit, llvm })
    }

    pub(crate) fn lit(&self) -> Option<&Path> {
        self.lit.as_ref().map(|[lit, _]| &**lit)
    }

    fn programs(&self) -> impl Iterator<Item = &PathBuf> {
        self.lit.iter().flatten().chain([&self.cmake, &self.make])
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

    /// CMake keeps its modules in `share/`, of which a job sees nothing else.
    pub(crate) fn readable(&self) -> Vec<PathBuf> {
        let real = self.programs().filter_map(|program| program.canonicalize().ok());
        let prefixes = real.filter_map(|it| Some(it.parent()?.parent()?.to_owned()));
        let mut prefixes = Vec::from_iter(prefixes.chain([self.llvm.prefix.clone()]));
        prefixes.sort();
        prefixes.dedup();
        let is_cmakes = |it: &PathBuf| {
            it.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"cmake"))
        };
        let shares = prefixes.iter().flat_map(|it| it.join("share").read_dir()).flatten().flatten();
        let modules: Vec<_> = shares.map(|entry| entry.path()).filter(is_cmakes).collect();
        [prefixes, modules, vec!["/usr/src/googletest".into()]].concat()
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
