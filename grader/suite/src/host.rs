//! What runs inside each job: it sets the stage, and has the build or a test runner act on it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use support::{Context, Result, text};

use crate::plugins;
use crate::runners::{self, Listed};
use crate::setup::Orders;
use crate::stage::{GIVEN, OBJECTS, OUTPUT, STAGED, STUDENTS, Stage, files};
use crate::verdict::{Verdict, answer_in};

/// Set where a person watches, who then gets all that the test printed.
pub const IN_THE_OPEN: &str = "COURSE_IN_THE_OPEN";

/// The input that has a test's [`Verdict`], if an earlier job has found one.
pub const KNOWN: &str = "known.json";

/// What came of building and testing a project as its authors would.
#[derive(Debug, Serialize, Deserialize)]
pub struct Plain {
    pub tests: Vec<(Listed, Verdict)>,
    /// The sources of its gtest cases.
    pub test_sources: Vec<String>,
    /// Those that the project's own rules give lit.
    pub lit_parameters: Vec<String>,
    /// The files outside `build/` that its build or its tests write.
    pub products: BTreeSet<String>,
    /// Of the test that took longest.
    pub seconds: f64,
}

/// Returns the exit status.
pub fn serve(archive: &Path, command: &[String]) -> Result<u8> {
    let known = fs::read(KNOWN).ok().and_then(|it| answer_in(&it));
    if known == Some(Verdict::Passed) || (known.is_some() && !archive.exists()) {
        report(STAGED)?;
        return conclude(&known.unwrap_or(Verdict::Passed));
    }
    let orders = std::env::var(Orders::VARIABLE).unwrap_or_default();
    let orders = serde_json::from_str(&orders).or_machine("read the job's orders")?;
    let mut stage = Stage::new(orders).or_machine("make a folder")?;
    let words: Vec<_> = command.iter().map(String::as_str).collect();
    set(&stage, archive).or_machine("unpack the project")?;
    report(STAGED)?;
    match words[..] {
        ["configure"] => prepare(&stage).or_machine("build the project"),
        [how @ ("build" | "attempt"), ref changes @ ..] => {
            build(&stage, changes, how == "attempt").or_machine("build the project")
        }
        ["plain", original, ref commands @ ..] => plain(&mut stage, original.as_ref(), commands),
        ["opt", ref arguments @ ..] => plugins::become_opt(&stage, arguments),
        ["list"] => answer(&runners::list(&stage)?).map(|()| 0),
        ["together", ref group @ ..] => answer(&runners::together(&stage, group)?).map(|()| 0),
        _ => {
            let ran = runners::run(&stage, &words)?;
            eprint!("{}", if is_open() { &ran.whole } else { &ran.gist });
            // A failure that the test shows alone is the better one to tell.
            let has_failed = matches!(ran.verdict, Verdict::Failed(_));
            conclude(&known.filter(|_| !has_failed).unwrap_or(ran.verdict))
        }
    }
}

/// What is given comes last, so that `make` takes it for new, and the objects for newer still.
fn set(stage: &Stage, archive: &Path) -> io::Result<()> {
    if archive.exists() {
        stage.unpack(archive)?;
    } else {
        for folder in &stage.setup().folders {
            fs::create_dir_all(stage.project().join(folder))?;
        }
    }
    stage.take_in(GIVEN, &stage.project())?;
    if Path::new(STUDENTS).exists() {
        stage.let_the_clock_move_on()?;
        stage.take_in(STUDENTS, &stage.project())?;
    }
    Ok(())
}

/// The starter need not compile, so all else is built as far as it goes. Only objects are kept: any
/// other product may come from the starter by a rule that does not say so.
fn prepare(stage: &Stage) -> io::Result<u8> {
    if stage.setup().command.is_none() && !has_untracked_inputs(stage)? {
        if !configure(stage)? {
            return Ok(1);
        }
        let configured = times(stage);
        make(stage, "k")?;
        for path in times(stage).into_keys().filter(|path| !configured.contains_key(path)) {
            if !path.iter().any(|part| part == "CMakeFiles") {
                fs::remove_file(path)?;
            }
        }
    }
    stage.pack(OUTPUT).map(|()| 0)
}

/// Whether CMake may take in a file as it configures, and not look at it again. The starter's would
/// then stand in for the student's, so nothing can be built ahead.
fn has_untracked_inputs(stage: &Stage) -> io::Result<bool> {
    const READERS: [&str; 4] = ["file(copy", "file(install", "file(read", "file(strings"];
    let has_rules = |it: &PathBuf| {
        it.ends_with("CMakeLists.txt") || it.extension().is_some_and(|it| it == "cmake")
    };
    for path in files(&stage.project()).filter(has_rules) {
        let rules = text::decode(&fs::read(path)?).to_lowercase().replace(char::is_whitespace, "");
        let mut calls = rules.split("execute_process(").skip(1).flat_map(|it| it.split(')').next());
        if READERS.iter().any(|it| rules.contains(it))
            || calls.any(|it| !it.replace('_', "-").contains("llvm-config"))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `changes` are the files that CMake may see otherwise than it saw the starter's.
fn build(stage: &Stage, changes: &[&str], keeps_going: bool) -> io::Result<u8> {
    for gone in changes.iter().filter(|name| !Path::new(STUDENTS).join(name).exists()) {
        fs::remove_file(stage.project().join(gone))?;
    }
    let is_stale = !changes.is_empty() || !stage.build().join("CMakeCache.txt").exists();
    if is_stale && stage.setup().command.is_none() && !configure(stage)? && !keeps_going {
        return Ok(1);
    }
    stage.take_in(OBJECTS, &stage.build())?;
    if !make(stage, if keeps_going { "k" } else { "" })? && !keeps_going {
        return Ok(1);
    }
    runners::remember_lits_tests(stage)?;
    stage.pack(OUTPUT).map(|()| 0)
}

/// `commands` are tests too.
fn plain(stage: &mut Stage, original: &Path, commands: &[&str]) -> Result<u8> {
    stage.complete_from(original).or_input(format_args!("read {}", original.display()))?;
    let build = || {
        io::Result::Ok((stage.setup().command.is_some() || configure(stage)?) && make(stage, "")?)
    };
    let (is_built, mut products) = written_by(stage, build)?;
    if !is_built.or_machine("build the project")? {
        return Ok(1);
    }
    let lit_parameters = runners::lit_parameters(stage);
    stage.orders.setup.lit_parameters.clone_from(&lit_parameters);
    let (ran, by_tests) = written_by(stage, || runners::run_plainly(stage, commands))?;
    let (tests, seconds) = ran?;
    products.extend(left_by_tests(stage, by_tests));
    let test_sources = runners::gtest_sources(stage)?;
    if stage.setup().command.is_some() {
        // `make` has passed over what an earlier build left up to date.
        if let (Ok(true), all) = written_by(stage, || make(stage, "B"))? {
            products.extend(all);
        }
    }
    answer(&Plain { tests, test_sources, lit_parameters, products, seconds }).map(|()| 0)
}

/// What is `written`, and whatever else lit has left in the same `Output/` for tests that are gone.
fn left_by_tests(stage: &Stage, mut written: BTreeSet<String>) -> BTreeSet<String> {
    let scratch = written.iter().flat_map(|name| Path::new(name).ancestors());
    let scratch: BTreeSet<_> = scratch.filter(|folder| folder.ends_with("Output")).collect();
    let stale = scratch.into_iter().flat_map(|folder| files(&stage.project().join(folder)));
    let stale: Vec<_> = stale.map(|path| stage.name(&path)).collect();
    written.extend(stale);
    // A test may touch a source of the student's, to have it built again.
    written
        .retain(|name| !(cxx::sources::is_code(name) && Path::new(STUDENTS).join(name).exists()));
    written
}

/// What `work` gives, and the files that it writes.
fn written_by<T>(stage: &Stage, work: impl FnOnce() -> T) -> Result<(T, BTreeSet<String>)> {
    let before = times(stage);
    stage.let_the_clock_move_on().or_machine("write a file")?;
    let result = work();
    let mut written = times(stage);
    written.retain(|path, time| before.get(path) != Some(time) && !path.starts_with(stage.build()));
    Ok((result, written.keys().map(|path| stage.name(path)).collect()))
}

fn configure(stage: &Stage) -> io::Result<bool> {
    fs::create_dir_all(stage.build())?;
    let options = stage.setup().options.iter().map(|option| stage.expand(option));
    succeeds(stage, stage.tool("cmake")?.args(["-G", "Unix Makefiles", ".."]).args(options))
}

/// `flags` are the letters of `make`'s options.
fn make(stage: &Stage, flags: &str) -> io::Result<bool> {
    let Some(line) = &stage.setup().command else {
        return succeeds(
            stage,
            stage.tool("cmake")?.args(["--build", "."]).env("MAKEFLAGS", flags),
        );
    };
    succeeds(stage, stage.shell(line)?.env("MAKEFLAGS", flags))
}

/// A script may have its compiler complain on either stream.
fn succeeds(stage: &Stage, command: &mut Command) -> io::Result<bool> {
    let output = command.output()?;
    if stage.setup().command.is_some() && !output.status.success() {
        eprint!("{}", stage.shorten(&output.stdout));
    }
    eprint!("{}", stage.shorten(&output.stderr));
    Ok(output.status.success())
}

/// When each file of the project and its build was written.
fn times(stage: &Stage) -> BTreeMap<PathBuf, SystemTime> {
    let time = |path: PathBuf| Some((path.clone(), path.metadata().ok()?.modified().ok()?));
    files(&stage.project()).filter_map(time).collect()
}

fn conclude(verdict: &Verdict) -> Result<u8> {
    answer(verdict).map(|()| matches!(verdict, Verdict::Failed(_)).into())
}

fn answer(value: &impl Serialize) -> Result<()> {
    report(&serde_json::to_string(value).or_machine("write JSON")?)
}

fn report(line: &str) -> Result<()> {
    if is_open() {
        return Ok(());
    }
    let report = contain::inherited(contain::REPORT_FD);
    report.and_then(|mut it| writeln!(it, "{line}")).or_machine("report")
}

fn is_open() -> bool {
    std::env::var_os(IN_THE_OPEN).is_some()
}
