//! A lab: its documents, its files and its accepted transcripts.

mod apart;
mod handout;
mod leftover;
mod loaded;
pub mod shipped;
mod source;
mod specimen;
mod validate;

pub(crate) use self::apart::paths_in_command;
pub use self::apart::require_hidden_apart;
pub use self::handout::misstated_points;
pub use self::leftover::is_leftover;
pub use self::loaded::Lab;
pub use self::source::{PRIVATE_FOLDERS, Source};
pub use self::specimen::{Role, Specimen, specimens};
pub(crate) use self::validate::is_plain_name;
