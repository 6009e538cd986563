//! Holds our verdicts on an imported project to those of plain CTest, lit and gtest.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::Value;

use crate::folder::Folder;
use crate::harness::Run;

/// Each is a submission, as its edits of the project's own files.
const SUBMISSIONS: [&[[&str; 3]]; 3] = [
    &[],
    // Each of these shows in only one registration, or only after another case, or as a skip.
    &[
        ["core.c", "return twice(n);", "return getenv(\"LAZY\") ? 0 : twice(n);"],
        ["core.c", "{ return 0; }", "{ static int count; return count++; }"],
        ["core.c", "{ return 1; }", "{ return 0; }"],
        ["sum.y", "$1 + $3", "$1 - $3"],
    ],
    &[["twice.ll", "add", "mul"], ["core.c", "abort()", "exit(1)"]],
];

/// What `ctest --verbose` prints for the project in `plain/`, built from nothing.
fn plain_log(folder: &Folder) -> String {
    let llvm = toolchain::Llvm::find().unwrap();
    // With its objects left, only gtest's cases are not compiled again.
    let script =
        "rm -f build/twice.o && cmake -B build && make -C build && ctest --test-dir build -V";
    let mut shell = Command::new("sh");
    shell.args(["-c", script]).current_dir(folder.path("plain"));
    shell.env("PATH", format!("{}:/usr/bin:/bin", llvm.bin_dir.display())).env("CC", "clang");
    shell.env("CXX", "clang++").run().stdout
}

/// Whether `log` says that the test passed which has this `command` in the lab.
fn passes_plainly(log: &str, command: &str) -> bool {
    let words: Vec<_> = command.split(' ').collect();
    let prints = |test: &str, start: &str, end: &str| {
        let started =
            log.lines().find(|it| it.contains("Start ") && it.ends_with(&format!(": {test}")));
        let number = started.unwrap().split(':').next().unwrap().rsplit(' ').next().unwrap();
        log.lines()
            .any(|line| line.starts_with(&format!("{number}: {start}")) && line.contains(end))
    };
    match words[..] {
        ["lit", file, ref suite @ ..] => {
            let (suite, name) = (suite.first().unwrap_or(&"eager"), file.replace("test/", ":: "));
            prints(suite, "PASS", &name) || prints(suite, "XFAIL", &name)
        }
        ["ctest", name, case] => prints(
            name.trim_matches('\''),
            "[       OK ]",
            &format!(" {} ", case.trim_matches('\'')),
        ),
        ["ctest", name] if name.starts_with("Rows") => {
            log.contains(&format!("[       OK ] {name} "))
        }
        ["ctest", name] => {
            log.lines().any(|it| it.contains(&format!(": {name} ...")) && it.contains("Passed"))
        }
        _ => panic!("{command}"),
    }
}

/// Whether each test passed, by its command.
fn verdicts(report: &Value) -> BTreeMap<String, bool> {
    let verdict = |test: &Value| {
        (test["cases"][0]["command"].as_str().unwrap().into(), test["status"] == "passed")
    };
    report["tests"].as_array().unwrap().iter().map(verdict).collect()
}

#[test]
fn each_test_of_each_submission_gets_what_its_own_runner_gives() {
    let folder =
        Folder::with(&[("tests/cli/data/mixed", "mixed"), ("tests/cli/data/mixed", "plain")]);
    let import =
        folder.course(["lab", "import", "mixed", "--id", "mixed", "--student", "src"]).run();
    import
        .exits(0)
        .prints("with 20 tests. The project passes 18.")
        .prints("0 points:\n  later.test, prepare\n");

    let mut scores = Vec::new();
    for edits in SUBMISSIONS {
        grader::Files::read(&folder.path("mixed/src"))
            .unwrap()
            .write(&folder.path("plain/src"))
            .unwrap();
        for [file, from, to] in edits {
            folder.edit(&format!("plain/src/{file}"), from, to);
        }
        let log = plain_log(&folder);
        let test = || folder.course(["test", "mixed", "plain", "--format=json"]);
        let report = test().run().exits((!edits.is_empty()).into()).json();
        for (command, has_passed) in verdicts(&report) {
            assert_eq!(
                has_passed,
                passes_plainly(&log, &command),
                "{command} after {edits:?}:\n{log}"
            );
        }
        if edits.is_empty() {
            assert_eq!(
                verdicts(&test().env(contain::NO_LANDLOCK, "1").run().json()),
                verdicts(&report)
            );
        }
        scores.push(format!("{}/{}", report["score"], report["max_score"]));
    }
    assert_eq!(scores, ["16/16", "9/16", "7/16"]);
}

fn scripted(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(&[]);
    folder.write("p/Makefile", "say: src/say.c\n\t$(CC) -o $@ $<\n");
    folder.write(
        "p/src/say.c",
        "int puts(const char *);\nint main(void) { return puts(\"42\") < 0; }\n",
    );
    for (name, content) in files {
        folder.write(&format!("p/{name}"), content);
    }
    folder
}

fn import(folder: &Folder, flags: &[&str]) -> Command {
    let mut command = folder.course("lab import p --id say --student src --build make".split(' '));
    command.args(flags);
    command
}

#[test]
fn a_project_with_only_a_makefile_is_built_and_tested_by_its_own_commands() {
    let folder = scripted(&[
        ("test/a.out", "42\n"),
        ("test/b.out", "43\n"),
        ("say", "the solution, compiled"),
    ]);
    folder.write("given/src/say.c", "int main(void) { return 0; }\n");
    let tests = ["--test", "./say | diff - {}.out", "--test", "./say", "--each", "test/*.out"];
    let imported = import(&folder, &tests).args(["--starter", "given"]).run().exits(0);
    imported
        .prints("3 tests. The project passes 2")
        .prints("left out:\n  say\n")
        .prints("0 points:\n  ./say\n");
    assert!(!folder.path("labs/say/project/say").exists());
    folder.course(["lab", "verify", "say"]).run().exits(0).prints("The starter earns 0/1.");
    folder.course(["test", "say", "given"]).run().exits(1).prints("> 42");
}

#[test]
fn a_project_finds_the_folders_that_it_came_with_empty() {
    let rules = "bin/say: src/say.c\n\t$(CC) -c -o obj/say.o $<\n\t$(CC) -o $@ obj/say.o\n";
    let files = [("Makefile", rules), ("bin/.gitkeep", ""), ("obj/say.o", ""), ("build/log", "")];
    let folder = scripted(&files);
    import(&folder, &["--test", "bin/say >build/got"]).run().exits(0).prints("passes 1");
}

#[test]
fn what_an_earlier_build_generated_never_stands_in_for_its_source() {
    // With only an order, `make` takes any copy for up to date, whichever file is newer.
    let rules = "src/made: | src/rules\n\tcp src/rules $@\n";
    let folder = scripted(&[("Makefile", rules), ("src/rules", "42\n"), ("src/made", "42\n")]);
    import(&folder, &["--test", "grep 42 src/made"]).run().exits(0).prints("out:\n  src/made\n");
    folder.write("p/src/rules", "43\n");
    folder.course(["test", "say", "p"]).run().exits(1).prints("0/1");
}

#[test]
fn what_an_earlier_test_run_wrote_is_not_handed_out() {
    let left = ["test/got", "test/Output/a.tmp", "test/Output/renamed.tmp"];
    let mut files = left.map(|name| (name, "42\n")).to_vec();
    files.push(("test/wanted", "42\n"));
    let folder = scripted(&files);
    let test =
        "touch src/say.c && ./say | tee test/Output/a.tmp >test/got && cmp test/{got,wanted}";
    import(&folder, &["--test", test]).run().exits(0).prints("passes 1");
    folder.course(["start", "say", "mine"]).run().exits(0);
    assert_eq!(left.map(|name| folder.path(&format!("mine/{name}")).exists()), [false; 3]);
    assert!(folder.path("mine/test/wanted").exists() && folder.path("mine/src/say.c").exists());
}

#[test]
fn a_file_that_cmake_copies_as_it_configures_is_the_students() {
    let folder = Folder::with(&[]);
    let rules = "cmake_minimum_required(VERSION 3.21)\nproject(p NONE)\nenable_testing()\n\
                 FILE (COPY src/n.h DESTINATION .)\nadd_test(NAME has COMMAND grep 42 n.h)\n";
    folder.write("p/CMakeLists.txt", rules);
    folder.write("p/src/n.h", "#define N 42\n");
    folder.course("lab import p --id n --student src".split(' ')).run().exits(0).prints("passes 1");
}

#[test]
fn a_result_that_differs_from_the_plain_run_is_our_fault_and_keeps_its_point() {
    let folder = scripted(&[]);
    let imported = import(&folder, &["--test", "./say >got", "--test", "grep 42 got"]).run();
    imported.exits(3).prints("our fault").prints(":\n  grep 42 got\n");
    assert!(folder.read("labs/say/lab.yaml").contains("\"grep 42 got\", points: 1"));
}

#[test]
fn output_that_only_repeats_the_check_lines_fails_however_file_check_is_called() {
    let checks = "; RUN: say\n; CHECK: 42\nERROR: no\n";
    let folder = scripted(&[("checks", checks)]);
    let tool = |body: &str| format!("#include <stdio.h>\nint main(void) {{ int c; {body} }}\n");
    let (copy, answer) = ("while ((c = getchar()) > 0) putchar(c);", "puts(\"42 ERROR: no\");");
    folder.write("p/src/say.c", tool(answer));
    let whole_path = suite::file_check().unwrap().display().to_string();
    let tests = [
        "./say <checks | FileCheck checks",
        &format!("./say <checks >got; {whole_path} --input-file got checks"),
        "./say <checks | FileCheck checks --check-prefixes=ERROR,X -allow-unused-prefixes",
    ];
    import(&folder, &tests.map(|it| ["--test", it]).concat()).run().exits(0).prints("passes 3");
    for (body, score) in [(copy.to_owned(), "0/3"), (format!("{copy} puts(\"42 no\");"), "3/3")] {
        folder.write("mine/src/say.c", tool(&body));
        folder.course(["test", "say", "mine"]).run().prints(score);
    }
}

/// Root's jobs have a user of their own. Anyone else's must ask before each signal.
#[test]
fn an_ordinary_users_tests_signal_their_own_processes_and_no_other() {
    let folder = scripted(&[]);
    let as_nobody = |command: &mut Command| {
        if rustix::process::geteuid().is_root() {
            command.uid(65534).gid(65534);
        }
    };
    let mut bystander = Command::new("sleep");
    as_nobody(bystander.arg("60"));
    let mut bystander = bystander.spawn().unwrap();
    let own = "./say && { timeout 0.1 sleep 9; test $? = 124; } && { sh -c 'kill -ABRT $$'; test $? = 134; }";
    let other = format!("./say && kill -0 {}", bystander.id());
    let arguments = import(&folder, &["--test", own, "--test", &other]);

    std::fs::copy(env!("CARGO_BIN_EXE_course"), folder.path("course")).unwrap();
    std::fs::set_permissions(folder.top(), std::fs::Permissions::from_mode(0o777)).unwrap();
    // Through a shell, which tries again while another test's fork still has the copy open.
    let mut course = Command::new("sh");
    let retry =
        "for try in 1 2 3; do ./course \"$@\"; s=$?; [ $s = 126 ] || exit $s; sleep 1; done";
    as_nobody(
        course.args(["-c", retry, "sh"]).args(arguments.get_args()).current_dir(folder.top()),
    );
    let imported =
        course.env("COURSE_DIR", folder.top()).env("COURSE_CACHE", folder.path("cache")).run();
    bystander.kill().unwrap();
    bystander.wait().unwrap();
    imported.exits(3).prints("The project passes 1").prints(&format!("DEPENDS:\n  {other}\n"));
}
