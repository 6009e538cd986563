//! Tries each part of the toolchain as a lab would use it, contained in the same way.

use std::collections::BTreeMap;
use std::path::Path;

use contain::{End, Input, Job, Outcome, Program, Warden};
use cxx::Compiler;
use grader::manifest::{Build, Limits};
use grader::{Lab, Selection, Settings};
use support::cache::Cache;
use support::{Context, Problem, Result, text};
use toolchain::{Llvm, install_advice};

use crate::grading;

#[derive(Debug)]
pub(super) enum Finding {
    Fine(String),
    /// Students can work, but something is less than it could be.
    Weak(Problem),
    Broken(Problem),
    Skipped {
        needs: &'static str,
    },
}

impl From<Result<String>> for Finding {
    fn from(result: Result<String>) -> Self {
        result.map_or_else(Self::Broken, Self::Fine)
    }
}

/// Reports each finding as soon as it is known. One cause gives one failure.
pub(super) fn examine(
    labs: &[Lab],
    mut report: impl FnMut(&str, Finding) -> Result<()>,
) -> Result<()> {
    let warden = &mut Warden::start(&std::env::current_exe().or_machine("find this program")?)?;
    let llvm = Llvm::find().map(|llvm| format!("{} in {}", llvm.version, llvm.prefix.display()));
    report("LLVM", llvm.clone().into())?;

    let of_cxx = labs.iter().filter(|lab| !cxx::is_for_c(&lab.manifest.build.compiler));
    let builds = of_cxx.map(|lab| (&lab.manifest.build.compiler, &lab.manifest.build));
    let mut can_build = true;
    for build in builds.collect::<BTreeMap<_, _>>().into_values() {
        let [compiler, expected, linker] = match llvm {
            Ok(_) => try_building(warden, build),
            Err(_) => std::array::from_fn(|_| Finding::Skipped { needs: "LLVM" }),
        };
        can_build &= matches!(linker, Finding::Fine(_));
        report("compiler", compiler)?;
        report("std::expected", expected)?;
        report("linker", linker)?;
    }
    let checked = match can_build {
        true => sanitizers().map_or_else(Finding::Weak, Finding::Fine),
        false => Finding::Skipped { needs: "the linker" },
    };
    report("sanitizers", checked)?;
    if let Some(tools) = labs.iter().filter_map(Lab::tools).min_by_key(Result::is_ok) {
        let builder = tools.map(|it| it.builder.display().to_string());
        // Only those who take such a lab need them.
        report("CMake and lit", builder.map_or_else(Finding::Weak, Finding::Fine))?;
    }
    report("eager JIT", jit(warden, &[]).into())?;
    report("lazy JIT", jit(warden, &["--lazy"]).into())?;
    report("cache", cache().into())?;
    report("protections", protections(warden)?)
}

/// The findings on the compiler, `std::expected` and the linker.
fn try_building(warden: &mut Warden, build: &Build) -> [Finding; 3] {
    let only_check = ["-fsyntax-only".to_owned()];
    let working = Compiler::find(&build.compiler, &build.flags).and_then(|compiler| {
        compile(warden, &compiler, include_str!("llvm.cpp"), &only_check).map(|()| compiler)
    });
    let compiler = match working {
        Ok(compiler) => compiler,
        Err(problem) => {
            let skipped = || Finding::Skipped { needs: "the compiler" };
            return [Finding::Broken(problem), skipped(), skipped()];
        }
    };
    let expected = compile(warden, &compiler, include_str!("expected.cpp"), &only_check);
    let expected = expected.map_err(|problem| problem.within("it needs libstdc++ 12 or newer"));
    let linked = compile(warden, &compiler, include_str!("llvm.cpp"), &compiler.library_flags());
    [
        Finding::Fine(compiler.path.display().to_string()),
        expected.map(|()| "compiles as C++23".to_owned()).into(),
        linked.map(|()| "lld linked a library against LLVM".to_owned()).into(),
    ]
}

fn compile(warden: &mut Warden, compiler: &Compiler, source: &str, last: &[String]) -> Result<()> {
    let ours = ["-std=c++23".to_owned(), "probe.cpp".to_owned()];
    let arguments = [&compiler.compile_flags(), &ours[..], last].concat();
    let job = compiler.job(&arguments, vec![Input::bytes("probe.cpp", source)], Path::new(""));
    let outcome = warden.run(&Job { outputs: Vec::new(), ..job });
    let checked = outcome.and_then(|outcome| expect_status(&outcome, 0));
    checked.map_err(|problem| problem.help(install_advice()))
}

fn jit(warden: &mut Warden, flags: &[&str]) -> Result<String> {
    let command = ["pebble", "jit", "--jit-trace", "probe.pbl"];
    let outcome = warden.run(&Job {
        args: command.iter().chain(flags).map(ToString::to_string).collect(),
        inputs: vec![Input::bytes("probe.pbl", include_str!("probe.pbl"))],
        ..Job::new(Program::Course, Limits::default().into())
    })?;
    expect_status(&outcome, 42).map_err(|problem| problem.help(install_advice()))?;
    let compiles_all = !flags.contains(&"--lazy");
    let compiled = if compiles_all { "every function" } else { "only what was called" };
    if text::decode(&outcome.stderr).contains("uncalled") != compiles_all {
        let cause = format!("it did not compile {compiled}");
        return Err(Problem::machine(cause).help(install_advice()));
    }
    Ok(format!("ran a program, and compiled {compiled}"))
}

/// Grades a use after free, in a lab that is there only for that.
fn sanitizers() -> Result<String> {
    let files = [
        ("lab.yaml", include_str!("probe.yaml")),
        ("starter/src/freed.cpp", include_str!("freed.cpp")),
    ];
    let lab = Lab::of_files("probe", files.into_iter().collect())?;
    let settings = Settings { jobs: 1, ..grading::settings(&lab)? };
    let way_on = "`course test` carries on without them";
    let report = grading::start_sanitized(&lab, settings, way_on)?
        .grade(&lab.starter()?, &Selection::default())?;
    let told = report.causes.first().and_then(|cause| cause.errors.clone()).unwrap_or_default();
    if !report.built || !told.contains("src/freed.cpp:") {
        return Err(Problem::machine(format!("a use after free was not located\n{told}"))
            .help(install_advice()));
    }
    Ok("caught and located a use after free".into())
}

fn cache() -> Result<String> {
    let cache = Cache::open()?;
    let folder = cache.folder().display().to_string();
    let written = tempfile::tempfile_in(cache.folder()).or_machine(format!("write to {folder}"));
    written.map(|_| folder).map_err(|problem| problem.help("export COURSE_CACHE=~/course-cache"))
}

fn protections(warden: &mut Warden) -> Result<Finding> {
    let protections = warden.protections()?;
    if protections.isolates_files() {
        return Ok(Finding::Fine(protections.to_string()));
    }
    let cause = format!("{protections}: code under test can read files outside its folder");
    Ok(Finding::Weak(Problem::machine(cause).help(
        "`course test` carries on. Grade a class on Linux 5.13 or newer with\n\
         Landlock enabled, or on a machine you can discard with:\n  `course grade --unconfined ...`",
    )))
}

/// The problem is the first error that the job printed, or else how it ended.
fn expect_status(outcome: &Outcome, status: u8) -> Result<()> {
    if outcome.end == End::Exited(status) {
        return Ok(());
    }
    let said = text::decode(&outcome.stderr);
    let error = said.lines().find(|line| line.contains("error")).map(str::to_owned);
    Err(Problem::machine(error.unwrap_or_else(|| format!("it {}", outcome.end))))
}
