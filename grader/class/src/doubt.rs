//! Why a grade waits.

use std::fmt::{self, Display};

use support::text::list;

/// Something that a final score would rest on, and that is not known.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// No run has seen the reference pass the tests that this upload met.
    Reference,
    /// These tests have cases with no accepted transcript.
    Uncounted(Vec<String>),
    /// The judge of IR could not follow this output, and gave it its points.
    Unjudged(String),
    /// The result may be of another upload or lab, since grading it again failed for this reason.
    Regrade(String),
    /// When the work came in, and why that is not known.
    Arrival(String),
    /// Likewise, which deadline holds.
    Deadline(String),
    /// Its `score` was set for an earlier upload.
    EarlierScore,
    /// These items have no mark.
    Unmarked(Vec<String>),
    /// These were marked for an earlier upload.
    EarlierMarks(Vec<String>),
}

impl Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self {
            Self::Reference => "the reference solution has not passed the tests that it met; once \
                                it does, a plain run settles this"
                .into(),
            Self::Uncounted(tests) => format!(
                "cases of {} have no accepted transcript; see `course snapshots check`",
                list(tests)
            ),
            Self::Unjudged(why) => format!(
                "its output cannot be judged, where the reference's can: {why}; read the code, and set its `score` in decisions.csv"
            ),
            Self::Regrade(why) => {
                format!("the earlier result stands, with no final score, after an error: {why}")
            }
            Self::Arrival(why) => format!("{why}; record when it was `submitted` in decisions.csv"),
            Self::Deadline(why) => format!("{why}; `extend` their deadline in decisions.csv"),
            Self::EarlierScore => "the upload has changed since its score was set by hand; if the \
                                   score still holds, change its reason"
                .into(),
            Self::Unmarked(items) => format!("marks.csv has no mark for {}", list(items)),
            Self::EarlierMarks(items) => format!(
                "the upload has changed since it was marked for {}; in marks.csv, change the mark, \
                 or the comment if the mark still holds",
                list(items)
            ),
        })
    }
}
