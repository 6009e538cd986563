//! What a lab's submissions consist of.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use crate::Files;

#[derive(Debug, Clone, Default)]
pub struct Layout {
    language: Language,
    /// The files, and the folders ending in `/`, that students write.
    paths: Vec<String>,
    /// The lab's headers, of which a submission's copy is never used.
    headers: Vec<String>,
    /// The names of the other files of the project that `paths` lie in, if they lie in one.
    project: Option<Arc<BTreeSet<String>>>,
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

    pub(crate) fn in_project(paths: Vec<String>, project: &Files, lab: &Files) -> Self {
        let project = Some(Arc::new(project.keys().cloned().collect()));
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
        let is_below = |path: &str| path.ends_with('/') && name.starts_with(path);
        match &self.project {
            Some(others) => {
                let is_in = |path: &String| path == name || (is_below(path) && self.is_code(name));
                self.paths.iter().any(is_in) && !others.contains(name)
            }
            None => self.places().into_iter().any(is_below),
        }
    }

    /// Whether a submission's file of this name is built. A project may do anything with any.
    pub(crate) fn builds(&self, name: &str) -> bool {
        self.project.is_some() || (name.starts_with("src/") && self.is_source(name))
    }

    /// What people call a file that [`Self::is_source`] accepts.
    pub fn source_noun(&self) -> &'static str {
        match self.language {
            Language::Cxx => "C++ source",
            Language::C => "C source",
            Language::Either => "source",
        }
    }

    pub(crate) fn source_endings(&self) -> &'static str {
        if self.language == Language::C { ".c" } else { ".cpp, .cc or .cxx" }
    }

    /// Whether a file of this name is compiled.
    pub fn is_source(&self, name: &str) -> bool {
        (self.language != Language::C && cxx::sources::is_source(name))
            || (self.language != Language::Cxx && cxx::sources::is_c_source(name))
    }

    /// Whether it is compiled, or meant to be read by what is.
    pub fn is_code(&self, name: &str) -> bool {
        self.is_source(name) || cxx::sources::is_header(name)
    }

    /// What is left of `code` without its comments and spacing.
    pub fn essence(&self, code: &str) -> String {
        cxx::sources::essence(code)
    }

    /// The paths by which `files` refer to other files.
    pub fn references(&self, files: &Files) -> BTreeSet<String> {
        cxx::sources::included(files)
    }
}

fn headers(lab: &Files) -> Vec<String> {
    lab.below("include").keys().cloned().collect()
}
