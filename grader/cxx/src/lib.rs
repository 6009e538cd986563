//! All that the grader knows of C++: which files are code, how they are built, and what a
//! compiler's output means. It knows no lab and no score.

#![forbid(unsafe_code)]

mod builder;
mod compiler;
mod errors;
mod fit;
mod header_set;
mod instrument;
mod invoke;
pub mod mutate;
mod preamble;
mod precompiled;
mod preprocessed;
mod progress;
pub mod sanitizer;
pub mod sources;

use std::collections::BTreeMap;

pub use builder::{Builder, Built, Project};
pub use compiler::{Compiler, is_for_c, point_at_sources};
pub use errors::{is_error_at_a_place, portable, shorten};
pub use header_set::HeaderSet;
pub use invoke::{Made, Rejection};
pub use precompiled::Manner;
pub use progress::{Observer, Progress};

/// Contents by relative path, with `/` between folders.
pub type Tree = BTreeMap<String, Vec<u8>>;
