//! What a build leaves for the student: their programs, and one that replays any case.

use std::ffi::OsString;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use cxx::sanitizer::Detail;
use support::{Context, Result};

use crate::artifact::{LIBRARY, Launch};
use crate::{Artifact, Files, Grader};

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

    /// Puts `artifact` and the programs that run it in `folder`, and returns the path of `replay`.
    /// A debugger looks for the sources in `working_copy`, or else finds a copy of them here.
    pub fn leave_programs(
        &self,
        artifact: &Artifact,
        working_copy: Option<&Path>,
        folder: &Path,
    ) -> Result<PathBuf> {
        let action = || format!("write to {}", folder.display());
        if !folder.exists() {
            Files::from_iter([(".gitignore", "*\n")]).write(folder)?;
        }
        if working_copy.is_none() {
            artifact.sources.write(folder)?;
        }
        let name = match &artifact.launch {
            Launch::Program { names, .. } => names.first().map_or("program", String::as_str),
            Launch::Project(_) => suite::ARCHIVE,
            _ => LIBRARY,
        };
        let is_library = name == LIBRARY;
        let whole_path = folder.canonicalize().or_input(action())?.join(name);
        let mut library = fs::read(artifact.path()).or_machine("read the cache")?;
        let sources = working_copy.unwrap_or(folder).canonicalize().or_input(action())?;
        cxx::point_at_sources(&mut library, &sources);
        install(&library, &whole_path).or_input(action())?;

        let compiler = self.builder.compiler();
        let symbolizer = compiler.symbolizer().ok();
        let environment = compiler
            .active_sanitizers()
            .filter(|_| is_library)
            .map(|it| it.environment(Detail::Quick, symbolizer.as_deref()));
        let environment = environment.into_iter().flatten().flat_map(<[_; 2]>::from);
        let environment = array("Environment", &environment.map(Into::into).collect::<Vec<_>>());
        let stub = |name: &str, words: Vec<OsString>| {
            let command =
                array("Command", &[vec![self.settings.exe.clone().into()], words].concat());
            let files = [
                ("Stub.cpp", include_str!("Stub.cpp").into()),
                ("Command.h", command + &environment),
            ];
            let files = files.map(|(name, text)| (name.to_owned(), text.into_bytes()));
            let built = self.builder.executable("Stub.cpp", files.into())?;
            fs::read(built).and_then(|stub| install(&stub, &folder.join(name))).or_input(action())
        };
        for program in self.lab.manifest.build.programs.iter().filter(|_| is_library) {
            let host = self.caller.host(self.lab).into_iter().map(OsString::from);
            stub(program, host.chain([whole_path.clone().into(), program.into()]).collect())?;
        }
        stub(REPLAY, [self.caller.replay(self.lab)?, vec![whole_path.into()]].concat())?;
        Ok(folder.join(REPLAY))
    }
}

/// Every byte is an escape, so that no path can end its string.
fn array(name: &str, words: &[OsString]) -> String {
    let escaped =
        |word: &OsString| word.as_bytes().iter().map(|b| format!("\\{b:03o}")).collect::<String>();
    let words: String = words.iter().map(|word| format!("\"{}\",", escaped(word))).collect();
    format!("static const char *const {name}[] = {{{words}nullptr}};\n")
}

/// Replaces `to` whole, since the old one may be running.
fn install(content: &[u8], to: &Path) -> io::Result<()> {
    if fs::read(to).is_ok_and(|old| old == content) {
        return Ok(());
    }
    support::file::replace(to, |file| {
        file.write_all(content)?;
        file.set_permissions(fs::Permissions::from_mode(0o755))
    })
}
