//! How the user calls this program, so that a command we suggest runs as printed.
//!
//! This is for the terminal only. What is stored or shared must not depend on it.

use std::fmt::Display;

use crate::text;

/// The launcher's path as it was typed, or the name of the installed binary.
pub fn name() -> String {
    let launcher = std::env::var("COURSE_COMMAND").ok().filter(|path| !path.is_empty());
    launcher.unwrap_or_else(|| "course".into())
}

/// The command line that runs this program on `arguments`, which are already quoted for a shell.
pub fn command(arguments: impl Display) -> String {
    format!("{} {arguments}", text::printable(&text::command([name()])))
}

/// `prose` with each `` `course ARGUMENTS` `` in it spelled as this user would type it.
pub fn respell(prose: &str) -> String {
    prose.replace("`course ", &format!("`{}", command("")))
}
