use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Finished, Run, course, root};

fn quiz(flags: &str) -> Finished {
    course(["quiz", "10"]).args(flags.split_whitespace()).run()
}

fn solved(seed: u64) -> Value {
    quiz(&format!("--seed {seed} --solution --format json")).exits(0).json()
}

fn part<'a>(paper: &'a Value, id: &str) -> &'a Value {
    paper["parts"].as_array().unwrap().iter().find(|part| part["id"] == id).unwrap()
}

fn shown(paper: &Value, id: &str) -> String {
    let part = part(paper, id);
    let text =
        format!("{} {}", part["context"].as_str().unwrap(), part["prompt"].as_str().unwrap());
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The quiz of a course folder whose copy has `from` replaced with `to`.
fn edited(from: &str, to: &str) -> Finished {
    let original = fs::read_to_string(root().join("quizzes/ch10.yaml")).unwrap();
    assert!(original.contains(from), "the quiz has no {from:?}");
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("quizzes")).unwrap();
    let saved_on_windows =
        format!("\u{feff}{}", original.replacen(from, to, 1).replace('\n', "\r\n"));
    fs::write(folder.path().join("quizzes/ch10.yaml"), saved_on_windows).unwrap();
    let arguments = ["quiz", "ch10", "--seed", "1", "--solution", "--format", "json", "--course"];
    course(arguments).arg(folder.path()).run()
}

/// The closure of `component` in the table that the student is shown.
fn closure(table: &str, component: &str) -> BTreeSet<String> {
    let mut rows = table.lines().map(|line| line.split([' ', ',']).filter(|it| !it.is_empty()));
    let mut row = rows
        .find(|row| row.clone().next().is_some_and(|name| name.eq_ignore_ascii_case(component)))
        .unwrap();
    let own = row.next().unwrap().to_owned();
    row.flat_map(|required| closure(table, required)).chain([own]).collect()
}

#[test]
fn every_key_is_what_a_student_would_work_out_from_the_screen() {
    let mut components = BTreeSet::new();
    for paper in (0..8).map(solved) {
        let key = |id: &str| &paper["solution"][id];
        let after = |id, words: &str| {
            let shown = shown(&paper, id);
            let rest = shown.split_once(words).unwrap().1;
            rest.split([' ', ')', '`', '"']).next().unwrap().to_owned()
        };
        let number = |id, words| after(id, words).parse::<f64>().unwrap();

        let [slow, fast, compile] = ["interpreter takes ", "then takes ", "spends "]
            .map(|words| number("interp-crossover", words));
        assert_eq!(key("interp-crossover")[0], (compile * 1e6 / (slow - fast)).round().to_string());
        let returning = match number("interp-intrinsics", "`guarded(") < 0.0 {
            true => json!(["bits", "twice"]),
            false => json!(["bits", "guarded", "twice"]),
        };
        assert_eq!(key("interp-intrinsics"), &returning);
        let by_mcjit = match after("mcjit-compile-set", "Address(\"") == "parse" {
            true => json!(["parse", "retry", "scan", "peek"]),
            false => json!(["scan", "peek", "render", "clear"]),
        };
        assert_eq!(key("mcjit-compile-set"), &by_mcjit);
        assert_eq!(key("lljit-compile-set"), &json!(["layout", "wrap", "hyphen", "split"]));
        let third = if number("lazy-order", "`plan(") > 10.0 { "prune" } else { "expand" };
        assert_eq!(key("lazy-order"), &json!(["plan", "choose", third, "cost"]));
        assert_eq!(key("lazy-internal"), &json!(["report", "panic", "dump", "note"]));
        let rtti = if after("cmake-rtti", "prints `") == "YES" { "d" } else { "b" };
        assert_eq!((key("cmake-rtti"), key("cxxflags-std")), (&json!([rtti]), &json!(["a"])));

        let component = after("cmake-closure", "--libs ");
        let table = part(&paper, "cmake-closure")["context"].as_str().unwrap();
        assert_eq!(key("cmake-closure"), &json!(closure(table, &component)));
        components.insert(component);
    }
    assert_eq!(components.len(), 4, "the seeds do not reach every component");
}

#[test]
fn the_installed_header_bears_out_the_question_on_it() {
    let headers = toolchain::Llvm::find().unwrap().config(&["--includedir"]).unwrap();
    let header = fs::read_to_string(format!("{headers}/llvm/ExecutionEngine/Orc/LLJIT.h")).unwrap();
    assert!(header.contains("return addLazyIRModule(*Main, std::move(M));"));
}

#[test]
fn the_keys_get_full_marks_and_a_wrong_answer_is_told_its_idea() {
    let keys = solved(1)["solution"].to_string();
    let right = course(["quiz", "10", "--seed", "1", "--answers", "-"]).run_with(keys);
    right.exits(0).prints("Score: 110/110");
    let wrong = quiz("--seed 1 --answer lazy-internal=@report,note() --answer mcjit-status=C");
    wrong.exits(1).prints("compiled if and only if").prints("mcjit-status: right");
}

#[test]
fn flashcards_have_two_sides_and_the_lessons_tags() {
    let deck = quiz("--seed 1 --format anki").exits(0).prints("#tags column:3\n").stdout;
    let cards = deck.lines().filter(|line| !line.starts_with('#'));
    let cards: Vec<Vec<&str>> = cards.map(|card| card.split('\t').collect()).collect();
    assert_eq!(cards.iter().map(Vec::len).collect::<Vec<_>>(), [3; 11]);
    let tags: BTreeSet<&str> = cards.iter().flat_map(|card| card[2].split(' ')).collect();
    assert_eq!(tags, ["cmake-llvm", "interpreter", "lazyjit", "lljit", "mcjit"].into());
    assert!(cards[4][0].contains("{<br>  %wide") && cards[4][1].contains("layout, wrap"));
}

#[test]
fn an_instructors_edit_moves_the_key_with_no_rebuild() {
    let paper = edited("define internal i64 @panic", "define i64 @panic").exits(0).json();
    assert_eq!(paper["solution"]["lazy-internal"], json!(["report", "note"]));
}

#[test]
fn the_quiz_is_built_in() {
    let built_in = course(["quiz", "10.8", "--seed", "1"]).env_remove("COURSE_DIR").run();
    assert_eq!(built_in, quiz("--seed 1").exits(0));
    course(["quiz", "11"]).run().exits(2).tells("there is no quiz 11");
}

#[test]
fn a_mistake_in_the_file_is_refused_with_its_place() {
    for (from, to, cause) in [
        ("version: 1", "version: 2", "format version 2"),
        ("title:", "titel:", "unknown field `titel`"),
        ("    kind: number", "    kind: numbr", "at line 27"),
        ("takes <<interpreted_ns>>", "takes <<slow>>", "line 23: there is no value `slow`"),
        ("given: c", "given: e", "question `mcjit-status`: its key: there is no option `e`"),
        ("id: mcjit-status", "id: cmake-rtti", "more than one question is called `cmake-rtti`"),
        ("name: twice", "name: twise", "did you mean `twice`?"),
        ("ret i64 20", "ret i32 20", "m2 is not valid LLVM IR"),
        ("@split(i64 %x) { ret", "@spilt(i64 %x) { ret", "symbol not found: `split`"),
        ("set\n    key: { compiled-by: lljit", "order\n    key: { compiled-by: lljit", "a set"),
    ] {
        edited(from, to).exits(2).tells("quizzes/ch10.yaml: ").tells(cause);
    }
}
