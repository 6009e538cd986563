//! Lists the files that are built into the program: each lab's public ones, and its transcripts.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use walkdir::{DirEntry, WalkDir};

include!("../grader/src/lab/leftover.rs");

/// `grader::lab::PRIVATE_FOLDERS`, which a build script cannot import, and the lab's Rust.
const LEFT_OUT: [&str; 3] = ["solutions", "mutants", "code"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let labs = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let course = labs.parent().ok_or("labs/ is in the course folder")?;
    let mut bottom = cc::Build::new();
    // Optimized, its call would be a jump that leaves no frame.
    bottom.file("src/bottom.c").opt_level(0).debug(false);
    bottom
        .flags(["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"])
        .try_compile("bottom")?;

    let mut list = String::new();
    println!("cargo::rustc-check-cfg=cfg(lab, values(any()))");
    for lab in fs::read_dir(&labs)? {
        let lab = lab?;
        if !lab.path().join("lab.yaml").exists() {
            continue;
        }
        if lab.path().join("code").exists() {
            println!("cargo::rustc-cfg=lab={:?}", lab.file_name());
        }
        let transcripts = course.join("snapshots/labs").join(lab.file_name()).join("transcripts");
        for folder in [lab.path(), transcripts].into_iter().filter(|folder| folder.exists()) {
            let walk = WalkDir::new(&folder).min_depth(1).sort_by_file_name();
            for entry in walk.into_iter().filter_entry(is_public) {
                let path = entry?.into_path();
                if path.is_file() {
                    let name = path.strip_prefix(course)?;
                    writeln!(list, "({name:?}, include_bytes!({path:?})),")?;
                }
            }
            println!("cargo::rerun-if-changed={}", folder.display());
        }
    }
    println!("cargo::rerun-if-changed={}", labs.display());
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("files.rs"), format!("&[{list}]"))?)
}

fn is_public(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_left_out = entry.depth() == 1 && LEFT_OUT.contains(&&*name);
    !is_left_out && !name.starts_with('.') && !is_leftover(entry.path())
}
