//! What a lab's submissions consist of.

use std::collections::BTreeSet;

use crate::Files;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// C++ sources below `src/`, and the student's own headers there or below `include/`.
    #[default]
    Cxx,
    /// The same in C.
    C,
    /// The paths that a CMake project leaves to students, in either language.
    Project,
}

impl Layout {
    /// What people call a file that [`Self::is_source`] accepts.
    pub fn source_noun(self) -> &'static str {
        match self {
            Self::Cxx => "C++ source",
            Self::C => "C source",
            Self::Project => "source",
        }
    }

    /// Whether a file of this name is compiled.
    pub fn is_source(self, name: &str) -> bool {
        (self != Self::C && cxx::sources::is_source(name))
            || (self != Self::Cxx && cxx::sources::is_c_source(name))
    }

    /// Whether it is compiled, or meant to be read by what is.
    pub fn is_code(self, name: &str) -> bool {
        self.is_source(name) || cxx::sources::is_header(name)
    }

    /// What is left of `code` without its comments and spacing.
    pub fn essence(self, code: &str) -> String {
        cxx::sources::essence(code)
    }

    /// The paths by which `files` refer to other files.
    pub fn references(self, files: &Files) -> BTreeSet<String> {
        cxx::sources::included(files)
    }
}
