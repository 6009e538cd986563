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

/// Whether `entry` is a clone, or a folder with one directly in it.
pub(crate) fn holds_a_clone(entry: &Entry) -> bool {
    let children = entry.children().unwrap_or_default();
    children.iter().chain([entry]).any(|it| git_folder(it).is_some())
}

pub(crate) fn git_folder(entry: &Entry) -> Option<PathBuf> {
    let clone = entry.path()?;
    let is_bare = clone.join("HEAD").is_file() && clone.join("objects").is_dir();
    Some(clone.join(".git")).filter(|it| it.exists()).or(is_bare.then(|| clone.to_owned()))
}

pub(crate) fn gather(
    folder: &Path,
    name: &str,
    below: &str,
    into: &mut Gathered,
) -> Result<(), Refusal> {
    let damaged = || Fault::Damaged.because(format_args!("git cannot read the files of {name}"));
    let commit = commit(folder, name)?;
    into.has_clone = true;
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
            _ => into.add_submodule(&path),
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

/// Refuses a working tree that lacks commits which have been fetched for its branch.
pub(crate) fn check_is_current(folder: &Path) -> Result<(), Refusal> {
    // A detached head was chosen by somebody.
    let Some(branch) = line(folder, &["symbolic-ref", "--short", "HEAD"])? else { return Ok(()) };
    match fetched(folder, &branch)? {
        Some(fetched) if !is_ancestor(folder, &fetched, "HEAD")? => Err(Fault::Ambiguous
            .because("its working tree is behind its remote; pull, or grade with --ref")
            .into()),
        _ => Ok(()),
    }
}

/// A tag, or else the later of a branch and what was fetched of it.
fn commit(folder: &Path, name: &str) -> Result<String, Refusal> {
    if let Some(tagged) = resolve(folder, &format!("refs/tags/{name}"))? {
        return Ok(tagged);
    }
    let flag =
        match (resolve(folder, name)?, fetched(folder, name.trim_start_matches("refs/heads/"))?) {
            (Some(only), None) | (None, Some(only)) => return Ok(only),
            (Some(own), Some(fetched)) if is_ancestor(folder, &own, &fetched)? => {
                return Ok(fetched);
            }
            (Some(own), Some(fetched)) if is_ancestor(folder, &fetched, &own)? => return Ok(own),
            (Some(_), Some(_)) => Fault::Ambiguous.because(format_args!(
                "the clone's {name} and its remote's have gone different ways"
            )),
            (None, None) => {
                Fault::Empty.because(format_args!("the repository has no tag or branch {name}"))
            }
        };
    Err(flag.into())
}

/// The commit that a remote was last seen to have on `branch`.
fn fetched(folder: &Path, branch: &str) -> Result<Option<String>> {
    let upstream = resolve(folder, &format!("{branch}@{{upstream}}"))?;
    let origin = resolve(folder, &format!("refs/remotes/origin/{branch}"))?;
    let pattern = format!("refs/remotes/*/{branch}");
    Ok(upstream.or(origin).or(line(folder, &["for-each-ref", "--format=%(objectname)", &pattern])?))
}

fn resolve(folder: &Path, name: &str) -> Result<Option<String>> {
    line(folder, &["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")])
}

fn line(folder: &Path, arguments: &[&str]) -> Result<Option<String>> {
    let printed = git(folder, arguments, "")?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&printed).lines().next().map(str::to_owned))
}

fn is_ancestor(folder: &Path, earlier: &str, later: &str) -> Result<bool> {
    Ok(git(folder, &["merge-base", "--is-ancestor", earlier, later], "")?.is_some())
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
