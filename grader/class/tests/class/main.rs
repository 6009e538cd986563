//! All that can be shown without a compiler. `tests/cli/grade.rs` grades.

mod downloads;
mod fixtures;
mod gradebooks;
mod owners;
mod uploads;
