use std::fs;

use toolchain::{CONFIG_VARIABLE, MAJOR};

use crate::harness::{Finished, Run, course};

/// The status that stands before each check's name, in order.
fn statuses(report: &Finished) -> Vec<&str> {
    let rows = report.stdout.lines().take_while(|line| !line.is_empty());
    rows.filter_map(|row| row.split(' ').next()).filter(|word| !word.is_empty()).collect()
}

#[test]
fn a_sound_machine_passes_and_is_warned_of_a_missing_protection() {
    let report = course(["doctor"]).env(contain::NO_LANDLOCK, "1").run().exits(0);
    assert_eq!(statuses(&report), ["ok", "ok", "ok", "ok", "ok", "ok", "ok", "ok", "warn"]);
    assert!(report.stdout.lines().all(|line| line.len() <= 80), "{}", report.stdout);
    report.prints("only what was called").prints("--unconfined").prints("is ready");
}

#[test]
fn a_missing_llvm_is_one_failure_with_the_command_that_installs_it() {
    let folder = tempfile::tempdir().unwrap();
    let report = course(["doctor"]).env(CONFIG_VARIABLE, folder.path().join("none")).run().exits(3);
    assert_eq!(statuses(&report)[..7], ["FAIL", "skip", "skip", "skip", "skip", "ok", "ok"]);
    report.prints(&format!("conda-forge llvmdev={MAJOR}")).prints("1 check failed");
}

#[test]
fn an_llvm_without_clang_fails_at_the_compiler() {
    let prefix = tempfile::tempdir().unwrap();
    let (config, folder) = (prefix.path().join("llvm-config"), prefix.path());
    let script =
        format!("#!/bin/sh\nprintf '%s\\n' {MAJOR}.1.0 {folder:?} {folder:?} lib -I. -lLLVM");
    fs::write(&config, script).unwrap();
    fs::set_permissions(&config, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let report = course(["doctor"]).env(CONFIG_VARIABLE, config).run().exits(3);
    assert_eq!(statuses(&report)[..4], ["ok", "FAIL", "skip", "skip"]);
    report.prints("has no `clang++`").prints(&format!("clangxx={MAJOR}"));
}

#[test]
fn a_cache_that_cannot_be_made_fails_with_the_variable_that_moves_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut doctor = course(["doctor"]);
    doctor.env("COURSE_CACHE", file.path()).env(CONFIG_VARIABLE, file.path());
    doctor.run().exits(3).prints("FAIL  cache").prints("COURSE_CACHE");
}
