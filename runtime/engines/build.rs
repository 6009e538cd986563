//! Compiles the C++ shim against the LLVM that `llvm-sys` chose.

fn main() {
    let flags = std::env::var("DEP_COURSE_TOOLCHAIN_CXX_FLAGS").expect("set by `toolchain`");
    let mut build = cc::Build::new();
    build.cpp(true).file("shim/shim.cpp").warnings(true).warnings_into_errors(true);
    build.flags(flags.split_whitespace()).compile("engines_shim");
    println!("cargo:rerun-if-changed=shim");
}
