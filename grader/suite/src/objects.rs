//! Compiles the student's sources ahead of `make`, with CMake's own commands.
//!
//! That way they are cached one by one, and may use a precompiled header. Whatever is left out or
//! fails here is `make`'s to build.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use contain::MachineFault;
use cxx::sources::{is_code, is_header, is_source};
use cxx::{Builder, Observer, Tree};
use memchr::memmem;
use serde::Deserialize;
use support::{Context, parallel};

use crate::stage::placeholder;

/// Where a compile has the stage's folders.
const TOP: &str = "src";

#[derive(Debug, Default)]
pub(crate) struct Objects {
    /// By their paths from the build folder.
    pub files: Vec<(String, PathBuf)>,
    pub warnings: Vec<String>,
}

#[derive(Deserialize)]
struct Entry {
    directory: String,
    command: String,
    file: String,
}

/// `base` is the archive of the built starter, of which the files `gone` are not in `submission`.
pub(crate) fn compile(
    builder: &Builder,
    base: &Path,
    submission: &Tree,
    gone: &[&String],
    observer: &Observer<'_>,
) -> Result<Objects, MachineFault> {
    // Any other file may be what a header is generated from.
    if !submission.keys().all(|name| is_code(name)) {
        return Ok(Objects::default());
    }
    let (mut tree, entries) = read(base, submission).or_machine("read the cache")?;
    let place = |name: &str| format!("{TOP}/project/{name}");
    for name in gone {
        tree.remove(&place(name));
    }
    tree.extend(submission.iter().map(|(name, content)| (place(name), content.clone())));

    let own = |entry: &Entry| {
        let name = entry.file.strip_prefix(&format!("{}/project/", placeholder()))?;
        let source = cxx::sources::join("", name);
        let (object, flags) =
            entry.split(&tree).filter(|_| is_source(name) && submission.contains_key(&source))?;
        Some((place(&source), object, flags))
    };
    let wanted: Vec<_> = entries.iter().filter_map(own).collect();
    let made = parallel::map(wanted.len(), &wanted, |(source, _, flags)| {
        builder.object_with(flags.clone(), source, &tree, observer)
    });
    let mut objects = Objects::default();
    for ((_, name, _), made) in wanted.into_iter().zip(made) {
        let Ok((path, warnings)) = made? else { continue };
        objects.files.push((name, path));
        objects.warnings.extend(warnings.iter().map(|it| it.replace(&place(""), "")));
    }
    Ok(objects)
}

/// The code of the project and its build, and the compile commands.
fn read(archive: &Path, submission: &Tree) -> io::Result<(Tree, Vec<Entry>)> {
    let (mut tree, mut entries) = (Tree::new(), Vec::new());
    for member in tar::Archive::new(std::fs::File::open(archive)?).entries_with_seek()? {
        let mut member = member?;
        let name = member.path()?.to_string_lossy().into_owned();
        if name == "project/build/CMakeFiles/Makefile.cmake" {
            // It lists what CMake itself reads, and so makes a header of.
            let inputs = io::read_to_string(member)?;
            if submission.keys().any(|own| inputs.contains(&format!("/project/{own}\""))) {
                return Ok(Default::default());
            }
        } else if name == "project/build/compile_commands.json" {
            entries = serde_json::from_reader(io::BufReader::new(member))?;
        } else if is_code(&name) && !name.contains("/CMakeFiles/") && !name.contains("/llvm/") {
            member.read_to_end(tree.entry(format!("{TOP}/{name}")).or_default())?;
        } else if is_header(&name) {
            // It may stand for one of LLVM's own, which a precompiled header would pass over.
            return Ok(Default::default());
        }
    }
    Ok((tree, entries))
}

impl Entry {
    /// The object's path and the flags, unless the command reads what `tree` cannot hold.
    fn split(&self, tree: &Tree) -> Option<(String, Vec<String>)> {
        let (root, mut words) = (placeholder(), shlex::split(&self.command)?.into_iter().skip(1));
        let (mut object, mut flags) = (None, Vec::new());
        while let Some(word) = words.next() {
            // CMake defines one for each library, which would cost each a precompiled header.
            let unused = word.strip_prefix("-D").filter(|name| {
                name.ends_with("_EXPORTS")
                    && tree.values().all(|it| memmem::find(it, name.as_bytes()).is_none())
            });
            match &*word {
                "-o" => object = words.next(),
                "-c" => drop(words.next()),
                _ if word.starts_with("-include") || word.starts_with('@') => return None,
                _ if unused.is_some() || word.contains("diagnostics-color") => {}
                _ if word.starts_with("-D") => flags.push(word),
                _ => flags.push(word.replace(&root, TOP)),
            }
        }
        let folder =
            self.directory.strip_prefix(&format!("{root}/project/build"))?.trim_start_matches('/');
        Some((cxx::sources::join(folder, &object?), flags))
    }
}
