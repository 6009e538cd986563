//! Optimizes a lowered program for this machine, and links it into an executable.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::str::FromStr;

use derive_more::Display;
use engines::Ir;
use inkwell::OptimizationLevel;
use support::{Context, Problem, Result};
use toolchain::Llvm;

use crate::lower::lower;
use crate::pir::Program;

/// It is spelled as the digit after `-O`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display)]
#[display("{}", *self as u8)]
pub enum Level {
    #[default]
    O0,
    O1,
    O2,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::O0, Self::O1, Self::O2];

    /// Runs LLVM's `default<On>` pipeline.
    pub fn optimize(self, module: &mut Ir) -> Result<()> {
        // At -O0 it acts only on what Pebble lacks: coroutines, and functions that must be inlined.
        if self == Self::O0 {
            return Ok(());
        }
        module.optimize(&format!("default<O{self}>")).or_machine("optimize")
    }
}

impl FromStr for Level {
    type Err = &'static str;

    fn from_str(digit: &str) -> Result<Self, Self::Err> {
        let level = Self::ALL.into_iter().find(|level| level.to_string() == digit);
        level.ok_or("the levels are -O0, -O1 and -O2")
    }
}

/// Who will link the module, which decides who can see its functions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Linking {
    /// Functions are external, since LLLazyJIT compiles internal ones that never run.
    Jit,
    /// Functions are internal, or a user's `write` would stand in for the C library's.
    Native,
}

/// Lowers `program` and optimizes it.
pub fn compile(program: &Program, linking: Linking, level: Level) -> Result<Ir> {
    let lowered = Ir::build(|context| {
        lower(program, linking, context).expect("lowering keeps the builder inside a block")
    });
    let mut module = lowered.or_machine("generate LLVM IR")?;
    level.optimize(&mut module)?;
    Ok(module)
}

pub fn build_executable(program: &Program, level: Level, executable: &Path) -> Result<()> {
    let effort =
        if level == Level::O0 { OptimizationLevel::None } else { OptimizationLevel::Default };
    let module = compile(program, Linking::Native, level)?;
    let code = module.object_file(effort).or_machine("generate machine code")?;
    let folder = tempfile::tempdir().or_machine("make a temporary folder")?;
    let [object, runtime] = ["program.o", "runtime.a"].map(|name| folder.path().join(name));
    fs::write(&object, code).or_machine("write the object file")?;
    fs::write(&runtime, pebble_runtime::LIBRARY).or_machine("write the runtime")?;
    let linked = Command::new(Llvm::find()?.tool("clang++")?)
        .args([&object, &runtime])
        .args(["-fuse-ld=lld", "-lm", "-o"])
        .arg(executable)
        .output()
        .or_machine("run the linker")?;
    if linked.status.success() {
        return Ok(());
    }
    Err(link_failure(&String::from_utf8_lossy(&linked.stderr)))
}

fn link_failure(complaint: &str) -> Problem {
    let after = |marker| complaint.lines().find_map(|line| Some(line.split_once(marker)?.1));
    if let Some(name) = after("undefined symbol: ") {
        Problem::input(format!("no library defines the `extern` function `{name}`"))
            .help("an `extern` function must be in the C library or its maths library")
    } else if let Some(reason) = after("cannot open output file ") {
        Problem::input(format!("cannot write {reason}")).help("name another file with `-o`")
    } else {
        Problem::machine(format!("the linker failed: {}", complaint.trim()))
            .help("`course doctor` checks the toolchain")
    }
}
