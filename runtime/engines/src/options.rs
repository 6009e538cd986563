//! The engines, and what may be asked of them.

use std::collections::BTreeSet;

use clap::ValueEnum;
use derive_more::Display;
use serde::{Deserialize, Serialize};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum, Display,
)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    #[value(alias = "interp")]
    Interpreter,
    #[display("MCJIT")]
    Mcjit,
    #[value(aliases = ["orc", "eager"])]
    #[display("LLJIT")]
    Lljit,
    #[value(aliases = ["orc-lazy", "lllazyjit"])]
    #[display("LLLazyJIT")]
    Lazy,
}

impl Engine {
    pub const ALL: [Self; 4] = [Self::Interpreter, Self::Mcjit, Self::Lljit, Self::Lazy];

    pub fn is_orc(self) -> bool {
        matches!(self, Self::Lljit | Self::Lazy)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Options {
    /// The code generator's level, 0 to 3. It decides which references survive, so it can change
    /// what an engine compiles.
    pub codegen: u8,
    pub partition: Partition,
    /// The `argv` of a `main` that takes one.
    pub command_line: Vec<String>,
    /// How many of ORC's threads compile. With none, whoever needs a function compiles it.
    pub threads: u8,
    pub views: BTreeSet<View>,
    /// Whether each module after the first gets a dylib that links against main. The calls are then
    /// looked up in those, one in each, and the rest in the last.
    pub own_dylibs: bool,
}

/// What the lazy JIT compiles when a function is first called.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
pub enum Partition {
    #[default]
    #[value(alias = "per-function")]
    Function,
    WholeModule,
}

/// What ORC reports on request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
pub enum View {
    /// Each unit as the code generator gets it
    Ir,
    /// Its machine code, once it is linked
    Asm,
    /// Where each stub points, before its first call and after it
    Stubs,
    /// The definition that each reference is bound to
    Links,
    /// Which function mentions which
    #[value(skip)]
    References,
}
