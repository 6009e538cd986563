use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::Command;

use serde::Deserialize;
use snapshots::{Selection, Snapshot, Store};
use tempfile::TempDir;

use crate::harness::{Finished, Run, course, root};

/// Asserts `snapshot` through insta, which proposes a `.snap.new` if it differs.
fn insta_accepts(snapshot: &Snapshot) -> bool {
    let (folder, name) = snapshot.name.rsplit_once('/').unwrap();
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(root().join("snapshots").join(folder));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.set_description(&snapshot.description);
    settings.set_info(&snapshot.info);
    let assert = || settings.bind(|| insta::assert_snapshot!(name, snapshot.body));
    catch_unwind(AssertUnwindSafe(assert)).is_ok()
}

/// One test, because both claims rest on grading every specimen, which is the slowest thing we do.
#[test]
fn every_snapshot_is_as_accepted_and_every_lab_is_proved() {
    #[derive(Deserialize)]
    struct Catalogue {
        snapshots: Vec<Snapshot>,
        warnings: Vec<String>,
    }
    let shown = course(["snapshots", "show", "--all", "--format", "json"]).run().exits(0);
    let Catalogue { snapshots, warnings } = serde_json::from_value(shown.json()).unwrap();

    let changed: Vec<_> =
        snapshots.iter().filter(|new| !insta_accepts(new)).map(|new| &new.name).collect();
    assert!(changed.is_empty(), "run `./course snapshots review` on {changed:#?}");
    // A starter that passes, a right solution that fails and a mutant that survives each give one.
    assert!(warnings.is_empty(), "{warnings:#?}");
    let accepted = Store::new(root().join("snapshots")).accepted(&Selection::default()).unwrap();
    for old in accepted {
        assert!(snapshots.iter().any(|new| new.name == old.name), "{} is orphaned", old.name);
    }
}

/// An instructor's own course folder.
struct Folder(TempDir);

impl Folder {
    /// Each pair is a folder of the checkout, and where its copy goes.
    fn with(copies: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::create_dir(folder.path("labs")).unwrap();
        for (from, to) in copies {
            fs::create_dir_all(folder.path(to)).unwrap();
            Command::new("cp")
                .arg("-R")
                .arg(root().join(from).join("."))
                .arg(folder.path(to))
                .run()
                .exits(0);
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn edit(&self, name: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(from), "no {from:?} in {name}:\n{text}");
        fs::write(self.path(name), text.replace(from, to)).unwrap();
    }

    /// It runs with no Cargo in reach, and with insta's switch for passing everything turned on.
    fn run(&self, line: &str) -> Finished {
        let mut command = course(line.split(' '));
        command.arg("--course").arg(self.0.path()).current_dir(&self.0);
        command.env("INSTA_FORCE_PASS", "1").env("PATH", "/usr/bin:/bin").run()
    }
}

const MEDIUM: &str = "drills/jit-compile-set/v1-medium-seed-2";
const EASY: &str = "drills/jit-compile-set/v1-easy-seed-1";

#[test]
fn a_changed_key_is_listed_before_changed_wording_and_each_is_decided_by_name() {
    let folder = Folder::with(&[("snapshots/drills", "snapshots/drills")]);
    let check = || folder.run("snapshots check jit-compile-set");
    folder.edit(&format!("snapshots/{EASY}.snap"), "\n", "\r\n");
    check().exits(0).prints("nothing changed");

    folder.edit(&format!("snapshots/{EASY}.snap"), "puts a stub", "puts a thunk");
    folder.edit(
        &format!("snapshots/{MEDIUM}.snap"),
        "\nlazy: brook, otter, shale, plum, rowan",
        "\nlazy: brook",
    );
    check().exits(1).prints(&format!(
        "alters a key:\n  changed   {MEDIUM}\n\nonly wording:\n  changed   {EASY}\n"
    ));
    folder.run("snapshots review").exits(0).prints("in key:").prints("- lazy: brook\n");
    folder.run("snapshots review --format html").exits(0).prints("<mark>thunk</mark>");

    folder.run("snapshots accept").exits(2).tells("--all");
    folder
        .run("snapshots accept v1-medum-seed-2")
        .exits(2)
        .tells("did you mean `v1-medium-seed-2`?");
    folder.run("snapshots accept v1-medium-seed-2").exits(0);
    folder.run(&format!("snapshots reject snapshots/{EASY}.snap.new")).exits(0);
    folder.run("snapshots review").exits(0).prints("Nothing is pending");
    assert!(!check().exits(1).prints(EASY).stdout.contains(MEDIUM));

    fs::write(folder.path(&format!("snapshots/{EASY}.snap")), "oops").unwrap();
    check().exits(2).tells("v1-easy-seed-1.snap is damaged");
}

#[test]
fn insta_and_course_each_read_what_the_other_wrote() {
    let folder = Folder::with(&[]);
    folder.run(&format!("snapshots check {MEDIUM}")).exits(1).prints("new");
    let proposal = folder.path(&format!("snapshots/{MEDIUM}.snap.new"));
    let read_by_insta = insta::Snapshot::from_file(&proposal).unwrap();
    assert!(read_by_insta.metadata().description().unwrap().contains("medium, seed 2"));
    read_by_insta.save(&proposal).unwrap();
    folder.run("snapshots accept --all").exits(0);
    folder.run(&format!("snapshots check {MEDIUM}")).exits(0);
}

#[test]
fn an_instructor_adds_a_program_and_students_are_graded_on_it_once_it_is_accepted() {
    let folder = Folder::with(&[
        ("labs/ch24", "labs/ch24"),
        ("labs/ch24/solutions/reference", "student"),
        ("snapshots/labs/ch24", "snapshots/labs/ch24"),
    ]);
    // Trying the new tests on the other right solutions is the next test's claim.
    for solution in fs::read_dir(folder.path("labs/ch24/solutions")).unwrap().flatten() {
        if solution.file_name() != "reference" && solution.path().is_dir() {
            fs::remove_dir_all(solution.path()).unwrap();
        }
    }
    let program = "fn main() -> int { print(6 * 9); return 3; }\n";
    fs::write(folder.path("labs/ch24/inputs/own.pbl"), program).unwrap();
    fs::write(folder.path("labs/ch24/inputs/own.txt"), "40 + 2\n").unwrap();
    let tests = "\ntests:
  - { name: own.pbl, requirements: [R1], cases: [{ run: pebble-jit own.pbl }] }
  - { name: own.repl, requirements: [R2], hidden: true, cases: [{ run: pebble-jit --repl, stdin: own.txt }] }
";
    folder.edit("labs/ch24/lab.yaml", "\ntests:\n", tests);
    let statuses = || {
        let report =
            folder.run("test 24 student --filter own. --filter repl.test --format json").json();
        let tests = report["tests"].as_array().unwrap().iter();
        let own = tests.filter(|test| test["name"].as_str().unwrap().starts_with("own."));
        own.map(|test| test["status"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };

    let checked = folder.run("snapshots check transcripts").exits(1);
    checked.prints("alters a grade:\n  new       labs/ch24/transcripts/own.pbl\n");
    folder.run("snapshots review own.pbl").prints("+ stdout: 54\n+ status: 3\n");
    assert_eq!(statuses(), ["skipped"], "a pending transcript was graded, or a hidden test shown");
    folder.run("snapshots accept own.pbl own.repl").exits(0);
    assert_eq!(statuses(), ["passed"]);

    folder.edit("labs/ch24/inputs/own.pbl", "6 * 9", "6 * 7");
    assert_eq!(statuses(), ["failed"], "the accepted transcript is not what is graded");
    folder.run("snapshots check own.pbl").exits(1).prints("warning: the reference no longer does");
}

fn greeting_lab() -> Folder {
    let folder = Folder::with(&[("tests/cli/data/greeting-lab", "labs/greeting")]);
    folder.edit(
        "labs/greeting/lab.yaml",
        "tests:\n",
        "tests:\n  - { name: word, requirements: [R1], cases: [{ run: greet aloud }] }\n",
    );
    folder
}

#[test]
fn a_transcript_that_a_right_solution_would_fail_is_warned_of() {
    let checked = greeting_lab().run("snapshots check word").exits(1);
    checked.prints("warning: lab greeting: the right solution shouting").prints("fails word");
}

#[test]
fn hiding_a_test_or_moving_its_points_alters_a_grade() {
    let folder = greeting_lab();
    for (from, to) in [("name: word,", "name: word, hidden: true,"), ("points: 10", "points: 9")] {
        folder.run("snapshots check reference");
        folder.run("snapshots accept --all").exits(0);
        folder.edit("labs/greeting/lab.yaml", from, to);
        folder.run("snapshots check reference").exits(1).prints("alters a grade");
    }
}

#[test]
fn no_accept_can_change_what_the_lab_itself_fixes() {
    let folder = greeting_lab();
    folder.edit(
        "labs/greeting/lab.yaml",
        "greet aloud",
        "greet aloud, transcript: true, expect: { stdout: [howdy] }",
    );
    folder.run("snapshots check word").exits(2).tells("lab.yaml");
    folder.run("snapshots accept --all").exits(0).prints("Nothing is pending");
}

#[test]
fn the_transcript_of_a_removed_test_is_orphaned_and_accepting_deletes_it() {
    let folder = greeting_lab();
    folder.run("snapshots check greeting").exits(1).prints("labs/greeting/feedback/starter");
    folder.run("snapshots accept --all").exits(0);
    folder.edit("labs/greeting/lab.yaml", "name: word", "name: phrase");
    folder
        .run("snapshots check greeting")
        .exits(1)
        .prints("orphaned  labs/greeting/transcripts/word");
    folder.run("snapshots accept --all").exits(0);
    assert!(!folder.path("snapshots/labs/greeting/transcripts/word.snap").exists());
    folder.run("snapshots check greeting").exits(0);
}
