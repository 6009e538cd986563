//! What lies where in the output folder.

use grader::Files;

pub const GRADES: &str = "grades.csv";
pub const PAGE: &str = "index.html";
pub const GRADEBOOK: &str = "gradebook.csv";
pub const FEEDBACK: &str = "feedback/";
pub const FEEDBACK_ZIP: &str = "feedback.zip";
pub const DECISIONS: &str = "decisions.csv";
pub const MARKS: &str = "marks.csv";
pub const SOURCES: &str = "sources/";
pub const STARTER: &str = "sources-starter/";
pub const RESULTS: &str = "results/";
pub const STATE: &str = ".state";
/// The last gradebook that was given, which may say who is in which team and when work came in.
pub const EXPORT: &str = ".export.csv";

pub fn feedback_path(id: &str) -> String {
    format!("{FEEDBACK}{}.txt", file_stem(id))
}

pub fn sources_path(id: &str) -> String {
    format!("{SOURCES}{}/", file_stem(id))
}

pub fn dated_path(id: &str) -> String {
    format!(".dated/{}.json", file_stem(id))
}

pub fn result_path(id: &str) -> String {
    format!("{RESULTS}{}.json", file_stem(id))
}

/// The id itself if it is a plain file name. Otherwise a digest keeps it apart from its likes.
pub fn file_stem(id: &str) -> String {
    const LONGEST: usize = 48;
    let plain = |c: char| if c.is_alphanumeric() || "-_. ".contains(c) { c } else { '_' };
    let stem: String = id.chars().map(plain).take(LONGEST).collect();
    let stem = stem.trim_start_matches(['.', '-', ' ']);
    if stem == id {
        return id.to_owned();
    }
    format!("{stem}_{:.8}", Files::from_iter([(id, "")]).digest())
}
