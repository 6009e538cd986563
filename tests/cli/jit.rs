use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Finished, Run, course, root};

const ACCIDENTS: &str = "tests/cli/data/jit/accidents.ll";

fn case(name: &str) -> Vec<PathBuf> {
    let folder = root().join("runtime/engines/tests/orc-cases").join(name);
    ["m1.ll", "m2.ll", "m3.ll"]
        .iter()
        .map(|file| folder.join(file))
        .filter(|f| f.exists())
        .collect()
}

fn jit(files: &[impl AsRef<Path>], flags: &str) -> Finished {
    course(["jit"]).args(files.iter().map(AsRef::as_ref)).args(flags.split_whitespace()).run()
}

/// One key of each engine's report.
fn of_each(report: &Value, key: &str) -> Value {
    report["engines"].as_array().unwrap().iter().map(|run| run[key].clone()).collect()
}

fn file(name: &str, contents: impl AsRef<[u8]>) -> (TempDir, [PathBuf; 1]) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, contents).unwrap();
    (folder, [path])
}

#[test]
fn the_lessons_lazy_transcript_is_reproduced() {
    let finished = jit(&case("lesson"), "--engine lazy --call entry(500)").exits(0);
    let expected = "\
LLLazyJIT
lookup(entry)
call entry(500)
  [compile] m1.ll: entry
  [compile] m2.ll: helper
  result 501

                LLLazyJIT
m1.ll
  entry         compiled
  used          not compiled
  never_called  not compiled
m2.ll
  helper        compiled
  unrelated     not compiled
m3.ll
  other         not compiled
";
    assert_eq!(finished.stdout, expected);
}

#[test]
fn without_an_engine_all_four_run_and_lljit_is_the_top_level() {
    let report = jit(&case("lesson"), "--call entry(5) --call entry(-2) --format json").json();
    let eager = json!(["entry", "used", "never_called", "helper", "unrelated"]);
    assert_eq!(of_each(&report, "compiled"), json!([[], eager, eager, ["entry", "used"]]));
    assert_eq!(of_each(&report, "results"), json!(vec![[15, -6]; 4]));
    assert_eq!((&report["version"], &report["engine"]), (&json!(1), &json!("lljit")));
    assert_eq!(report["compiled"], eager);
}

#[test]
fn passes_and_partitions_change_what_is_compiled() {
    let compiled = |flags: &str| {
        let flags = format!("--engine lazy --call entry(5) --format json {flags}");
        jit(&case("lesson"), &flags).exits(0).json()["compiled"].take()
    };
    assert_eq!(compiled("--passes default<O2>"), json!(["entry"]));
    assert_eq!(compiled("--partition whole-module"), json!(["entry", "used", "never_called"]));
}

#[test]
fn clangs_text_and_bitcode_run_alike_on_every_engine() {
    let clang = toolchain::Llvm::find().unwrap().tool("clang").unwrap();
    let folder = TempDir::new().unwrap();
    for (stage, name) in [("-S", "greet.ll"), ("-c", "greet.bc")] {
        let ir = folder.path().join(name);
        let source = root().join("tests/cli/data/jit/greet.c");
        let mut compile = Command::new(&clang);
        compile.args([stage, "-g", "-emit-llvm", "-o"]).args([&ir, &source]).run().exits(0);
        let report = jit(&[ir], "--format json -- one two").exits(0).json();
        assert_eq!(of_each(&report, "output"), json!(vec!["arriving\ntwo 9\nleaving\n"; 4]));
        assert_eq!(of_each(&report, "stderr"), json!(vec!["a warning\n"; 4]));
        assert_eq!(of_each(&report, "results"), json!(vec![[-3]; 4]));
        assert_eq!(of_each(&report, "compiled")[3], json!(["arrive", "main", "leave", "square"]));
    }
}

#[test]
fn a_file_saved_on_windows_runs_like_a_clean_one() {
    let text = "\u{feff}define i64 @main() {\r\n  ret i64 7\r\n}\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for contents in [text.as_bytes(), &utf16] {
        jit(&file("my file.ll", contents).1, "--engine lljit").exits(0).prints("result 7");
    }
}

#[test]
fn one_engines_failure_does_not_hide_the_others() {
    for (call, cause) in [
        ("absolute(-7)", "the interpreter lacks the intrinsic `llvm.abs.i32`"),
        ("frozen(7)", "the interpreter lacks the instruction `%r = freeze i32 %x`"),
    ] {
        let finished = jit(&[ACCIDENTS], &format!("--call {call} --format json"));
        let report = finished.exits(1).tells(cause).json();
        assert_eq!(of_each(&report, "results"), json!([[], [7], [7], [7]]));
    }
}

#[test]
fn a_missing_symbol_is_named_by_every_engine_that_needs_it() {
    let all = "error: Interpreter, MCJIT, LLJIT and LLLazyJIT: symbol not found: `nowhere`";
    jit(&case("missing-symbol"), "--call entry(500)").exits(2).tells(all);
}

#[test]
fn a_second_definition_is_named() {
    let (_folder, [twin]) = file("twin.ll", "define i64 @used(i64 %x) { ret i64 0 }");
    let message = "Interpreter, LLJIT and LLLazyJIT: duplicate definition of `used`";
    jit(&[case("lesson"), vec![twin]].concat(), "--call entry(5)").exits(1).tells(message);
}

#[test]
fn a_crash_keeps_the_events_and_output_before_it() {
    let crashed = jit(&[ACCIDENTS], "--call load_null --format json").exits(1).tells("SIGSEGV");
    assert_eq!(of_each(&crashed.json(), "output"), json!(vec!["bye\n"; 4]));
    assert_eq!(of_each(&crashed.json(), "compiled")[3], json!(["load_null"]));
}

#[test]
fn each_way_of_not_returning_is_told_apart() {
    let run = |flags: &str| jit(&[ACCIDENTS], &format!("--engine lazy {flags}"));
    run("--call aborts").exits(1).tells("SIGABRT");
    run("--call recurses(1)").exits(1).tells("stack overflow");
    run("--call spins --timeout 1").exits(1).tells("timed out after 1 s").prints("call spins()");
    run("--call exits").exits(0).prints("  | bye\n  the program called exit(3)\n");
}

#[test]
fn an_error_in_the_code_generator_is_not_taken_for_the_programs_exit() {
    let ir = "define void @main() { call void asm \"bogus\", \"\"()  ret void }";
    jit(&file("asm.ll", ir).1, "--engine lljit").exits(2).tells("LLVM aborted").tells("bogus");
}

#[test]
fn a_call_that_its_function_cannot_take_is_refused() {
    for (call, cause) in [
        ("absolute(1,2)", "`absolute` takes 1 argument, but `absolute(1, 2)` gives 2"),
        ("absolute(4294967296)", "does not fit the i32"),
        ("absolut(1)", "the closest is `absolute`"),
        ("real(1)", "has the type `double (double)`"),
        ("local", "`local` is internal"),
        ("puts", "no module defines a function `puts`"),
        ("main", "name one with --call"),
    ] {
        jit(&[ACCIDENTS], &format!("--engine lljit --call {call}")).exits(2).tells(cause);
    }
}

#[test]
fn a_file_that_cannot_run_is_refused_with_its_cause() {
    let unverifiable = "define i64 @main() { %x = add i64 %x, 1  ret i64 %x }\n";
    let debug_info = "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}";
    for (name, contents, cause) in [
        ("a.ll", "define i64 @main() {\n  ret i32 0\n}".as_bytes(), "a.ll:2:7: error"),
        ("a.ll", unverifiable.as_bytes(), "Only PHI nodes"),
        // With debug information LLVM verifies as it parses, and aborts.
        ("a.ll", [unverifiable, debug_info].concat().as_bytes(), "Only PHI nodes"),
        ("a.ll", b"target triple = \"wasm32-unknown-unknown\"", "not for this machine"),
        ("a.bc", b"BC\xc0\xde\x35\x14\x00\x00", "a.bc is not valid LLVM IR"),
        ("a.c", b"int main() {}", "clang -S -emit-llvm a.c"),
    ] {
        jit(&file(name, contents).1, "--engine lljit").exits(2).tells(cause);
    }
    jit(&["absent.ll"], "").exits(2).tells("cannot read absent.ll");
    jit(&[ACCIDENTS], "--passes frobnicate").exits(2).tells("unknown pass name 'frobnicate'");
}

#[test]
fn times_are_reported_only_when_asked_for_and_add_up() {
    let flags = "--engine lazy --call entry(5) --format json";
    assert_eq!(jit(&case("lesson"), flags).json().get("time"), None);
    let time = jit(&case("lesson"), &format!("{flags} --time")).json()["time"].take();
    let part = |name: &str| time[format!("{name}_ms")].as_f64().unwrap();
    assert!(part("start_up") > 0.0 && part("compile") > 0.0);
    assert!((part("start_up") + part("compile") + part("run") - part("total")).abs() < 1e-6);
}
