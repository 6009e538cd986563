//! The palette. Renderers always write these codes, as `{GOOD}text{GOOD:#}`, and `anstream` drops
//! them where colour is not wanted.

use anstyle::{AnsiColor, Style};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const ERROR: Style = BAD.bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const NOTE: Style = AnsiColor::Cyan.on_default().bold();
pub const CODE: Style = AnsiColor::Cyan.on_default();
pub const HEADING: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// `styled` without its colours, for files and snapshots.
pub fn plain(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}
