//! Reads a tag or a branch of a git clone.
//!
//! Only plumbing is used, which runs no hook or filter and writes nothing.

use std::io::{BufRead, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use support::{Context, Result};

use super::flag::{Fault, Refusal};
use super::gather::{Gathered, admit};
use crate::tree::{Entry, tidy};

const LINK: &str = "120000";

pub fn is_clone(entry: &Entry) -> bool {
    git_folder(entry).is_some()
}

pub fn git_folder(entry: &Entry) -> Option<PathBuf> {
    let clone = entry.path()?;
    let is_bare = clone.join("HEAD").is_file() && clone.join("objects").is_dir();
    Some(clone.join(".git")).filter(|it| it.exists()).or(is_bare.then(|| clone.to_owned()))
}

pub fn gather(folder: &Path, name: &str, below: &str, into: &mut Gathered) -> Result<(), Refusal> {
    let damaged = || Fault::Damaged.because(format_args!("git cannot read the files of {name}"));
    let commit = commit(folder, name)?.ok_or_else(|| {
        Fault::Empty.because(format_args!("the repository has no tag or branch {name}"))
    })?;
    into.notes.push(format!("{name} was graded, which is commit {commit:.12}"));

    let listing = git(folder, &["ls-tree", "-r", "-l", "-z", &commit], "")?.ok_or_else(damaged)?;
    let (mut wanted, mut request) = (Vec::new(), String::new());
    for line in String::from_utf8_lossy(&listing).split_terminator('\0') {
        into.count(1)?;
        let (facts, path) = line.split_once('\t').ok_or_else(damaged)?;
        let Some(path) = admit(&format!("{below}/{}", tidy(path)))? else { continue };
        match facts.split_whitespace().collect::<Vec<_>>()[..] {
            [LINK, ..] => into.add_link(&path)?,
            [_, "blob", object, size] => {
                let size: usize = size.parse().map_err(|_| damaged())?;
                if into.wants(&path, size as u64)? {
                    request += &format!("{object}\n");
                    wanted.push((path, size));
                }
            }
            _ => into.notes.push(format!("the submodule {path} was not opened")),
        }
    }

    let contents = git(folder, &["cat-file", "--batch"], &request)?.ok_or_else(damaged)?;
    let mut rest = &contents[..];
    for (path, size) in wanted {
        rest.skip_until(b'\n').map_err(|_| damaged())?;
        let (content, after) = rest.split_at_checked(size + 1).ok_or_else(damaged)?;
        into.keep(path, content[..size].to_vec())?;
        rest = after;
    }
    Ok(())
}

/// A fresh clone has a local branch only for the default one.
fn commit(folder: &Path, name: &str) -> Result<Option<String>> {
    for spelling in [format!("{name}^{{commit}}"), format!("origin/{name}^{{commit}}")] {
        if let Some(id) =
            git(folder, &["rev-parse", "--verify", "--end-of-options", &spelling], "")?
        {
            return Ok(Some(String::from_utf8_lossy(&id).trim().to_owned()));
        }
    }
    Ok(None)
}

/// What it printed, unless it refused.
fn git(folder: &Path, arguments: &[&str], input: &str) -> Result<Option<Vec<u8>>> {
    let run = || {
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind())?;
        let mut git = Command::new("git");
        // A partial clone would fetch what it lacks, with a command from its own settings.
        git.env("GIT_ALLOW_PROTOCOL", "none").env("GIT_NO_LAZY_FETCH", "1");
        git.args(["--no-replace-objects", "-c", "core.fsmonitor=false", "--git-dir"]).arg(folder);
        let output = git.args(arguments).stdin(stdin).stderr(Stdio::null()).output()?;
        match output.status.code() {
            Some(code) => Ok((code == 0).then_some(output.stdout)),
            None => Err(std::io::Error::other(output.status.to_string())),
        }
    };
    run().or_machine("run git")
}
