//! The Pebble compiler: source → syntax tree → typed PIR → LLVM IR → `default<On>`.
//!
//! Every mistake in a program is found by [`check`]. What comes after it can fail only through
//! the machine, or an `extern` function that no library defines.

#![deny(unsafe_code)]

mod backend;
mod check;
mod diagnostic;
pub mod limits;
mod lower;
mod pir;
pub mod repl;
mod source;
mod syntax;

pub use backend::{Level, Linking, build_executable, compile};
pub use diagnostic::Diagnostics;
pub use pir::Program;
pub use source::Source;

/// The symbol of a program's `main`, an `int64_t ()` function.
pub const ENTRY: &str = "pebble_main";

/// Parses and type-checks a whole program.
pub fn check(source: &Source) -> Result<Program, Diagnostics> {
    check::program(source, &syntax::parse_items(source)?)
}
