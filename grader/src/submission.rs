//! The part of a student's folder that is built.

use std::path::Path;

use cxx::sources::is_output;
use support::{Problem, Result, text};
use walkdir::DirEntry;

use crate::{Files, Lab, Layout};

const MAX_SOURCES: usize = 50;
const MAX_FILES: usize = 500;

/// The files that a lab's [`Layout`] asks for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Submission {
    files: Files,
    layout: Layout,
}

impl Submission {
    /// Reads the submission in `folder`, which holds the paths that students write.
    pub fn read(folder: &Path, lab: &Lab) -> Result<Self> {
        let (mut paths, is_project) = (lab.student_paths(), lab.layout() == Layout::Project);
        if !lab.has_work_in(folder) {
            let wanted = if is_project { text::list(&paths) } else { "src/ folder".into() };
            let what =
                if folder.is_dir() { format!("has no {wanted}") } else { "is not a folder".into() };
            return Err(Problem::input(format!("{} {what}", folder.display())).help(format!(
                "name the folder that holds {}, or make one with `course start {}`",
                paths[0], lab.manifest.id
            )));
        }
        paths.extend((!is_project).then_some("include/"));
        let mut files = Files::default();
        for path in paths.into_iter().filter(|path| folder.join(path).exists()) {
            let (inside, name) = path.rsplit_once('/').unwrap_or(("", path));
            let is_wanted = |it: &DirEntry| {
                if name.is_empty() { !is_build_output(it) } else { it.file_name() == name }
            };
            let found = Files::read_where(&folder.join(inside), is_wanted)?;
            files.extend(if inside.is_empty() { found } else { found.inside(inside) });
        }
        Self::new(files, lab)
    }

    /// Picks the submission out of `files`, which are named from the folder that holds `src/`.
    pub fn new(mut files: Files, lab: &Lab) -> Result<Self> {
        let (ours, layout) = (lab.headers(), lab.layout());
        let cmake_folders: Vec<String> = files
            .keys()
            .filter_map(|name| name.strip_suffix("CMakeCache.txt").map(str::to_owned))
            .filter(|folder| folder.matches('/').count() > 1)
            .collect();
        files.retain(|name, _| {
            let own = match layout {
                Layout::Project => lab.is_students(name),
                _ => name.starts_with("src/") || name.starts_with("include/"),
            };
            let copy_of_ours = ours.keys().any(|header| name.ends_with(&format!("/{header}")));
            let generated = cmake_folders.iter().any(|folder| name.starts_with(folder));
            own && !copy_of_ours && !generated && !name.split('/').any(is_litter)
        });
        let mut files = files.decoded();
        files.retain(|name, content| layout.is_source(name) || !content.contains(&0));

        let submission = Self { files, layout };
        let sources = submission.sources().count();
        if sources == 0 {
            let endings = if layout == Layout::C { ".c" } else { ".cpp, .cc or .cxx" };
            let (paths, noun) = (text::list(lab.student_paths()), layout.source_noun());
            return Err(Problem::input(format!("{paths} holds no {noun}"))
                .help(format!("a source file's name ends in {endings}")));
        }
        if sources > MAX_SOURCES || submission.files.len() > MAX_FILES {
            let limits = format!("{MAX_SOURCES} sources or {MAX_FILES} files");
            return Err(Problem::input(format!("the submission has more than {limits}"))
                .help("keep only your own code in src/"));
        }
        Ok(submission)
    }

    pub fn files(&self) -> &Files {
        &self.files
    }

    /// The names of the files that are compiled. Of a project, CMake may do anything with any.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        let names = self.files.keys().map(String::as_str);
        names.filter(|name| {
            self.layout == Layout::Project
                || (name.starts_with("src/") && self.layout.is_source(name))
        })
    }

    pub fn digest(&self) -> String {
        self.files.digest()
    }
}

fn is_litter(part: &str) -> bool {
    part.starts_with('.') || part.ends_with('~') || ["__MACOSX", "CMakeFiles"].contains(&part)
}

/// Build output can be far over the size limit, so it is not even read.
fn is_build_output(entry: &DirEntry) -> bool {
    is_output(&entry.file_name().to_string_lossy()) || entry.path().join("CMakeCache.txt").exists()
}
