//! Tries each part of the toolchain as a lab would use it, contained in the same way.

use std::time::Duration;

use contain::{Content, End, Input, Job, Limits, Outcome, Program, Warden};
use support::{Context, Problem, Result, text};
use toolchain::{Llvm, install_advice};

const LIMITS: Limits = Limits {
    cpu: Duration::from_secs(30),
    wall: Duration::from_secs(120),
    memory: 1 << 30,
    processes: 256,
    file_size: 1 << 26,
    output: 1 << 20,
};

const COMPILER: &str = "clang++";
const REBUILD: &str = "install LLVM again, and then `course`";

#[derive(Debug)]
pub enum Finding {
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

type Check = fn(&mut Warden, &Llvm) -> Result<String>;

/// Reports each finding as soon as it is known. One cause gives one failure.
pub fn examine(mut report: impl FnMut(&str, Finding) -> Result<()>) -> Result<()> {
    let warden = &mut Warden::start(&std::env::current_exe().or_machine("find this program")?)?;
    let llvm = Llvm::find();
    let described =
        llvm.clone().map(|llvm| format!("{} in {}", llvm.version, llvm.prefix.display()));
    report("LLVM", described.into())?;

    let mut usable = llvm.map_err(|_| "LLVM");
    let builds: [(_, Check); 3] =
        [("compiler", compiler), ("std::expected", expected), ("linker", linker)];
    for (name, check) in builds {
        let finding = match usable {
            Ok(llvm) => check(warden, llvm).into(),
            Err(needs) => Finding::Skipped { needs },
        };
        if name == "compiler" && matches!(finding, Finding::Broken(_)) {
            usable = Err("the compiler");
        }
        report(name, finding)?;
    }
    report("eager JIT", jit(warden, &[], true).into())?;
    report("lazy JIT", jit(warden, &["--lazy"], false).into())?;
    report("protections", protections(warden)?)
}

fn compiler(warden: &mut Warden, llvm: &Llvm) -> Result<String> {
    let version = compile(warden, llvm, "", &["--version"])?;
    compile(warden, llvm, include_str!("llvm.cpp"), &["-fsyntax-only"])?;
    Ok(version.split(" (").take(1).collect())
}

fn expected(warden: &mut Warden, llvm: &Llvm) -> Result<String> {
    compile(warden, llvm, include_str!("expected.cpp"), &["-fsyntax-only"]).map_err(|problem| {
        Problem { cause: format!("it needs libstdc++ 12 or newer: {}", problem.cause), ..problem }
    })?;
    Ok("compiles as C++23".to_owned())
}

fn linker(warden: &mut Warden, llvm: &Llvm) -> Result<String> {
    let linker = llvm.tool("ld.lld")?;
    let (path, folder) =
        (format!("--ld-path={}", linker.display()), format!("-L{}", llvm.lib_dir.display()));
    let flags = ["-shared", "-fPIC", "-Wl,-z,defs", &path, &folder];
    let flags: Vec<_> =
        flags.into_iter().chain(llvm.libraries.iter().map(String::as_str)).collect();
    compile(warden, llvm, include_str!("llvm.cpp"), &flags)?;
    Ok(linker.display().to_string())
}

/// Returns the first line that the compiler printed.
fn compile(warden: &mut Warden, llvm: &Llvm, source: &str, flags: &[&str]) -> Result<String> {
    let mut job = job(Program::Executable(llvm.tool(COMPILER)?), "probe.cpp", source);
    job.args.clone_from(&llvm.cxx_flags);
    job.args.extend(["-std=c++23", "probe.cpp"].iter().chain(flags).map(ToString::to_string));
    job.readable = vec![llvm.prefix.clone()];
    let outcome = warden.run(&job).map_err(|problem| problem.help(install_advice()))?;
    match outcome.end {
        End::Exited(0) => Ok(text::decode(&outcome.stdout).lines().take(1).collect()),
        _ => Err(failure(&outcome).help(install_advice())),
    }
}

fn jit(warden: &mut Warden, flags: &[&str], compiles_all: bool) -> Result<String> {
    let mut job = job(Program::Course, "probe.pbl", include_str!("probe.pbl"));
    let command = ["pebble", "jit", "--jit-trace", "probe.pbl"];
    job.args = command.iter().chain(flags).map(ToString::to_string).collect();
    let outcome = warden.run(&job).map_err(|problem| problem.help(REBUILD))?;
    if outcome.end != End::Exited(42) {
        return Err(failure(&outcome).help(REBUILD));
    }
    let compiled = if compiles_all { "every function" } else { "only what was called" };
    if text::decode(&outcome.stderr).contains("uncalled") != compiles_all {
        return Err(Problem::machine(format!("it did not compile {compiled}")).help(REBUILD));
    }
    Ok(format!("ran a program, and compiled {compiled}"))
}

fn protections(warden: &mut Warden) -> Result<Finding> {
    let protections = warden.protections()?;
    if protections.isolates_files() {
        return Ok(Finding::Fine(protections.to_string()));
    }
    let cause = format!("{protections}: code under test can read files outside its folder");
    Ok(Finding::Weak(Problem::machine(cause).help(
        "`course test` carries on. Grade a class on Linux 5.13 or newer with\n\
         Landlock enabled, or on a machine you can discard with:\n  course grade --unconfined ...",
    )))
}

fn job(program: Program, name: &str, source: &str) -> Job {
    let inputs = vec![Input { name: name.into(), content: Content::Bytes(source.into()) }];
    Job { inputs, ..Job::new(program, LIMITS) }
}

/// The first error that a job printed, or else how it ended.
fn failure(outcome: &Outcome) -> Problem {
    let said = text::decode(&outcome.stderr);
    Problem::machine(match (said.lines().find(|line| line.contains("error")), outcome.end) {
        (Some(line), _) => line.to_owned(),
        (None, End::Exited(status)) => format!("it exited with status {status}"),
        (None, End::Signalled(signal)) => format!("it crashed with {signal}"),
        (None, End::Exceeded(_)) => "it passed a limit on time or memory".to_owned(),
    })
}
