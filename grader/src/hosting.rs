//! What the grader and the process that hosts a submission have agreed on.
//!
//! A host is a fork that loads the submission as a library, which is quick. Where that would differ
//! from being part of an executable, the host starts again with the submission preloaded.

/// The command that only loads the submission. It succeeds if a fork can host it.
pub const PROBE: &str = "(probe)";

/// The arguments with which `course` answers a [`passes::Request`] on its stdin.
pub(crate) const JUDGE: [&str; 2] = ["lab", "judge"];

/// The variable that names a `course` to start again.
pub const RESTART: &str = "COURSE_RESTART";

/// How a host's complaint starts, when it is not the submission that has failed.
pub const CANNOT_LOAD: &str = "cannot load the submission";

/// The arguments with which `course` runs a product, through the built-in `code` if there is any.
pub fn host_arguments(code: Option<&str>) -> Vec<String> {
    let code = code.map(|name| format!("--code={name}"));
    ["lab".into(), "host".into()].into_iter().chain(code).chain(["--".into()]).collect()
}
