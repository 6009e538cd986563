//! Builds the library that screens cases. A warden must load it before it can run any compiler.

use std::env;
use std::path::Path;

const SOURCES: [&str; 3] = [
    "src/sanitizer/QuickHeap.cpp",
    "src/sanitizer/QuickCodeGen.cpp",
    "src/sanitizer/QuickFork.cpp",
];

fn main() {
    let variable = |name| env::var(name).expect("set by Cargo");
    // Only Linux has the sanitizers.
    if variable("CARGO_CFG_TARGET_OS") == "linux" {
        let mut build = cc::Build::new();
        build.cpp(true).opt_level(3).warnings(true).warnings_into_errors(true);
        let mut compiler = build.get_compiler().to_command();
        compiler.args(variable("DEP_COURSE_TOOLCHAIN_CXX_FLAGS").split_whitespace());
        // A built-in call of memset would reach the sanitizer's, which refuses poisoned memory.
        compiler.arg("-fno-builtin");
        // ORC keeps a compiler's target machine private.
        compiler.arg("-fno-access-control");
        // Its copies of LLVM's inline functions must not stand in for a submission's.
        compiler.arg("-fvisibility-inlines-hidden");
        compiler.args(SOURCES).args(["-shared", "-ldl", "-o"]);
        let built = compiler.arg(Path::new(&variable("OUT_DIR")).join("screening.so")).status();
        assert!(built.is_ok_and(|status| status.success()), "cannot compile {SOURCES:?}");
    }
    for input in SOURCES.iter().chain(&["src/sanitizer/QuickHeap.h"]) {
        println!("cargo::rerun-if-changed={input}");
    }
}
