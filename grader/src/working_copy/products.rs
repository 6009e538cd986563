//! What a build leaves for the student: their programs, and one that replays any case.

use std::ffi::OsString;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use cxx::sanitizer::Detail;
use support::{Context, Result};

use crate::hosting::{RESTART, host_arguments};
use crate::render::Replayer;
use crate::{Artifact, Files, Grader, Lab};

const REPLAY: &str = "replay";

/// Where the products of the working copy in `folder` go.
pub fn products_folder(folder: &Path) -> PathBuf {
    let build = folder.join("build");
    // CMake's own outputs may have the same names.
    if build.join("CMakeCache.txt").exists() { build.join("course") } else { build }
}

/// Where the products go of a submission that has no folder of the user's.
pub fn scratch_folder(grader: &Grader<'_>, name: &str) -> PathBuf {
    grader.workshop.builder.cache().folder().join(grader.lab.folder_name()).join(name)
}

/// Puts `artifact` and the programs that run it in `folder`. A debugger looks for the sources in
/// `working_copy`, or else finds a copy of them here.
pub fn leave_programs(
    grader: &Grader<'_>,
    artifact: &Artifact,
    working_copy: Option<&Path>,
    folder: &Path,
) -> Result<Replayer> {
    let (lab, action) = (grader.lab, &format!("write to {}", folder.display()));
    if !folder.exists() {
        Files::from_iter([(".gitignore", "*\n")]).write(folder)?;
    }
    if working_copy.is_none() {
        artifact.sources.write(folder)?;
    }
    let product = lab.format.product();
    let whole_path = folder.canonicalize().or_input(action)?.join(product.name);
    let mut content = fs::read(&artifact.path).or_machine("read the cache")?;
    let sources = working_copy.unwrap_or(folder).canonicalize().or_input(action)?;
    cxx::point_at_sources(&mut content, &sources);
    install(&content, &whole_path).or_input(action)?;

    let restart = artifact.launch.env.iter().filter(|(name, _)| name == RESTART);
    let exe = grader.settings().exe.display();
    let restart: Vec<_> = restart.map(|(name, _)| (name.clone(), exe.to_string())).collect();
    if product.is_hosted {
        let mut environment =
            grader.workshop.builder.compiler().environment_in_the_open(Detail::Quick);
        environment.extend_from_slice(&restart);
        for program in &lab.manifest.build.programs {
            let host = host_arguments(lab.manifest.code.as_deref()).into_iter().map(Into::into);
            let words = host.chain([whole_path.clone().into(), program.into()]).collect();
            install(&stub(grader, words, &environment)?, &folder.join(program)).or_input(action)?;
        }
    }
    let words = [replay_arguments(lab)?, vec![whole_path.into()]].concat();
    let replay: PathBuf = folder.join(REPLAY).components().collect();
    install(&stub(grader, words, &restart)?, &replay).or_input(action)?;
    let command = vec![replay.display().to_string()];
    Ok(Replayer { command, is_debuggable: product.is_debuggable })
}

fn replay_arguments(lab: &Lab) -> Result<Vec<OsString>> {
    let course = lab.course().map(Path::canonicalize).transpose().or_input("find the course")?;
    let course = course.into_iter().flat_map(|course| ["--course".into(), course.into()]);
    Ok(course.chain(["lab", "replay", &lab.manifest.id].map(OsString::from)).collect())
}

/// An executable that runs `course` with `words` before its own arguments.
fn stub(
    grader: &Grader<'_>,
    mut words: Vec<OsString>,
    env: &[(String, String)],
) -> Result<Vec<u8>> {
    words.insert(0, grader.settings().exe.clone().into());
    let env: Vec<_> = env.iter().flat_map(|(name, value)| [name.into(), value.into()]).collect();
    let header = array("Command", &words) + &array("Environment", &env);
    let files = Files::from_iter([("Stub.cpp", include_str!("Stub.cpp")), ("Command.h", &header)]);
    let built = grader.workshop.builder.executable("Stub.cpp", &files)?;
    fs::read(built).or_machine("read the cache")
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
