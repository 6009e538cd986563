//! Lab 24.2, as a student meets it. Its mutants are graded in `snapshots`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use grader::lab::Role;
use serde_json::Value;
use tempfile::TempDir;

use crate::harness::{Finished, Run, course, root};

const ONE_TEST: [&str; 2] = ["--filter", "MissingEntry"];

/// A working copy, in a folder with a space in its name.
struct Student {
    folder: PathBuf,
    _home: TempDir,
}

impl Student {
    fn starts() -> Self {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("my lab");
        course(["start", "24"]).arg(&folder).run().exits(0);
        Self { folder, _home: home }
    }

    /// Has written the reference, with each `from` changed to its `to`.
    fn solves(changes: &[(&str, &str)]) -> Self {
        let student = Self::starts();
        fs::remove_file(student.folder.join("src/Stub.cpp")).unwrap();
        let edit = |text: String, &(from, to): &(&str, &str)| {
            assert!(text.contains(from), "the reference has no {from:?}");
            text.replace(from, to)
        };
        student.write("src/Session.cpp", &changes.iter().fold(reference(), edit));
        student
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.folder.join(name), text).unwrap();
    }

    fn tests(&self, arguments: &[&str]) -> Finished {
        course(["test", "24"]).args(arguments).current_dir(&self.folder).run()
    }

    fn shell(&self, command: &str) -> Finished {
        Command::new("sh").args(["-c", command]).current_dir(&self.folder).run()
    }
}

fn reference() -> String {
    fs::read_to_string(root().join("labs/ch24/solutions/reference/src/Session.cpp")).unwrap()
}

fn with_status<'a>(report: &'a Value, status: &str) -> Vec<&'a str> {
    let tests = report["tests"].as_array().unwrap().iter();
    tests.filter(|test| test["status"] == status).map(|t| t["name"].as_str().unwrap()).collect()
}

#[test]
fn the_reference_passes_the_published_tests_with_a_seed_of_any_size() {
    let seed = u64::MAX.to_string();
    let report = course(["test", "24.2", "--solution", "--format=json", "--seed", &seed])
        .run()
        .exits(0)
        .json();
    assert_eq!((&report["score"], &report["max_score"]), (&100.into(), &100.into()));
    let published = [
        "ch24.JIT.EagerRunsAndCompilesEverything",
        "ch24.JIT.LazyCompilesOnlyWhatIsCalled",
        "ch24.JIT.ManyModulesInOneSession",
        "ch24.JIT.MissingEntryIsAnError",
        "jit.pbl",
        "repl.test",
    ];
    assert_eq!(with_status(&report, "passed")[..6], published);
}

#[test]
fn the_lab_is_proved_by_enough_solutions_and_by_mutants_of_every_requirement() {
    let lab = labs::find(Some(root()), "24").unwrap();
    let roles: Vec<_> = grader::lab::specimens(&lab, grader::Part::Score)
        .unwrap()
        .into_iter()
        .map(|specimen| specimen.role)
        .collect();
    assert!(roles.iter().filter(|role| **role == Role::Solution).count() >= 4);
    for wanted in &lab.manifest.requirements {
        let breaks = |role: &&Role| matches!(role, Role::Mutant { requirement, .. } if *requirement == wanted.id);
        assert!(roles.iter().filter(breaks).count() >= 5, "{}", wanted.id);
    }
}

#[test]
fn the_handout_gives_each_requirement_its_points() {
    let lab = labs::find(Some(root()), "24").unwrap();
    let handout = lab.files().text("README.md").unwrap();
    for requirement in &lab.manifest.requirements {
        let row =
            format!("| **{}** {} | {} |", requirement.id, requirement.title, requirement.points);
        assert!(handout.contains(&row), "{row}");
    }
    let header = include_str!("../../runtime/pebble-runtime/include/pebble/runtime.h");
    assert_eq!(lab.headers().text("pebble/runtime.h").as_deref(), Some(header));
}

#[test]
fn with_no_working_copy_the_starter_is_not_started_and_says_how_to_begin() {
    let nowhere = tempfile::tempdir().unwrap();
    let mut built_in = course(["test", "24"]);
    let finished = built_in.env_remove("COURSE_DIR").current_dir(&nowhere).run().exits(1);
    assert_eq!(finished.stdout.matches("not started").count(), 1);
    finished.prints("course start 24").prints("0/100");
}

#[test]
fn start_writes_below_work_and_never_over_a_file() {
    let here = tempfile::tempdir().unwrap();
    let start = || course(["start", "ch24"]).current_dir(&here).run();
    start().exits(0).prints("work/ch24/README.md");
    let stub = here.path().join("work/ch24/src/Stub.cpp");
    fs::write(&stub, "mine").unwrap();
    start().exits(2).tells("nothing was written");
    assert_eq!(fs::read_to_string(stub).unwrap(), "mine");
    course(["test", "24"]).current_dir(&here).run().exits(1).prints("src/Stub.cpp:1:1: error");
}

#[test]
fn an_editor_can_compile_the_starter_from_compile_commands() {
    let student = Student::starts();
    let commands = fs::read(student.folder.join("compile_commands.json")).unwrap();
    let entry = &serde_json::from_slice::<Value>(&commands).unwrap()[0];
    let words: Vec<_> =
        entry["arguments"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
    let folder = Path::new(entry["directory"].as_str().unwrap());
    Command::new(words[0])
        .args(&words[1..])
        .arg("-E")
        .current_dir(folder)
        .run()
        .exits(0)
        .prints("class Session");
}

#[test]
fn a_build_leaves_a_pebble_jit_that_runs_the_students_session() {
    let student = Student::solves(&[]);
    course(["test", "24"]).args(ONE_TEST).current_dir(student.folder.join("src")).run().exits(0);
    let ran = student.shell("build/pebble-jit --lazy --jit-stats inputs/jit.pbl").exits(0);
    assert_eq!((&*ran.stdout, &*ran.stderr), ("42\n3.5\n", "pebble-jit: compiled 2 function(s)\n"));

    let report = student.tests(&["--bin", "build/pebble-jit", "--format=json"]).exits(0).json();
    assert_eq!(
        with_status(&report, "passed"),
        ["jit.pbl", "repl.test", "ch24.JIT.TraceOnlyWhenAsked"]
    );
    assert_eq!(with_status(&report, "failed"), [""; 0]);
}

#[test]
fn a_program_that_only_exits_passes_nothing() {
    let report =
        course(["test", "24", "--bin", "/bin/true", "--format=json"]).run().exits(1).json();
    assert_eq!((with_status(&report, "passed").len(), &report["score"]), (0, &0.into()));
}

#[test]
fn the_printed_command_replays_a_generated_case() {
    let student = Student::solves(&[("{ return Compiled; }", "{ return Compiled + 900; }")]);
    let feedback = student.tests(&["--filter", "Generated", "--seed", "5"]).exits(1).stdout;
    let field =
        |name| feedback.lines().find_map(|line| line.trim().strip_prefix(name)).unwrap().trim();
    student.shell(field("replay ")).exits(0).prints(&format!("\n{}\n", field("actual ")));
}

#[test]
fn a_stub_left_beside_the_session_is_named_and_every_test_is_listed() {
    let student = Student::starts();
    student.write("src/Session.cpp", &reference());
    let report = student.tests(&["--format=json"]).exits(1).json();
    assert_eq!(report["built"], false);
    assert_eq!(report["causes"][0]["label"], "Stub.cpp is still there");
    assert_eq!(with_status(&report, "failed").len(), report["tests"].as_array().unwrap().len());

    fs::rename(student.folder.join("src/Session.cpp"), student.folder.join("src/Stub.cpp"))
        .unwrap();
    student.tests(&ONE_TEST).exits(0);
}

#[test]
fn an_unchecked_expected_is_explained_and_its_error_is_printed_once() {
    let student = Student::solves(&[("Dylib->addToLinkOrder", "Dylib.addToLinkOrder")]);
    let finished = student.tests(&[]).exits(1).prints("createJITDylib returns an Expected");
    assert_eq!(
        (finished.stdout + &finished.stderr).matches("src/Session.cpp:67:10: error").count(),
        1
    );
}

#[test]
fn a_failing_history_is_cut_short_and_its_command_replays_only_those_steps() {
    let student =
        Student::solves(&[("lookup(*Dylib, Entry)", "lookup(*Dylib, Entry.substr(0, 999))")]);
    let told = student.tests(&["--filter", "History.Results"]).exits(1).prints("the 2 steps that");
    let replay = told.stdout.lines().find_map(|line| line.trim().strip_prefix("replay ")).unwrap();
    let answers = student.shell(replay).exits(0).prints("Symbols not found").stdout;
    assert_eq!(answers.matches("error").count(), 1, "{answers}");
    assert!(!answers.contains("result"), "{answers}");
}

#[test]
fn a_module_of_the_students_own_runs_on_their_session() {
    let student = Student::solves(&[]);
    student.tests(&ONE_TEST).exits(0);
    student.write("own.ll", "define i64 @pebble_main() {\r\n  ret i64 17\r\n}\r\n");
    student
        .shell("build/pebble-jit --lazy --jit-trace own.ll")
        .exits(17)
        .tells("compiled pebble_main");
    student.write("own.ll", "define i64 @pebble_main() { ret i32 1 }");
    student.shell("build/pebble-jit own.ll").exits(2).tells("own.ll:1:");
}

/// The snapshots are what these mutants really score.
#[test]
fn a_mistake_is_charged_to_its_own_requirement() {
    let grade = |mutant: &str| {
        let path = format!("snapshots/labs/ch24/feedback/mutants/{mutant}.snap");
        fs::read_to_string(root().join(path)).unwrap()
    };
    for mutant in ["uses-dead-jit", "context-dies-first", "count-skips-entry", "counts-nothing"] {
        let score = grade(mutant).lines().find_map(|line| {
            line.strip_prefix("score ")?.strip_suffix("/100")?.parse::<u32>().ok()
        });
        assert!((75..100).contains(&score.unwrap()), "{mutant}");
    }
    assert!(!grade("aborts-on-link-error").contains("R5 20/20"));
}

/// The lazy layer keeps what it knows of a dylib under its address, which a later one may get.
#[test]
fn a_history_lasts_until_freed_addresses_are_used_again() {
    let removes_its_dylib = "int64_t Result = Address->toPtr<int64_t (*)()>()();
        consumeError(JIT->getExecutionSession().removeJITDylib(*Dylib));
        return Result;";
    let student =
        Student::solves(&[("return Address->toPtr<int64_t (*)()>()();", removes_its_dylib)]);
    for seed in ["6", "7"] {
        let finished =
            student.tests(&["--filter", "ReusedMemory", "--seed", seed, "--format=json"]);
        assert_eq!(with_status(&finished.exits(1).json(), "failed"), ["ch24.History.ReusedMemory"]);
    }
}

#[test]
fn a_students_copy_of_the_headers_is_ignored() {
    let student = Student::solves(&[]);
    student.write("include/pebblejit/JIT.h", "#error edited");
    student.tests(&ONE_TEST).exits(0);
}

#[test]
fn a_goal_is_met_only_by_a_solution_that_does_it() {
    let goal = |folder, label| course(["test", "24", folder, "--label", label]).run();
    let met = goal("labs/ch24/solutions/stretch", "forget").exits(0).prints("forget is met");
    assert!(!met.stdout.contains("reopt is"));
    goal("labs/ch24/solutions/reference", "forget").exits(1).prints("a run's code stays in memory");
}

#[test]
fn labels_select_and_selecting_nothing_is_an_error() {
    let select = |arguments: [&str; 2]| {
        course(["test", "24", "--solution", "--format=json"]).args(arguments).run()
    };
    let report = select(["--label", "r1"]).exits(0).json();
    assert_eq!(
        with_status(&report, "passed"),
        ["jit.pbl", "ch24.JIT.EveryRuntimeFunctionResolves", "ch24.History.Output"]
    );
    select(["--label", "moon"]).exits(2).tells("speculate, star and stretch");
    select(["--filter", "zebra"]).exits(2).tells("no test matches --filter zebra");
}

#[test]
fn a_generated_goal_runs_in_a_mode_that_no_written_case_uses() {
    let folder = crate::folder::Folder::with(&[("labs/ch24", "labs/ch24")]);
    let goals = "version: 1\ntests:\n  - { name: made, points: 1, generate: many-runs }\n  \
                 - { name: written, points: 1, cases: [{ run: session, modes: [lazy -O0], steps: [create] }] }";
    folder.write("labs/ch24/stretch.yaml", goals);
    let mut command = folder.course(["test", "24", "--label", "stretch", "--format=json"]);
    assert_eq!(command.run().json()["modes"], serde_json::json!(["eager -O0", "lazy -O0"]));
}

#[test]
fn gdb_prints_an_expected_and_no_frame_is_rusts() {
    let student = Student::solves(&[]);
    course(["test"]).args(ONE_TEST).current_dir(student.folder.join("src")).run().exits(0);
    let line = reference().lines().position(|it| it.contains("if (!Address)")).unwrap() + 1;
    let commands = format!(
        "-ex 'set breakpoint pending on' -ex 'break Session.cpp:{line}' -ex run -ex 'print Address' -ex bt"
    );
    let case = "ch24.JIT.MissingEntryIsAnError/1/eager-O0";
    let seen = student.shell(&format!("gdb -batch -nx {commands} --args build/replay {case} 2>&1"));
    let said = seen.prints("HasError = true").stdout;
    assert!(!said.to_lowercase().contains("rust") && !said.contains("core::"), "{said}");
}

#[test]
fn a_long_name_is_printed_once() {
    let student =
        Student::solves(&[("lookup(*Dylib, Entry)", "lookup(*Dylib, Entry.substr(0, 999))")]);
    let told = student.tests(&["--filter", "History.Results"]).exits(1).stdout;
    assert!(told.lines().filter(|line| line.contains(&"long_".repeat(20))).count() <= 1, "{told}");
}
