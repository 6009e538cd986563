//! Against things that we did not write. `REFINE_SEEDS=FROM..TO` tries other functions.

use std::ops::Range;

use engines::{Ir, Mode, Session};
use refine::{Effort, Evaluation, Pair, Program, Verdict, generate};
use support::dice::Dice;

fn seeds(usual: u64) -> Range<u64> {
    let Ok(range) = std::env::var("REFINE_SEEDS") else { return 0..usual };
    let (from, to) = range.split_once("..").unwrap();
    from.parse().unwrap()..to.parse().unwrap()
}

fn module(seed: u64, is_open: bool, more: &str) -> Ir {
    let function = generate::function("f", is_open, &mut Dice::new("peers", seed));
    let text = [generate::PRELUDE, &function, more].concat();
    Ir::parse("generated", text.as_bytes()).unwrap_or_else(|why| panic!("{why}\n{text}"))
}

#[test]
fn the_evaluator_agrees_with_the_jit_wherever_a_program_is_defined() {
    let (mut calls, mut defined) = (0, 0);
    for seed in seeds(150) {
        let ir = module(seed, false, &generate::caller("run", "f"));
        let (text, mut dice) = (ir.text(), Dice::new("arguments", seed));
        let program = Program::parse("generated", &text).unwrap();
        let mut session = Session::new(Mode::Eager, |_| {}).unwrap();
        // SAFETY: it is called only where the evaluator has found it to keep to its own memory.
        session.add(session.main(), unsafe { ir.assume_trusted() }).unwrap();
        for _ in 0..20 {
            let arguments = [(); 2].map(|()| dice.word().cast_signed() >> dice.below(64));
            calls += 1;
            match program.evaluate(&[("run", &arguments)], 1 << 20) {
                Evaluation::Returns(ours) => {
                    let run = session.lookup(session.main(), "run").unwrap();
                    let theirs = run.call(&arguments).unwrap();
                    assert_eq!(ours, Some(theirs.into()), "seed {seed}, {arguments:?}:\n{text}");
                    defined += 1;
                }
                Evaluation::Undefined(_) | Evaluation::Arbitrary(_) => {}
                Evaluation::Unknown => panic!("seed {seed} is not followed:\n{text}"),
            }
        }
    }
    println!("{defined} of {calls} calls were defined");
    assert!(defined > calls / 2, "only {defined} of {calls} calls were defined");
}

#[test]
fn llvms_own_passes_draw_no_counterexample() {
    const PIPELINES: [&str; 7] = [
        "instcombine<no-verify-fixpoint>",
        "reassociate",
        "gvn",
        "loop-mssa(licm)",
        "sroa",
        "simplifycfg",
        "default<O2>",
    ];
    let (mut pairs, mut judged, mut accused) = (0, 0, Vec::new());
    for seed in seeds(100) {
        let ir = module(seed, true, "");
        let before = Program::parse("before", &ir.text()).unwrap();
        for pipeline in PIPELINES {
            let mut ir = module(seed, true, "");
            ir.optimize(pipeline).unwrap();
            let after = before.parse_rewritten("after", &ir.text()).unwrap();
            pairs += 1;
            match Pair::across(&before, &after, "f").compare(seed, Effort::BRIEF) {
                Verdict::Refines(_) => judged += 1,
                Verdict::Unknown(why) | Verdict::Untried(why) => {
                    println!("seed {seed}, {pipeline}: {why}");
                }
                Verdict::Differs(how) => {
                    let [old, new] = [&before, &after].map(|it| it.text_of("f").unwrap());
                    accused.push(format!("seed {seed}, {pipeline}:\n{how}\n{old}\n{new}"));
                }
            }
        }
    }
    println!("{judged} of {pairs} pairs were judged");
    assert!(accused.is_empty(), "{}", accused.join("\n\n"));
    assert!(judged > pairs * 9 / 10, "only {judged} of {pairs} pairs were judged");
}
