//! What a job that builds a tree has in place of the machine's: `/tmp`, and any stand-ins.
//!
//! `own.c` sends the C library's calls there. Whatever goes around it meets the same protections as
//! any other job.

use std::io;
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};

use crate::Input;

const LIBRARY: &str = ".own/own.so";
const TMP: &str = ".own/tmp";

pub(crate) fn inputs() -> [Input; 2] {
    [Input::bytes(LIBRARY, include_bytes!(concat!(env!("OUT_DIR"), "/own.so"))), Input::folder(TMP)]
}

/// Keeps a way from the job's own `/tmp` to what it needs in the real one.
pub(crate) fn link(folder: &Path, readable: &[PathBuf]) -> io::Result<()> {
    for path in readable.iter().map(PathBuf::as_path).chain([folder]) {
        let first = path.strip_prefix("/tmp").ok().and_then(|it| it.components().next());
        if let Some(Component::Normal(name)) = first
            && !folder.join(TMP).join(name).is_symlink()
        {
            symlink(Path::new("/tmp").join(name), folder.join(TMP).join(name))?;
        }
    }
    Ok(())
}

/// The value of `LD_PRELOAD`, which has no way to quote a separator.
pub(crate) fn preload(folder: &Path) -> Option<PathBuf> {
    Some(folder.join(LIBRARY)).filter(|path| !path.to_string_lossy().contains([' ', ':']))
}
