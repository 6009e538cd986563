//! The tests that are registered with CTest. It runs each itself, with all of its properties.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;
use support::{Context, Problem, Result};

use super::{gtest, junit, wording};
use crate::stage::Stage;
use crate::verdict::{Ran, Verdict};

/// Variables, as `NAME=VALUE`.
pub(super) type Environment = Vec<String>;

#[derive(Debug, Default, Deserialize)]
pub(super) struct Registry {
    pub tests: Vec<Registration>,
}

#[derive(Debug, Clone, Deserialize)]
pub(super) struct Registration {
    /// CTest's, from 1.
    #[serde(skip)]
    pub number: usize,
    /// The same in every build, and no other test's.
    #[serde(skip)]
    pub name: String,
    #[serde(rename = "name")]
    given_name: String,
    /// Empty if its program was not built.
    #[serde(default)]
    pub command: Vec<String>,
    #[serde(default)]
    properties: Vec<Property>,
}

#[derive(Debug, Clone, Deserialize)]
struct Property {
    name: String,
    value: Value,
}

/// What CTest says of one test.
#[derive(Debug)]
pub(super) struct Outcome {
    pub verdict: Verdict,
    pub said: String,
    pub seconds: f64,
}

impl Registry {
    pub(super) fn read(stage: &Stage) -> Result<Self> {
        if !stage.build().join("CTestTestfile.cmake").exists() {
            return Ok(Self::default());
        }
        let ask = || {
            stage.tool("ctest")?.envs(stage.test_environment()).arg("--show-only=json-v1").output()
        };
        let answer = ask().or_machine("run CTest")?;
        let mut registry: Self = serde_json::from_slice(&answer.stdout).map_err(|_| {
            Problem::input(format!("CTest failed: {}", stage.shorten(&answer.stderr)))
        })?;
        let mut namesakes = BTreeMap::<String, usize>::new();
        for (test, number) in registry.tests.iter_mut().zip(1..) {
            let name = test.steady_name();
            let count = namesakes.entry(name.clone()).and_modify(|it| *it += 1).or_insert(1);
            test.name = if *count == 1 { name } else { format!("{name} ({count})") };
            test.number = number;
        }
        Ok(registry)
    }

    pub(super) fn find(&self, name: &str) -> Option<&Registration> {
        let by_given_name = || self.tests.iter().find(|test| test.given_name == name);
        self.tests.iter().find(|test| test.name == name).or_else(by_given_name)
    }

    /// Runs `test` with `environment`, after all that it depends on.
    pub(super) fn run(
        &self,
        stage: &Stage,
        test: &Registration,
        environment: &Environment,
    ) -> Result<Outcome> {
        let (mut needed, mut unvisited) = (BTreeSet::new(), vec![test]);
        while let Some(next) = unvisited.pop() {
            if needed.insert(next.number) {
                let names = next.list("DEPENDS");
                unvisited.extend(self.tests.iter().filter(|it| names.contains(&&*it.given_name)));
            }
        }
        test.add_to_environment(stage, environment)?;
        let numbers: String = needed.iter().map(|number| format!(",{number}")).collect();
        let (cases, log) = ctest(stage, &["-I", &format!("0,0,0{numbers}")])?;
        Ok(test.outcome(stage, cases.iter().rfind(|case| case.name == test.given_name), &log))
    }

    /// By their numbers.
    pub(super) fn run_all(
        &self,
        stage: &Stage,
        environment: impl Fn(&Registration) -> Environment,
    ) -> Result<BTreeMap<usize, Outcome>> {
        if self.tests.is_empty() {
            return Ok(BTreeMap::new());
        }
        for test in &self.tests {
            test.add_to_environment(stage, &environment(test))?;
        }
        let (mut cases, log) = ctest(stage, &[])?;
        let mut outcomes = BTreeMap::new();
        for test in &self.tests {
            let case =
                cases.iter().position(|it| it.name == test.given_name).map(|at| cases.remove(at));
            outcomes.insert(test.number, test.outcome(stage, case.as_ref(), &log));
        }
        Ok(outcomes)
    }
}

/// The results, and what CTest printed.
fn ctest(stage: &Stage, selection: &[&str]) -> Result<(Vec<junit::Case>, String)> {
    let (mut ctest, path) =
        (stage.tool("ctest").or_machine("run CTest")?, stage.fresh_result("ctest.xml"));
    ctest.envs(stage.test_environment()).args(selection).arg("--output-junit").arg(&path);
    let (_, log) = stage.run(ctest.args(["--test-output-size-passed", "300000"]))?;
    Ok((junit::read(&path).unwrap_or_default().cases, log))
}

pub(super) fn is_lit(word: &str) -> bool {
    ["lit", "llvm-lit", "lit.py"].contains(&support::text::file_name(word))
}

impl Registration {
    pub(super) fn runs_lit(&self) -> bool {
        self.command.iter().any(|word| is_lit(word))
    }

    pub(super) fn has_lit_filter(&self) -> bool {
        self.command.iter().any(|word| word.starts_with("--filter"))
            || self.list("ENVIRONMENT").iter().any(|it| it.starts_with("LIT_FILTER"))
    }

    /// Where gtest writes its results, if this runs a gtest program and is judged by its cases.
    pub(super) fn gtest_results(&self, stage: &Stage) -> Option<PathBuf> {
        let has_own_rule = self.property("WILL_FAIL").is_some_and(|it| *it == true)
            || self.property("PASS_REGULAR_EXPRESSION").is_some();
        let only_lists = self.command.iter().any(|word| word == "--gtest_list_tests");
        if has_own_rule || only_lists || !gtest::is_program(self.command.first()?.as_ref()) {
            return None;
        }
        let Some(own) = self.option("--gtest_output=") else {
            return Some(stage.result(&format!("{}.xml", self.number)));
        };
        let file = own.strip_prefix("xml:").filter(|it| !it.ends_with('/'))?;
        Some(self.folder(stage).join(file))
    }

    /// The one gtest case that its command names, if it names only one.
    pub(super) fn only_case(&self) -> Option<&str> {
        self.option("--gtest_filter=").filter(|it| !it.contains(['*', '?', ':', '-']))
    }

    /// A filter in its own command outweighs that for `case`, which then runs among the others.
    pub(super) fn gtest_environment(&self, stage: &Stage, case: Option<&str>) -> Environment {
        let Some(path) = self.gtest_results(stage) else { return Vec::new() };
        let filter = case.map(|case| format!("GTEST_FILTER={case}"));
        filter.into_iter().chain([format!("GTEST_OUTPUT=xml:{}", path.display())]).collect()
    }

    pub(super) fn gtest_run(&self, stage: &Stage, outcome: &Outcome) -> gtest::Run {
        let results = self.gtest_results(stage).unwrap_or_default();
        gtest::Run::read(&results, outcome.verdict.clone(), outcome.said.clone())
    }

    pub(super) fn ran(&self, stage: &Stage, outcome: &Outcome, case: Option<&str>) -> Ran {
        let said = outcome.said.clone();
        match (self.gtest_results(stage), case) {
            (Some(_), Some(case)) => self.gtest_run(stage, outcome).case(case),
            (Some(_), None) => self.gtest_run(stage, outcome).whole(),
            (None, _) => Ran { verdict: outcome.verdict.clone(), whole: said.clone(), gist: said },
        }
    }

    /// Its command without CTest around it, which is enough to ask what it would run.
    pub(super) fn bare_command(&self, stage: &Stage) -> Result<Command> {
        let program = Path::new(self.command.first().map_or("", String::as_str));
        let mut command = stage.command(program).or_machine("start a test")?;
        command.envs(self.list("ENVIRONMENT").into_iter().filter_map(|it| it.split_once('=')));
        command.args(self.command.iter().skip(1)).current_dir(self.folder(stage));
        Ok(command)
    }

    /// `gtest_discover_tests` names a case by its parameter, which may hold an address or a path.
    fn steady_name(&self) -> String {
        let moves = ["-byte object <", "0x", "___/"].iter().any(|it| self.given_name.contains(it));
        let case = self.only_case().filter(|case| moves && case.contains('/'));
        case.unwrap_or(&self.given_name).into()
    }

    /// Through a property, since CTest's own environment would reach the test's fixtures too.
    fn add_to_environment(&self, stage: &Stage, environment: &Environment) -> Result<()> {
        if environment.is_empty() {
            return Ok(());
        }
        let all =
            self.list("ENVIRONMENT").into_iter().chain(environment.iter().map(String::as_str));
        let all = all.map(|it| it.replace(';', "\\;")).join(";");
        let name = &self.given_name;
        let rule = format!(
            "\nset_tests_properties([===[{name}]===] PROPERTIES ENVIRONMENT [===[{all}]===])"
        );
        let rules = OpenOptions::new().append(true).open(stage.build().join("CTestTestfile.cmake"));
        rules.and_then(|mut it| writeln!(it, "{rule}")).or_machine("add to CTest's rules")
    }

    fn outcome(&self, stage: &Stage, case: Option<&junit::Case>, log: &str) -> Outcome {
        let case = case.cloned().unwrap_or_default();
        let said = stage.shorten(case.output.as_bytes());
        // A test whose program or fixture is missing is `skipped` too, with another message.
        let is_skipped = case.status == "disabled"
            || case.skipped.iter().any(|it| it.message.starts_with("SKIP_"));
        let verdict = match &*case.status {
            "run" => Verdict::Passed,
            _ if is_skipped => Verdict::Skipped,
            _ => {
                let words: Vec<_> =
                    self.command.iter().map(|it| stage.shorten(it.as_bytes())).collect();
                wording::of_ctest(&words, self.number, log, &said)
            }
        };
        Outcome { verdict, said, seconds: case.seconds }
    }

    fn option(&self, name: &str) -> Option<&str> {
        self.command.iter().rev().find_map(|word| word.strip_prefix(name))
    }

    fn folder(&self, stage: &Stage) -> PathBuf {
        let named = self.property("WORKING_DIRECTORY").and_then(Value::as_str);
        named.map_or(stage.build(), PathBuf::from)
    }

    fn list(&self, name: &str) -> Vec<&str> {
        let values = self.property(name).and_then(Value::as_array).into_iter().flatten();
        values.filter_map(Value::as_str).collect()
    }

    fn property(&self, name: &str) -> Option<&Value> {
        self.properties.iter().find(|it| it.name == name).map(|it| &it.value)
    }
}
