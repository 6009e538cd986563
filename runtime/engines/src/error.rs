use std::collections::BTreeSet;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use support::text::list;

/// Why LLVM refused a module, a lookup or a call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Error {
    /// Symbols with no definition in reach, sorted, because ORC's own order varies.
    NotFound(Vec<String>),
    /// A symbol that already has a strong definition.
    Duplicate(String),
    Other(String),
}

impl Error {
    pub(crate) fn other(message: impl Display) -> Self {
        Self::Other(message.to_string().trim_end().to_owned())
    }

    /// ORC reports a cause, and then each thing that failed because of it.
    pub(crate) fn root_cause(reported: Vec<Self>) -> Self {
        let mut missing = BTreeSet::new();
        let mut first_other = None;
        for error in reported {
            match error {
                Self::NotFound(names) => missing.extend(names),
                other => first_other = first_other.or(Some(other)),
            }
        }
        if missing.is_empty() {
            first_other.unwrap_or_else(|| Self::other("LLVM gave no reason"))
        } else {
            Self::NotFound(missing.into_iter().collect())
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFound(names) => {
                let noun = if names.len() == 1 { "symbol" } else { "symbols" };
                let names = list(names.iter().map(|name| format!("`{name}`")));
                write!(f, "{noun} not found: {names}")
            }
            Self::Duplicate(name) => write!(f, "duplicate definition of `{name}`"),
            Self::Other(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}
