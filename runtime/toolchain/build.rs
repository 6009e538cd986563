//! Passes on which `llvm-config` the `llvm-sys` crate chose, whatever its version.

fn main() {
    let (_, path) = std::env::vars()
        .find(|(key, _)| key.starts_with("DEP_LLVM_") && key.ends_with("_CONFIG_PATH"))
        .expect("llvm-sys reports the llvm-config that it used");
    println!("cargo:rustc-env=BUILD_LLVM_CONFIG={path}");
}
