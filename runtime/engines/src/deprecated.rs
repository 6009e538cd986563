//! Released names, which forward to what has replaced them.

use std::os::fd::RawFd;

use crate::{Ir, Trusted};

impl Ir {
    #[deprecated = "this can be misused unsoundly; use `assume_trusted`"]
    pub fn trust(self) -> Trusted {
        Trusted(self)
    }
}

#[deprecated = "use `serve_on`"]
pub fn serve(channel: RawFd) -> ! {
    crate::isolated::serve_on(contain::inherited(channel).expect("the parent passed it"))
}

#[deprecated = "renamed to `Execution`"]
pub type Outcome = crate::isolated::Execution;

#[deprecated = "renamed to `Comparison`"]
pub type Report<'r> = crate::report::Comparison<'r>;
