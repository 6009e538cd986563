//! What runs inside each job: it sets the stage, and has CMake or a test runner act on it.

use std::io::{self, Write};
use std::path::Path;

use support::{Context, Problem, Result};

use crate::stage::{GIVEN, OBJECTS, OUTPUT, STAGED, Stage, program};
use crate::{Verdict, runners};

/// Set where a person watches, who then gets all that the test printed.
pub const IN_THE_OPEN: &str = "COURSE_IN_THE_OPEN";

/// Returns the exit status.
pub fn serve(archive: &Path, command: &[String]) -> Result<u8> {
    let stage = Stage::new().or_machine("make a folder")?;
    let words: Vec<_> = command.iter().map(String::as_str).collect();
    set(&stage, archive, words.first() == Some(&"build")).or_machine("unpack the project")?;
    let is_open = std::env::var_os(IN_THE_OPEN).is_some();
    let report = |line: &str| match is_open {
        true => Ok(()),
        false => contain::inherited(contain::REPORT_FD).and_then(|mut it| writeln!(it, "{line}")),
    };
    report(STAGED).or_machine("report")?;
    match words[..] {
        ["configure", ref options @ ..] => configure(&stage, options).or_machine("run CMake"),
        ["build", ref changes @ ..] => build(&stage, changes).or_machine("run CMake"),
        ["list"] => report(&json(&runners::list(&stage)?)?).map(|()| 0).or_machine("report"),
        _ => {
            let (verdict, said) = runners::run(&stage, &words, is_open)?;
            eprint!("{said}");
            report(&json(&verdict)?).or_machine("report")?;
            Ok(matches!(verdict, Verdict::Failed(_)).into())
        }
    }
}

/// What is given comes last, so that `make` takes it for new, and the objects for newer still.
fn set(stage: &Stage, archive: &Path, will_make: bool) -> io::Result<()> {
    if archive.exists() {
        stage.unpack(archive)?;
    }
    if will_make {
        stage.let_the_clock_move_on()?;
    }
    stage.take_in(GIVEN, &stage.project())
}

/// The starter need not compile, so all else is built as far as it goes.
fn configure(stage: &Stage, options: &[&str]) -> io::Result<u8> {
    let options = options.iter().map(|option| stage.expand(option));
    if !cmake(
        stage,
        ["-G", "Unix Makefiles", "../project"].map(Into::into).into_iter().chain(options),
    )? {
        return Ok(1);
    }
    cmake(stage, ["--build", ".", "--", "-k"].map(Into::into))?;
    stage.pack(OUTPUT, |_| true).map(|()| 0)
}

/// `changes` are the files that the submission has and the starter lacks, or the reverse.
fn build(stage: &Stage, changes: &[&str]) -> io::Result<u8> {
    for gone in changes.iter().filter(|name| !Path::new(GIVEN).join(name).exists()) {
        std::fs::remove_file(stage.project().join(gone))?;
    }
    if !changes.is_empty() && !cmake(stage, [".".into()])? {
        return Ok(1);
    }
    stage.take_in(OBJECTS, &stage.build())?;
    if !cmake(stage, ["--build", "."].map(Into::into))? {
        return Ok(1);
    }
    let is_intermediate = |path: &Path| path.iter().any(|part| part == "CMakeFiles");
    stage.pack(OUTPUT, |path| !is_intermediate(path)).map(|()| 0)
}

fn cmake(stage: &Stage, arguments: impl IntoIterator<Item = String>) -> io::Result<bool> {
    let output = stage.command(&program("cmake")?)?.args(arguments).output()?;
    eprint!("{}", stage.shorten(&output.stderr));
    Ok(output.status.success())
}

fn json(value: &impl serde::Serialize) -> Result<String, Problem> {
    serde_json::to_string(value).or_machine("write JSON")
}
