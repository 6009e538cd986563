//! What is known about one upload. This is the JSON result that is stored for it.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use grader::render::{self, Audience};
use grader::{Goal, Report};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use support::{style, text};

use crate::Student;
use crate::intake::{Flag, Upload};
use crate::origin::Origin;

pub(crate) const VERSION: u32 = 1;

/// In the digest of a flagged upload, what follows its flag.
const CONTENTS: &str = " with ";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    #[serde(flatten)]
    pub student: Student,
    #[serde(flatten)]
    pub outcome: Grading,
    pub notes: Vec<String>,
    /// Why the last attempt to grade it again failed, which left the outcome as it was.
    pub failed_regrade: Option<String>,
    /// Absent unless it was built.
    pub basis: Option<Basis>,
    /// What the student is told of their code at no cost. The record's own are about the upload.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub code_notes: Vec<String>,
    /// The stretch goals that were attempted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub goals: Vec<Goal>,
    #[serde(default)]
    pub origin: Origin,
    /// The digest of each file that is marked by hand, by its name beside the sources.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub papers: BTreeMap<String, String>,
    /// The digest of all that was read of an upload that was not built.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contents: Option<String>,
    /// Stored apart, since a damaged result can be made again and this cannot.
    #[serde(skip)]
    pub(crate) dated: Dated,
}

/// Something that was said of an upload, and that upload's digest.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Pin {
    #[serde(rename = "decision")]
    pub fact: String,
    pub upload: String,
}

impl Pin {
    /// A result without `contents` knows a flagged upload only by its flag, and so does its pin.
    pub(crate) fn is_for(&self, upload: &str) -> bool {
        let rest = upload.strip_prefix(&self.upload);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(CONTENTS))
    }
}

/// Which upload each time of arrival is for, of those that the download itself does not give.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Dated {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worksheet: Option<Pin>,
    pub decisions: Vec<Pin>,
    /// When it was first graded, by which time it had come in.
    pub seen: Option<(Timestamp, String)>,
}

/// Digests of all that an outcome depends on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Basis {
    pub submission: String,
    /// The lab, the seed, this program and the toolchain.
    pub grader: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Grading {
    Graded {
        score: u32,
        max_score: u32,
        report: Box<Report>,
    },
    Flagged {
        #[serde(flatten)]
        flag: Flag,
        /// What an earlier upload of this student's scored.
        earlier_score: Option<u32>,
    },
    /// Our own failure, which is nobody's zero.
    Error {
        reason: String,
    },
}

/// An outcome at a glance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Standing {
    Error,
    Flagged,
    Graded { score: u32, max_score: u32 },
}

impl Record {
    pub(crate) fn new(upload: &Upload, outcome: Grading) -> Self {
        Self {
            version: VERSION,
            student: upload.student.clone(),
            outcome,
            notes: Vec::new(),
            failed_regrade: None,
            basis: None,
            code_notes: Vec::new(),
            goals: Vec::new(),
            origin: upload.origin.clone(),
            papers: BTreeMap::new(),
            contents: None,
            dated: Dated::default(),
        }
    }

    /// Differs for another upload.
    pub(crate) fn upload_digest(&self) -> String {
        let code = match (&self.basis, &self.outcome) {
            (Some(basis), _) => basis.submission.clone(),
            (None, Grading::Flagged { flag, .. }) => flag.to_string(),
            (None, _) => String::new(),
        };
        let whole = self.papers.values().fold(code, |digest, paper| digest + paper);
        self.contents.iter().fold(whole, |digest, contents| digest + CONTENTS + contents)
    }

    /// What the reader with this `title` is told, with `preface` above the verdict. It names no other
    /// student or path.
    pub(crate) fn feedback(&self, title: &str, preface: &str, audience: &Audience) -> String {
        let prose = |prose: &str| text::wrap("", &text::printable(prose)) + "\n";
        let verdict = match &self.outcome {
            Grading::Graded { report, .. } => style::plain(&render::terminal(report, audience)),
            Grading::Flagged { flag, .. } => prose(&format!(
                "Not graded, because the upload is {flag}.\n\n\
                 `course pack` makes a zip of your work and tests it as it will be graded."
            )),
            Grading::Error { .. } => {
                prose("Not graded yet. The grader failed, through no fault of this upload.")
            }
        };
        let notes: String =
            self.notes.iter().map(|note| prose(&format!("Note: {note}."))).collect();
        let gap = if preface.is_empty() { "" } else { "\n" };
        let mut ending = render::goals(&self.goals);
        if !self.code_notes.is_empty() {
            ending += &format!("\n{}", render::notes(&self.code_notes));
        }
        let ending = style::plain(&ending);
        format!("Feedback for {title}\n{notes}{gap}{preface}\n{verdict}{ending}")
    }
}

impl Grading {
    pub fn standing(&self) -> Standing {
        match *self {
            Self::Graded { score, max_score, .. } => Standing::Graded { score, max_score },
            Self::Flagged { .. } => Standing::Flagged,
            Self::Error { .. } => Standing::Error,
        }
    }

    pub(crate) fn last_score(&self) -> Option<u32> {
        match *self {
            Self::Graded { score, .. } => Some(score),
            Self::Flagged { earlier_score, .. } => earlier_score,
            Self::Error { .. } => None,
        }
    }
}

impl From<Flag> for Grading {
    fn from(flag: Flag) -> Self {
        Self::Flagged { flag, earlier_score: None }
    }
}

impl Standing {
    pub fn status(self) -> &'static str {
        self.into()
    }

    pub fn score(self) -> Option<u32> {
        if let Self::Graded { score, .. } = self { Some(score) } else { None }
    }
}

impl Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Graded { score, max_score } => write!(f, "{score}/{max_score}"),
            _ => f.write_str(self.status()),
        }
    }
}
