//! AddressSanitizer and UBSan: running under them, and reading what they say.

mod findings;
mod locate;
mod stacks;

pub use self::findings::Finding;
pub use self::locate::Places;
pub use crate::instrument::{
    Detail, FLAG, LEAK_NOTES, REPORTED, SWITCHED_OFF, Sanitizers, ends_a_report,
};
