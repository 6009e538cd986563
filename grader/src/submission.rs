//! The part of a student's folder that is built.

use std::path::Path;

use cxx::sources::is_output;
use support::{Problem, Result, text};
use walkdir::DirEntry;

use crate::{Files, Layout};

const MAX_SOURCES: usize = 50;
const MAX_FILES: usize = 500;

/// The files that a lab's [`Layout`] asks for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Submission {
    files: Files,
    sources: Vec<String>,
}

impl Submission {
    /// Reads the submission in `folder`, which holds the paths that students write.
    pub fn read(folder: &Path, layout: &Layout) -> Result<Self> {
        if !layout.has_work_in(folder) {
            let wanted = text::list(layout.paths());
            let what =
                if folder.is_dir() { format!("has no {wanted}") } else { "is not a folder".into() };
            return Err(Problem::input(format!("{} {what}", folder.display())).help(format!(
                "name the folder that holds {wanted}, or make one with `course start`"
            )));
        }
        let mut files = Files::default();
        for path in layout.places().into_iter().filter(|path| folder.join(path).exists()) {
            let (inside, name) = path.rsplit_once('/').unwrap_or(("", path));
            let is_wanted = |it: &DirEntry| {
                if name.is_empty() { !is_build_output(it) } else { it.file_name() == name }
            };
            let found = Files::read_where(&folder.join(inside), is_wanted)?;
            files.extend(if inside.is_empty() { found } else { found.inside(inside) });
        }
        Self::new(files, layout)
    }

    /// Picks the submission out of `files`, which are named from the folder that holds `src/`.
    pub fn new(mut files: Files, layout: &Layout) -> Result<Self> {
        let caches = files.keys().filter_map(|name| name.strip_suffix("CMakeCache.txt"));
        let nested = caches.filter(|folder| folder.matches('/').count() > 1);
        let cmake_folders: Vec<_> = nested.map(str::to_owned).collect();
        files.retain(|name, _| {
            let is_generated = cmake_folders.iter().any(|folder| name.starts_with(folder));
            layout.is_students(name) && !is_generated && !name.split('/').any(is_litter)
        });
        // A project may have a kind of source that is no text.
        let is_binary = |name: &String, content: &mut Vec<u8>| {
            layout.is_source(name)
                && !cxx::sources::is_code(name)
                && text::decode_if_text(content).is_none()
        };
        let binaries: Files = files.extract_if(.., is_binary).collect();
        let mut files = files.decoded().and(binaries);
        files.retain(|name, content| layout.is_source(name) || !content.contains(&0));

        let sources: Vec<_> = files.keys().filter(|name| layout.builds(name)).cloned().collect();
        if sources.is_empty() {
            let (paths, noun) = (text::list(layout.paths()), layout.source_noun());
            return Err(Problem::input(format!("{paths} holds no {noun}"))
                .help(format!("a source file's name ends in {}", layout.source_endings())));
        }
        let is_compiled =
            |name: &&String| cxx::sources::is_code(name) && !cxx::sources::is_header(name);
        if sources.iter().filter(is_compiled).count() > MAX_SOURCES || files.len() > MAX_FILES {
            let limits = format!("{MAX_SOURCES} sources or {MAX_FILES} files");
            return Err(Problem::input(format!("the submission has more than {limits}"))
                .help("keep only your own code in src/"));
        }
        Ok(Self { files, sources })
    }

    pub fn files(&self) -> &Files {
        &self.files
    }

    /// The names of the files that are built.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.sources.iter().map(String::as_str)
    }
}

fn is_litter(part: &str) -> bool {
    part.starts_with('.') || part.ends_with('~') || ["__MACOSX", "CMakeFiles"].contains(&part)
}

/// Build output can be far over the size limit, so it is not even read.
pub(crate) fn is_build_output(entry: &DirEntry) -> bool {
    is_output(&entry.file_name().to_string_lossy()) || entry.path().join("CMakeCache.txt").exists()
}
