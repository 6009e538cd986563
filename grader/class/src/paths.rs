//! What lies where in the output folder.

use grader::Files;

pub(crate) const GRADES: &str = "grades.csv";
pub(crate) const PAGE: &str = "index.html";
pub(crate) const GRADEBOOK: &str = "gradebook.csv";
pub(crate) const FEEDBACK: &str = "feedback/";
pub(crate) const FEEDBACK_ZIP: &str = "feedback.zip";
pub(crate) const DECISIONS: &str = "decisions.csv";
pub(crate) const MARKS: &str = "marks.csv";
pub(crate) const SOURCES: &str = "sources/";
pub(crate) const STARTER: &str = "sources-starter/";
pub(crate) const RESULTS: &str = "results/";
pub(crate) const STATE: &str = ".state";
/// The last gradebook that was given, which may say who is in which team and when work came in.
pub(crate) const EXPORT: &str = ".export.csv";

pub(crate) fn feedback_path(id: &str) -> String {
    format!("{FEEDBACK}{}.txt", file_stem(id))
}

pub(crate) fn sources_path(id: &str) -> String {
    format!("{SOURCES}{}/", file_stem(id))
}

pub(crate) fn dated_path(id: &str) -> String {
    format!(".dated/{}.json", file_stem(id))
}

pub(crate) fn result_path(id: &str) -> String {
    format!("{RESULTS}{}.json", file_stem(id))
}

/// The id itself if it is a plain file name. Otherwise a digest keeps it apart from its likes.
pub(crate) fn file_stem(id: &str) -> String {
    const LONGEST: usize = 48;
    let plain = |c: char| if c.is_alphanumeric() || "-_. ".contains(c) { c } else { '_' };
    let stem: String = id.chars().map(plain).take(LONGEST).collect();
    let stem = stem.trim_start_matches(['.', '-', ' ']);
    if stem == id {
        return id.to_owned();
    }
    format!("{stem}_{:.8}", Files::from_iter([(id, "")]).digest())
}
