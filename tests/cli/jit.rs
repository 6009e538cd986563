use std::collections::BTreeSet;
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

fn events<'a>(run: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    run["events"].as_array().unwrap().iter().filter(move |event| event["event"] == kind)
}

fn from_cxx(code: &str) -> (TempDir, [PathBuf; 1]) {
    let (folder, [source]) = file("program.cpp", code);
    let clang = toolchain::Llvm::find().unwrap().tool("clang++").unwrap();
    Command::new(clang).args(["-S", "-emit-llvm"]).arg(&source).current_dir(&folder).run().exits(0);
    (folder, [source.with_extension("ll")])
}

#[test]
fn another_process_or_more_threads_change_neither_results_nor_what_is_compiled() {
    let seen = |flags| {
        let flags = format!("--engine lljit,lazy --call entry(5) --call entry(500) {flags}");
        let report = jit(&case("lesson"), &(flags + " --format json")).exits(0).json();
        let sorted = |names: &Value| {
            BTreeSet::from_iter(names.as_array().unwrap().iter().map(Value::to_string))
        };
        let compiled = of_each(&report, "compiled");
        (of_each(&report, "results"), [sorted(&compiled[0]), sorted(&compiled[1])])
    };
    for flags in ["--remote", "--threads 3", "--remote --threads 2 --show ir,asm,stubs,links"] {
        assert_eq!(seen(flags), seen(""), "{flags}");
    }
}

#[test]
fn the_code_really_runs_in_the_executor_and_the_jit_outlives_its_crash() {
    let (_folder, pid) = file(
        "pid.ll",
        "declare i32 @getpid()\ndefine i32 @main() {\n%p = call i32 @getpid()\nret i32 %p }\n\
         define i32 @crash() {\nstore volatile i32 1, ptr null\nret i32 0 }",
    );
    for engine in ["lljit", "lazy"] {
        let run = jit(&pid, &format!("--remote --engine {engine} --format json")).exits(0).json();
        assert_eq!(run["results"][0], run["executor_pid"]);
        assert_ne!(run["jit_pid"], run["executor_pid"]);
        let crashed = jit(&pid, &format!("--remote --engine {engine} --call crash()")).exits(1);
        crashed.prints("the executor crashed with SIGSEGV").prints("survived");
    }
}

#[test]
fn a_stub_points_at_a_trampoline_and_then_at_the_code_that_was_compiled() {
    for place in ["", "--remote"] {
        let flags = format!("--engine lazy --call entry(5) --show asm,stubs,links {place}");
        let run = jit(&case("lesson"), &(flags + " --format json")).exits(0).json();
        let stubs = Vec::from_iter(events(&run, "stub").filter(|it| it["function"] == "used"));
        let units = Vec::from_iter(events(&run, "compile"));
        assert_eq!(stubs[0]["target"]["kind"], "trampoline");
        assert_eq!(stubs[1]["before"], stubs[0]["target"]);
        let body = stubs[1]["target"]["address"].as_str().unwrap();
        assert!(units[1]["asm"].as_str().unwrap().starts_with(&format!("used:\n  {body}")));
        assert_eq!(units[0]["links"][1]["target"]["address"], stubs[0]["address"]);
    }
}

#[test]
fn the_page_has_both_runs_and_fetches_nothing() {
    let page = jit(&case("lesson"), "--call entry(5) --format html").exits(0);
    let page = page
        .prints("<h2>LLJIT (eager)</h2>")
        .prints("<h2>LLLazyJIT (lazy)</h2>")
        .prints("define i64 @used");
    assert!(page.stdout.matches("<script").count() == 1 && !page.stdout.contains(" src="));
}

#[test]
fn a_cxx_program_has_its_exceptions_destructors_and_environment() {
    let (_folder, program) = from_cxx(
        "#include <cstdio>
        struct Last { ~Last() { puts(\"last\"); } } last;
        int main(int, char **, char **envp) { try { throw 22; } catch (int n) { return n + !!*envp; } }",
    );
    for place in ["", "--remote"] {
        let report = jit(&program, &format!("--engine lljit,lazy --format json {place}")).json();
        assert_eq!(of_each(&report, "results"), json!([[23], [23]]));
        assert_eq!(of_each(&report, "output"), json!(["last\n", "last\n"]));
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_older_data_layout_is_accepted() {
    let older = "target datalayout = \"e-m:e-i64:64-f80:128-n8:16:32:64-S128\"\n\
                 define i32 @main() { ret i32 17 }";
    let (_folder, older) = file("older.ll", older);
    let report = jit(&older, "--format json").exits(0).json();
    assert_eq!(of_each(&report, "results"), json!([[17], [17], [17], [17]]));
}

#[test]
fn what_pebble_emits_runs() {
    let ir = course(["pebble", "emit", "labs/ch24/inputs/jit.pbl"]).run().exits(0).stdout;
    let run = course(["jit", "-", "--engine", "lazy", "--format", "json"]).run_with(ir).exits(0);
    let expected = course(["pebble", "jit", "labs/ch24/inputs/jit.pbl"]).run().stdout;
    assert_eq!(run.json()["output"], expected);
}
