//! The cases that a seed gives. Regrade requests quote seeds, so these never change.

use grader::Generated;
use grader::manifest::{Expect, Recipe, Step};
use support::dice::{Dice, LabDiceV1};

use super::program::Program;

const RUNS: usize = 24;

/// Two programs in one traced session, eager and lazy, and the first again optimized.
pub(super) fn programs(seed: u64) -> Generated {
    let mut dice = LabDiceV1::new(seed);
    let programs =
        ["first", "second"].map(|name| (format!("{name}.pbl"), Program::generate(&mut dice)));

    let traced = |mode: &str, lazy| {
        let mut steps = vec![Step::new("create traced", "ok")];
        let (mut trace, mut stdout) = (Vec::new(), Vec::new());
        for (file, program) in &programs {
            let result = program.run().result;
            trace.extend(program.compiled(lazy));
            stdout.push(result.to_string());
            steps.push(Step::new(format!("run {file}"), format!("result {result}")));
            steps.push(Step::new("count", trace.len()));
        }
        let stderr = [("trace".to_owned(), trace)].into();
        session(&[mode], steps, Expect { stdout: Some(stdout), stderr, ..Expect::default() })
    };
    let optimized = {
        let (file, program) = &programs[0];
        let result = program.run().result;
        let steps = vec![
            Step::new("create", "ok"),
            Step::new(format!("run {file}"), format!("result {result}")),
        ];
        let expect = Expect { stdout: Some(vec![result.to_string()]), ..Expect::default() };
        session(&["-O1", "-O2"], steps, expect)
    };
    Generated {
        cases: vec![traced("eager -O0", false), traced("lazy -O0", true), optimized],
        inputs: programs
            .iter()
            .map(|(file, program)| (file.as_str(), program.to_string()))
            .collect(),
    }
}

/// Enough runs for a session that removes its dylibs wrongly to meet one of them again.
pub(super) fn many_runs(seed: u64) -> Generated {
    let mut dice = LabDiceV1::new(seed);
    let runs = (0..RUNS).map(|_| run_constant(dice.between64(1..=999)));
    let steps = [Step::new("create", "ok")].into_iter().chain(runs).collect();
    Generated { cases: vec![session(&["-O0"], steps, Expect::default())], ..Generated::default() }
}

/// The sanitizer keeps freed memory out of use, which would hide what the lazy layer remembers of a
/// removed dylib under its address.
pub(super) fn reused_memory(seed: u64) -> Generated {
    let mut dice = Dice::new("ch24/reused-memory/v1", seed);
    let mut steps = vec![Step::new("create", "ok")];
    for run in 1..=2 * RUNS {
        steps.push(run_constant(dice.between(1..=999)));
        if run == RUNS {
            steps.push(Step::new("reuse-memory", "ok"));
        }
    }
    Generated {
        cases: vec![session(&["lazy -O0"], steps, Expect::default())],
        ..Generated::default()
    }
}

pub(super) fn run_constant(result: i64) -> Step {
    Step::new(format!("run-constant {result}"), format!("result {result}"))
}

fn session(modes: &[&str], steps: Vec<Step>, expect: Expect) -> Recipe {
    Recipe { expect: Some(expect), ..Recipe::of_steps("session", modes, steps) }
}

#[test]
fn a_seed_always_gives_the_same_cases() {
    assert_eq!(programs(1).inputs.digest(), "71bf9f19c62017bb8cea5d399b7ffa4d");
    assert_eq!(many_runs(1).cases[0].steps[17].to_string(), "run-constant 991 => result 991");
    assert_ne!(programs(1).inputs, programs(2).inputs);
}
