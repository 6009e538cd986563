//! Building for the sanitizers, and starting a process under them.

use std::path::{Path, PathBuf};
use std::process::Command;

use support::{Problem, Result};
use toolchain::{Llvm, install_advice};

/// Set this environment variable to run as on a machine that has no sanitizers.
pub const SWITCHED_OFF: &str = "COURSE_NO_SANITIZERS";

/// A lab asks for both with this among its flags.
pub const FLAG: &str = "-fsanitize=address,undefined";

/// This environment variable keeps leaks off stderr with `none`. With `offsets`, no symbolizer is
/// started for them.
pub const LEAK_NOTES: &str = "COURSE_LEAK_NOTES";

/// Set for [`Detail::Full`], so that a harness can keep unwind tables out of what a JIT compiles.
/// Once one is registered, libgcc 12 allocates as it unwinds, and the sanitizer then waits for itself.
const WHOLE_STACKS: &str = "COURSE_WHOLE_STACKS";

/// Linked with every submission.
pub(crate) const LEAKS: [(&str, &str); 2] = [
    ("checks/Checks.h", include_str!("sanitizer/Checks.h")),
    ("checks/Leaks.cpp", include_str!("sanitizer/Leaks.cpp")),
];
pub(crate) const LEAKS_LINK_FLAG: &str =
    "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup,--wrap=_Znwm,--wrap=_Znam";

/// Linked with a library too.
pub(crate) const CHECKS: [(&str, &str); 2] = [
    ("checks/Checks.cpp", include_str!("sanitizer/Checks.cpp")),
    ("checks/Errors.cpp", include_str!("sanitizer/Errors.cpp")),
];
pub(crate) const CHECKS_LINK_FLAG: &str = "-Wl,--wrap=__assert_fail,--wrap=exit";

/// LLVM has no type information for `vptr`, and compiled code no signature for `function`.
const CLANG: [&str; 2] = ["-fno-sanitize=vptr,function", "-shared-libasan"];
/// The second runtime of g++ would read its options only once a job no longer can.
const GCC: [&str; 2] = ["-fno-sanitize=vptr", "-fsanitize-undefined-trap-on-error"];
const COMPILING: [&str; 3] =
    ["-fno-sanitize-recover=all", "-ftrivial-auto-var-init=pattern", "-fno-omit-frame-pointer"];

const OPTIONS: [&str; 6] = [
    "abort_on_error=1:print_legend=0:allocator_may_return_null=1:verify_asan_link_order=0",
    // With 2, a fork keeps these handlers when its signals are reset.
    "handle_segv=2:handle_sigbus=2:handle_sigfpe=2:handle_sigill=2:handle_sigtrap=2:handle_abort=2",
    // So that what is read from fresh or freed memory is the same every time, and never plausible.
    "max_malloc_fill_size=16777216:max_free_fill_size=16777216:detect_stack_use_after_return=1",
    // LLVM's inline allocators would poison memory that its uninstrumented code then hands out.
    "allow_user_poisoning=0:detect_container_overflow=0:detect_odr_violation=0",
    // It must trace threads, which a job may not, so Leaks.cpp finds leaks. Only it needs TLS.
    "detect_leaks=0:intercept_tls_get_addr=0",
    // Every fork must fault in the pages that these two touch.
    "quarantine_size_mb=32:max_uar_stack_size_log=16",
];

/// The status that a shell gives for an abort.
pub const REPORTED: u8 = 134;

/// Whether `stderr` has the line with which either sanitizer sums up.
pub fn ends_a_report(stderr: &[u8]) -> bool {
    let has = |line: &str| memchr::memmem::find(stderr, line.as_bytes()).is_some();
    has("SUMMARY: AddressSanitizer") || has("SUMMARY: UndefinedBehaviorSanitizer")
}

/// How much of a memory block's history is recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// None, which changes no verdict.
    Quick,
    /// Where it was allocated and freed, also inside LLVM, at many times the cost.
    Full,
}

#[derive(Debug, Clone)]
pub struct Sanitizers {
    runtime: PathBuf,
    is_clang: bool,
}

impl Sanitizers {
    pub(crate) fn find(llvm: &Llvm, compiler: &Path, is_clang: bool) -> Result<Self> {
        let is_off = std::env::var_os(SWITCHED_OFF).is_some_and(|value| !value.is_empty());
        if is_off || !cfg!(target_os = "linux") {
            let why =
                if is_off { format!("{SWITCHED_OFF} is set") } else { "this is not Linux".into() };
            return Err(Problem::machine(why));
        }
        let with_arch = format!("libclang_rt.asan-{}.so", std::env::consts::ARCH);
        let names =
            if is_clang { vec![&*with_arch, "libclang_rt.asan.so"] } else { vec!["libasan.so"] };
        // Asking the compiler takes 25 ms, and LLVM's own keeps it in a known place.
        let usual = llvm.lib_dir.join(format!("clang/{}/lib/linux/{with_arch}", toolchain::MAJOR));
        let usual = compiler.starts_with(&llvm.bin_dir).then_some(usual);
        let asked = names.into_iter().filter_map(|name| {
            let said =
                Command::new(compiler).arg(format!("-print-file-name={name}")).output().ok()?;
            Some(PathBuf::from(String::from_utf8_lossy(&said.stdout).trim_end()))
        });
        let runtime =
            usual.into_iter().chain(asked).find(|path| path.is_absolute() && path.is_file());
        let missing = || Problem::machine("their runtime is not installed").help(install_advice());
        Ok(Self { runtime: runtime.ok_or_else(missing)?, is_clang })
    }

    pub fn runtime(&self) -> &Path {
        &self.runtime
    }

    /// For compiling and for linking.
    pub fn flags(&self) -> impl Iterator<Item = &'static str> {
        let own: &[&str] = if self.is_clang { &CLANG } else { &GCC };
        [FLAG].into_iter().chain(own.iter().copied()).chain(COMPILING)
    }

    /// For a program that finds the runtime by itself.
    pub fn link_flags(&self) -> Vec<String> {
        let folder = self.runtime.parent().unwrap_or(&self.runtime).display();
        self.flags().map(Into::into).chain([format!("-Wl,-rpath,{folder}")]).collect()
    }

    /// For processes that a job starts. They may be unable to abort, so they end with [`REPORTED`].
    pub fn environment_of_children(&self, symbolizer: Option<&Path>) -> Vec<(String, String)> {
        let mut environment = self.environment(Detail::Quick, symbolizer);
        for (_, options) in environment.iter_mut().filter(|(name, _)| name.ends_with("_OPTIONS")) {
            *options += &format!(":abort_on_error=0:exitcode={REPORTED}:malloc_context_size=30");
        }
        environment
    }

    /// What a process must start with to load a sanitized library. Without a `symbolizer`, its
    /// reports give addresses, for [`Places`](crate::sanitizer::Places) to look up.
    pub fn environment(&self, detail: Detail, symbolizer: Option<&Path>) -> Vec<(String, String)> {
        let naming = match symbolizer {
            Some(path) => format!("external_symbolizer_path=\"{}\"", path.display()),
            None => "symbolize=0".into(),
        };
        let history = match detail {
            Detail::Quick => "malloc_context_size=1",
            Detail::Full => "fast_unwind_on_malloc=0:malloc_context_size=60",
        };
        let options = [&OPTIONS.join(":"), history, &naming].join(":");
        // LD_PRELOAD cannot hold a path with a space in it.
        let folder = self.runtime.parent().unwrap_or(&self.runtime).display().to_string();
        let folders = [folder].into_iter().chain(std::env::var("LD_LIBRARY_PATH"));
        let name = self.runtime.file_name().unwrap_or_default().to_string_lossy();
        let mut environment = vec![
            ("LD_LIBRARY_PATH".into(), folders.collect::<Vec<_>>().join(":")),
            ("LD_PRELOAD".into(), name.into()),
            ("UBSAN_OPTIONS".into(), format!("abort_on_error=1:print_stacktrace=1:{naming}")),
            ("ASAN_OPTIONS".into(), options),
        ];
        if detail == Detail::Full {
            environment.push((WHOLE_STACKS.into(), "1".into()));
        }
        environment
    }
}
