//! lit's suites: those that CTest runs, and those that only have a configuration.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use support::cache::Key;
use support::{Context, Result, text};

use super::ctest::{Environment, Registry, is_lit};
use super::wording;
use crate::stage::{Stage, files, written};
use crate::verdict::Ran;

/// Where a build keeps its list, which would cost each test another start of lit.
const LIST: &str = ".lit-tests.json";

const MAIN_CONFIGURATIONS: [&str; 4] = ["lit.cfg", "lit.cfg.py", "lit.site.cfg", "lit.site.cfg.py"];

/// One file in one suite.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Test {
    pub file: String,
    /// lit's, as `SUITE :: PATH`.
    pub name: String,
    /// The test of CTest's that runs it, or else the folder of its configuration.
    pub suite: String,
    pub is_registered: bool,
    /// Where it runs, which tells suites of one name apart.
    exec_root: String,
}

/// An entry of `lit -o`.
#[derive(Debug, Deserialize)]
pub(super) struct TestResult {
    pub name: String,
    code: String,
    output: String,
    pub elapsed: Option<f64>,
}

/// The tests, and what lit said of each suite that it could not read.
#[derive(Debug, Default)]
pub(super) struct Discovery {
    pub tests: Vec<Test>,
    pub problems: Vec<String>,
    /// The source roots so far.
    roots: Vec<PathBuf>,
}

/// Whether `name` is a file that configures lit, or the template of one.
pub fn is_lit_configuration(name: &str) -> bool {
    ["lit.cfg", "lit.site.cfg", "lit.local.cfg"]
        .iter()
        .any(|it| text::file_name(name).starts_with(it))
}

pub(super) fn discover(stage: &Stage, registry: &Registry) -> Result<Discovery> {
    let mut found = Discovery::default();
    for test in registry.tests.iter().filter(|test| test.runs_lit()) {
        found.ask(stage, test.bare_command(stage)?, &test.name, true)?;
        // Its listing takes no notice of its filters.
        if test.has_lit_filter() {
            let mut dry_run = test.bare_command(stage)?;
            stage.run(dry_run.arg("--no-execute").args(options(stage, &test.name, None)))?;
            let chosen: BTreeSet<_> =
                results(stage, &test.name).into_iter().map(|it| it.name).collect();
            found.tests.retain(|it| it.suite != test.name || chosen.contains(&it.name));
        }
    }
    let is_main = |path: &PathBuf| MAIN_CONFIGURATIONS.iter().any(|it| path.ends_with(it));
    let folders =
        files(&stage.project()).filter(is_main).filter_map(|it| Some(it.parent()?.to_owned()));
    let folders: BTreeSet<_> = folders.map(|it| (!it.starts_with(stage.build()), it)).collect();
    for (is_in_sources, folder) in folders {
        // A configuration among the sources is usually only a part of one in the build.
        let overlaps = |root: &PathBuf| folder.starts_with(root) || root.starts_with(&folder);
        if is_in_sources && found.roots.iter().any(overlaps) {
            continue;
        }
        let (name, problems) = (stage.name(&folder), found.problems.len());
        found.ask(stage, command(stage, &name)?, &name, false)?;
        // It may need what a registration gives it.
        let runs_here = |it: &Test| it.is_registered && Path::new(&it.exec_root).starts_with(&name);
        if found.tests.iter().any(runs_here) {
            found.problems.truncate(problems);
        }
    }
    Ok(found)
}

impl Discovery {
    fn ask(
        &mut self,
        stage: &Stage,
        mut lit: Command,
        suite: &str,
        is_registered: bool,
    ) -> Result<()> {
        let answer = lit.args(["--show-suites", "--show-tests"]).output().or_machine("run lit")?;
        let (listing, complaint) = (text::decode(&answer.stdout), stage.shorten(&answer.stderr));
        let Some((suites, names)) = listing.split_once("-- Available Tests --\n") else {
            if !complaint.contains("did not discover any tests") {
                self.problems.push(format!("lit failed on {suite}: {complaint}"));
            }
            return Ok(());
        };
        let roots: Vec<_> =
            suites.lines().map(str::trim).tuple_windows().filter_map(roots).collect();
        self.roots.extend(roots.iter().map(|[_, source, _]| PathBuf::from(source)));
        // Another folder's configuration gives another test, unless lit got there from this one.
        let covers = |it: &&Test| {
            !is_registered && (it.is_registered || Path::new(suite).starts_with(&it.suite))
        };
        let mut taken: BTreeSet<_> = self.tests.iter().filter(covers).map(Test::identity).collect();
        for name in names.lines().map(str::trim) {
            let Some((owner, path)) = name.split_once(" :: ") else { continue };
            for [_, source, exec] in roots.iter().filter(|[it, ..]| *it == owner) {
                // What lit's GoogleTest format lists is no file. Its programs are found by themselves.
                let file = Path::new(source).join(path).canonicalize().unwrap_or_default();
                if !file.is_file() {
                    continue;
                }
                let test = Test {
                    file: stage.name(&file),
                    name: name.into(),
                    suite: suite.into(),
                    is_registered,
                    exec_root: stage.name(exec.as_ref()),
                };
                if taken.insert(test.identity()) {
                    self.tests.push(test);
                }
            }
        }
        Ok(())
    }
}

/// A suite's name, its source root and its exec root, from three lines of lit's listing.
fn roots<'a>((head, source, exec): (&'a str, &'a str, &'a str)) -> Option<[&'a str; 3]> {
    let name = head.rsplit_once(" - ")?.0;
    Some([name, source.strip_prefix("Source Root: ")?, exec.strip_prefix("Exec Root  : ")?])
}

pub(crate) fn remember(stage: &Stage) -> io::Result<()> {
    // Whatever goes wrong here goes wrong for each test too, and is told then.
    let found = Registry::read(stage).and_then(|registry| discover(stage, &registry));
    fs::write(stage.project().join(LIST), serde_json::to_vec(&found.unwrap_or_default().tests)?)
}

/// Runs `file` in `suite`, or else in every suite that has it.
pub(super) fn run(stage: &Stage, file: &str, suite: Option<&str>) -> Result<Ran> {
    let is_wanted = |test: &Test| test.file == file && suite.is_none_or(|it| it == test.suite);
    let tests = serde_json::from_str(&written(&stage.project().join(LIST))).unwrap_or_default();
    let mut found = Discovery { tests, ..Discovery::default() };
    if !found.tests.iter().any(is_wanted) {
        found = discover(stage, &Registry::read(stage)?)?;
    }
    let mut runs = Vec::new();
    for test in found.tests.iter().filter(|test| is_wanted(test)) {
        let said = test.run(stage)?;
        let mut results = results(stage, &test.suite);
        results.retain(|it| it.name == test.name);
        runs.extend(results.iter().map(|it| test.ran(stage, Some(it), "")));
        if results.is_empty() {
            runs.push(test.ran(stage, None, &said));
        }
    }
    let worst = runs.into_iter().min_by_key(|ran| ran.verdict.rank());
    Ok(worst.unwrap_or_else(|| Ran::missing(file, &found.problems.concat())))
}

impl Test {
    pub(super) fn path_in_suite(&self) -> &str {
        self.name.split_once(" :: ").map_or(&self.name, |(_, path)| path)
    }

    fn identity(&self) -> [String; 3] {
        [&self.file, &self.name, &self.exec_root].map(String::clone)
    }

    /// Returns what lit printed.
    fn run(&self, stage: &Stage) -> Result<String> {
        if !self.is_registered {
            return run_folder(stage, &self.suite, Some(&self.name));
        }
        let registry = Registry::read(stage)?;
        let Some(test) = registry.find(&self.suite) else { return Ok(String::new()) };
        Ok(registry.run(stage, test, &environment(stage, &self.suite, Some(&self.name)))?.said)
    }

    /// Without a `result`, lit did not get to it, and `said` may tell why.
    pub(super) fn ran(&self, stage: &Stage, result: Option<&TestResult>, said: &str) -> Ran {
        let Some(result) = result else { return Ran::missing(&self.file, said) };
        let whole = stage.shorten(result.output.as_bytes());
        let script = written(&stage.project().join(&self.file));
        let (verdict, gist) = wording::of_lit(&result.code, &whole, &script);
        Ran { verdict, whole, gist }
    }
}

/// Runs the test called `only`, or all that the configuration in `folder` has.
pub(super) fn run_folder(stage: &Stage, folder: &str, only: Option<&str>) -> Result<String> {
    let mut lit = command(stage, folder)?;
    Ok(stage.run(lit.envs(stage.test_environment()).args(options(stage, folder, only)))?.1)
}

/// The same for a lit that CTest starts.
pub(super) fn environment(stage: &Stage, suite: &str, only: Option<&str>) -> Environment {
    vec![format!("LIT_OPTS={}", text::command(options(stage, suite, only)))]
}

pub(super) fn results(stage: &Stage, suite: &str) -> Vec<TestResult> {
    #[derive(Default, Deserialize)]
    struct Report {
        tests: Vec<TestResult>,
    }
    let report = written(&stage.result(&results_name(suite)));
    serde_json::from_str::<Report>(&report).unwrap_or_default().tests
}

fn options(stage: &Stage, suite: &str, only: Option<&str>) -> Vec<String> {
    let escape = |c: char| {
        if c.is_ascii() && !c.is_alphanumeric() { format!("\\x{:02x}", c as u8) } else { c.into() }
    };
    let filter = only
        .map(|name| format!("--filter=^(?-i:{})$", String::from_iter(name.chars().map(escape))));
    let output = format!("--output={}", stage.fresh_result(&results_name(suite)).display());
    filter.into_iter().chain(["--workers=1".into(), output]).collect()
}

fn results_name(suite: &str) -> String {
    format!("{}.json", Key::default().with(suite))
}

fn command(stage: &Stage, folder: &str) -> Result<Command> {
    let mut lit = stage.tool("lit").or_machine("run lit")?;
    lit.args(stage.setup().lit_parameters.iter().map(|it| format!("--param={}", stage.expand(it))));
    lit.arg(stage.project().join(folder));
    Ok(lit)
}

/// Those with which a target such as `check` calls lit.
pub(crate) fn parameters(stage: &Stage) -> Vec<String> {
    let rules = files(&stage.build()).filter(|it| it.ends_with("build.make"));
    let rules: String = rules.map(|path| written(&path)).collect();
    let commands = rules.lines().filter_map(shlex::split);
    let calls = commands.filter(|words| words.iter().any(|it| is_lit(it)));
    let mut found = BTreeSet::new();
    for words in calls {
        for (flag, word) in words.iter().zip(&words[1..]) {
            let joined = word.strip_prefix("--param=").or(word.strip_prefix("-D"));
            let parameter =
                if ["--param", "-D"].contains(&&**flag) { Some(&**word) } else { joined };
            found.extend(parameter.filter(|it| !it.is_empty()).map(|it| stage.abbreviate(it)));
        }
    }
    found.into_iter().collect()
}
