//! Memory errors, notes and debugging, on a lab that builds in a moment.

use std::process::Command;

use crate::folder::Folder;
use crate::harness::{Finished, Run};

const HEADERS: &str = "#include <cstdio>\n#include <cstring>\n#include <string>\n";

fn sanitized_lab(compiler: &str) -> Folder {
    let folder = Folder::with(&[("tests/cli/data/greeting-lab", "labs/greeting")]);
    let flags = format!("{compiler}, flags: [\"-fsanitize=address,undefined\"],");
    folder.edit("labs/greeting/lab.yaml", "clang++,", &flags);
    folder
}

/// `body` starts on line 5.
fn submit(folder: &Folder, body: &str) -> Finished {
    folder.write("mine/src/a.cpp", format!("{HEADERS}const char *greeting() {{\n{body}\n}}\n"));
    folder.course(["test", "greeting", "mine"]).run()
}

#[test]
fn a_memory_error_that_would_pass_by_luck_fails_and_is_told_by_its_lines() {
    let mistakes = [
        (
            "char *P = strdup(\"hello\");\nfree(P);\nreturn P[0] ? \"hello\" : \"howdy\";",
            ["used after it was freed", "src/a.cpp:7", "was freed:\n  src/a.cpp:6"],
        ),
        (
            "char *P;\n{ char Word[] = \"hello\"; P = Word; }\nreturn *P ? \"hello\" : \"howdy\";",
            ["after its scope has ended", "src/a.cpp:7", "`Word`"],
        ),
        (
            "static char Word[5];\nconst char *volatile From = \"hello\";\nstrcpy(Word, From); return \"hello\";",
            ["a buffer overflows", "src/a.cpp:7", "strcpy(Word"],
        ),
        (
            "volatile int Most = 2147483647;\nMost = Most + 1;\nreturn \"hello\";",
            ["is undefined", "src/a.cpp:6", "signed integer overflow"],
        ),
        (
            "struct Count { int N; };\nstatic Count *It = new Count;\nreturn It->N ? \"\" : \"hello\";",
            ["length fails", "- 5", "+ 0"],
        ),
    ];
    for compiler in ["clang++", "g++"] {
        let folder = sanitized_lab(compiler);
        for (body, mut told) in mistakes {
            if compiler == "g++" && told[0] == "is undefined" {
                told = ["SIGILL", "src/a.cpp:6", "Most + 1"];
            }
            told.into_iter().fold(submit(&folder, body).exits(1).prints("0/10"), Finished::prints);
        }
    }
}

/// Otherwise a right lazy session fails now and then, on a relocation that is out of range.
#[test]
fn all_the_pages_that_a_jit_maps_lie_within_reach_of_each_other() {
    const SOURCE: &str = r#"#include <cstdlib>
        #include <sys/mman.h>
        #include <thread>
        long page() { return long(mmap(0, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)); }
        const char *greeting() {
          long First = page();
          std::thread([] {}).join();
          for (int Count = 0; Count < 9000; ++Count)
            if (labs(page() - First) > 1L << 30)
              return "far";
          return "hello";
        }"#;
    let folder = sanitized_lab("clang++");
    folder.write("mine/src/a.cpp", SOURCE);
    folder.course(["test", "greeting", "mine"]).run().exits(0);
    Command::new(folder.path("mine/build/greet")).run().exits(0).prints("5");
}

#[test]
fn a_leak_and_an_ignored_result_are_notes_that_cost_nothing() {
    let folder = sanitized_lab("clang++");
    let body =
        "struct S { [[nodiscard]] int f() { return 1; } };\n(new S)->f();\nreturn \"hello\";";
    submit(&folder, body).exits(0).prints("10/10").prints("a.cpp:6: leak").prints("nodiscard");
    let tidy = submit(&folder, "static std::string Word(40, 'x');\nreturn Word.c_str() + 35;");
    assert!(!tidy.exits(0).stdout.contains("Notes"));
}

#[test]
fn without_the_sanitizers_test_warns_and_grade_refuses_until_told() {
    let folder = sanitized_lab("clang++");
    folder.write("class/ana/src/a.cpp", "const char *greeting() { return \"hello\"; }");
    let run =
        |line: &str| folder.course(line.split(' ')).env(cxx::sanitizer::SWITCHED_OFF, "1").run();
    run("test greeting class/ana").exits(0).tells("memory errors go unchecked");
    run("grade greeting class --out out --unconfined").exits(3).tells("--unsanitized");
    assert!(!folder.path("out").exists());
    run("grade greeting class --out out --unconfined --unsanitized").exits(0).prints("1 graded");
}

#[test]
fn gdb_shows_variables_and_source_from_any_folder_and_one_flag_gives_the_sanitizers_report() {
    let folder = sanitized_lab("clang++");
    submit(
        &folder,
        "int Answer = 41 + 1;\nchar *P = strdup(\"a\"); free(P);\nreturn P + *P * Answer;",
    )
    .exits(1)
    .prints("replay --sanitize length/1/plain");
    let replay = folder.path("mine/build/replay");
    let commands = ["set breakpoint pending on", "break a.cpp:6", "run", "print Answer", "list"];
    Command::new("gdb")
        .args(["-batch", "-nx"])
        .args(commands.into_iter().flat_map(|command| ["-ex", command]))
        .arg("--args")
        .args([replay.as_os_str(), "length/1/plain".as_ref()])
        .current_dir("/")
        .run()
        .prints("$1 = 42")
        .prints("int Answer = 41 + 1;");
    let mut sanitized = Command::new(replay);
    let report = sanitized.args(["--sanitize", "length/1/plain"]).current_dir("/").run();
    report.tells("heap-use-after-free").tells("freed by thread").tells("src/a.cpp:6");
}

#[test]
fn a_long_stderr_keeps_its_end_and_marks_the_cut() {
    let body = "for (int I = 0; I < 90; ++I) fprintf(stderr, \"line %d\\n\", I);\nreturn \"\";";
    submit(&sanitized_lab("clang++"), body)
        .exits(1)
        .prints("78 lines are left out")
        .prints("line 89");
}

#[test]
fn an_include_in_the_wrong_letter_case_is_named_and_the_editors_list_follows_a_rename() {
    let folder = sanitized_lab("clang++");
    folder.course(["start", "greeting", "mine"]).run().exits(0);
    std::fs::remove_file(folder.path("mine/src/Greeting.cpp")).unwrap();
    folder.write("mine/src/Word.h", "");
    submit(&folder, "#include \"word.h\"").exits(1).prints("only in letter case from `Word.h`");
    let commands = folder.read("mine/compile_commands.json");
    assert!(commands.contains("src/a.cpp") && !commands.contains("Greeting.cpp"), "{commands}");
}

#[test]
fn a_mechanical_mutant_that_survives_fails_the_survey_until_it_is_explained() {
    let folder = sanitized_lab("clang++");
    let source =
        "const char *greeting() {\n  int Unread = 0;\n  Unread++;\n  return \"hello\";\n}\n";
    folder.write("labs/greeting/solutions/reference/src/Greeting.cpp", source);
    let survey = || {
        folder
            .course(["lab", "verify", "greeting", "--mutate", "drop: Unread", "drop: return"])
            .run()
    };
    let survivor = "reference/src/Greeting.cpp: drop: Unread++;";
    survey().exits(1).prints(survivor).prints("Caught: 1. Equivalent: 0. Survive: 1.");
    let reasons =
        format!("version: 1\nequivalent: [{{ why: It is unread., mutants: [{survivor:?}] }}]");
    folder.write("labs/greeting/mutants/equivalent.yaml", reasons);
    survey().exits(0).prints("Equivalent: 1. Survive: 0.");
}
