use pebble::{Level, Linking, Source, limits};
use support::style::plain;

#[track_caller]
fn refusal(program: &str) -> String {
    match pebble::check(&Source::new("p.pbl", program)) {
        Ok(_) => panic!("this compiled: {program:.200}"),
        Err(diagnostics) => plain(&diagnostics.to_string()),
    }
}

#[test]
fn each_mistake_is_named_at_its_place() {
    for case in include_str!("mistakes.txt").split("\n\n").skip(1) {
        let (program, note) = case.trim_end().split_once('\n').unwrap();
        let (margin, message) = note.split_once("^ ").unwrap();
        let heading = format!("error: {message}\n --> p.pbl:1:{}\n", margin.len() + 1);
        let shown = refusal(program);
        assert!(shown.starts_with(&heading) && shown.contains(program), "{case}\n{shown}");
    }
}

#[test]
fn a_program_needs_a_main() {
    assert!(refusal("").starts_with("error: this program has no `main` function"));
}

#[test]
fn each_function_reports_its_first_mistake_only() {
    let shown = refusal("fn f() { a; b; }\nfn main() { c; d; }");
    let errors: Vec<_> = shown.lines().filter(|line| line.starts_with("error")).collect();
    assert_eq!(
        errors,
        ["error: there is no variable `a` here", "error: there is no variable `c` here"]
    );
}

#[test]
fn escape_codes_in_a_source_do_not_reach_the_terminal() {
    let diagnostics = pebble::check(&Source::new("p.pbl", "fn \x1b[2J")).unwrap_err();
    assert!(!diagnostics.to_string().contains("\x1b[2J"));
}

/// One program for each way to nest, `depth` levels deep.
fn nested(depth: usize) -> Vec<String> {
    let wrap = |open: &str, core: &str, close: &str| {
        format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
    };
    let values = [
        wrap("(", "1", ")"),
        wrap("[", "1", "]"),
        wrap("!", "true", ""),
        wrap("id(", "1", ")"),
        wrap("", "1", " + 1"),
        wrap("", "1", " as int"),
    ];
    let statements = values.map(|value| format!("let x = {value};")).into_iter().chain([
        wrap("{", "", "}"),
        wrap("if true {", "", "}"),
        wrap("for i in 0..1 {", "", "}"),
    ]);
    let structs = (0..depth).map(|n| format!("struct S{n} {{ a: S{} }}", n + 1));
    statements
        .map(|body| format!("fn id(n: int) -> int {{ return n; }} fn main() {{ {body} }}"))
        .chain([
            format!("fn f(a: {}) {{}} fn main() {{}}", wrap("[", "int", "; 1]")),
            format!("{} struct S{depth} {{}} fn main() {{}}", structs.collect::<String>()),
        ])
        .collect()
}

/// The compiler runs on a main thread, whose stack is larger than a test's.
fn on_a_main_stack(test: fn()) {
    std::thread::Builder::new().stack_size(8 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn nesting_just_inside_the_limit_compiles() {
    on_a_main_stack(|| {
        for text in nested(limits::NESTING - 4) {
            let program = pebble::check(&Source::new("p.pbl", text)).unwrap();
            pebble::compile(&program, Linking::Jit, Level::O0).unwrap();
        }
    });
}

#[test]
fn nesting_past_the_limit_is_refused() {
    on_a_main_stack(|| {
        for program in nested(20_000) {
            assert!(refusal(&program).contains("nested more than 256 levels"), "{program:.80}");
        }
    });
}

#[test]
fn sizes_past_their_limits_are_refused() {
    assert!(refusal(&" ".repeat((1 << 20) + 1)).contains("over the limit of 1 MiB"));
    assert!(refusal(&format!("fn {}() {{}}", "a".repeat(256))).contains("over 255 characters"));
    let frame = format!("fn main() {{ {} }}", "let a = [0; 131072];".repeat(5));
    assert!(refusal(&frame).contains("this function's variables are too large"));
}
