use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::harness::{Finished, Run, course, root};

const SUM: &str = "docs/examples/refine/sum.ll";

fn example(name: &str) -> String {
    fs::read_to_string(root().join(name)).unwrap()
}

fn rewritten(from: &str, to: &str) -> Finished {
    course(["refine", SUM, "-", "--format", "json"]).run_with(example(SUM).replace(from, to))
}

#[test]
fn json_and_the_exit_code_give_each_verdict() {
    let verdicts = |to: &str, code: i32| {
        let said = rewritten("%r = udiv i8 %x, 2", to).exits(code).json();
        let brief = |it: &serde_json::Value| json!([it["name"], it["verdict"], it["exhaustive"]]);
        assert_eq!(brief(&said["functions"][0]), json!(["sum", "refines", false]));
        (brief(&said["functions"][1]), said["functions"][1]["counterexample"]["arguments"].clone())
    };
    assert_eq!(verdicts("%r = lshr i8 %x, 1", 0), (json!(["half", "refines", true]), json!(null)));
    assert_eq!(
        verdicts("%r = ashr i8 %x, 1", 1),
        (json!(["half", "differs", false]), json!([{ "name": "%x", "value": "-1" }]))
    );
    assert_eq!(
        verdicts("%r = call i8 asm \"\", \"=r\"()", 2),
        (json!(["half", "unknown", false]), json!(null))
    );
}

#[test]
fn a_function_that_has_gone_is_not_passed_over() {
    rewritten("@half", "@third").exits(2).prints("no definition after the rewrite");
}

#[test]
fn a_file_that_was_saved_on_windows_gives_the_same_answer() {
    let clean = example("docs/examples/refine/shift.ll");
    let run = |text: &str| course(["refine", "-"]).run_with(text).exits(1);
    assert_eq!(run(&format!("\u{feff}{}", clean.replace('\n', "\r\n"))), run(&clean));
}

#[test]
fn input_that_cannot_be_used_is_refused_with_its_cause() {
    let nested = format!("@g = global {} zeroinitializer", "[1 x ".repeat(100_000));
    for (input, cause) in [
        (&b"define i32 @src() {\n  ret i8 0\n}"[..], "stdin:2:7: error"),
        (b"define void @f() {\n  ret void\n}", "does not define @src"),
        (b"BC\xc0\xde and no more", "damaged bitcode"),
        (nested.as_bytes(), "nested over the limit"),
        (&vec![b' '; 5 << 20], "4 MiB"),
    ] {
        course(["refine", "-"]).run_with(input).exits(2).tells(cause);
    }
}

#[test]
fn a_quiz_is_not_keyed_by_what_an_engine_makes_of_poison() {
    let quiz = |body: &str, own_dylibs: bool, key: &str| {
        let ir = format!("define i64 @g(i64 %x) {{\n{body}\n}}");
        let mut modules = vec![json!({ "name": "m", "ir": ir })];
        if own_dylibs {
            modules.insert(0, json!({ "name": "main", "ir": "define i64 @g(i64) { ret i64 0 }" }));
        }
        let question = json!({
            "id": "q", "modules": modules, "own_dylibs": own_dylibs, "calls": ["g(1)"],
            "ask": "Which number?", "kind": "number", "key": { key: "lljit" },
        });
        let folder = TempDir::new().unwrap();
        let document = json!({ "version": 1, "title": "Flags", "questions": [question] });
        fs::create_dir(folder.path().join("quizzes")).unwrap();
        let document = serde_yaml::to_string(&document).unwrap();
        fs::write(folder.path().join("quizzes/ch3.yaml"), document).unwrap();
        course(["quiz", "3", "--solution", "--course"]).arg(folder.path()).run()
    };
    let poison = "%r = shl nsw i64 %x, 63\n%top = lshr i64 %r, 63\nret i64 %top";
    quiz(poison, false, "returned-by").exits(2).tells("the sign changes");
    quiz(poison, true, "returned-by").exits(2).tells("the sign changes");
    quiz(&poison.replace(" nsw", ""), false, "returned-by").exits(0);
    quiz(poison, false, "compiled-by").exits(0);
    let branch = "br i1 poison, label %a, label %a\na:\nret i64 0";
    quiz(branch, false, "compiled-by").exits(2).tells("undefined behaviour");
}
