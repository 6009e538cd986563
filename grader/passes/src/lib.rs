//! Makes the IR that a pass is tried on, and judges what the pass made of it. Text in, values out.
//!
//! ```text
//! source ──to_ir──▶ examples ──with_variants──▶ before ──the pass──▶ after ──judge──▶ Finding
//!                                                  └──Module::narrowed──▶ smaller ones to try
//! ```

#![forbid(unsafe_code)]

mod edit;
mod judge;
mod line;
mod meter;
mod module;
mod shrink;
mod source;
mod vary;

pub use judge::{Finding, Followed, Request, Wrong};
pub use meter::{Metered, Weights};
pub use module::Module;
pub use source::{GENERATED, run_tool, to_ir};
pub use vary::with_variants;
