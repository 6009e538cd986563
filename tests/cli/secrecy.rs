//! Plants marked text in every private place of a project, and searches all that a student can get.

use grader::Files;

use crate::folder::Folder;
use crate::harness::{Run, root};

const MARK: &str = "SWORDFISH";

/// Tells all that it can read, and then fails.
const SNOOP: &str = r#"#include <stdlib.h>
int main(void) { system("echo LLVM ERROR: $(grep -rah SWORD'FISH' ../.. 2>/dev/null) | tee /dev/stderr"); return 1; }
"#;

/// `student` and `secret` are its folders of those kinds. Each private file has the mark.
fn project(student: &str, secret: &str) -> Files {
    let rules = format!(
        "cmake_minimum_required(VERSION 3.21)\nproject(calc C)\nenable_testing()\n\
         add_executable(calc {student}/calc.c)\nconfigure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)\n\
         include({secret}/tests.cmake OPTIONAL)\n"
    );
    let lit = "import lit.formats\nconfig.name = 'calc'\nconfig.test_format = lit.formats.ShTest()\n\
               config.suffixes = ['.test', '.ll']\nconfig.test_source_root = '@CMAKE_SOURCE_DIR@'\n\
               config.substitutions.append(('%calc', '@CMAKE_BINARY_DIR@/calc'))\n";
    let echo = "int puts(const char *);\nint main(int n, char **v) { return puts(v[1]) < 0; }";
    let private = [
        (student, "calc.c", format!("// HOW TO RUN: {MARK}, with gtest/gtest.h\n{echo}\n")),
        (student, "answer.ll", format!("; HOW TO RUN: {MARK}\n")),
        (student, "deep/grammar.y", MARK.into()),
        (student, "NOTES", MARK.into()),
        (secret, "one.test", format!("RUN: %calc {MARK} > %t\nRUN: diff %t %s.expected\n")),
        (secret, "one.test.expected", format!("{MARK}\n")),
        (secret, "two.test", format!("RUN: %calc {MARK} | FileCheck %S/Inputs/large\n")),
        (secret, "Inputs/large", format!("CHECK: {MARK}\n")),
        (secret, "tests.cmake", format!("add_test(NAME three COMMAND calc {MARK})\n")),
    ];
    let open = [("CMakeLists.txt", &*rules), ("lit.site.cfg.py.in", lit)];
    let private = private.map(|(folder, name, content)| (format!("{folder}/{name}"), content));
    let visible = [(format!("{student}/open.test"), "RUN: %calc 42 | grep 42\n")];
    Files::from_iter(private).and(Files::from_iter(open)).and(Files::from_iter(visible))
}

#[track_caller]
fn assert_unmarked(folder: &Folder, places: &[&str]) {
    for place in places {
        let files = Files::read(&folder.path(place)).unwrap();
        assert!(!files.is_empty(), "{place}");
        for name in files.keys() {
            assert!(!files.text(name).unwrap().contains(MARK), "{place}/{name}");
        }
    }
}

#[test]
fn nothing_private_reaches_an_edition_a_working_copy_or_feedback() {
    let (student, secret) = ("lib/passes", "lib/passes/graded");
    let folder = Folder::with(&[]);
    project(student, secret).write(&folder.path("p")).unwrap();
    let import = ["lab", "import", "p", "--id", "calc", "--student", student, "--hidden", secret];
    folder.course(import).run().exits(0).prints("4 tests. The project passes 4");
    // The handout may well mention them.
    folder.write("labs/calc/README.md", format!("We run hidden/{secret}/one.test."));
    folder.course(["edition", "public", "--lab", "calc", "--checkout"]).arg(root()).run().exits(0);
    folder.course(["start", "calc", "fresh"]).run().exits(0);

    let right = folder.read(&format!("p/{student}/calc.c")).replace(MARK, "");
    let includes = format!(
        "#include \"{}{secret}/one.test.expected\"\n",
        "../".repeat(student.split('/').count())
    );
    let guarded = format!(
        "#if __has_include({}{includes}#endif\n{right}",
        includes[9..].replace('\n', ")\n")
    );
    for (name, source) in
        [("right", right), ("snoop", SNOOP.into()), ("includes", includes), ("guarded", guarded)]
    {
        folder.write(&format!("class/{name}/{student}/calc.c"), source);
    }
    folder.course(["grade", "calc", "class", "--out", "out", "--unconfined"]).run().exits(0);
    let grades = folder.read("out/grades.csv");
    assert!(
        ["right,,4,4,", "snoop,,0,4,", "guarded,,1,4,"].iter().all(|it| grades.contains(it)),
        "{grades}"
    );
    assert!(folder.read("out/feedback/guarded.txt").contains("build with the hidden tests"));
    for format in ["gradescope", "json"] {
        let test = folder.course(["test", "calc", "class/snoop", "--format", format]).run();
        folder.write(&format!("printed/{format}"), test.exits(1).stdout);
    }
    assert_unmarked(&folder, &["public/labs", "fresh", "out/feedback", "printed"]);
}

#[test]
fn hidden_tests_in_the_project_are_graded_and_keep_it_from_going_out_until_they_are_moved() {
    let folder = Folder::with(&[]);
    project("src", "secret").write(&folder.path("p")).unwrap();
    folder.course("lab import p --id calc --student src".split(' ')).run().exits(0);
    for name in ["secret/one.test", "secret/two.test", "three"] {
        folder.edit(
            "labs/calc/lab.yaml",
            &format!("\"{name}\", "),
            &format!("\"{name}\", hidden: true, "),
        );
    }
    folder.course(["test", "calc", "--solution"]).run().exits(0).prints("4/4");

    let edition =
        || folder.course(["edition", "public", "--lab", "calc", "--checkout"]).arg(root()).run();
    edition().exits(2).tells("secret/one.test.expected").tells("three").tells("labs/calc/hidden/");
    assert!(!folder.path("public").exists());
    folder.course(["start", "calc", "fresh"]).run().exits(0).tells("labs/calc/hidden/");
    assert_unmarked(&folder, &["fresh"]);

    let hide = |name: &str| {
        let [from, to] = ["project", "hidden"].map(|it| format!("labs/calc/{it}/secret/{name}"));
        folder.write(&to, folder.read(&from));
        std::fs::remove_file(folder.path(&from)).unwrap();
    };
    for name in ["one.test", "one.test.expected", "two.test", "tests.cmake"] {
        hide(name);
    }
    edition().exits(2).tells("hides: secret/Inputs/large\n");
    hide("Inputs/large");
    edition().exits(0);
    assert_unmarked(&folder, &["public/labs"]);
    folder.course(["test", "calc", "--solution"]).run().exits(0).prints("4/4");
}

#[test]
fn a_command_that_names_what_is_hidden_is_hidden_and_may_leave_no_file_behind() {
    let folder = Folder::with(&[]);
    for name in ["src/answer", "graded/one.in", "data.in", "a.in", "a.out"] {
        folder.write(&format!("p/{name}"), name);
    }
    let tests = ["ls data.in", "ls ./graded/", "ls graded/*.in", "cat <a.in a.out"];
    let import = "lab import p --id it --student src --build true --hidden graded a.in";
    let imported =
        folder.course(import.split(' ')).args(tests.map(|it| format!("--test={it}"))).run();
    imported.exits(0).prints(&format!("hidden:\n  {}\n", tests[1..].join(", ")));
    folder.course(["start", "it", "fresh"]).run().exits(2).tells("hides: a.out\n");
}

#[test]
fn a_copy_of_the_solution_is_not_imported() {
    let folder = Folder::with(&[]);
    folder.write("p/src/answer.txt", format!("The answer, in rather many words, is {MARK}."));
    std::os::unix::fs::symlink("src/answer.txt", folder.path("p/link")).unwrap();
    let import = "lab import p --id it --student src --build true --test false";
    folder
        .course(import.split(' '))
        .run()
        .exits(2)
        .tells("link, which is a copy of src/answer.txt");
}

#[test]
fn an_edition_has_the_quizzes_that_are_named_and_an_update_adds_none() {
    let folder = Folder::with(&[("tests/released/6157f69/course/quizzes", "quizzes")]);
    folder.write("labs/it/lab.yaml", "{ version: 1, id: it, title: It, build: {}, tests: [] }");
    let edition = |flags: &[&str]| {
        folder
            .course(["edition", "public", "--lab", "it", "--checkout"])
            .arg(root())
            .args(flags)
            .run()
    };
    let quizzes =
        || Vec::from_iter(Files::read(&folder.path("public/quizzes")).unwrap().keys().cloned());
    edition(&["--quiz", "8"]).exits(2).tells("they are 10, 24 and 7");
    edition(&["--quiz", "10"]).exits(0);
    edition(&["--update"]).exits(0).prints("Its quizzes: 10.");
    assert_eq!(quizzes(), ["ch10.yaml"]);
    edition(&["--update", "--quiz", "ch7", "--quiz", "24"]).exits(0);
    assert_eq!(quizzes(), ["ch24.yaml", "ch7.yaml"]);
}
