//! Every test that a built project has, with a name and a command for each.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use support::{Problem, Result};

use super::ctest::{Registration, Registry};
use super::{gtest, lit};
use crate::stage::{Stage, files};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Listed {
    pub name: String,
    pub command: Vec<String>,
}

pub(super) enum Test<'a> {
    Lit(lit::Test),
    /// With one of its gtest cases, or as a whole.
    Registered(&'a Registration, Option<String>),
    /// A program that CTest does not know, and one of its cases.
    Gtest(String, String),
    Shell(String),
}

pub(crate) fn list(stage: &Stage) -> Result<Vec<Listed>> {
    let registry = Registry::read(stage)?;
    Ok(named(&find(stage, &registry)?))
}

pub(super) fn find<'a>(stage: &Stage, registry: &'a Registry) -> Result<Vec<Test<'a>>> {
    let found = lit::discover(stage, registry)?;
    if !found.problems.is_empty() {
        return Err(Problem::input(found.problems.concat()));
    }
    let mut tests = Vec::new();
    let mut unregistered: BTreeSet<_> = gtest_programs(stage).collect();
    for test in &registry.tests {
        if let Some(program) = test.command.first() {
            unregistered.remove(Path::new(program));
        }
        let has_cases = test.only_case().is_none() && test.gtest_results(stage).is_some();
        let cases =
            if has_cases { gtest::list(stage, test.bare_command(stage)?)? } else { Vec::new() };
        let has_lit_tests = found.tests.iter().any(|it| it.is_registered && it.suite == test.name);
        if cases.is_empty() && !has_lit_tests {
            tests.push(Test::Registered(test, None));
        }
        tests.extend(cases.into_iter().map(|case| Test::Registered(test, Some(case.name))));
    }
    for program in unregistered.iter().map(|path| stage.name(path)) {
        let cases = gtest::list(stage, gtest::command(stage, &program)?)?;
        tests.extend(cases.into_iter().map(|case| Test::Gtest(program.clone(), case.name)));
    }
    Ok(found.tests.into_iter().map(Test::Lit).chain(tests).collect())
}

pub(crate) fn gtest_sources(stage: &Stage) -> Result<Vec<String>> {
    let mut sources = BTreeSet::new();
    for program in gtest_programs(stage) {
        let cases = gtest::list(stage, gtest::command(stage, &stage.name(&program))?)?;
        for case in cases {
            sources.insert(cxx::sources::join("", &stage.name(case.file.as_ref())));
        }
    }
    Ok(sources.into_iter().collect())
}

fn gtest_programs(stage: &Stage) -> impl Iterator<Item = PathBuf> {
    files(&stage.project()).filter(|path| gtest::is_program(path))
}

/// Each gets the shortest name that no other test could have.
pub(super) fn named(tests: &[Test<'_>]) -> Vec<Listed> {
    let claims = tests.iter().flat_map(|test| BTreeSet::from_iter(test.names())).counts();
    let suites = tests.iter().filter_map(Test::script).counts();
    let mut listed = Vec::new();
    for (test, number) in tests.iter().zip(1..) {
        let names = test.names();
        let unique = names.iter().find(|name| claims[*name] == 1).cloned();
        let name = unique.unwrap_or_else(|| format!("{} ({number})", names[0]));
        let words = match test {
            Test::Lit(it) if suites[&it.file] > 1 => vec!["lit", &it.file, &it.suite],
            Test::Lit(it) => vec!["lit", &it.file],
            Test::Registered(it, Some(case)) => vec!["ctest", &it.name, case],
            Test::Registered(it, None) => vec!["ctest", &it.name],
            Test::Gtest(program, case) => vec!["gtest", program, case],
            Test::Shell(line) => vec!["sh", line],
        };
        listed.push(Listed { name, command: words.into_iter().map(Into::into).collect() });
    }
    listed
}

impl Test<'_> {
    fn script(&self) -> Option<&String> {
        if let Self::Lit(test) = self { Some(&test.file) } else { None }
    }

    /// The best first.
    fn names(&self) -> Vec<String> {
        match self {
            Self::Lit(it) => {
                let path = it.path_in_suite();
                vec![path.into(), it.file.clone(), format!("{path} ({})", it.suite)]
            }
            Self::Registered(Registration { name: owner, .. }, Some(case))
            | Self::Gtest(owner, case) => {
                vec![case.clone(), format!("{case} ({owner})")]
            }
            Self::Registered(it, None) => vec![it.name.clone()],
            Self::Shell(line) => vec![line.clone()],
        }
    }
}
