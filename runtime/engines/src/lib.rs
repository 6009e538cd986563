//! LLVM's four execution engines, traced.
//!
//! | Entry point | Runs | Where |
//! |---|---|---|
//! | [`run`] | [`Trusted`] modules, on any [`Engine`] | This process |
//! | [`Session`] | [`Trusted`] modules, with ORC's dylibs and trackers | This process |
//! | [`isolated::Worker`] | Any file, on any [`Engine`] | A child process |

mod call;
mod command_line;
mod error;
mod event;
mod host;
mod ir;
pub mod isolated;
mod legacy;
mod options;
mod orc;
pub mod place;
mod reference;
pub mod report;
mod run;
mod shim;
mod signature;

pub use inkwell;

pub use call::Call;
pub use error::Error;
pub use event::{Event, Trace, Unit};
pub use host::fill_in_target;
pub use ir::{Ir, Trusted};
pub use options::{Engine, Options, Partition, View};
pub use orc::{Dylib, Function, Mode, Session, Tracker};
pub use reference::Reference;
pub use run::{Times, run};
