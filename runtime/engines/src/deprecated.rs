//! Released names, which forward to what has replaced them.

use std::os::fd::RawFd;
use std::process::Stdio;

use support::{Result, parallel};

use crate::isolated::{Execution, Job, Worker};
use crate::{Engine, Ir, Trusted};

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
pub type Outcome = Execution;

#[deprecated = "renamed to `Comparison`"]
pub type Report<'r> = crate::report::Comparison<'r>;

impl Worker {
    #[deprecated = "call `run` on threads of your own"]
    pub fn run_together(&self, engines: &[Engine], job: &Job) -> Result<Vec<Execution>> {
        let run = |&engine: &Engine| self.run(engine, job, Stdio::null());
        parallel::map(engines.len(), engines, run).into_iter().collect()
    }
}
