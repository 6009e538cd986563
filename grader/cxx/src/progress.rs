//! What a build tells of on the way.

use support::Problem;

#[derive(Debug)]
pub enum Progress {
    Compiling,
    Precompiling,
    /// A file did not compile through a precompiled header. A plain compile will decide.
    FirstErrors(String),
    /// Something of ours failed, at the cost only of time.
    Setback(Problem),
}

pub type Observer<'a> = dyn Fn(Progress) + Sync + 'a;
