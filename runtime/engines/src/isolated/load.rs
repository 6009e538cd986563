//! From a user's files to modules that an engine can take.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use inkwell::module::Module;
use inkwell::values::FunctionValue;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use support::{Problem, Result, text};

use super::Outline;
use crate::event::definitions;
use crate::{Ir, host};

const SOURCE_LIMIT_MIB: u64 = 64;

/// The contents of a `.ll` or `.bc` file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Source {
    pub(super) name: String,
    #[serde(skip)]
    pub(super) bytes: Vec<u8>,
}

impl Source {
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        // Bitcode is never UTF-8. Nor is text with raw bytes in its strings, which must be kept.
        let is_utf16 = matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
        let is_text = is_utf16 || str::from_utf8(&bytes).is_ok();
        Self { name: name.into(), bytes: if is_text { text::decode(&bytes).into() } else { bytes } }
    }

    /// Reads files, or stdin for `-`. Each goes by its file name, unless another has that too.
    pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let read = |path: &PathBuf| {
            if paths.iter().filter(|other| *other == path).count() > 1 {
                return Err(Problem::input(format!("{} is named twice", path.display()))
                    .help("name each module once"));
            }
            let (whole_name, bytes) = text::read_argument(path, SOURCE_LIMIT_MIB)?;
            let namesakes = paths.iter().filter(|other| other.file_name() == path.file_name());
            let name = path.file_name().filter(|_| namesakes.count() == 1 && path != "-");
            Ok(Self::new(name.map_or(whole_name.into(), OsStr::to_string_lossy), bytes))
        };
        paths.iter().map(read).collect()
    }

    pub(super) fn parse(&self) -> Result<Ir> {
        let name = &self.name;
        let ir = Ir::parse(name, &self.bytes).map_err(|why| {
            Problem::input(format!("{name} is not valid LLVM IR:\n{}", abridged(&why.to_string())))
                .help(self.remedy())
        })?;
        if let Some(target) = ir.with(host::foreign_target) {
            return Err(Problem::input(format!("{name} is for {target}, not for this machine"))
                .help("compile it here, or delete its `target` lines if the code is portable"));
        }
        ir.with(name_the_unnamed);
        Ok(ir)
    }

    fn remedy(&self) -> String {
        let compile = |words: &[&str]| {
            let command = text::command(words.iter().copied().chain([self.name.as_str()]));
            format!("turn it into IR first: {command}")
        };
        match Path::new(&self.name).extension().and_then(|extension| extension.to_str()) {
            Some("c") => compile(&["clang", "-S", "-emit-llvm"]),
            Some("cc" | "cpp" | "cxx") => compile(&["clang++", "-S", "-emit-llvm"]),
            Some("pbl") => "run a Pebble program with `course pebble jit`".into(),
            Some("ll") => "correct the file, or generate it again".into(),
            _ => {
                "give the .ll or .bc that `clang -emit-llvm` writes, from this LLVM or an older one"
                    .into()
            }
        }
    }
}

/// LLVM quotes the line at fault, which in a binary file may be most of the file.
fn abridged(complaint: &str) -> String {
    let clipped = |line: &str| line.chars().take(200).collect::<String>();
    complaint.lines().take(12).map(clipped).join("\n")
}

/// `@0` has no name in memory, only a place among the other unnamed globals.
fn name_the_unnamed(module: &Module<'_>) {
    let globals =
        module.get_globals().chain(module.get_functions().map(FunctionValue::as_global_value));
    let unnamed = globals.filter(|global| global.get_name().is_empty());
    for (slot, global) in unnamed.enumerate() {
        global.set_name(&slot.to_string());
    }
}

pub(super) fn optimize(ir: &mut Ir, pipeline: &str) -> Result<()> {
    ir.optimize(pipeline).map_err(|why| {
        Problem::input(format!("cannot run the passes `{pipeline}`: {why}"))
            .help("write them as for `opt -passes`, such as 'default<O2>' or 'mem2reg,instcombine'")
    })
}

pub(super) fn outline(ir: &Ir) -> Outline {
    let functions = ir.with(|m| definitions(m.get_functions().map(FunctionValue::as_global_value)));
    Outline { name: ir.name(), functions }
}
