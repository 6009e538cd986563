//! Any Unix but Linux: limits on time, output and file size, and no confinement.

use std::io;
use std::path::{Path, PathBuf};

use rustix::process::Pid;
use support::Result;

use crate::Protections;
use crate::group::Usage;
use crate::wire::Order;

pub const OPEN_DESCRIPTORS: &str = "/dev/fd";

/// A job has the machine's own `/tmp` and programs.
pub mod own {
    use super::*;

    pub fn inputs() -> [crate::Input; 0] {
        []
    }

    pub fn link(_folder: &Path, _readable: &[PathBuf]) -> io::Result<()> {
        Ok(())
    }

    pub fn preload(_folder: &Path) -> Option<PathBuf> {
        None
    }
}

#[derive(Debug)]
pub struct Confinement;

impl Confinement {
    pub fn probe() -> io::Result<Self> {
        Ok(Self)
    }

    pub fn protections(&self) -> Protections {
        Protections::default()
    }

    pub fn enter(&self, _: &Order) -> Result<()> {
        Ok(())
    }
}

pub fn die_with_parent() -> io::Result<()> {
    Ok(())
}

pub fn folder_as_seen_by_job(folder: &Path) -> &Path {
    folder
}

pub fn lent_path(source: &Path, _fd: usize) -> PathBuf {
    source.to_owned()
}

/// Nothing is known until the job ends.
pub fn usage(_group: Pid) -> Usage {
    Usage::default()
}
