//! What can be shown without running a program. `tests/cli/pebble.rs` runs the cases.

mod constraints;
mod errors;
mod properties;
