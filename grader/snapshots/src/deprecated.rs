//! What an earlier release exported.

use crate::{Cause, Change, Group, render};

#[deprecated(note = "use `render::page`, which groups changes by their cause")]
pub fn html(changes: &[Change]) -> String {
    let cause = || Cause::unknown("all".into(), "All changes".into());
    render::page(&Group::gather(changes.to_vec(), |_| ([cause()].into(), None)))
}
