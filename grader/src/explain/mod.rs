//! Tells a student why cases failed. Nothing here moves a score.

mod closer;
mod clues;
pub(crate) mod diagnose;
mod lookout;
mod reduce;
mod shrink;

pub(crate) use self::closer::Explainer;
pub(crate) use self::lookout::Lookout;
