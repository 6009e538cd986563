//! What a lab's submissions consist of.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use support::text;

use crate::Files;

#[derive(Debug, Clone, Default)]
pub struct Layout {
    language: Language,
    /// The files, and the folders ending in `/`, that students write.
    paths: Vec<String>,
    /// The lab's headers, of which a submission's copy is never used.
    headers: Vec<String>,
    /// The project that `paths` lie in, if they lie in one.
    project: Option<Arc<Project>>,
}

/// The names of its files.
#[derive(Debug)]
struct Project {
    own: BTreeSet<String>,
    starter: BTreeSet<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Language {
    #[default]
    Cxx,
    C,
    Either,
}

impl Layout {
    /// Sources below `src/`, and the student's own headers there or below `include/`.
    pub(crate) fn in_src(compiler: &str, lab: &Files) -> Self {
        let language = if cxx::is_for_c(compiler) { Language::C } else { Language::Cxx };
        Self { language, paths: vec!["src/".into()], headers: headers(lab), project: None }
    }

    pub(crate) fn in_project<'a>(
        paths: Vec<String>,
        own: impl Iterator<Item = &'a String>,
        lab: &Files,
    ) -> Self {
        let starter = lab.below("starter").keys().cloned().collect();
        let project = Some(Arc::new(Project { own: own.cloned().collect(), starter }));
        Self { language: Language::Either, paths, headers: headers(lab), project }
    }

    pub fn paths(&self) -> &[String] {
        &self.paths
    }

    /// Whether the student's files lie among others, which say how they are built.
    pub fn is_part_of_a_project(&self) -> bool {
        self.project.is_some()
    }

    pub fn has_work_in(&self, folder: &Path) -> bool {
        self.paths.iter().any(|path| folder.join(path).exists())
    }

    /// The paths that a submission's files may come from.
    pub(crate) fn places(&self) -> Vec<&str> {
        match self.project {
            Some(_) => self.paths.iter().map(String::as_str).collect(),
            None => vec!["src/", "include/"],
        }
    }

    /// Whether a file of this name is the student's to write.
    pub fn is_students(&self, name: &str) -> bool {
        if self.headers.iter().any(|header| name.ends_with(&format!("/{header}"))) {
            return false;
        }
        match &self.project {
            Some(it) => {
                lies_in(name, &self.paths)
                    && !it.own.contains(name)
                    && (!is_build_file(name) || it.starter.contains(name))
            }
            None => self.places().into_iter().any(|folder| name.starts_with(folder)),
        }
    }

    /// Whether a submission's file of this name is built.
    pub(crate) fn builds(&self, name: &str) -> bool {
        (self.project.is_some() || name.starts_with("src/")) && self.is_source(name)
    }

    /// What people call a file that [`Self::is_source`] accepts.
    pub fn source_noun(&self) -> &'static str {
        match self.language {
            Language::Cxx => "C++ source",
            Language::C => "C source",
            Language::Either => "source",
        }
    }

    pub(crate) fn source_endings(&self) -> String {
        let kinds: BTreeSet<_> = self.starter().map(|name| kind(name)).collect();
        match self.language {
            Language::Cxx => ".cpp, .cc or .cxx".into(),
            Language::C => ".c".into(),
            Language::Either => Vec::from_iter(kinds).join(" or "),
        }
    }

    /// Whether a file of this name is compiled. A project may do so with any kind that its starter has.
    pub fn is_source(&self, name: &str) -> bool {
        (self.language != Language::C && cxx::sources::is_source(name))
            || (self.language != Language::Cxx && cxx::sources::is_c_source(name))
            || self.starter().any(|own| kind(own) == kind(name))
    }

    /// Whether it is compiled, or meant to be read by what is.
    pub fn is_code(&self, name: &str) -> bool {
        self.is_source(name) || cxx::sources::is_header(name)
    }

    /// What is left of `code` without its comments and spacing.
    pub fn essence(&self, code: &str) -> String {
        cxx::sources::essence(code)
    }

    /// The paths by which `files`, or the project around them, refer to other files.
    pub fn references(&self, files: &Files) -> BTreeSet<String> {
        cxx::sources::included(files).into_iter().chain(self.starter().cloned()).collect()
    }

    fn starter(&self) -> impl Iterator<Item = &String> {
        self.project.iter().flat_map(|project| &project.starter)
    }
}

/// Whether `name` is one of `paths`, or below one that ends in `/`.
pub(crate) fn lies_in(name: &str, paths: &[String]) -> bool {
    paths.iter().any(|path| path == name || (path.ends_with('/') && name.starts_with(path)))
}

/// Whether a file of this name says how a project is built or tested.
pub(crate) fn is_build_file(name: &str) -> bool {
    let file = text::file_name(name);
    ["CMakeLists.txt", "GNUmakefile", "Makefile", "makefile", "build.sh"].contains(&file)
        || [".cmake", ".mk"].contains(&kind(file.trim_end_matches(".in")))
        || suite::is_lit_configuration(file)
}

/// The extension with its dot, or else the file's whole name.
fn kind(name: &str) -> &str {
    let file = text::file_name(name);
    &file[file.rfind('.').unwrap_or(0)..]
}

fn headers(lab: &Files) -> Vec<String> {
    lab.below("include").keys().cloned().collect()
}
