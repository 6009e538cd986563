//! Why a grade waits.

use support::text::list;

/// Something that a final score would rest on, and that is not known.
#[derive(Debug, Clone, PartialEq, Eq, derive_more::Display)]
pub(crate) enum Doubt {
    #[display(
        "the reference solution has not passed the tests that it met; once it does, a plain run \
         settles this"
    )]
    Reference,
    #[display("cases of {} have no accepted transcript; see `course snapshots check`", list(_0))]
    Uncounted(Vec<String>),
    /// The judge of IR gave such an output its points.
    #[display(
        "its output cannot be judged, where the reference's can: {_0}; read the code, and set its \
         `score` in decisions.csv"
    )]
    Unjudged(String),
    /// The result may be of another upload or lab.
    #[display("the earlier result stands, with no final score, after an error: {_0}")]
    Regrade(String),
    #[display("{_0}; record when it was `submitted` in decisions.csv")]
    Arrival(String),
    #[display("{_0}; `extend` their deadline in decisions.csv")]
    Deadline(String),
    #[display(
        "the upload has changed since its score was set by hand; if the score still holds, change \
         its reason"
    )]
    EarlierScore,
    #[display("marks.csv has no mark for {}", list(_0))]
    Unmarked(Vec<String>),
    #[display(
        "the upload has changed since it was marked for {}; in marks.csv, change the mark, or the \
         comment if the mark still holds",
        list(_0)
    )]
    EarlierMarks(Vec<String>),
}
