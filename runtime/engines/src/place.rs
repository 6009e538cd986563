//! Addresses in the JIT's memory, and what lies at each.

use std::fmt::{self, Display};

use serde::Serialize;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Link {
    pub symbol: String,
    pub target: Place,
}

/// A stub as it was made, or with `before` as its first call left it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Stub {
    pub function: String,
    pub address: Address,
    pub before: Option<Place>,
    pub target: Place,
}

/// An address, and what lies there.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Place {
    pub address: Address,
    #[serde(flatten)]
    pub holder: Holder,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Holder {
    Definition {
        module: String,
        unit: usize,
    },
    Stub,
    Trampoline,
    Library {
        library: String,
    },
    /// What LLJIT itself defines, such as `__dso_handle`.
    Platform,
    /// A weak reference that nothing defines.
    Nothing,
}

/// In JSON it is a string, since not every reader's numbers have 64 bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Address(pub(crate) u64);

impl Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

impl Serialize for Address {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.holder {
            Holder::Definition { module, .. } => write!(f, "its definition in {module}"),
            Holder::Stub => write!(f, "its stub"),
            Holder::Trampoline => write!(f, "a trampoline into the JIT"),
            Holder::Library { library } => write!(f, "{library}"),
            Holder::Platform => write!(f, "the JIT's own definition"),
            Holder::Nothing => write!(f, "nothing"),
        }?;
        write!(f, " ({})", self.address)
    }
}
