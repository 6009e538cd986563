//! Has lit, CTest, gtest and the shell run their tests on a stage, and reads their results as data.

mod ctest;
mod gtest;
mod junit;
mod listing;
mod lit;
mod wording;

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::time::Instant;

use support::{Context, Problem, Result};

use self::ctest::{Registration, Registry};
pub use self::listing::Listed;
use self::listing::Test;
pub(crate) use self::listing::{gtest_sources, list};
pub use self::lit::is_lit_configuration;
pub(crate) use self::lit::{parameters as lit_parameters, remember as remember_lits_tests};
pub use self::wording::REPEATS_ITS_CHECKS;
use crate::stage::Stage;
use crate::verdict::{Ran, Verdict};

/// What a test's command starts with: `lit FILE [SUITE]`, `ctest NAME [CASE]`, `gtest PROGRAM CASE`
/// or `sh COMMAND`.
pub const RUNNERS: [&str; 4] = ["lit", "ctest", "gtest", "sh"];

pub(crate) fn run(stage: &Stage, command: &[&str]) -> Result<Ran> {
    stage.guard_file_check().or_machine("stand in for FileCheck")?;
    let mut ran = match *command {
        ["lit", file] => lit::run(stage, file, None)?,
        ["lit", file, suite] => lit::run(stage, file, Some(suite))?,
        ["ctest", name] => run_registered(stage, name, None)?,
        ["ctest", name, case] => run_registered(stage, name, Some(case))?,
        ["gtest", program, case] => gtest::run(stage, program, Some(case))?.case(case),
        ["sh", line] => shell(stage, line)?,
        _ => return Err(Problem::input(format!("`{}` is no test", command.join(" ")))),
    };
    // A test that expects a failure must not pass by a memory error.
    if let Some(report) = stage.sanitizers_report() {
        ran.verdict.note_sanitizer();
        for said in [&mut ran.whole, &mut ran.gist] {
            *said += &format!("\n{report}");
        }
    }
    Ok(ran)
}

/// What the cases of one gtest program give when they share a process, as they plainly do. One that
/// this run says nothing of is left out.
pub(crate) fn together(stage: &Stage, group: &[&str]) -> Result<BTreeMap<String, Verdict>> {
    stage.guard_file_check().or_machine("stand in for FileCheck")?;
    let run = match *group {
        ["gtest", program] => gtest::run(stage, program, None)?,
        ["ctest", name] => {
            let registry = Registry::read(stage)?;
            let Some(test) = registry.find(name) else { return Ok(BTreeMap::new()) };
            test.gtest_run(stage, &registry.run(stage, test, &test.gtest_environment(stage, None))?)
        }
        _ => return Err(Problem::input(format!("`{}` has no cases", group.join(" ")))),
    };
    Ok(if stage.sanitizers_report().is_some() { BTreeMap::new() } else { run.verdicts() })
}

/// Each test with what its runner says of it in one run of them all, and the longest that one took.
/// A gtest program that dies says nothing of its cases, which then run alone.
pub(crate) fn run_plainly(
    stage: &Stage,
    commands: &[&str],
) -> Result<(Vec<(Listed, Verdict)>, f64)> {
    let (registry, mut longest) = (Registry::read(stage)?, 0.0);
    let environment = |test: &Registration| match test.runs_lit() {
        true => lit::environment(stage, &test.name, None),
        false => test.gtest_environment(stage, None),
    };
    let mut found = listing::find(stage, &registry)?;
    found.extend(commands.iter().map(|line| Test::Shell((*line).into())));
    let outcomes = registry.run_all(stage, environment)?;
    let (mut suites, mut programs) = (BTreeMap::new(), BTreeMap::new());
    let mut tests = Vec::new();
    for (listed, test) in listing::named(&found).into_iter().zip(found) {
        let started = Instant::now();
        let (verdict, seconds) = match test {
            Test::Lit(test) => {
                if !suites.contains_key(&test.suite) {
                    if !test.is_registered {
                        lit::run_folder(stage, &test.suite, None)?;
                    }
                    suites.insert(test.suite.clone(), lit::results(stage, &test.suite));
                }
                let result = suites[&test.suite].iter().find(|it| it.name == test.name);
                let seconds = result.and_then(|it| it.elapsed).unwrap_or(0.0);
                (test.ran(stage, result, "").verdict, seconds)
            }
            Test::Registered(test, case) => {
                let outcome = &outcomes[&test.number];
                let ran = match case {
                    Some(case) if !test.gtest_run(stage, outcome).has(&case) => {
                        run_registered(stage, &test.name, Some(&case))?
                    }
                    _ => test.ran(stage, outcome, case.as_deref()),
                };
                (ran.verdict, outcome.seconds)
            }
            Test::Gtest(program, case) => {
                if !programs.contains_key(&program) {
                    programs.insert(program.clone(), gtest::run(stage, &program, None)?);
                }
                let ran = match programs[&program].has(&case) {
                    true => programs[&program].case(&case),
                    false => gtest::run(stage, &program, Some(&case))?.case(&case),
                };
                (ran.verdict, started.elapsed().as_secs_f64())
            }
            Test::Shell(line) => (shell(stage, &line)?.verdict, started.elapsed().as_secs_f64()),
        };
        longest = seconds.max(longest);
        tests.push((listed, verdict));
    }
    Ok((tests, longest))
}

fn run_registered(stage: &Stage, name: &str, case: Option<&str>) -> Result<Ran> {
    let registry = Registry::read(stage)?;
    let Some(test) = registry.find(name) else { return Ok(Ran::missing(name, "")) };
    let outcome = registry.run(stage, test, &test.gtest_environment(stage, case))?;
    Ok(test.ran(stage, &outcome, case))
}

fn shell(stage: &Stage, line: &str) -> Result<Ran> {
    let mut command = stage.shell(line).or_machine("start a shell")?;
    let (status, whole) = stage.run(command.envs(stage.test_environment()))?;
    if status.success() {
        return Ok(Ran { verdict: Verdict::Passed, gist: String::new(), whole });
    }
    let code = status.code().or(status.signal().map(|signal| -signal)).unwrap_or_default();
    let (verdict, gist) = wording::of_command(&format!("RUN: {line}"), &whole, code);
    Ok(Ran { verdict, whole, gist })
}
