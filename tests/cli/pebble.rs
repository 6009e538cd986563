//! `course pebble`, and the cases in `runtime/pebble/cases` on every way to run them.

use std::fs;
use std::process::Command;

use crate::harness::{Finished, Run, course, root};

const CASES: &str = "runtime/pebble/cases";
const TOUR: &str = "runtime/pebble/cases/tour.pbl";
const COUNTED: &str = "fn used() -> int { return 42; } fn unused() {} fn also_unused() {}
    fn main() -> int { return used(); }";

/// What a case's comments promise: `// prints TEXT`, `// exits N`, and `^ traps KIND` under a place.
fn promised(path: &str) -> Finished {
    let mut end = Finished { code: Some(0), stdout: String::new(), stderr: String::new() };
    for (line_above, line) in fs::read_to_string(root().join(path)).unwrap().lines().enumerate() {
        if let Some((_, text)) = line.split_once("// prints ") {
            end.stdout += &format!("{text}\n");
        } else if let Some((_, code)) = line.split_once("// exits ") {
            end.code = code.parse().ok();
        } else if let Some((margin, kind)) = line.split_once("^ traps ") {
            let column = margin.len() + 1;
            end.stderr = format!("pebble: trap: {kind} at {path}:{line_above}:{column}\n");
            end.code = Some(101);
        }
    }
    end
}

fn check_cases(folder: &str) {
    let names = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().file_name());
    let paths = names.map(|name| format!("{folder}/{}", name.display()));
    let paths: Vec<_> = paths.filter(|path| path.ends_with(".pbl")).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let promised = promised(&path);
        for way in [&["run"][..], &["jit"], &["jit", "--lazy"]] {
            for level in ["-O0", "-O1", "-O2"] {
                let finished = course(["pebble"]).args(way).args([level, &path]).run();
                assert_eq!(finished, promised, "{way:?} {level} {path}");
            }
        }
    }
}

/// Runs `course pebble` with `arguments`, and then a file that holds `program`.
fn pebble(arguments: &[&str], program: impl AsRef<[u8]>) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("p.pbl"), program).unwrap();
    course(["pebble"]).args(arguments).arg("p.pbl").current_dir(&folder).run()
}

#[test]
fn native_eager_and_lazy_give_each_case_its_output_at_every_level() {
    check_cases(CASES);
}

#[test]
fn native_eager_and_lazy_trap_alike_at_every_level() {
    check_cases(&format!("{CASES}/traps"));
}

#[test]
fn build_leaves_an_executable_named_after_the_program() {
    let folder = tempfile::tempdir().unwrap();
    course(["pebble", "build"]).arg(root().join(TOUR)).current_dir(&folder).run().exits(0);
    assert_eq!(Command::new(folder.path().join("tour")).run(), promised(TOUR));
}

#[test]
fn build_never_writes_over_its_source() {
    pebble(&["build", "-o", "p.pbl"], COUNTED).exits(2).tells("is the program's source");
}

#[test]
fn emit_shows_llvm_ir_or_pir() {
    pebble(&["emit"], COUNTED).exits(0).prints("define i64 @pebble_main()").prints("@used()");
    pebble(&["emit", "--pir"], COUNTED).exits(0).prints("fn @used() -> int");
}

#[test]
fn a_compile_error_shows_its_line_and_exits_with_1() {
    for command in ["run", "build", "emit", "jit"] {
        let finished = pebble(&[command], "fn main() {\n    prnt(1);\n}").exits(1);
        assert_eq!(finished.tells("2 |     prnt(1);\n  |     ^^^^").tells("`print`").stdout, "");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_bad_input() {
    for command in ["run", "jit"] {
        course(["pebble", command, "absent.pbl"]).run().exits(2).tells("cannot read absent.pbl");
    }
}

#[test]
fn a_file_saved_on_windows_traps_at_the_same_place() {
    let program = "\u{feff}fn main() {\r\n  assert(false);\r\n}\r\n";
    pebble(&["jit"], program).exits(101).tells("assertion failed at p.pbl:2:3\n");
}

#[test]
fn an_extern_that_nothing_defines_is_named() {
    let program = "extern fn nowhere(); fn main() { nowhere(); }";
    pebble(&["run"], program).exits(2).tells("`nowhere`");
    pebble(&["jit"], program).exits(1).tells("nowhere");
    pebble(&["jit", "--lazy"], program).exits(1).tells("nowhere");
}

#[test]
fn stats_count_every_body_when_eager_and_the_called_ones_when_lazy() {
    let stats = |flags: &[&str]| pebble(&[&["jit", "--jit-stats"], flags].concat(), COUNTED);
    assert_eq!(stats(&[]).exits(42).stderr, "pebble-jit: compiled 4 function(s)\n");
    assert_eq!(stats(&["--lazy"]).exits(42).stderr, "pebble-jit: compiled 2 function(s)\n");
}

#[test]
fn the_lazy_trace_names_functions_in_the_order_of_their_first_calls() {
    assert_eq!(
        pebble(&["jit", "--lazy", "--jit-trace"], COUNTED).stderr,
        "pebble-jit: compiled pebble_main\npebble-jit: compiled used\n"
    );
}

/// The session's end, which must be the same eager and lazy.
#[track_caller]
fn repl(session: &str) -> Finished {
    let eager = course(["pebble", "jit", "--repl"]).run_with(session);
    assert_eq!(course(["pebble", "jit", "--repl", "--lazy"]).run_with(session), eager);
    eager
}

#[test]
fn the_repl_prints_expressions_but_not_statements_and_prompts_on_stderr() {
    let finished = repl("1 + 2\n1 + 2;\n\n// nothing\nprint(1.5);\nprint(true)\n\"a;\"\n4; // x");
    assert_eq!(finished.exits(0).tells("pebble> ").stdout, "3\n1.5\ntrue\na;\n");
}

#[test]
fn the_repl_keeps_declarations_of_each_kind() {
    let session = "struct P { x: int }\nextern fn labs(n: int) -> int;
        fn size(p: P) -> int { return labs(p.x); }\nsize(P { x: -3 })";
    assert_eq!(repl(session).stdout, "3\n");
}

#[test]
fn a_declaration_ends_when_its_braces_balance_outside_strings_and_comments() {
    let session = "fn f()\n{ // }\n  print(\"}\");\n /* }\n } */\n  if true {\n  }\n}\nf()";
    assert_eq!(repl(session).tells("...> ").stdout, "}\n");
}

#[test]
fn a_name_that_only_starts_like_a_keyword_begins_no_declaration() {
    assert_eq!(repl("fn fnord() -> int { return 1; }\nfnord()").stdout, "1\n");
}

#[test]
fn commands_show_the_ir_and_the_counts() {
    let session = ":help\nfn one() -> int { return 1; }\n:ir one\none()\n:ir\n:stats\n:ir two\n:x";
    let finished = repl(session).exits(0).prints(":ir NAME").prints("define i64 @one()");
    let finished = finished.prints("1 declaration kept, 1 line run, 2 functions compiled");
    finished.prints("@pebble_main()").tells("no function `two`").tells("`:help` lists them");
}

#[test]
fn a_line_runs_rightly_after_any_number_of_declarations() {
    let step =
        |n| format!("fn f{n}() -> int {{ print(\"\"); return f{}() + 1; }}\nf{n}()\n", n / 2);
    let session: String = (1..150).map(step).collect();
    let printed = repl(&format!("fn f0() -> int {{ return 0; }}\n{session}")).exits(0).stdout;
    let depths = (1..150u32).map(|n| (n.ilog2() + 1).to_string());
    assert!(printed.split_whitespace().eq(depths), "{printed}");
}

#[test]
fn each_line_has_a_fresh_main() {
    let finished = repl("let x = 1; x + 1\nx\nfn main() -> int { return 5; }\nmain() + 1");
    assert_eq!(finished.tells("no variable `x`").stdout, "2\n6\n");
}

#[test]
fn an_entry_that_does_not_compile_is_reported_and_skipped() {
    let finished = repl("1 +\nfn f() -> int { return true; }\nf()\nfn g(\n7\nfn open() {");
    let finished = finished.exits(0).tells("<repl:1>:1:4").tells("there is no function `f`");
    assert_eq!(finished.tells("is never closed").stdout, "7\n");
}

#[test]
fn a_redefinition_reaches_old_callers_unless_it_would_break_them() {
    let session = "fn f() -> int { return 1; }\nfn g() -> int { return f(); }
        fn f() -> int { return 2; }\ng()\nfn f() -> bool { return true; }\ng()";
    assert_eq!(repl(session).tells("expected `int`, found `bool`").stdout, "2\n2\n");
}

#[test]
fn a_trap_ends_the_repl_with_101() {
    let finished = repl("1\n2 / 0\n3").exits(101);
    assert_eq!(finished.tells("\npebble: trap: division by zero at <repl:2>:1:3\n").stdout, "1\n");
}

#[test]
fn the_repl_outlives_a_call_that_cannot_be_linked() {
    let session = "extern fn nowhere();\nnowhere();\n1";
    for flags in [&["--repl"][..], &["--repl", "--lazy"]] {
        let finished = course(["pebble", "jit"]).args(flags).run_with(session);
        assert_eq!(finished.exits(0).tells("nowhere").stdout, "1\n");
    }
}

#[test]
fn a_declaration_that_never_ends_is_refused_at_the_size_limit() {
    let session = format!("fn f() {{\n{}", format!("{{}} //{}\n", "-".repeat(94)).repeat(10_486));
    course(["pebble", "jit", "--repl"]).run_with(session).tells("over the limit of 1 MiB");
}
