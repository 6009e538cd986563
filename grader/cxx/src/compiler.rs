//! The C++ compiler that a lab names, and its command lines.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use contain::{Input, Job, Limits, Output, Program};
use itertools::Itertools;
use serde_json::json;
use support::cache::Key;
use support::{Context, Problem, Result};
use toolchain::Llvm;

use crate::instrument::{self, Detail, Sanitizers};
use crate::sources;

/// What every job writes.
const OUTPUT: &str = "output";

/// Linking a library reads this file, so every job is given it.
const EXPORTS_FILE: &str = "exports.map";
const EXPORTS: &str = include_str!("exports.map");

pub(crate) const LIMITS: Limits = Limits {
    cpu: Duration::from_secs(60),
    wall: Duration::from_secs(180),
    memory: 1 << 30,
    processes: 64,
    file_size: 512 << 20,
    output: 4 << 20,
};

/// A header of the student's is found by either kind of include, but never hides the system's.
const SEARCH_PATH: [&str; 8] =
    ["-iquote", "src", "-iquote", "include", "-idirafter", "include", "-idirafter", "src"];

/// Before 2.34, as under conda's compilers, glibc has `dlsym` and threads in libraries of their own.
const OUTSIDE_OLD_LIBC: [&str; 2] = ["-ldl", "-lpthread"];

/// What debug information calls the folder of `src/`. It has room for a real path, so that one
/// object in the cache serves every working copy.
pub(crate) static SOURCE_FOLDER: LazyLock<String> =
    LazyLock::new(|| format!("/{:_<1000}", "sources"));

#[derive(Debug, Clone)]
pub struct Compiler {
    pub path: PathBuf,
    /// LLVM's flags and then the lab's, which is all that an editor needs.
    pub flags: Vec<String>,
    pub is_clang: bool,
    /// Otherwise it is for C++.
    pub is_for_c: bool,
    /// Changes when the toolchain does.
    pub key: Key,
    /// `None` unless the lab asks for them.
    pub sanitizers: Option<Result<Sanitizers>>,
    pub llvm: &'static Llvm,
    pub linker: PathBuf,
}

impl Compiler {
    /// `name` is one of LLVM's own tools, or else a program on the `PATH`.
    pub fn find(name: &str, flags: &[String]) -> Result<Self> {
        let llvm = Llvm::find()?;
        let path = match llvm.tool(name) {
            Err(_) if name != "clang++" => toolchain::on_path(name).ok_or_else(|| {
                Problem::machine(format!("the lab's compiler, `{name}`, is not installed"))
                    .help("install it, or change `build.compiler` in lab.yaml")
            })?,
            own => own?,
        };
        let path = std::path::absolute(path).or_machine("find the compiler")?;
        let linker = llvm.tool("ld.lld")?;
        let is_clang = name.contains("clang");
        let is_for_c = is_for_c(name);
        let suits = |flag: &&String| !is_for_c || flag.starts_with("-I") || flag.starts_with("-D");
        let all = llvm.cxx_flags.iter().filter(suits).chain(flags).cloned();
        let (asked, flags): (Vec<_>, Vec<_>) = all.partition(|flag| flag == instrument::FLAG);
        let sanitizers = asked.first().map(|_| Sanitizers::find(llvm, &path, is_clang));

        let llvm_headers = llvm.prefix.join("include/llvm/Config/llvm-config.h");
        let libraries = std::fs::read_dir("/usr/include/c++").into_iter().flatten().flatten();
        let libraries = libraries.map(|version| version.path()).sorted();
        let others = [path.clone(), linker.clone(), llvm_headers, "/usr/include/stdio.h".into()];
        let key = Key::default().with(&llvm.version).all(&flags).with(EXPORTS);
        let key = libraries.chain(others).fold(key, |key, path| key.stamp(&path));
        Ok(Self { is_clang, is_for_c, path, flags, key, sanitizers, llvm, linker })
    }

    /// The sanitizers that submissions are built for.
    pub fn active_sanitizers(&self) -> Option<&Sanitizers> {
        self.sanitizers.as_ref()?.as_ref().ok()
    }

    pub fn symbolizer(&self) -> Result<PathBuf> {
        self.llvm.tool("llvm-symbolizer")
    }

    /// What a process needs to load a sanitized library, and to name lines in its reports.
    pub fn environment_in_the_open(&self, detail: Detail) -> Vec<(String, String)> {
        let symbolizer = self.symbolizer().ok();
        let sanitizers = self.active_sanitizers();
        sanitizers.map(|it| it.environment(detail, symbolizer.as_deref())).unwrap_or_default()
    }

    /// The flags that a precompiled header and the files that use it must share.
    pub fn compile_flags(&self) -> Vec<String> {
        let (mut flags, folder) = (self.flags.clone(), &*SOURCE_FOLDER);
        let mut add = |more: &[&str]| flags.extend(more.iter().map(ToString::to_string));
        // Valgrind cannot read DWARF 5.
        add(&["-fPIC", "-gdwarf-4", "-ffile-prefix-map=/proc/self/cwd=.", "-pipe"]);
        // A warning is a note, whatever the lab's flags say.
        add(&["-Wall", "-Wno-error"]);
        if self.is_clang && self.path.starts_with(&self.llvm.bin_dir) {
            // Describing them all would be a seventh of a quick compile. An older clang lacks the flag.
            add(&["-gomit-unreferenced-methods"]);
            // A type that only LLVM constructs, as most Expecteds are, would have no description.
            add(&["-Xclang", "-fno-use-ctor-homing"]);
        }
        add(&self.active_sanitizers().into_iter().flat_map(Sanitizers::flags).collect_vec());
        add(&SEARCH_PATH);
        if self.is_clang {
            add(&["-ferror-limit=3", &format!("-fdebug-compilation-dir={folder}")]);
        } else {
            add(&["-fmax-errors=3", &format!("-fdebug-prefix-map=/proc/self/cwd={folder}")]);
        }
        flags
    }

    /// `compile_commands.json`. Editors give a new file the command of the nearest that has one.
    pub fn database<'a>(&self, folder: &Path, sources: impl Iterator<Item = &'a str>) -> String {
        let path = self.path.to_string_lossy();
        let commands = sources.map(|source| {
            let flags = self.flags.iter().map(String::as_str).chain(SEARCH_PATH);
            let arguments: Vec<_> =
                [&*path].into_iter().chain(flags).chain(["-Wall", "-c", source]).collect();
            json!({ "directory": folder.to_string_lossy(), "file": source, "arguments": arguments })
        });
        format!("{:#}\n", commands.collect::<serde_json::Value>())
    }

    pub fn executable_flags(&self) -> Vec<String> {
        let linker_folder = self.linker.parent().unwrap_or(Path::new("."));
        let lld = format!("-B{}", linker_folder.display());
        vec![lld, "-fuse-ld=lld".into(), "-Wl,--threads=1".into()]
    }

    pub fn compiles(&self, file: &str) -> bool {
        if self.is_for_c { sources::is_c_source(file) } else { sources::is_source(file) }
    }

    /// For a student's own `main`.
    pub fn program_flags(&self) -> Vec<String> {
        let mut flags = self.link_flags(["-Wl,--as-needed", "-lm"]);
        flags.extend(self.active_sanitizers().into_iter().flat_map(Sanitizers::link_flags));
        flags
    }

    pub fn library_flags(&self) -> Vec<String> {
        // A missing definition must fail here and not at load time. Functions that are bound here
        // are not searched for in LLVM by each case.
        let binding = match cfg!(target_os = "linux") {
            true => format!("-Wl,-z,defs,-Bsymbolic-functions,--version-script={EXPORTS_FILE}"),
            false => "-w".to_owned(),
        };
        let mut flags = self.link_flags(["-shared", &binding]);
        let checks = self.active_sanitizers().into_iter().flat_map(Sanitizers::flags);
        flags.extend(checks.map(Into::into));
        flags
    }

    /// These come after the objects.
    fn link_flags(&self, own: [&str; 2]) -> Vec<String> {
        let (mut flags, folder) = (self.executable_flags(), self.llvm.lib_dir.display());
        flags.extend([format!("-L{folder}"), format!("-Wl,-rpath,{folder}")]);
        flags.extend(own.into_iter().chain(OUTSIDE_OLD_LIBC).map(Into::into));
        flags.extend_from_slice(&self.llvm.libraries);
        flags
    }

    pub fn job(&self, arguments: &[String], inputs: Vec<Input>, output: &Path) -> Job {
        let mut job = Job::new(Program::Executable(self.path.clone()), LIMITS);
        job.args = [arguments, &["-o".into(), OUTPUT.into()]].concat();
        job.inputs = inputs;
        job.inputs.push(Input::bytes(EXPORTS_FILE, EXPORTS));
        job.outputs = vec![Output { name: OUTPUT.into(), to: output.to_owned() }];
        let prefix = |tool: &Path| Some(tool.parent()?.parent()?.to_owned());
        job.readable = [&self.path, &self.linker].into_iter().filter_map(|t| prefix(t)).collect();
        job.readable.push(self.llvm.prefix.clone());
        job
    }
}

/// By a compiler's name, such as `clang` or `gcc-14`.
pub fn is_for_c(compiler: &str) -> bool {
    !compiler.contains("++")
}

/// Makes a built `library` tell a debugger that its sources are in `folder`.
pub fn point_at_sources(library: &mut [u8], folder: &Path) {
    let (placeholder, real) = (SOURCE_FOLDER.as_bytes(), folder.as_os_str().as_encoded_bytes());
    let start = memchr::memmem::find(library, placeholder);
    if let Some(start) = start.filter(|_| real.len() < placeholder.len()) {
        library[start..][..=real.len()].copy_from_slice(&[real, b"\0"].concat());
    }
}
