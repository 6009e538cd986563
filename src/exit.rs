//! Every exit code of `course`.

use support::Blame;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    /// Right, or done.
    Success,
    /// A wrong answer, a failed test or a changed snapshot.
    Wrong,
    /// Input that cannot be used.
    BadInput,
    /// Our own failure, or the machine's.
    Broken,
    /// The status of a program that ran in our place.
    Program(u8),
}

impl Exit {
    pub(crate) fn success_if(right: bool) -> Self {
        if right { Self::Success } else { Self::Wrong }
    }

    pub(crate) fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Wrong => 1,
            Self::BadInput => 2,
            Self::Broken => 3,
            Self::Program(status) => status,
        }
    }
}

impl From<Blame> for Exit {
    fn from(blame: Blame) -> Self {
        match blame {
            Blame::Input => Self::BadInput,
            Blame::Machine => Self::Broken,
        }
    }
}
