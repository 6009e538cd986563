//! Files that appear whole or not at all, so that a reader or a killed run never meets half of one.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::{Context, Result};

/// [`replace`]s a file that the user asked for.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    replace(path, |file| file.write_all(content.as_ref()))
        .or_input(format_args!("write {}", path.display()))
}

/// Puts what `fill` writes at `path`, and makes the folders above it. A link there is replaced,
/// not followed.
pub fn replace(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let as_any_new_file = Permissions::from_mode(0o666);
    let mut draft = tempfile::Builder::new().permissions(as_any_new_file).tempfile_in(folder)?;
    fill(draft.as_file_mut())?;
    Ok(draft.into_temp_path().persist(path)?)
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
