//! Labs that are graded by what a pass does. The snapshots prove `lvn` against its mutants.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::folder::Folder;
use crate::harness::{Run, course, root};

const KEEPS_NSW: &str = "Shift->setHasNoSignedWrap(I.hasNoSignedWrap());";

fn pow2() -> Folder {
    Folder::with(&[("tests/cli/data/pow2-lab", "labs/pow2")])
}

/// The reference, with `statement` just before it replaces a multiplication.
fn submit(folder: &Folder, to: &str, statement: &str) {
    let reference = folder.read("labs/pow2/solutions/reference/src/Pow2.cpp");
    let source = reference.replace("I.replaceAll", &format!("{statement} I.replaceAll"));
    folder.write(&format!("{to}/src/Pow2.cpp"), source);
}

#[test]
fn a_class_gets_credit_for_what_it_saves_and_what_cannot_be_judged_waits() {
    let folder = pow2();
    let knows_the_example =
        "if (F.getName().contains('.')) { Shift->eraseFromParent(); continue; }";
    let hides = "CallInst::Create(InlineAsm::get(FunctionType::get(Type::getVoidTy(F.getContext()), \
                 false), \"\", \"\", true), \"\", I.getIterator());";
    for (name, statement) in [("a", ""), ("b", KEEPS_NSW), ("c", knows_the_example), ("d", hides)] {
        submit(&folder, &format!("class/{name}"), statement);
    }
    folder.course(["grade", "pow2", "class", "--out", "out", "--seed", "5"]).run();
    let grades = folder.read("out/grades.csv");
    let report = |name: &str| {
        let result = folder.read(&format!("out/results/{name}.json"));
        serde_json::from_str::<Value>(&result).unwrap()["report"].take()
    };
    let scores = ["a", "b", "c", "d"].map(|name| report(name)["score"].as_u64().unwrap());
    assert_eq!(scores, [100, 10, 70, 100], "{grades}");
    let program = &report("a")["tests"][2]["cases"][0]["cost"];
    assert_eq!(*program, json!({ "before": 5, "after": 0, "reference": 0 }));

    let [header, a, b, _, d] = grades.lines().collect::<Vec<_>>()[..] else { panic!("{grades}") };
    assert!(header.ends_with(",cost,final"), "{grades}");
    assert!(
        a.ends_with(&format!(",{},100", report("a")["cost"])) && b.ends_with(",,10"),
        "{grades}"
    );
    assert!(d.contains("inline assembly") && d.ends_with(",,"), "{grades}");
    let results =
        folder.course(["test", "pow2", "class/a", "--seed=5", "--format=gradescope"]).run();
    assert_eq!(results.json()["leaderboard"][0]["value"], report("a")["cost"]);
}

#[test]
fn a_counterexample_is_shrunk_and_its_commands_show_it_again() {
    let folder = pow2();
    submit(&folder, "mine", KEEPS_NSW);
    let mut test = folder.course(["test", "pow2", "mine", "--filter", "correct"]);
    let failed = test.env("COURSE_COMMAND", env!("CARGO_BIN_EXE_course")).run().exits(1);
    let failed = failed.prints("is poison, because the sign changes");
    let check = failed.stdout.lines().find_map(|it| it.trim().strip_prefix("check ")).unwrap();
    let again = Command::new("sh").args(["-c", check]).current_dir(folder.top()).run();
    again.exits(1).prints("the sign changes");
    assert_eq!(folder.read("after.ll").matches("define ").count(), 1);
}

#[test]
fn a_hang_is_shrunk_and_a_whole_program_must_print_the_same() {
    let folder = pow2();
    let hangs = "while (I.getType()->isIntegerTy(64)) asm volatile(\"\");";
    let spoils = "if (F.hasLocalLinkage()) { Shift->setOperand(1, Factor); F.getParent()->setDataLayout(\"e\"); }";
    submit(&folder, "mine", &[hangs, spoils].concat());
    let report = folder.course(["test", "pow2", "mine", "--format=json"]).run().exits(1).json();
    let [hang, program] = [0, 2].map(|at| &report["tests"][at]["cases"][0]["differences"]);
    let given = hang[0]["before"].as_str().unwrap();
    assert!(given.contains("mul i64") && given.lines().count() == 5, "{given}");
    assert_eq!(hang[1]["actual"], "ran out of CPU time");
    assert_eq!(program[0]["expected"], "prints `4` as line 2");
}

#[test]
fn an_edition_carries_the_costs_of_its_seed_and_says_what_it_cannot_score() {
    let folder = pow2();
    folder.course(["edition", "public", "--lab", "pow2", "--checkout"]).arg(root()).run().exits(0);
    submit(&folder, "class/mine", "");
    let test = |seed: &str| {
        let mut test = course(["test", "pow2", "--seed", seed]);
        test.arg(folder.path("class/mine")).env("COURSE_DIR", folder.path("public")).run().exits(0)
    };
    test("1").prints("100/100");
    test("2").prints("The cost of effective and programs is not scored").prints("70/70");
    let mut grade = folder.course(["grade", "pow2", "class", "--seed", "2", "--course", "public"]);
    grade.args(["--out", "out"]).run().exits(2).tells("cannot be scored on seed 2");
}

#[test]
fn what_a_compiler_prints_is_judged_and_counted() {
    let folder = Folder::with(&[]);
    let case = "{ run: cc, expect: { refines: twice.c, cost: { all: 1 } } }";
    let build = "build: { compiler: clang, programs: [cc] }";
    let tests = format!("tests: [{{ name: twice, points: 10, cases: [{case}] }}]");
    folder.write("labs/cc/lab.yaml", format!("version: 1\nid: cc\ntitle: C\n{build}\n{tests}\n"));
    folder.write("labs/cc/inputs/twice.c", "unsigned twice(unsigned x) { return x * 2; }\n");
    let printing = |body: &str| {
        let ir = format!("define i32 @twice(i32 %x) {{ {body} ret i32 %r }}");
        format!("int puts(const char *);\nint main(void) {{ puts(\"{ir}\"); }}\n")
    };
    folder.write("labs/cc/starter/src/cc.c", printing(""));
    folder.write("labs/cc/solutions/reference/src/cc.c", printing("%r = add i32 %x, %x"));
    for (body, said) in [
        ("%r = shl i32 %x, 1", "10/10"),
        ("%y = add i32 %x, 0 %r = shl i32 %y, 1", "6/10"),
        ("%r = shl nsw i32 %x, 1", "the sign changes"),
        ("", "use of undefined value '%r'"),
    ] {
        folder.write("mine/src/cc.c", printing(body));
        folder.course(["test", "cc", "mine"]).run().prints(said);
    }
}

/// The pipeline is LLVM's own, so that the plugin need not include what is slow to compile.
#[test]
fn the_plugin_of_a_cmake_project_is_loaded_and_its_output_judged() {
    let folder = Folder::with(&[("tests/cli/data/pow2-lab/inputs", "labs/cm/inputs")]);
    let case = "{ transform: examples.ll, variants: 20, expect: { cost: { mul: 1 } } }";
    let build = "build: { plugin: instcombine<no-verify-fixpoint>, project: { student: [lib/] } }";
    let tests = format!("tests: [{{ name: shifts, points: 10, cases: [{case}] }}]");
    folder.write("labs/cm/lab.yaml", format!("version: 1\nid: cm\ntitle: C\n{build}\n{tests}\n"));
    let project = "cmake_minimum_required(VERSION 3.20)\nproject(p C CXX)\n\
                   find_package(LLVM REQUIRED CONFIG)\ninclude_directories(${LLVM_INCLUDE_DIRS})\n\
                   add_library(P MODULE lib/P.cpp)\n";
    folder.write("labs/cm/project/CMakeLists.txt", project);
    let entry =
        fs::read_to_string(root().join("tests/cli/data/pow2-lab/harness/Entry.cpp")).unwrap();
    let plugin =
        |body: &str| format!("{entry}void registerPasses(llvm::PassBuilder &) {{ {body} }}");
    folder.write("labs/cm/starter/lib/P.cpp", plugin("puts(\"a remark\"); fflush(stdout);"));
    folder.write("labs/cm/solutions/reference/lib/P.cpp", plugin(""));
    folder.course(["test", "cm", "--solution"]).run().exits(0).prints("10/10").prints("Cost");
    folder.course(["test", "cm"]).run().exits(1).prints("the output is not valid IR");
}

#[test]
fn a_mistake_in_a_pass_lab_is_told_before_anything_is_graded() {
    for (file, from, to, told) in [
        ("lab.yaml", "mul: 1", "mull: 1", "the closest is `mul`"),
        ("lab.yaml", "plugin: pow2", "", "a case needs `run`, or `transform`"),
        ("lab.yaml", "{ refines: true }", "{}", "needs `expect: { refines: true }`"),
        ("lab.yaml", "variants: 200", "variants: 20000000", "the limit is 10000"),
        ("lab.yaml", "trap.pbl", "trip.pbl", "the closest is `trap.pbl`"),
        ("inputs/examples.ll", "ret i32", "ret i8", "examples.ll:3:"),
        ("inputs/table.c", "N * 4", "M * 4", "undeclared identifier 'M'"),
    ] {
        let folder = pow2();
        folder.edit(&format!("labs/pow2/{file}"), from, to);
        folder.course(["lab", "verify", "pow2"]).run().exits(2).tells(told);
    }
}
