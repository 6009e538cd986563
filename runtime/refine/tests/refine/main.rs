//! Holds the judge to the real JIT, to LLVM's own passes, and to the LangRef's examples.

mod peers;
mod rules;
