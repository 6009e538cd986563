//! Addresses in the JIT's memory, and what lies at each.

use derive_more::Display;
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
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Display)]
#[display("{holder} ({address})")]
pub struct Place {
    pub address: Address,
    #[serde(flatten)]
    pub holder: Holder,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Display)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Holder {
    #[display("its definition in {module}")]
    Definition { module: String, unit: usize },
    #[display("its stub")]
    Stub,
    #[display("a trampoline into the JIT")]
    Trampoline,
    #[display("{library}")]
    Library { library: String },
    /// What LLJIT itself defines, such as `__dso_handle`.
    #[display("the JIT's own definition")]
    Platform,
    /// A weak reference that nothing defines.
    #[display("nothing")]
    Nothing,
}

/// In JSON it is a string, since not every reader's numbers have 64 bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display)]
#[display("{_0:#x}")]
pub struct Address(pub(crate) u64);

impl Serialize for Address {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
