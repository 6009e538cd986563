//! What the caller and the warden say to each other: lines of JSON on a socket.
//!
//! The warden opens with its `Protections`. It answers each [`Order`] with a [`Reply`], which
//! the captured streams follow as raw bytes.

use std::io::{self, BufRead, ErrorKind, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{End, Isolation, Limits, Program};

/// The first argument that makes `course` a warden. The second is its folder.
pub(crate) const WARDEN_ARGUMENT: &str = "--be-warden";

/// The descriptor at which a job finds the first of its lent files.
pub(crate) const FIRST_LENT_FD: usize = 4;

/// A job whose folder is ready.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Order {
    pub program: Program,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub folder: PathBuf,
    pub stdin: PathBuf,
    pub lent: Vec<PathBuf>,
    pub readable: Vec<PathBuf>,
    pub limits: Limits,
    pub isolation: Isolation,
    pub builds_a_tree: bool,
}

/// The error says why the job could not be started.
pub(crate) type Reply = Result<Summary, String>;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub end: End,
    pub wall: Duration,
    /// Of stdout, stderr and the report.
    pub lengths: [usize; 3],
}

pub(crate) fn send(mut socket: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    socket.write_all(&line)
}

pub(crate) fn receive<T: DeserializeOwned>(socket: &mut impl BufRead) -> io::Result<T> {
    let mut line = String::new();
    if socket.read_line(&mut line)? == 0 {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    Ok(serde_json::from_str(&line)?)
}
