//! A [`Report`](crate::Report) as text, JSON, JUnit XML or Gradescope's results file.

mod failure;
mod gradescope;
mod index;
mod json;
mod junit;
mod matrix;
mod progress;
mod terminal;
mod visible;

pub use self::gradescope::{gradescope, gradescope_refusal};
pub use self::json::json;
pub use self::junit::junit;
pub use self::progress::goals;
pub use self::terminal::{Audience, Replayer, notes, terminal};
