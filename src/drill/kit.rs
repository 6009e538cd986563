//! `--ir` and `--emit`: an exercise's real modules, and the commands that run them.

use std::fs;
use std::path::Path;

use drills::{Exercise, IrModule, Variant};
use support::style::{CODE, HEADING};
use support::{Problem, Result, file, program, text};

/// Writes the modules into `folder`, if there is one, and returns what to tell the student.
pub(super) fn offer(
    variant: Variant,
    exercise: &Exercise,
    ir: bool,
    folder: Option<&Path>,
) -> Result<String> {
    const SUGGESTED: &str = "drill-ir";
    let mut shown = String::new();
    for module in exercise.modules.iter().filter(|_| ir) {
        shown += &format!("\n{HEADING}; {}{HEADING:#}\n{}", module.file_name(), module.ir);
    }
    let commands = match folder {
        Some(folder) => {
            write(exercise, folder)?;
            let written = text::count(exercise.modules.len(), "module");
            shown += &format!("\nWrote {written} to {}.\n", folder.display());
            run_from(exercise, folder)
        }
        None if ir && !exercise.kit.commands.is_empty() => {
            let emit = program::command(format!("{} --emit {SUGGESTED}", variant.arguments()));
            [vec![emit], run_from(exercise, Path::new(SUGGESTED))].concat()
        }
        None => Vec::new(),
    };
    if !commands.is_empty() {
        shown += &format!("\nTo run the modules:\n  {CODE}{}{CODE:#}\n", commands.join("\n  "));
    }
    Ok(shown)
}

fn files(exercise: &Exercise) -> impl Iterator<Item = &IrModule> {
    exercise.modules.iter().chain(&exercise.kit.extra_modules)
}

fn write(exercise: &Exercise, folder: &Path) -> Result<()> {
    for module in files(exercise) {
        // An earlier `--emit` may be replaced. Its first line names the module as this one's does.
        let path = folder.join(module.file_name());
        let first_line = module.ir.lines().next().unwrap_or_default();
        if fs::read(&path).is_ok_and(|old| !old.starts_with(first_line.as_bytes())) {
            let cause = format!("{} exists, and is not from a drill", path.display());
            return Err(Problem::input(cause).help("give `--emit` another folder"));
        }
    }
    files(exercise).try_for_each(|module| file::write(&folder.join(module.file_name()), &module.ir))
}

fn run_from(exercise: &Exercise, folder: &Path) -> Vec<String> {
    let locate = |word: &String| match files(exercise).any(|module| module.file_name() == *word) {
        true => folder.join(word).display().to_string(),
        false => word.clone(),
    };
    exercise.kit.commands.iter().map(|words| text::command(words.iter().map(locate))).collect()
}
