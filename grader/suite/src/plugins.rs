//! Runs `opt` with the plugins that a project has built.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Command;

use memchr::memmem;
use support::{Problem, Result};

use crate::stage::{Stage, files};

const ENTRY: &[u8] = b"\0llvmGetPassPluginInfo\0";

/// Becomes `opt`, so that the job's streams and its end are those of the pass.
pub(crate) fn become_opt(stage: &Stage, arguments: &[&str]) -> Result<u8> {
    let mut opt = Command::new("opt");
    for path in files(&stage.project()) {
        let is_library = path.file_name().is_some_and(|it| it.to_string_lossy().contains(".so"));
        let is_own = is_library && !path.is_symlink();
        if is_own && fs::read(&path).is_ok_and(|it| memmem::find(&it, ENTRY).is_some()) {
            opt.arg("-load-pass-plugin").arg(path);
        }
    }
    let error = opt.args(arguments).envs(&stage.orders.for_tests).exec();
    Err(Problem::machine(format!("cannot run opt: {error}")))
}
