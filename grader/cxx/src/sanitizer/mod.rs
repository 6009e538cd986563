//! AddressSanitizer and UBSan: building for them, running under them, and reading what they say.

mod findings;
mod locate;
mod runtime;
mod stacks;

pub use self::findings::Finding;
pub use self::locate::Places;
pub(crate) use self::runtime::{CHECKS, CHECKS_LINK_FLAG};
pub use self::runtime::{Detail, FLAG, REPORTED, SWITCHED_OFF, Sanitizers, ends_a_report};
