//! The student edition and the Gradescope bundle. `scripts/check-installs` builds the first.

use std::collections::BTreeSet;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use grader::Files;
use serde_json::Value;
use tempfile::TempDir;

use crate::docs::assert_links_hold;
use crate::harness::{Run, course, root};

/// What only the hidden test of the lab `double` has: its name, its input and its answer.
const HIDDEN: [&str; 3] = ["doubles-in-secret", "617283945", "1234567890"];

fn small_course() -> PathBuf {
    root().join("tests/misbehaving/course")
}

/// `course` on the small course folder, as the launcher would run it.
fn with_small_course(arguments: &[&str]) -> Command {
    let mut command = course(arguments);
    command.env("COURSE_DIR", small_course()).env("COURSE_CHECKOUT", root());
    command
}

fn text_of(files: &Files) -> String {
    files.keys().filter_map(|name| files.text(name)).collect()
}

/// Fails if `folder` has a line that a solution or a mutant alone has.
fn assert_no_solution_in(folder: &Path) {
    let is_private =
        |name: &str| name.split('/').any(|part| ["solutions", "mutants"].contains(&part));
    let (private, public): (Vec<_>, Vec<_>) =
        Files::read(&root().join("labs")).unwrap().into_iter().partition(|(n, _)| is_private(n));
    // Our own engines use ORC too.
    let public =
        text_of(&Files::from_iter(public).and(Files::read(&root().join("runtime")).unwrap()));
    let private = text_of(&Files::from_iter(private));
    let lines = private.lines().map(|line| line.trim_start_matches(['+', '-', ' ']));
    let secrets: BTreeSet<_> =
        lines.filter(|line| line.len() > 40 && !public.contains(line)).collect();
    assert!(secrets.len() > 10);

    let given = Files::read(folder).unwrap();
    assert_eq!(given.keys().find(|name| is_private(name)), None);
    let given = text_of(&given);
    assert_eq!(secrets.iter().find(|&line| given.contains(line)), None);
}

fn has_hidden_test(folder: &Path) -> [bool; 3] {
    let given = text_of(&Files::read(folder).unwrap());
    HIDDEN.map(|secret| given.contains(secret))
}

#[test]
fn the_student_edition_has_no_solution_mutant_hidden_test_or_history() {
    let edition = tempfile::tempdir().unwrap();
    with_small_course(&["edition"]).arg(edition.path()).run().exits(0).prints("24, lvn and double");
    assert_no_solution_in(edition.path());
    assert_eq!(has_hidden_test(&edition.path().join("labs/double")), [false; 3]);
    assert!(!edition.path().join(".git").exists());
    assert!(edition.path().join(".devcontainer/devcontainer.json").exists());
    assert_links_hold(edition.path());
    let pages = text_of(&Files::read(&edition.path().join("docs")).unwrap());
    let words = pages.split(|c: char| !c.is_alphanumeric() && !"/-".contains(c));
    for script in words.filter(|word| word.starts_with("scripts/")) {
        assert!(edition.path().join(script).exists(), "the pages mention {script}");
    }

    let in_edition = |arguments: &[&str]| course(arguments).env("COURSE_DIR", edition.path()).run();
    in_edition(&["test", "double"]).exits(1).prints("doubles");
    in_edition(&["test", "24", "--solution"]).exits(2).tells("needs the course folder");
}

#[test]
fn the_edition_is_never_mixed_with_other_files() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("answers.txt"), "").unwrap();
    course(["edition"]).arg(folder.path()).run().exits(2).tells("is not empty");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

/// Gradescope's folders, with the bundle of the lab `double` unpacked, and no set-up done.
struct Autograder(TempDir);

impl Autograder {
    fn new() -> Self {
        let autograder = Self(tempfile::tempdir().unwrap());
        let zip = autograder.path("bundle.zip");
        with_small_course(&["lab", "bundle", "double", "--out"]).arg(&zip).run().exits(0);
        let mut zip = zip::ZipArchive::new(File::open(zip).unwrap()).unwrap();
        zip.extract(autograder.path("source")).unwrap();
        fs::create_dir_all(autograder.path("source/bin")).unwrap();
        fs::create_dir_all(autograder.path("submission")).unwrap();
        autograder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn results(&self) -> Value {
        Command::new(self.path("source/run_autograder"))
            .env("AUTOGRADER", self.0.path())
            .run()
            .exits(0);
        serde_json::from_slice(&fs::read(self.path("results/results.json")).unwrap()).unwrap()
    }
}

#[test]
fn the_bundle_has_no_solution_and_builds_its_program_without_the_hidden_tests() {
    let autograder = Autograder::new();
    assert_no_solution_in(&autograder.path("source"));
    assert_eq!(has_hidden_test(&autograder.path("source/course")), [true; 3]);
    assert!(!autograder.path("source/tool/labs/double").exists());
    assert_ne!(
        autograder.path("source/setup.sh").metadata().unwrap().permissions().mode() & 0o100,
        0
    );
}

#[test]
fn run_autograder_scores_an_upload_and_explains_an_empty_one() {
    let autograder = Autograder::new();
    symlink(env!("CARGO_BIN_EXE_course"), autograder.path("source/bin/course")).unwrap();
    let empty = autograder.results();
    assert_eq!(empty["score"], 0);
    assert!(!empty["output"].as_str().unwrap().contains("did not finish"), "{empty}");

    let solution = Files::read(&small_course().join("labs/double/solutions/reference")).unwrap();
    solution.write(&autograder.path("submission/my lab")).unwrap();
    let results = autograder.results();
    assert_eq!(results["score"], 10);
    let secret = results["tests"].as_array().unwrap().iter().find(|test| test["name"] == HIDDEN[0]);
    assert_eq!(secret.unwrap()["visibility"], "after_published");
}

#[test]
fn the_cache_is_filled_before_any_submission() {
    let cache = tempfile::tempdir().unwrap();
    let mut fill = with_small_course(&["lab", "fill-cache", "double"]);
    fill.env("COURSE_CACHE", cache.path()).run().exits(0);
    assert!(fs::read_dir(cache.path().join("entries")).unwrap().count() > 0);
}

#[test]
fn a_run_that_passes_its_deadline_still_leaves_valid_results() {
    let autograder = Autograder::new();
    let program = autograder.path("source/bin/course");
    fs::write(&program, "#!/bin/sh\necho '{\"sco'; exec sleep 50").unwrap();
    fs::set_permissions(program, Permissions::from_mode(0o755)).unwrap();
    let settings = fs::read_to_string(autograder.path("source/settings")).unwrap();
    fs::write(autograder.path("source/settings"), settings + "deadline_seconds=0.2").unwrap();
    assert!(autograder.results()["output"].as_str().unwrap().contains("not your grade"));
}
