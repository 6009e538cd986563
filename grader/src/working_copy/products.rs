//! What a build leaves for the student: their programs, and one that replays any case.

use std::ffi::OsString;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use support::{Context, Result};

use crate::artifact::LIBRARY;
use crate::{Files, Grader};

const REPLAY: &str = "replay";

/// Where the products of the working copy in `folder` go.
pub fn products_folder(folder: &Path) -> PathBuf {
    let build = folder.join("build");
    // CMake's own outputs may have the same names.
    if build.join("CMakeCache.txt").exists() { build.join("course") } else { build }
}

impl Grader<'_> {
    /// Where the products go of a submission that has no folder of the user's.
    pub fn scratch_folder(&self, name: &str) -> PathBuf {
        self.cache.folder().join(self.lab.folder_name()).join(name)
    }

    /// Puts `library` and the programs that run it in `folder`. Returns the path of `replay`.
    pub fn leave_products(&self, library: &Path, folder: &Path) -> Result<PathBuf> {
        let action = || format!("write to {}", folder.display());
        if !folder.exists() {
            Files::from_iter([(".gitignore", "*\n")]).write(folder)?;
        }
        let whole_path = folder.canonicalize().or_input(action())?.join(LIBRARY);
        install(library, &whole_path).or_input(action())?;

        let stub = |name: &str, words: Vec<OsString>| {
            let command = [vec![self.settings.exe.clone().into()], words].concat();
            let files =
                [("Stub.cpp", include_str!("Stub.cpp").into()), ("Command.h", header(&command))];
            let files = files.map(|(name, text)| (name.to_owned(), text.into_bytes()));
            let built = self.builder.executable("Stub.cpp", files.into())?;
            install(&built, &folder.join(name)).or_input(action())
        };
        for program in &self.lab.manifest.build.programs {
            let host = self.caller.host(self.lab).into_iter().map(OsString::from);
            stub(program, host.chain([whole_path.clone().into(), program.into()]).collect())?;
        }
        stub(REPLAY, [self.caller.replay(self.lab)?, vec![whole_path.into()]].concat())?;
        Ok(folder.join(REPLAY))
    }
}

/// Every byte is an escape, so that no path can end its string.
fn header(command: &[OsString]) -> String {
    let escaped =
        |word: &OsString| word.as_bytes().iter().map(|b| format!("\\{b:03o}")).collect::<String>();
    let words: String = command.iter().map(|word| format!("\"{}\",", escaped(word))).collect();
    format!("static const char *const Command[] = {{{words}}};\n")
}

/// Replaces `to` whole, since the old one may be running.
fn install(from: &Path, to: &Path) -> io::Result<()> {
    let content = fs::read(from)?;
    if fs::read(to).is_ok_and(|old| old == content) {
        return Ok(());
    }
    support::file::replace(to, |file| {
        file.write_all(&content)?;
        file.set_permissions(fs::Permissions::from_mode(0o755))
    })
}
