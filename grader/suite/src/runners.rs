//! Finds and runs the tests of lit, CTest and gtest on a stage.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use memchr::memmem;
use regex_lite::Regex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use support::{Context, Problem, Result, text};
use walkdir::WalkDir;

use crate::stage::{Stage, program};
use crate::verdict::{self, Verdict};

/// What a test's command starts with: `lit FILE`, `ctest NAME [CASE]` or `gtest PROGRAM CASE`.
pub const RUNNERS: [&str; 3] = ["lit", "ctest", "gtest"];

/// A JSON list, of `NAME=VALUE` for lit's `--param`.
pub(crate) const LIT_PARAMETERS: &str = "COURSE_LIT_PARAMETERS";
/// A JSON map, of what only the tests' own processes are to have in their environment.
pub(crate) const TEST_ENVIRONMENT: &str = "COURSE_TEST_ENV";

const REPORTS: &str = "sanitizer";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    pub tests: Vec<Listed>,
    /// Those that the project's own rules give lit.
    pub lit_parameters: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Listed {
    pub name: String,
    pub command: Vec<String>,
}

pub(crate) fn list(stage: &Stage) -> Result<Listing> {
    let lit_parameters = lit_parameters(stage);
    let mut tests = Vec::new();
    let mut add = |name: String, command: &[&str]| {
        tests.push(Listed {
            name,
            command: command.iter().map(std::string::ToString::to_string).collect(),
        });
    };
    let found: Vec<BTreeMap<String, String>> = lit(stage, "", &lit_parameters)?;
    for test in &found {
        let file = stage.shorten(test["file"].as_bytes());
        let is_alike =
            |it: &&BTreeMap<_, _>| it["name"] == test["name"] && it["file"] != test["file"];
        let is_unique = !found.iter().any(|it| is_alike(&it));
        add(if is_unique { &test["name"] } else { &file }.clone(), &["lit", &file]);
    }

    let mut unregistered: BTreeSet<_> = files(&stage.build()).filter(|it| is_gtest(it)).collect();
    for (name, command) in ctests(stage)? {
        let program = PathBuf::from(command.first().cloned().unwrap_or_default());
        let is_one_case = command.iter().any(|word| word.starts_with("--gtest_filter="));
        unregistered.remove(&program);
        if is_gtest(&program) && !is_one_case {
            for case in gtest_cases(stage, &program)? {
                add(case.clone(), &["ctest", &name, &case]);
            }
        } else if !command.iter().any(|word| is_lit(word)) {
            add(name.clone(), &["ctest", &name]);
        }
    }
    for program in unregistered {
        let path = stage.shorten(program.as_os_str().as_encoded_bytes());
        for case in gtest_cases(stage, &program)? {
            add(case.clone(), &["gtest", &path, &case]);
        }
    }
    Ok(Listing { tests, lit_parameters })
}

/// The verdict, and what the test said: all of it if `is_open`, and otherwise what matters.
pub(crate) fn run(stage: &Stage, command: &[&str], is_open: bool) -> Result<(Verdict, String)> {
    let (mut verdict, whole, gist) = match *command {
        ["lit", file] => {
            let parameters: Vec<String> = from_environment(LIT_PARAMETERS);
            let source =
                stage.root.join(if file.starts_with("build/") { "" } else { "project" }).join(file);
            let script = text::decode(&fs::read(&source).unwrap_or_default());
            let results: Vec<BTreeMap<String, String>> =
                lit(stage, &source.to_string_lossy(), &parameters)?;
            let result = results.iter().min_by_key(|it| it["code"] == "PASS");
            let (code, said) = result.map_or(("MISSING", ""), |it| (&*it["code"], &*it["output"]));
            let said = stage.shorten(said.as_bytes());
            let (verdict, gist) = verdict::of_lit(code, &said, &script);
            (verdict, said, gist)
        }
        ["ctest", name, ref case @ ..] => {
            let mut ctest = tested(stage, &program("ctest").or_machine("run CTest")?)?;
            ctest.args([
                "--verbose",
                "--no-tests=error",
                "-R",
                &format!("^{}$", regex_lite::escape(name)),
            ]);
            let (status, said) =
                said_by(stage, ctest.envs(case.iter().map(|it| ("GTEST_FILTER", it))))?;
            let program = ctests(stage)?.remove(name).and_then(|it| it.into_iter().next());
            let (verdict, gist) =
                verdict::of_ctest(status, &said, program.is_some_and(|it| is_gtest(it.as_ref())));
            (verdict, said, gist)
        }
        ["gtest", program, case] => {
            let mut gtest = tested(stage, &stage.root.join(program))?;
            let (status, said) = said_by(stage, gtest.arg(format!("--gtest_filter={case}")))?;
            let (verdict, gist) = verdict::of_gtest(status, &said);
            (verdict, said, gist)
        }
        _ => return Err(Problem::input(format!("`{}` is no test", command.join(" ")))),
    };
    // A test that expects a failure must not pass by a memory error.
    let reports =
        files(&stage.root.join("tmp")).filter(|it| it.file_stem().is_some_and(|it| it == REPORTS));
    let report = reports.min().and_then(|it| fs::read(it).ok()).map(|it| text::decode(&it));
    if report.is_some() {
        verdict.note_sanitizer();
    }
    Ok((verdict, if is_open { whole } else { gist } + "\n" + &report.unwrap_or_default()))
}

fn lit<T: DeserializeOwned>(stage: &Stage, wanted: &str, parameters: &[String]) -> Result<Vec<T>> {
    let configured = suites(&stage.build(), "lit.site.cfg");
    let suites =
        if configured.is_empty() { suites(&stage.project(), "lit.cfg") } else { configured };
    if suites.is_empty() {
        return Ok(Vec::new());
    }
    let start = || {
        let lit = program("lit")?;
        let first_line = fs::read_to_string(&lit)?.lines().next().unwrap_or_default().to_owned();
        let named = first_line.split([' ', '!']).next_back().map(PathBuf::from);
        let python = named.filter(|it| it.is_absolute()).map_or_else(|| program("python3"), Ok)?;
        let mut python = stage.command(&python)?;
        python.args(["-c", include_str!("run_lit.py")]).arg(lit).arg(wanted).args(suites);
        python.args(parameters.iter().map(|it| format!("--param={}", stage.expand(it))));
        python.env(TEST_ENVIRONMENT, serde_json::to_string(&test_environment(stage))?).output()
    };
    let Output { stdout, stderr, .. } = start().or_machine("run lit")?;
    let answer = stdout.trim_ascii_end().rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
    serde_json::from_slice(answer)
        .map_err(|_| Problem::input(format!("lit failed: {}", stage.shorten(&stderr))))
}

/// The folders below `top` that have a configuration of this name.
fn suites(top: &Path, name: &str) -> Vec<PathBuf> {
    let is_it = |path: &PathBuf| path.ends_with(name) || path.ends_with(format!("{name}.py"));
    files(top).filter(is_it).filter_map(|path| Some(path.parent()?.to_owned())).collect()
}

fn lit_parameters(stage: &Stage) -> Vec<String> {
    let parameter =
        Regex::new(r#"(?:--param[= "]+|[ "]-D[ "]*)(\w+=[^\s"\\)]*)"#).expect("it is valid");
    let is_rules = |it: &PathBuf| it.ends_with("build.make") || it.ends_with("CTestTestfile.cmake");
    let rules: String =
        files(&stage.build()).filter(is_rules).flat_map(fs::read_to_string).collect();
    let calls = rules.lines().filter(|line| line.split([' ', '"']).any(is_lit));
    let found = calls.flat_map(|line| parameter.captures_iter(line)).map(|it| it[1].to_owned());
    let abbreviate = |it: String| {
        ["{project}", "{build}"].iter().fold(it, |it, name| it.replace(&stage.expand(name), name))
    };
    BTreeSet::from_iter(found.map(abbreviate)).into_iter().collect()
}

fn is_lit(word: &str) -> bool {
    ["lit", "llvm-lit", "lit.py"].contains(&word.rsplit('/').next().unwrap_or(word))
}

/// The command of each, by its name.
fn ctests(stage: &Stage) -> Result<BTreeMap<String, Vec<String>>> {
    let ask = || stage.command(&program("ctest")?)?.arg("--show-only=json-v1").output();
    let answer: Value =
        serde_json::from_slice(&ask().or_machine("run CTest")?.stdout).unwrap_or_default();
    let test = |test: &Value| {
        let command = serde_json::from_value(test["command"].clone()).unwrap_or_default();
        Some((test["name"].as_str()?.to_owned(), command))
    };
    Ok(answer["tests"].as_array().into_iter().flatten().filter_map(test).collect())
}

fn is_gtest(path: &Path) -> bool {
    let is_program = path.extension().is_none() && !path.iter().any(|part| part == "CMakeFiles");
    let has_tests = |it: Vec<u8>| {
        it.starts_with(b"\x7fELF") && memmem::find(&it, b"MakeAndRegisterTestInfo").is_some()
    };
    is_program && fs::read(path).is_ok_and(has_tests)
}

fn gtest_cases(stage: &Stage, program: &Path) -> Result<Vec<String>> {
    let (_, listing) = said_by(stage, tested(stage, program)?.arg("--gtest_list_tests"))?;
    let (mut suite, mut cases) = ("", Vec::new());
    for line in listing.lines() {
        let word = line.split_whitespace().next().unwrap_or_default();
        match line.starts_with("  ") {
            true => cases.push(format!("{suite}{word}")),
            false => suite = word,
        }
    }
    Ok(cases)
}

fn tested(stage: &Stage, program: &Path) -> Result<Command> {
    let mut command = stage.command(program).or_machine("start a test")?;
    command.envs(test_environment(stage));
    Ok(command)
}

fn test_environment(stage: &Stage) -> BTreeMap<String, String> {
    let mut environment: BTreeMap<String, String> = from_environment(TEST_ENVIRONMENT);
    let temporary = stage.root.join("tmp").display().to_string();
    for (_, options) in environment.iter_mut().filter(|(name, _)| name.ends_with("_OPTIONS")) {
        *options += &format!(":log_path=\"{temporary}/{REPORTS}\"");
    }
    environment.insert("COMPILER_PATH".into(), temporary);
    environment
}

fn from_environment<T: DeserializeOwned + Default>(name: &str) -> T {
    std::env::var(name).ok().and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default()
}

fn said_by(stage: &Stage, command: &mut Command) -> Result<(bool, String)> {
    let Output { status, stdout, stderr } = command.output().or_machine("run a test")?;
    Ok((status.success(), stage.shorten(&[stdout, stderr].concat())))
}

fn files(top: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(top).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}
