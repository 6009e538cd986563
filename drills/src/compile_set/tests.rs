use std::ops::ControlFlow::Continue;

use support::style::plain;

use super::model::{CallTree, eager_modules};
use super::program::{Body, Call, Function, Module, Sum, Test};
use super::wrong::WrongSolver;
use super::*;
use crate::class_set::in_parallel;
use crate::graph::reachable;
use crate::render::text;
use crate::{Difficulty::*, Paper};

fn explainer(level: Difficulty, seed: u64) -> Explainer {
    let (program, run) = v1::generate(DRILL.variant(level, seed));
    Explainer::new(program, run)
}

/// The model's keys stand in for the JITs' where a test needs many: the sweep shows them equal.
fn solves(solver: &WrongSolver, Explainer { program, run, eager }: &Explainer) -> bool {
    let answer = (solver.solve)(program, run);
    if wrong::LAZY.iter().any(|lazy| lazy.id == solver.id) {
        return answer == run.lazy_order();
    }
    let compiled = eager.iter().flat_map(|(module, _)| &program.modules[*module].functions);
    Answer::set(program.names(answer)) == Answer::set(program.names(compiled.copied()))
}

/// Asserts that on every run of 200 seeds below 1,000, no chosen solver is right more often.
fn assert_right_at_most(percent: usize, level: Difficulty, chosen: impl Fn(&str) -> bool) {
    let variants: Vec<Explainer> = (0..1000).map(|seed| explainer(level, seed)).collect();
    for solver in wrong::EAGER.iter().chain(&wrong::LAZY).filter(|solver| chosen(solver.id)) {
        let right: Vec<usize> = variants.iter().map(|v| solves(solver, v).into()).collect();
        let best = right.windows(200).map(|seeds| seeds.iter().sum::<usize>()).max().unwrap();
        assert!(best * 100 <= percent * 200, "{} solves {best} of 200 {level} variants", solver.id);
    }
}

const BLIND: [&str; 4] = ["everything", "entry-module", "only-what-ran", "source-order"];

#[test]
fn no_blind_strategy_gets_past_60_percent_on_medium_or_25_on_hard() {
    assert_right_at_most(60, Medium, |id| BLIND.contains(&id));
    assert_right_at_most(25, Hard, |id| BLIND.contains(&id));
}

#[test]
fn a_third_of_hard_variants_refute_each_other_wrong_idea() {
    assert_right_at_most(66, Hard, |id| !BLIND.contains(&id));
}

#[test]
fn the_model_and_the_jits_agree_on_a_thousand_variants_of_each_level() {
    for level in Difficulty::ALL {
        let check = |seed| {
            let expected = explainer(level, seed as u64);
            Ok((seed, Observed::of(&expected.program)?.agrees_with(&expected)))
        };
        let checked = in_parallel(1000, check, |(seed, agrees)| {
            assert!(agrees, "{level}, seed {seed}");
            Ok(Continue(()))
        });
        assert_eq!(checked, Ok(Continue(())));
    }
}

#[test]
fn each_level_has_the_shape_that_it_promises() {
    for seed in 0..300 {
        let [easy, medium, hard] = Difficulty::ALL.map(|level| explainer(level, seed));
        assert_eq!([easy.program.modules.len(), medium.program.modules.len()], [2, 2]);
        assert!(medium.run.frames.len() > medium.run.lazy_order().len(), "no repeat at {seed}");
        assert!((3..=5).contains(&hard.program.modules.len()));
        assert_eq!(hard.program.host_calls.len(), 2);
    }
}

#[test]
fn every_hard_feature_is_in_a_fifth_of_hard_variants() {
    type Feature = fn(&Explainer) -> bool;
    fn causes(v: &Explainer) -> impl Iterator<Item = program::Reference> {
        v.eager.iter().filter_map(|(_, cause)| match cause {
            model::Cause::Reference(reference) => Some(*reference),
            model::Cause::Lookup(_) => None,
        })
    }
    let features: [(&str, Feature); 7] = [
        ("reference through another module", |v| {
            causes(v).any(|by| v.program.home(by.from) != v.eager[0].0)
        }),
        ("reference from a dead function", |v| causes(v).any(|by| !v.run.ran(by.from))),
        ("unused declaration", |v| {
            v.program.modules.iter().any(|module| !module.unused_declarations.is_empty())
        }),
        ("cycle of modules", |v| {
            let next = |module| v.program.imports(module).map(|by| v.program.home(by.to));
            (0..v.program.modules.len()).any(|m| reachable(next(m), next).contains(&m))
        }),
        ("recursion", |v| {
            let next = |function| v.program.references_from(function).map(|by| by.to);
            v.run.calls().any(|f| reachable(next(f), next).contains(&f))
        }),
        ("address never called", |v| {
            v.program
                .references()
                .any(|by| by.by_address && v.run.ran(by.from) && !v.run.ran(by.to))
        }),
        ("call through a pointer", |v| {
            v.run.calls().any(|f| matches!(v.program.functions[f].body, Body::Pointer(..)))
        }),
    ];
    let variants: Vec<Explainer> = (0..200).map(|seed| explainer(Hard, seed)).collect();
    for (name, has) in features {
        let count = variants.iter().filter(|variant| has(variant)).count();
        assert!(count >= 40, "only {count} of 200 have a {name}");
    }
}

/// If this fails, a released question has changed. Undo that, and add a generator instead.
#[test]
fn a_seed_gives_the_program_that_it_always_gave() {
    let digest = |level| {
        let mut hasher = blake3::Hasher::new();
        for seed in (0..500).chain([u64::MAX]) {
            let program = explainer(level, seed).program;
            for listing in (0..program.modules.len()).map(|module| program.listing(module)) {
                hasher
                    .update(format!("{}\n{}\n", listing.note, listing.lines.join("\n")).as_bytes());
            }
            for call in host_calls(&program) {
                hasher.update(call.to_string().as_bytes());
            }
        }
        hasher.finalize().to_hex()[..16].to_owned()
    };
    assert_eq!(
        Difficulty::ALL.map(digest),
        ["1cfd8968bf72254e", "60f6fd6ced047230", "d92ccab5214efe9b"]
    );
}

/// `entry` calls `used`, and `spare` refers to `scale` in `m2`. `m1` only declares `other`.
fn example() -> Explainer {
    let sum = |callee: Option<usize>| Sum {
        calls: callee.map(|callee| Call { callee, offset: 0 }).into_iter().collect(),
        constant: 1,
    };
    let function = |name, module, body| Function { name, module, body };
    let module = |functions: &[usize], unused: &[usize]| Module {
        functions: functions.into(),
        unused_declarations: unused.into(),
    };
    let program = Program {
        functions: vec![
            function("used", 0, Body::Plain(sum(None))),
            function("entry", 0, Body::Branch(Test::Above(9), sum(Some(2)), sum(Some(0)))),
            function("spare", 0, Body::Plain(sum(Some(3)))),
            function("scale", 1, Body::Plain(sum(None))),
            function("other", 2, Body::Plain(sum(None))),
        ],
        modules: vec![module(&[0, 1, 2], &[4]), module(&[3], &[]), module(&[4], &[])],
        host_calls: vec![(1, 5)],
    };
    let run = CallTree::of(&program).unwrap();
    Explainer::new(program, run)
}

fn posed(explainer: Explainer) -> Exercise {
    let observed = Observed::of(&explainer.program).unwrap();
    exercise(explainer, observed, Medium)
}

fn told(part: &Part, typed: &str) -> String {
    text::feedback(part, &part.mark(part.read(typed).unwrap())).join("\n")
}

#[test]
fn a_wrong_answer_is_told_its_idea_and_the_reason_in_this_program() {
    let [eager, lazy] = &posed(example()).parts[..] else { panic!("there are two parts") };
    let says =
        |part, typed, words| assert!(told(part, typed).contains(words), "{}", told(part, typed));
    says(eager, "m1", "the idea that LLJIT compiles only the entry's module");
    says(eager, "m1", "`spare`, in `m1`, refers to `scale`, though `spare` never runs");
    says(eager, "m1 m2 m3", "`m1` declares `other` but never uses it");
    says(lazy, "used entry", "source order");
    says(lazy, "entry spare used", "`spare` is never called: `entry(5)` takes the other branch");
    assert_eq!(told(eager, "m2, m1"), "");
}

#[test]
fn when_the_model_is_wrong_the_jit_decides_the_mark_and_the_student_is_told() {
    let mut mistaken = example();
    mistaken.eager = eager_modules(&mistaken.program)[..1].into();
    let paper = Paper { cover: Default::default(), exercise: posed(mistaken) };
    let eager = &paper.exercise.parts[0];
    assert_eq!(eager.key, Answer::set(["used", "entry", "spare", "scale"]));
    assert_eq!(told(eager, "m1"), "You missed `scale`.");
    assert!(plain(&text::question(&paper)).contains("warning: our model of the rules disagrees"));
    assert!(!text::solution(&paper.exercise).unwrap().contains("because"));
}
