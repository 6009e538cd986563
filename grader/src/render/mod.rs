//! A [`Report`](crate::Report) as text, JUnit XML or Gradescope's results file.

mod failure;
mod gradescope;
mod junit;
mod matrix;
mod progress;
mod terminal;

pub use self::gradescope::{gradescope, gradescope_refusal, gradescope_with_notes};
pub use self::junit::junit;
pub use self::progress::goals;
pub use self::terminal::{assessed, notes, terminal};

/// Who reads a report, which decides how much it says and how a case can be run again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Audience {
    /// Someone at a terminal, with the command that replays a case if their build left one.
    Student { replay: Option<Vec<String>> },
    /// Someone who reads it later and elsewhere, and so gets every cause with its inputs.
    Feedback,
}
