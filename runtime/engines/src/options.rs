//! The engines, and what may be asked of them.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::{CodeGen, Partition};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Interpreter,
    Mcjit,
    Lljit,
    Lazy,
}

impl Engine {
    pub const ALL: [Self; 4] = [Self::Interpreter, Self::Mcjit, Self::Lljit, Self::Lazy];

    pub fn is_orc(self) -> bool {
        matches!(self, Self::Lljit | Self::Lazy)
    }
}

impl Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Interpreter => "Interpreter",
            Self::Mcjit => "MCJIT",
            Self::Lljit => "LLJIT",
            Self::Lazy => "LLLazyJIT",
        })
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Options {
    pub codegen: CodeGen,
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

/// What ORC reports on request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum View {
    Ir,
    Asm,
    Stubs,
    Links,
    /// Which function mentions which.
    References,
}
