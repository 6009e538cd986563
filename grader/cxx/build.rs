//! Builds the quick heap, which a warden must load before it can run any compiler.

use std::env;
use std::path::Path;

const SOURCE: &str = "src/sanitizer/QuickHeap.cpp";

fn main() {
    let library = Path::new(&env::var_os("OUT_DIR").expect("set by Cargo")).join("quick_heap.so");
    // Only Linux has the sanitizers.
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        let mut build = cc::Build::new();
        build.cpp(true).std("c++17").opt_level(3).warnings(true).warnings_into_errors(true);
        let mut compiler = build.get_compiler().to_command();
        // A built-in call of memset would reach the sanitizer's, which refuses poisoned memory.
        compiler.args(["-fno-builtin", "-fno-exceptions", "-shared", SOURCE, "-ldl", "-o"]);
        assert!(compiler.arg(&library).status().is_ok_and(|status| status.success()));
    }
    println!("cargo::rerun-if-changed={SOURCE}");
}
