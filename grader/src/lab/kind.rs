//! The three kinds of lab, and which files of a CMake one are whose.

use std::sync::LazyLock;

use regex_lite::Regex;
use suite::Cmake;

use super::Lab;
use super::document::Details;
use super::manifest::{Manifest, Test};
use crate::{Files, Layout};

/// The folder of a lab that holds its CMake project, without the student's files.
pub const PROJECT: &str = "project";

#[derive(Debug, Clone, Copy)]
pub(crate) enum Kind<'a> {
    /// The submission is loaded beside a harness.
    Harness,
    /// The submission has a `main`.
    Program,
    Project(&'a Cmake),
}

impl<'a> Kind<'a> {
    /// A lab that has only lost its harness must not pass for a program, which would fail everyone.
    pub(super) fn of(manifest: &Manifest, details: &'a Details, files: &Files) -> Self {
        static MAIN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\bmain\s*\(").expect("it is valid"));
        let has_harness =
            manifest.code.is_some() || files.keys().any(|it| it.starts_with("harness/"));
        let mut starter = files.iter().filter(|(name, _)| name.starts_with("starter/"));
        match &details.cmake {
            Some(cmake) => Self::Project(cmake),
            None if !has_harness
                && starter.any(|(_, it)| MAIN.is_match(&String::from_utf8_lossy(it))) =>
            {
                Self::Program
            }
            None => Self::Harness,
        }
    }
}

impl Lab {
    pub(crate) fn kind(&self) -> Kind<'_> {
        Kind::of(&self.manifest, &self.details, &self.files)
    }

    pub fn layout(&self) -> Layout {
        match self.details.cmake {
            Some(_) => Layout::Project,
            None if cxx::is_for_c(&self.manifest.build.compiler) => Layout::C,
            None => Layout::Cxx,
        }
    }

    /// The files, and the folders ending in `/`, that students write.
    pub fn student_paths(&self) -> Vec<&str> {
        let own =
            self.details.cmake.as_ref().map(|it| it.student.iter().map(String::as_str).collect());
        own.unwrap_or(vec!["src/"])
    }

    /// Whether `folder` has any of them.
    pub fn has_work_in(&self, folder: &std::path::Path) -> bool {
        self.student_paths().iter().any(|path| folder.join(path).exists())
    }

    /// Whether a file of this name in a CMake project is the student's to write.
    pub fn is_students(&self, name: &str) -> bool {
        let is_below = |path: &str| {
            path.ends_with('/') && name.starts_with(path) && self.layout().is_code(name)
        };
        self.student_paths().iter().any(|path| *path == name || is_below(path))
            && !self.files.contains_key(&format!("{PROJECT}/{name}"))
    }

    /// The CMake programs that the lab needs, if it needs any.
    pub fn tools(&self) -> Option<support::Result<suite::Tools>> {
        let mut cases = self.manifest.tests.iter().flat_map(|test| &test.cases);
        self.details
            .cmake
            .as_ref()
            .map(|_| suite::Tools::find(cases.any(|it| it.run.program == "lit")))
    }

    /// The project without the files of hidden tests, which no other job may be able to read.
    pub(crate) fn open_project(&self) -> Files {
        let mut files = self.files.below(PROJECT);
        let hidden = self.manifest.tests.iter().filter(|test| test.hidden);
        hidden
            .flat_map(|test| self.private_files(test))
            .for_each(|(name, _)| drop(files.remove(&name)));
        files
    }

    /// A hidden lit test's own file, and those that only hidden tests name.
    pub(crate) fn private_files(&self, test: &Test) -> Files {
        let files_of = |test: &Test| {
            let scripts = test.cases.iter().filter(|case| test.hidden && case.run.program == "lit");
            scripts.filter_map(|case| case.run.arguments.first().cloned()).collect::<Vec<_>>()
        };
        let own = files_of(test);
        if own.is_empty() {
            return Files::default();
        }
        let hidden: Vec<_> = self.manifest.tests.iter().flat_map(files_of).collect();
        let project = self.files.below(PROJECT);
        let is_private = |name: &String| {
            let word = name.rsplit('/').next().unwrap_or(name);
            let naming = project
                .iter()
                .filter(|(other, it)| *other != name && String::from_utf8_lossy(it).contains(word));
            let naming: Vec<_> = naming.map(|(other, _)| other).collect();
            let is_a_test = self
                .manifest
                .tests
                .iter()
                .flat_map(|it| &it.cases)
                .any(|it| it.run.arguments.contains(name));
            !is_a_test
                && naming.iter().any(|it| own.contains(it))
                && naming.iter().all(|it| hidden.contains(it))
        };
        let scripts: String = own.iter().filter_map(|name| project.text(name)).collect();
        let is_mentioned = |name: &String| {
            name.rsplit('/').next().is_some_and(|it| it.contains('.') && scripts.contains(it))
        };
        let private = project
            .iter()
            .filter(|(name, _)| own.contains(name) || (is_mentioned(name) && is_private(name)));
        private.map(|(name, content)| (name.clone(), content.clone())).collect()
    }
}
