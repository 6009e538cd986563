//! LLVM's four execution engines, traced.
//!
//! | Entry point | Runs | Where |
//! |---|---|---|
//! | [`run`] | [`Trusted`] modules, on any [`Engine`] | This process |
//! | [`Session`] | [`Trusted`] modules, with ORC's dylibs and trackers | This process |
//! | [`isolated::Worker`] | Any file, on any [`Engine`] | A child process |

mod call;
mod deprecated;
mod error;
mod event;
mod host;
pub mod insight;
mod ir;
pub mod isolated;
mod legacy;
mod orc;
pub mod report;
mod run;
mod shim;
mod signature;

pub use inkwell;

pub use call::Call;
pub use error::Error;
pub use event::{Event, Trace, Unit};
pub use host::{CodeGen, fill_in_target, host_machine};
pub use ir::{Ir, Trusted};
pub use orc::{Config, Dylib, Function, Mode, Partition, Session, Tracker};
pub use run::{Engine, Options, Times, run};
