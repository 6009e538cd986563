//! Compiles the C++ shim against the LLVM that `llvm-sys` chose.

use std::process::Command;

const SHIM: &str = "shim/shim.cpp";

fn main() {
    let mut build = cc::Build::new();
    build.cpp(true).file(SHIM).warnings(true).warnings_into_errors(true);
    for flag in llvm_config("--cxxflags").split_whitespace() {
        // As system headers, LLVM's own are spared our warnings.
        match flag.strip_prefix("-I") {
            Some(directory) => build.flag(format!("-isystem{directory}")),
            None => build.flag(flag),
        };
    }
    // Some of LLVM's classes have members only when assertions are on.
    if llvm_config("--assertion-mode").trim() == "OFF" {
        build.define("NDEBUG", None);
    }
    build.compile("engines_shim");
    println!("cargo:rerun-if-changed=shim");
}

fn llvm_config(question: &str) -> String {
    let (_, program) = std::env::vars()
        .find(|(key, _)| key.starts_with("DEP_LLVM_") && key.ends_with("_CONFIG_PATH"))
        .expect("llvm-sys reports the llvm-config that it used");
    let output = Command::new(program).arg(question).output().expect("llvm-config runs");
    assert!(output.status.success(), "llvm-config {question} failed");
    String::from_utf8(output.stdout).expect("llvm-config prints UTF-8")
}
