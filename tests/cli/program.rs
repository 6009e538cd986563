//! A lab that is an ordinary program, with no CMake and no harness.

use crate::folder::Folder;
use crate::harness::{Finished, Run};

const LAB: &str = r#"version: 1
id: emit
title: Emitting IR
build: { compiler: clang, programs: [emit], flags: ["-fsanitize=address,undefined"] }
tests:
  - name: files
    points: 2
    each: cases/*.in
    cases: [{ run: emit, stdin: "{}.in", expect: { file: "{}.out", trim: true } }]
  - name: forms
    cases:
      - { points: 1, run: emit, stdin: cases/one.in, expect: { check: shape.check } }
      - { points: 1, run: emit, stdin: cases/one.in, expect: { pattern: 'ret i32 \d+' } }
      - { points: 4, run: "emit | opt -passes=verify | lli", stdin: cases/one.in, expect: { status: 2 } }
"#;

fn program(body: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <stdlib.h>\nint main(void) {{\n  int n;\n  scanf(\"%d\", &n);\n  {body}\n}}\n"
    )
}

fn emitting(value: &str) -> String {
    program(&format!(r#"printf("define i32 @main() {{  \n  ret i32 %d\n}}\n", {value});"#))
}

fn test(source: &str) -> Finished {
    let folder = Folder::with(&[]);
    folder.write("labs/emit/lab.yaml", LAB);
    folder.write("labs/emit/starter/src/main.c", program(""));
    folder
        .write("labs/emit/inputs/shape.check", "CHECK: define i32 @main\nCHECK-NEXT: ret i32 2\n");
    for (name, number) in [("one", 1), ("ten", 10)] {
        folder.write(&format!("labs/emit/inputs/cases/{name}.in"), format!("{number}\r\n"));
        let expected = format!("define i32 @main() {{\r\n  ret i32 {}\r\n}}\r\n", 2 * number);
        folder.write(&format!("labs/emit/inputs/cases/{name}.out"), expected);
    }
    folder.write("mine/src/main.c", source);
    folder.course(["test", "emit", "mine"]).run()
}

#[test]
fn each_case_earns_its_own_points() {
    test(&emitting("2 * n")).exits(0).prints("10/10");
    test(&emitting("n + 1")).exits(1).prints("8/10").prints("files.ten");
    test(&emitting("n + 2")).exits(1).prints("1/10").prints("CHECK-NEXT: ret i32 2");
}

#[test]
fn leaving_early_and_a_memory_error_earn_nothing() {
    test(&program("exit(0);")).exits(1).prints("0/10");
    let stale = "({ int *p = malloc(4); free(p); *p = 2 * n; })";
    test(&emitting(stale)).exits(1).prints("0/10").prints("main.c:6");
    let late = r#"fflush(stdout); int *p = malloc(4); free(p); *p = 1; }"#;
    test(&emitting("2 * n").replace(";\n}\n", &format!("; {late}"))).exits(1).prints("0/10");
}

#[test]
fn a_leak_is_a_note_on_its_line() {
    let leaks = emitting("({ int *p = calloc(1, 4); *p = 2 * n; })");
    test(&leaks).exits(0).prints("10/10").prints("src/main.c:6: leak");
}

/// Tests a program that prints its first argument, and exits with its second or else aborts.
fn test_saying(cases: &[(&str, &str)]) -> Finished {
    let folder = Folder::with(&[]);
    let test = |((run, expect), at)| {
        format!(
            "  - {{ name: t{at}, points: 1, cases: [{{ run: \"{run}\", expect: {{ {expect} }} }}] }}\n"
        )
    };
    let tests: String = cases.iter().copied().zip(0..).map(test).collect();
    let head = "version: 1\nid: say\ntitle: Say\nbuild: { compiler: clang, programs: [say] }\n";
    folder.write(
        "labs/say/lab.yaml",
        format!("{head}stderr: [{{ name: all, line: (.+) }}]\ntests:\n{tests}"),
    );
    let body =
        "dprintf(1, \"%s\\n\", v[1]); if (c < 3) abort(); return tmpfile() ? atoi(v[2]) : 99;";
    let source = format!(
        "#include <stdio.h>\n#include <stdlib.h>\nint main(int c, char **v) {{ {body} }}\n"
    );
    folder.write("labs/say/starter/src/main.c", source);
    folder.course(["test", "say"]).run()
}

#[test]
fn only_a_pipelines_last_stage_gives_its_status_and_no_shell_speaks() {
    test_saying(&[
        ("say a 0 | cat", "stdout: [a], stderr: { all: [] }"),
        ("say a 0 > f && cat < f 2>&1 | grep -q b", "status: 1"),
        ("yes | say a 7", "status: 7"),
        ("true | say a", "status: 134, stderr: { all: [] }"),
        ("say a 0", "stdout: [a]"),
    ])
    .exits(0);
    test_saying(&[
        ("say a 7 | cat", "status: 7"),
        ("say a 7 && say a 7", "status: 7"),
        ("say a | cat", "status: 134"),
    ])
    .prints("0/3")
    .prints("the process `say` exited with status 7 (2 tests)")
    .prints("the process `say` crashed with SIGABRT");
}

#[test]
fn a_cause_says_how_the_output_is_wrong() {
    test_saying(&[
        ("say 'a ' 0", "stdout: [a]"),
        ("say a 0", "stdout: [a, b]"),
        ("say a 0", "stdout: [b]"),
    ])
    .prints("the output differs only in spacing")
    .prints("+ a (and 1 space at its end)")
    .prints("the output stops early")
    .prints("the output is wrong");
}
