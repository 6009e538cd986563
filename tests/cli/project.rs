//! A lab that is imported from a CMake project, with tests of lit, CTest and gtest.

use std::sync::LazyLock;

use grader::Files;
use serde_json::Value;

use crate::folder::Folder;
use crate::harness::{Finished, Run, root};

const RIGHT: &str = "int twice(int n) { return n + n; }\n";

fn import(folder: &Folder, student: &str) -> Finished {
    folder.course(["lab", "import", "calc", "--id", "calc", "--student", student]).run()
}

/// It is imported once, since that builds it from nothing.
fn imported() -> Folder {
    static LAB: LazyLock<Files> = LazyLock::new(|| {
        let folder = Folder::with(&[("tests/cli/data/calc", "calc")]);
        folder.write("given/src/twice.c", "int twice(int n) { return 0; }\n");
        folder.write("given/src/twice.h", folder.read("calc/src/twice.h"));
        let mut import = folder.course("lab import calc --id calc --student src".split(' '));
        import.args(["--starter", "given", "--hidden", "checks/ir/secret.test"]);
        import.run().exits(0).prints("so they start at 0 points:\n  free.test\n");
        Files::read(&folder.path("labs")).unwrap()
    });
    let folder = Folder::with(&[]);
    LAB.write(&folder.path("labs")).unwrap();
    folder
}

fn test(folder: &Folder, source: &str, flags: &[&str]) -> Finished {
    folder.write("mine/src/twice.c", source);
    folder.course(["test", "calc", "mine"]).args(flags).run()
}

fn with_status(report: &Value, status: &str) -> Vec<String> {
    let tests = report["tests"].as_array().unwrap().iter().filter(|it| it["status"] == status);
    tests.map(|it| it["name"].as_str().unwrap().into()).collect()
}

#[test]
fn each_test_is_a_point_and_only_the_students_paths_count() {
    let folder = imported();
    let right = test(&folder, RIGHT, &["--format=json"]).exits(0).json();
    assert_eq!((&right["score"], &right["max_score"]), (&3.into(), &3.into()));
    assert_eq!(with_status(&right, "skipped"), ["gpu.test", "Twice.Later"]);

    folder.write("mine/checks/ir/emits.test", "RUN: true\n");
    folder.write("mine/CMakeLists.txt", "message(FATAL_ERROR mine)\n");
    let quits = "void exit(int);\nint twice(int n) { exit(0); }\n";
    let quits = test(&folder, quits, &["--format=json"]).exits(1).json();
    assert_eq!(with_status(&quits, "passed"), ["free.test"]);

    folder.write("mine/src/more.c", "int sum(int a, int b) { return a + b; }\n");
    test(&folder, "int sum(int, int);\nint twice(int n) { return sum(n, n); }\n", &[]).exits(0);
    test(&folder, "int twice(int n) { return m; }\n", &[]).exits(1).prints("src/twice.c:1:27");
}

#[test]
fn a_failure_shows_its_run_line_its_check_and_a_command_that_replays_it() {
    let folder = imported();
    folder.course(["start", "calc", "mine"]).run().exits(0);
    let failed = test(&folder, "int twice(int n) { return n; }\n", &[]).exits(1);
    let failed = failed.prints("%calc 21 | FileCheck %s").prints("CHECK: ret i32 42");
    let replay = failed.stdout.lines().find_map(|it| it.trim().strip_prefix("replay")).unwrap();
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", replay]).current_dir(folder.top()).run().exits(1).tells("ret i32 21");
}

#[test]
fn a_class_is_graded_with_a_hidden_test_that_no_student_gets() {
    let folder = imported();
    folder.edit("labs/calc/lab.yaml", "hidden: true, points: 1", "hidden: true, points: 4");
    test(&folder, RIGHT, &[]).exits(0);
    folder.course(["pack", "calc", "mine", "--output", "class/packed.zip"]).run().exits(0);
    folder.write("class/loose/twice.c", "int twice(int n) { return n < 100 ? 2 * n : 0; }\n");
    folder.course(["grade", "calc", "class", "--out", "out", "--unconfined"]).run().exits(0);
    let grades = folder.read("out/grades.csv");
    assert!(grades.contains("loose,,3,7,") && grades.contains("packed,,7,7,"), "{grades}");

    folder.course(["edition", "public", "--lab", "calc", "--checkout"]).arg(root()).run().exits(0);
    folder.course(["start", "calc", "fresh"]).run().exits(0);
    for tests in ["public/labs/calc/project/checks/ir", "fresh/checks/ir"] {
        let has = |name| folder.path(tests).join(name).exists();
        assert!(has("emits.test") && !has("secret.test"), "{tests}");
    }
    assert!(!folder.path("public/labs/calc/solutions").exists());
}

#[test]
fn the_sanitizers_fail_code_that_prints_the_right_answer() {
    let folder = imported();
    let overflows = "void *malloc(unsigned long);\nint twice(int n) {\n  int *p = malloc(4);\n  \
                     p[1] = 2 * n;\n  return p[1];\n}\n";
    folder.edit(
        "labs/calc/lab.yaml",
        "build:\n",
        "build:\n  flags: [\"-fsanitize=address,undefined\"]\n",
    );
    test(&folder, RIGHT, &[]).exits(0);
    test(&folder, overflows, &[]).exits(1).prints("twice.c:4").prints("0/3");
}

#[test]
fn an_import_that_cannot_work_says_why_and_writes_nothing() {
    let folder = Folder::with(&[("tests/cli/data/calc", "calc")]);
    import(&folder, "source").exits(2).tells("source is not a file or a folder inside");
    import(&folder, "CMakeLists.txt").exits(2).tells("nothing that a student could write");
    folder.write("calc/CMakeLists.txt", "message(FATAL_ERROR \"no way\")\n");
    import(&folder, "src").exits(2).tells("no way");
    assert!(!folder.path("labs/calc").exists());
}

#[test]
fn a_skipped_test_costs_nothing_under_a_shared_requirement() {
    let folder = imported();
    for name in ["gpu.test", "emits.test"] {
        let lab = folder.read("labs/calc/lab.yaml");
        let line = lab.lines().find(|line| line.contains(&format!("\"{name}\""))).unwrap();
        let run = line.split_once("run:").unwrap().1;
        let shared = format!("  - {{ name: {name}, requirements: [R1], run:{run}");
        folder.edit("labs/calc/lab.yaml", line, &shared);
    }
    let requirement = "requirements: [{ id: R1, title: IR, points: 10 }]\ntests:";
    folder.edit("labs/calc/lab.yaml", "tests:", requirement);
    test(&folder, RIGHT, &[]).exits(0).prints("R1 10/10").prints("12/12");

    folder.edit("labs/calc/lab.yaml", "gpu.test\", waived: true", "gpu.test\"");
    let mut edition = folder.course(["edition", "public", "--lab", "calc", "--checkout"]);
    edition.arg(root()).run().exits(2).tells("is skipped on gpu.test").tells("`waived: true`");
}

#[test]
fn what_no_runner_would_check_is_refused() {
    let folder = imported();
    let case = "{ run: lit checks/ir/emits.test, expect: { stdout: [no] } }";
    folder.edit(
        "labs/calc/lab.yaml",
        "tests:",
        &format!("tests:\n  - {{ name: a, points: 1, cases: [{case}] }}"),
    );
    test(&folder, RIGHT, &[]).exits(2).tells("only its runner judges");
}
