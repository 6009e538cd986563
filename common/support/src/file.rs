//! Files that appear whole or not at all, so that a reader or a killed run never meets half of one.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::{Context, Result};

/// [`replace`]s a file that the user asked for.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    replace(path, |file| file.write_all(content.as_ref()))
        .or_input(format_args!("write {}", path.display()))
}

/// Puts what `fill` writes at `path`, and makes the folders above it. A link there is replaced,
/// not followed.
pub fn replace(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let mut draft = draft_of(path)?;
    fill(draft.as_file_mut())?;
    Ok(draft.into_temp_path().persist(path)?)
}

/// Puts `content` at `path` unless something is there, or gets there first.
pub fn create(path: &Path, content: &[u8]) -> io::Result<()> {
    if path.symlink_metadata().is_ok() {
        return Ok(());
    }
    let mut draft = draft_of(path)?;
    draft.write_all(content)?;
    match draft.persist_noclobber(path) {
        Err(lost) if lost.error.kind() != io::ErrorKind::AlreadyExists => Err(lost.error),
        _ => Ok(()),
    }
}

/// Sees to it that there is no file at `path`.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.or_input(format_args!("remove {}", path.display())),
    }
}

fn draft_of(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let as_any_new_file = Permissions::from_mode(0o666);
    tempfile::Builder::new().permissions(as_any_new_file).tempfile_in(folder)
}

/// Scripts are the only files of ours that must be executable.
pub fn mode_of(content: &[u8]) -> u32 {
    if content.starts_with(b"#!") { 0o755 } else { 0o644 }
}

/// A zip whose bytes depend on nothing but `files`.
pub fn zip(files: impl IntoIterator<Item = (impl ToString, impl AsRef<[u8]>)>) -> Result<Vec<u8>> {
    let write = || {
        let mut zip = ZipWriter::new(io::Cursor::new(Vec::new()));
        for (name, content) in files {
            let content = content.as_ref();
            zip.start_file(name, SimpleFileOptions::default().unix_permissions(mode_of(content)))?;
            zip.write_all(content)?;
        }
        zip.finish().map(io::Cursor::into_inner)
    };
    write().or_machine("make a zip")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/grades.csv");
        write(&path, "old").unwrap();
        replace(&path, |file| file.write_all(b"ne").and(Err(io::Error::other("full"))))
            .unwrap_err();
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), 1);
    }
}
