//! What an instructor hands on: the student edition and the Gradescope bundle.
//!
//! Both are made of what is listed here, never of what is left once the secrets are taken out.

#![forbid(unsafe_code)]

mod checkout;
pub mod edition;
pub mod gradescope;

pub use checkout::Checkout;
