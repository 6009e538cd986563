use std::collections::BTreeSet;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;

use serde::Deserialize;
use snapshots::{Selection, Snapshot, Store};

use crate::folder::Folder;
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

/// All but Lab 24.2's mutants, which take ten minutes. Of those, one stands for each requirement, and
/// `replay` sees that every one is caught. Those of its stretch goals are left to `lab verify`.
fn sample() -> Vec<String> {
    let accepted = Store::new(root().join("snapshots")).accepted(&Selection::default()).unwrap();
    let (mut names, mut requirements) = (BTreeSet::new(), BTreeSet::new());
    for Snapshot { name, description, .. } in accepted {
        // A whole folder also takes what has no snapshot, as a right solution has not.
        let depth = match &Vec::from_iter(name.split('/'))[..] {
            ["labs", "ch24", "feedback", "mutants", _] => {
                if !requirements.insert(description.split(':').next().unwrap().to_owned()) {
                    continue;
                }
                5
            }
            ["labs", "ch24", "feedback", ..] => 5,
            ["labs", "ch24", ..] => 3,
            ["labs", ..] => 2,
            _ => 1,
        };
        names.insert(Vec::from_iter(name.split('/').take(depth)).join("/"));
    }
    names.into_iter().collect()
}

/// One test, because both claims rest on grading specimens, which is the slowest thing we do.
#[test]
fn the_snapshots_are_as_accepted_and_the_labs_are_proved() {
    #[derive(Deserialize)]
    struct Catalogue {
        snapshots: Vec<Snapshot>,
        warnings: Vec<String>,
    }
    let names = sample();
    let shown =
        course(["snapshots", "show", "--fresh", "--format", "json"]).args(&names).run().exits(0);
    let Catalogue { snapshots, warnings } = serde_json::from_value(shown.json()).unwrap();

    let changed: Vec<_> =
        snapshots.iter().filter(|new| !insta_accepts(new)).map(|new| &new.name).collect();
    assert!(changed.is_empty(), "run `./course snapshots review` on {changed:#?}");
    // A starter that passes, a right solution that fails and a mutant that survives each give one.
    assert!(warnings.is_empty(), "{warnings:#?}");
    let accepted = Store::new(root().join("snapshots")).accepted(&Selection::new(&names)).unwrap();
    for old in accepted {
        assert!(snapshots.iter().any(|new| new.name == old.name), "{} is orphaned", old.name);
    }
}

/// Runs `course` with no Cargo in reach, and with insta's switch for passing everything turned on.
fn run(folder: &Folder, line: &str) -> Finished {
    let mut command = course(line.split(' '));
    command.arg("--course").arg(folder.top()).current_dir(folder.top());
    command.env("INSTA_FORCE_PASS", "1").env("PATH", "/usr/bin:/bin").run()
}

/// An instructor's own course folder that has no lab.
fn without_labs(copies: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(copies);
    fs::create_dir(folder.path("labs")).unwrap();
    folder
}

const MEDIUM: &str = "drills/jit-compile-set/v1-medium-seed-2";
const EASY: &str = "drills/jit-compile-set/v1-easy-seed-1";

#[test]
fn a_changed_key_is_listed_before_changed_wording_and_each_is_decided_by_name() {
    let folder = without_labs(&[("snapshots/drills", "snapshots/drills")]);
    let check = || run(&folder, "snapshots check jit-compile-set");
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
    run(&folder, "snapshots review").exits(0).prints("in key:").prints("- lazy: brook\n");
    run(&folder, "snapshots review --format html").exits(0).prints("<mark>thunk</mark>");

    run(&folder, "snapshots accept").exits(2).tells("--all");
    run(&folder, "snapshots accept v1-medum-seed-2")
        .exits(2)
        .tells("did you mean `v1-medium-seed-2`?");
    run(&folder, "snapshots accept v1-medium-seed-2").exits(0);
    run(&folder, &format!("snapshots reject snapshots/{EASY}.snap.new")).exits(0);
    run(&folder, "snapshots review").exits(0).prints("Nothing is pending");
    assert!(!check().exits(1).prints(EASY).stdout.contains(MEDIUM));

    folder.write(&format!("snapshots/{EASY}.snap"), "oops");
    check().exits(2).tells("v1-easy-seed-1.snap is damaged");
}

#[test]
fn insta_and_course_each_read_what_the_other_wrote() {
    let folder = without_labs(&[]);
    run(&folder, &format!("snapshots check {MEDIUM}")).exits(1).prints("new");
    let proposal = folder.path(&format!("snapshots/{MEDIUM}.snap.new"));
    let read_by_insta = insta::Snapshot::from_file(&proposal).unwrap();
    assert!(read_by_insta.metadata().description().unwrap().contains("medium, seed 2"));
    read_by_insta.save(&proposal).unwrap();
    run(&folder, "snapshots accept --all").exits(0);
    run(&folder, &format!("snapshots check {MEDIUM}")).exits(0);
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
    fs::remove_file(folder.path("labs/ch24/stretch.yaml")).unwrap();
    let program = "fn main() -> int { print(6 * 9); return 3; }\n";
    folder.write("labs/ch24/inputs/own.pbl", program);
    folder.write("labs/ch24/inputs/own.txt", "40 + 2\n");
    let tests = "\ntests:
  - { name: own.pbl, requirements: [R1], cases: [{ run: pebble-jit own.pbl }] }
  - { name: own.repl, requirements: [R2], hidden: true, cases: [{ run: pebble-jit --repl, stdin: own.txt }] }
";
    folder.edit("labs/ch24/lab.yaml", "\ntests:\n", tests);
    let statuses = || {
        let report =
            run(&folder, "test 24 student --filter own. --filter repl.test --format json").json();
        let tests = report["tests"].as_array().unwrap().iter();
        let own = tests.filter(|test| test["name"].as_str().unwrap().starts_with("own."));
        own.map(|test| test["status"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };

    let checked = run(&folder, "snapshots check transcripts").exits(1);
    checked.prints("alters a grade:\n  new       labs/ch24/transcripts/own.pbl\n");
    run(&folder, "snapshots review own.pbl").prints("+ stdout: 54\n+ status: 3\n");
    assert_eq!(statuses(), ["skipped"], "a pending transcript was graded, or a hidden test shown");
    run(&folder, "snapshots accept own.pbl own.repl").exits(0);
    assert_eq!(statuses(), ["passed"]);

    folder.edit("labs/ch24/inputs/own.pbl", "6 * 9", "6 * 7");
    assert_eq!(statuses(), ["failed"], "the accepted transcript is not what is graded");
    run(&folder, "snapshots check own.pbl")
        .exits(1)
        .prints("warning: the reference no longer does");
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
    let checked = run(&greeting_lab(), "snapshots check word").exits(1);
    checked.prints("warning: lab greeting: the right solution shouting").prints("fails word");
}

#[test]
fn an_outdated_transcript_stops_grades_and_never_ships() {
    let folder = greeting_lab();
    folder.write("class/ana/a.cpp", "const char *greeting() { return \"howdy\"; }");
    let grade = || run(&folder, "grade greeting class --out out --unconfined");
    let ship = || {
        [&["lab", "bundle", "greeting"][..], &["edition", "edition", "--lab", "greeting"]]
            .map(|command| folder.course(command).env("COURSE_CHECKOUT", root()).run())
    };
    let accept = || {
        run(&folder, "snapshots check word").exits(1);
        run(&folder, "snapshots accept --all").exits(0);
    };
    accept();
    folder.edit("labs/greeting/solutions/reference/src/Greeting.cpp", "hello", "howdy");
    grade().exits(1).tells("nothing is written for upload").tells("gets 5/10");
    for refusal in ship() {
        refusal.exits(2).tells("gets 5/10");
    }
    assert!(!folder.path("edition").exists() && !folder.path("greeting-autograder.zip").exists());
    accept();
    assert_eq!((grade().exits(0).stderr, ship().map(|it| it.exits(0).stderr)), Default::default());
}

#[test]
fn hiding_a_test_or_moving_its_points_alters_a_grade() {
    let folder = greeting_lab();
    for (from, to) in [("name: word,", "name: word, hidden: true,"), ("points: 10", "points: 9")] {
        run(&folder, "snapshots check reference");
        run(&folder, "snapshots accept --all").exits(0);
        folder.edit("labs/greeting/lab.yaml", from, to);
        run(&folder, "snapshots check reference").exits(1).prints("alters a grade");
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
    run(&folder, "snapshots check word").exits(2).tells("lab.yaml");
    run(&folder, "snapshots accept --all").exits(0).prints("Nothing is pending");
}

#[test]
fn the_transcript_of_a_removed_test_is_orphaned_and_accepting_deletes_it() {
    let folder = greeting_lab();
    run(&folder, "snapshots check greeting").exits(1).prints("labs/greeting/feedback/starter");
    run(&folder, "snapshots accept --all").exits(0);
    folder.edit("labs/greeting/lab.yaml", "name: word", "name: phrase");
    run(&folder, "snapshots check greeting")
        .exits(1)
        .prints("orphaned  labs/greeting/transcripts/word");
    run(&folder, "snapshots accept --all").exits(0);
    assert!(!folder.path("snapshots/labs/greeting/transcripts/word.snap").exists());
    run(&folder, "snapshots check greeting").exits(0);
}

/// Its reference says something else in each run, so a snapshot that stays shows that none ran.
#[test]
fn a_check_runs_a_case_again_only_if_something_can_have_changed_it() {
    let folder = greeting_lab();
    fs::remove_dir_all(folder.path("labs/greeting/solutions/shouting")).unwrap();
    let source = "#include <chrono>\n#include <string>\nconst char *greeting() { static auto Now = \
        std::to_string(std::chrono::steady_clock::now().time_since_epoch().count()); return Now.c_str(); }";
    folder.write("labs/greeting/solutions/reference/src/Greeting.cpp", source);
    let copy = folder.path("another course");
    Command::new("cp").arg(env!("CARGO_BIN_EXE_course")).arg(&copy).run().exits(0);
    let show = |mut command: Command, flags: &[&str]| {
        command.args(["snapshots", "show", "word", "--course"]).arg(folder.top()).args(flags);
        command.env("COURSE_CACHE", folder.path("cache")).run().exits(0).stdout
    };
    let ours = |flags| show(course([""; 0]), flags);
    let mut seen = vec![ours(&[])];
    folder.edit("labs/greeting/lab.yaml", "points: 10, title: five", "points: 7, title: some");
    assert_eq!(ours(&[]), seen[0]);

    seen.extend([ours(&["--fresh"]), show(Command::new(&copy), &[])]);
    folder.edit("labs/greeting/lab.yaml", "seed: 1", "seed: 1\nlimits: { cpu_ms: 1900 }");
    seen.push(ours(&[]));
    folder.edit(
        "labs/greeting/harness/Main.cpp",
        "#include <stdio.h>",
        "#include <stdio.h>\nint More;",
    );
    seen.push(ours(&[]));
    assert_eq!(BTreeSet::from_iter(&seen).len(), 5, "{seen:#?}");
}
