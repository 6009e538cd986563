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

#[test]
fn every_answer_of_quiz_24_moves_with_the_seed() {
    let set = course("quiz 24 --seed 1 --count 8 --solution --format json".split(' '))
        .run()
        .exits(0)
        .json();
    let papers = set["variants"].as_array().unwrap();
    for id in papers[0]["solution"].as_object().unwrap().keys() {
        assert!(papers.iter().any(|it| it["solution"][id] != papers[0]["solution"][id]), "{id}");
    }
    for paper in papers {
        let key = |id: &str| paper["solution"][id][0].as_str().unwrap();
        let bodies =
            shown(paper, "eager-count").split_once("run1").unwrap().1.matches("define").count();
        assert_eq!(key("eager-count"), bodies.to_string());
        assert_eq!(
            key("run-dylib") == "fails",
            shown(paper, "run-dylib").contains("declare i64 @step")
        );
        assert_eq!(
            key("entry-lookup") == "fails",
            shown(paper, "entry-lookup").contains("\"ticks\"")
        );
    }
}

const OWN_QUIZ: &str = "version: 1
title: Quiz 11
values:
  x: { between: [10, 99] }
questions:
  - id: value
    modules: &modules
      - name: m
        ir: |
          define internal i64 @g(i64 %x) { ret i64 %x }
          define i64 @f(i64 %x) {
            %y = call i64 @g(i64 %x)
            %r = mul i64 %y, 1000000007
            ret i64 %r
          }
    calls: [f(<<x>>)]
    ask: What does `f(<<x>>)` return?
    kind: number
    key: { returned-by: lljit }
  - { id: left, modules: *modules, calls: [f(1)], passes: default<O2>, ask: Which?, kind: set, key: { compiled-by: lljit } }
";

#[test]
fn an_instructors_own_quiz_goes_out_as_homework_and_as_a_bank() {
    let folder = crate::folder::Folder::with(&[]);
    folder.write("quizzes/ch11.yaml", OWN_QUIZ);
    folder.write("roster.csv", "id\ns1\ns2\n");
    let quiz = |flags: &str| folder.course(["quiz", "11"]).args(flags.split(' ')).run();
    let papers = quiz("--roster roster.csv --seed plover --format json").exits(0).json();
    assert_eq!(part(&papers["variants"][0], "left")["options"], json!(["g", "f"]));
    let [right, nearly] = [0, 1].map(|student| {
        let argument = &shown(&papers["variants"][student], "value").split("`f(").nth(1).unwrap()
            [..2]
            .to_owned();
        argument.parse::<usize>().unwrap() * 1_000_000_007 + student
    });
    folder.write("replies.csv", format!("id,value,left\ns1,{right},f\ns2,{nearly},f g\n"));
    let marked = quiz("--roster roster.csv --seed plover --answers replies.csv").exits(0);
    marked.prints("20/20  marked   s1").prints(" 0/20  marked   s2");

    quiz("--count 5 --format qti --out bank.zip").exits(0).prints("5 variants");
    quiz("--count 5 --format qti").exits(2).tells("--out FILE.zip");
    quiz("--count 91").exits(2).tells("only about 90");
}

#[test]
fn quiz_24_shows_no_call_of_a_body_compiled_ahead_and_explains_only_the_linkage_it_has() {
    let mut linkages = BTreeSet::new();
    for seed in ["1", "2", "3", "4"] {
        let solution = || course(["quiz", "24", "--seed", seed, "--solution"]);
        let text = solution().run().exits(0).stdout;
        let trace = text.split("\nspeculate\n").nth(1).unwrap().split("\n\n").next().unwrap();
        assert!(trace.contains("compile run: report") && trace.matches(". call ").count() == 1);

        let paper = solution().arg("--format=json").run().exits(0).json();
        let is_internal = shown(&paper, "lazy-count").contains("define internal");
        let explanation =
            text.split("\nlazy-count: ").nth(1).unwrap().split("\n\n").next().unwrap();
        assert_eq!(explanation.contains("`internal`"), is_internal, "{explanation}");
        linkages.insert(is_internal);
    }
    assert_eq!(linkages.len(), 2);
}
