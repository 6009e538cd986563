//! A gtest program. A case passes only if gtest says so, since `exit(0)` would otherwise pass them all.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use memchr::memmem;
use support::{Context, Result};

use super::junit::{self, Case};
use crate::stage::Stage;
use crate::verdict::{Ran, Verdict};

/// One run of a program.
#[derive(Debug)]
pub(super) struct Run {
    cases: Vec<Case>,
    /// How the process went, by whoever started it.
    process: Verdict,
    said: String,
}

pub(super) fn is_program(path: &Path) -> bool {
    let is_candidate = !cxx::sources::is_output(&path.to_string_lossy())
        && !path.to_string_lossy().contains(".so.")
        && !path.iter().any(|part| part == "CMakeFiles");
    let has_tests = |it: Vec<u8>| {
        it.starts_with(b"\x7fELF") && memmem::find(&it, b"MakeAndRegisterTestInfo").is_some()
    };
    is_candidate && fs::read(path).is_ok_and(has_tests)
}

/// The cases that `command` would run.
pub(super) fn list(stage: &Stage, mut command: Command) -> Result<Vec<Case>> {
    let path = stage.fresh_result("listing.xml");
    command.arg("--gtest_list_tests").arg(format!("--gtest_output=xml:{}", path.display()));
    stage.run(&mut command)?;
    Ok(cases(&path))
}

/// The command for a program that CTest does not know.
pub(super) fn command(stage: &Stage, program: &str) -> Result<Command> {
    let mut command = stage.command(&stage.project().join(program)).or_machine("start a test")?;
    command.envs(stage.test_environment());
    Ok(command)
}

pub(super) fn run(stage: &Stage, program: &str, case: Option<&str>) -> Result<Run> {
    let (mut command, path) = (command(stage, program)?, stage.fresh_result("gtest.xml"));
    command.arg(format!("--gtest_output=xml:{}", path.display()));
    command.args(case.map(|case| format!("--gtest_filter={case}")));
    if !stage.project().join(program).is_file() {
        return Ok(Run::read(&path, Ran::missing(program, "").verdict, String::new()));
    }
    let (status, said) = stage.run(&mut command)?;
    let (symptom, action) = ("the program has the wrong exit status", format!("RUN: {program}"));
    let failure = Verdict::failed(symptom, &action, "exit status: 0", &status.to_string());
    let process = if status.success() { Verdict::Passed } else { failure };
    Ok(Run::read(&path, process, said))
}

/// With their whole names.
fn cases(path: &Path) -> Vec<Case> {
    let mut cases = Vec::new();
    for suite in junit::read(path).unwrap_or_default().suites {
        let named = |case: Case| Case { name: format!("{}.{}", suite.name, case.name), ..case };
        cases.extend(suite.cases.into_iter().map(named));
    }
    cases
}

impl Run {
    pub(super) fn read(results: &Path, process: Verdict, said: String) -> Self {
        Self { cases: cases(results), process, said }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.cases.iter().any(|case| case.name == name)
    }

    pub(super) fn case(&self, name: &str) -> Ran {
        let found = self.cases.iter().find(|case| case.name == name);
        self.ran(found.map_or_else(|| self.unfinished(), |case| self.verdict(case)))
    }

    /// As one test.
    pub(super) fn whole(&self) -> Ran {
        let worst = self.cases.iter().map(|case| self.verdict(case)).min_by_key(Verdict::rank);
        self.ran(worst.unwrap_or_else(|| self.unfinished()))
    }

    /// Those that are certain. If the process itself went wrong, only its last case is to blame.
    pub(super) fn verdicts(&self) -> BTreeMap<String, Verdict> {
        if self.cases.is_empty() || self.has_failed_by_itself() {
            let last = self.last_started().map(|name| (name.to_owned(), self.case(name).verdict));
            return last.into_iter().collect();
        }
        self.cases.iter().map(|case| (case.name.clone(), self.verdict(case))).collect()
    }

    fn has_failed_by_itself(&self) -> bool {
        let none = |has: fn(&Case) -> bool| !self.cases.iter().any(has);
        match self.process {
            Verdict::Passed => false,
            Verdict::Skipped => none(|case| !case.skipped.is_empty()),
            Verdict::Failed(_) => none(|case| !case.failures.is_empty()),
        }
    }

    fn verdict(&self, case: &Case) -> Verdict {
        if let Some(failure) = case.failures.first() {
            let mut lines = failure.message.lines();
            let (place, expected) =
                (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
            let actual = Vec::from_iter(lines.flat_map(str::split_whitespace)).join(" ");
            let symptom = format!("an assertion of {} fails", suite_of(&case.name));
            let place = place.rsplit("__/project/").next().unwrap_or(place);
            return Verdict::failed(&symptom, &format!("RUN: {place}"), expected, &actual);
        }
        if self.has_failed_by_itself() {
            return self.process.clone();
        }
        let has_run = case.status == "run" && case.skipped.is_empty();
        if has_run { Verdict::Passed } else { Verdict::Skipped }
    }

    fn unfinished(&self) -> Verdict {
        if self.process == Verdict::Skipped {
            return Verdict::Skipped;
        }
        let action = format!("RUN: {}", self.last_started().map_or("gtest", suite_of));
        Verdict::failed("the program ends before its test does", &action, "OK", "no result")
    }

    fn last_started(&self) -> Option<&str> {
        self.said.rsplit_once("[ RUN      ] ")?.1.lines().next()
    }

    fn ran(&self, verdict: Verdict) -> Ran {
        let is_told = self.cases.iter().any(|case| !case.failures.is_empty());
        let is_gtests = |line: &&str| {
            line.is_empty()
                || ["[", "Running main()", "Note: Google"].iter().any(|it| line.starts_with(it))
        };
        let own = self.said.lines().filter(|line| !is_told && !is_gtests(line));
        let gist = own.map(|line| format!("{line}\n")).collect();
        Ran { verdict, gist, whole: self.said.clone() }
    }
}

fn suite_of(case: &str) -> &str {
    case.split('.').next().unwrap_or(case)
}
