//! Passes on which LLVM the `llvm-sys` crate chose, and refuses one of another version.

use std::process::Command;

fn main() {
    // Named after the version that the crate is for, as in DEP_LLVM_22_CONFIG_PATH.
    let (major, config) = std::env::vars()
        .find_map(|(key, value)| {
            let major = key.strip_prefix("DEP_LLVM_")?.strip_suffix("_CONFIG_PATH")?;
            Some((major.to_owned(), value))
        })
        .expect("llvm-sys found no LLVM; docs/installing.md says how to get it");
    let ask = |question| {
        let answer = Command::new(&config).arg(question).output().expect("llvm-config runs");
        String::from_utf8_lossy(&answer.stdout).trim().to_owned()
    };

    // llvm-sys takes any newer LLVM too, but ORC's C++ interface changes with each.
    let version = ask("--version");
    if version.split('.').next() != Some(&major) {
        println!("cargo::error=course needs LLVM {major}, but {config} is {version}");
        println!("cargo::error=docs/installing.md says how to get {major} beside it");
    }
    println!("cargo::rustc-env=BUILD_LLVM_MAJOR={major}");
    println!("cargo::rustc-env=BUILD_LLVM_CONFIG={}/llvm-config", ask("--bindir"));
    println!("cargo::metadata=lib_dir={}", ask("--libdir"));
    // As system headers, LLVM's own are spared our warnings. Some of its classes have members only
    // when assertions are on.
    let flags = ask("--cxxflags").replace("-I/", "-isystem/");
    let assertions = if ask("--assertion-mode") == "OFF" { "-DNDEBUG" } else { "" };
    println!("cargo::metadata=cxx_flags={flags} {assertions}");
    println!("cargo::rerun-if-changed=build.rs");
}
