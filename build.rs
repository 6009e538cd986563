//! Records where LLVM's library is. The loader does not look in conda's or Homebrew's folders.

fn main() {
    let folder = std::env::var("DEP_COURSE_TOOLCHAIN_LIB_DIR").expect("set by `toolchain`");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    println!("cargo::rerun-if-changed=build.rs");
}
