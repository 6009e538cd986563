//! Runs LLVM IR by the LangRef's rules, and looks for an input on which a rewrite is wrong.
//!
//! ```text
//! text ──lower──▶ Program ──run──▶ Trace ──search──▶ Verdict
//!                          rules   world
//! ```
//!
//! A counterexample is a fact. Whatever is not modelled gives [`Verdict::Unknown`].

mod code;
mod evaluate;
pub mod generate;
mod input;
pub mod listing;
mod lower;
mod narrate;
mod op;
mod rules;
mod run;
mod search;
mod show;
mod value;
mod verdict;
mod world;

pub use code::Program;
pub use evaluate::Evaluation;
pub use lower::{is_valid, plain_text};
pub use search::{Effort, Pair};
pub use verdict::{Argument, Counterexample, Coverage, Verdict};
