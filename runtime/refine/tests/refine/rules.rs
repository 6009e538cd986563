//! `rewrites.txt` has a pair for each rule, and what must be said of it.

use refine::{Effort, Evaluation, Pair, Program, Verdict};

/// `pair` is a signature, the two bodies and any declarations, with a line `--` after each.
fn verdict(pair: &str, seed: u64) -> String {
    let mut parts = pair.split("\n--\n");
    let [signature, source, target, rest] = [(); 4].map(|()| parts.next().unwrap_or_default());
    let define = |name, body| format!("define {} {{\n{body}\n}}\n", signature.replace("@f", name));
    let text = define("@src", source) + &define("@tgt", target) + rest;
    let program = Program::parse("pair", &text).unwrap_or_else(|why| panic!("{why}"));
    match Pair::within(&program, "src", "tgt").compare(seed, Effort::THOROUGH) {
        Verdict::Refines(coverage) => format!("refines: {coverage}"),
        Verdict::Differs(how) => format!("differs: {how}"),
        Verdict::Unknown(why) | Verdict::Untried(why) => format!("unknown: {why}"),
    }
}

#[test]
fn each_rewrite_gets_its_verdict_and_its_reason_on_any_seed() {
    let mut wrong = Vec::new();
    for entry in include_str!("rewrites.txt").split("\n== ").skip(1) {
        let (expected, pair) = entry.trim_end().split_once('\n').unwrap();
        let (word, reason) = expected.split_once(": ").unwrap_or((expected, ""));
        for seed in 1..=3 {
            let said = verdict(pair, seed);
            if !said.starts_with(word) || !said.contains(reason) {
                wrong.push(format!("== {entry}on seed {seed}, {said}"));
                break;
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn a_result_is_arbitrary_only_if_a_choice_moves_it() {
    let evaluate = |last: &str| {
        let body = format!("%c = freeze i1 poison\n%n = zext i1 %c to i8\n%r = {last}\nret i8 %r");
        let program = Program::parse("choice", &format!("define i8 @f() {{\n{body}\n}}"));
        program.unwrap().evaluate(&[("f", &[])], 100)
    };
    assert_eq!(evaluate("or i8 %n, 1"), Evaluation::Returns(Some(1)));
    assert!(matches!(evaluate("or i8 %n, 2"), Evaluation::Arbitrary(_)));
    assert!(matches!(evaluate("udiv i8 1, %n"), Evaluation::Undefined(_)));
}
