//! What an instructor hands on: the student edition and the Gradescope bundle.
//!
//! Both are made of what is listed here, never of what is left once the secrets are taken out.

#![forbid(unsafe_code)]

mod checkout;
pub mod edition;
pub mod gradescope;

pub use checkout::Checkout;

/// A tree in memory has no modes, so a script is known by its first line.
fn mode_of(content: &[u8]) -> u32 {
    if content.starts_with(b"#!") { 0o755 } else { 0o644 }
}
