//! What is particular to Lab 10.3. `snapshots.rs` grades its solutions and mutants.

use std::fs;
use std::process::Command;

use tempfile::TempDir;
use toolchain::Llvm;

use crate::harness::{Run, course, root};

#[test]
fn the_starters_cmake_project_builds_the_reference_without_a_warning() {
    let (llvm, folder) = (Llvm::find().unwrap(), TempDir::new().unwrap());
    let copy = folder.path().join("my lab");
    course(["start", "10.3"]).arg(&copy).run().exits(0);
    fs::copy(root().join("labs/ch10/solutions/reference/src/Run.cpp"), copy.join("src/Run.cpp"))
        .unwrap();

    let cmake = |arguments: &[&str]| Command::new("cmake").args(arguments).current_dir(&copy).run();
    let package = format!("-DLLVM_DIR={}", llvm.config(&["--cmakedir"]).unwrap());
    let rtti = if llvm.config(&["--has-rtti"]).unwrap() == "YES" { "ON" } else { "OFF" };
    cmake(&["-S", ".", "-B", "out", &package, "-DCMAKE_CXX_FLAGS=-Werror"])
        .exits(0)
        .prints(&format!("LLVM_ENABLE_RTTI={rtti}"));
    cmake(&["--build", "out", "--parallel"]).exits(0);

    let run = |arguments: &str| {
        Command::new(copy.join("out/ch10-run")).args(arguments.split(' ')).current_dir(&copy).run()
    };
    for engine in ["interpreter", "lljit", "lazy"] {
        run(&format!("{engine} inputs/exec.ll fibrec 20")).exits(0).prints("6765 (");
    }
    run("interpreter inputs/abs.ll magnitude -7").exits(1).tells("llvm.abs.i64");
    run("lljit inputs/exec.ll fib ten").exits(2).tells("not a 64-bit integer");
}

#[test]
fn the_harness_and_the_starter_compile_without_a_warning() {
    let llvm = Llvm::find().unwrap();
    Command::new(llvm.tool("clang++").unwrap())
        .args(llvm.cxx_flags.iter().map(|flag| flag.replacen("-I", "-isystem", 1)))
        .args(["-std=c++23", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-Iinclude"])
        .args(["harness/Steps.cpp", "starter/src/Run.cpp"])
        .current_dir(root().join("labs/ch10"))
        .run()
        .exits(0);
}
