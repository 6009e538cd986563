//! The zip that Gradescope builds an autograder from.
//!
//! It holds sources, not a binary, so that an instructor on any system makes one that runs on
//! Gradescope's. The program is built without the hidden tests, because students' code shares
//! its memory, and reads them from a course folder that only root can enter.

use grader::{Files, Lab};
use support::{Problem, Result, text};

use crate::checkout::Hidden;
use crate::{Checkout, edition};

/// Gradescope stops a run after ten minutes, unless the assignment says otherwise.
const DEADLINE_SECONDS: u32 = 540;

/// What a case may use of the 768 MB that Gradescope gives a run, unless the assignment says otherwise.
pub const CASE_MIB: u64 = 512;

const SCRIPTS: [(&str, &str); 3] = [
    ("run_autograder", include_str!("../gradescope/run_autograder")),
    ("setup.sh", include_str!("../gradescope/setup.sh")),
    ("unfinished.json", include_str!("../gradescope/unfinished.json")),
];

/// The zip that grades `lab` with `seed`.
pub fn bundle(checkout: &Checkout, lab: &Lab, seed: u64) -> Result<Vec<u8>> {
    let compiler = &lab.manifest.build.compiler;
    if !["clang++", "clang"].contains(&&**compiler) {
        let cause = format!("the bundle has no `{compiler}`, which this lab names");
        return Err(Problem::input(cause).help("set `compiler: clang++` in its lab.yaml"));
    }
    let files = Files::from_iter(SCRIPTS)
        .and(Files::from_iter([("settings", settings(lab, seed))]))
        .and(edition::buildable(checkout, &checkout.labs()?)?.inside("tool"))
        .and(checkout.place(lab, Hidden::Kept)?.inside("course"));
    support::file::zip(files)
}

fn settings(lab: &Lab, seed: u64) -> String {
    let values = [
        ("lab", text::command([&lab.manifest.id])),
        ("uses_cmake", lab.tools().is_some().to_string()),
        ("seed", seed.to_string()),
        ("deadline_seconds", DEADLINE_SECONDS.to_string()),
        ("case_mib", CASE_MIB.to_string()),
        ("llvm_major", toolchain::MAJOR.to_owned()),
        ("rust_version", env!("CARGO_PKG_RUST_VERSION").to_owned()),
    ];
    values.map(|(name, value)| format!("{name}={value}\n")).concat()
}
