//! The folder that holds `course`'s own sources.

use std::path::{Path, PathBuf};

use grader::lab::shipped::{grading_files, student_files};
use grader::lab::{Source, is_leftover};
use grader::{Files, Lab};
use support::{Context, Problem, Result};

/// All that the launcher needs to build `course`, besides the labs.
const SOURCES: [&str; 17] = [
    "Cargo.lock",
    "Cargo.toml",
    "LICENSE",
    "build.rs",
    "common",
    "course",
    "drills",
    "grader",
    "labs/Cargo.toml",
    "labs/build.rs",
    "labs/src",
    "packaging",
    "quizzes",
    "runtime",
    "scripts/setup.sh",
    "src",
    ".gitignore",
];

#[derive(Debug)]
pub struct Checkout(PathBuf);

impl Checkout {
    pub fn find(folder: Option<&Path>) -> Result<Self> {
        let is_checkout = |folder: &&Path| SOURCES.iter().all(|name| folder.join(name).exists());
        folder.filter(is_checkout).map(|folder| Self(folder.into())).ok_or_else(|| {
            Problem::input("this needs the course folder, which has the sources of `course`")
                .help("run it as `./course` from there, or name it with `--checkout DIR`")
        })
    }

    pub(crate) fn labs(&self) -> Result<Vec<Lab>> {
        labs::all(Some(&self.0))
    }

    /// Everything that is compiled into `course`, with the code that `labs` ask for.
    pub(crate) fn sources(&self, labs: &[Lab]) -> Result<Files> {
        let is_asked_for = |own: &Lab| labs.iter().any(|it| it.manifest.code == own.manifest.code);
        let code = self.labs()?.into_iter().filter(is_asked_for);
        let code = code.map(|lab| format!("labs/{}/code", lab.folder_name()));
        let code: Vec<_> = code.filter(|folder| self.0.join(folder).is_dir()).collect();
        self.read(SOURCES.into_iter().chain(code.iter().map(String::as_str)))
    }

    /// The files and folders called `names`, without any tests or build output in them.
    pub(crate) fn read<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<Files> {
        let mut files = Files::default();
        for name in names {
            let path = self.0.join(name);
            if path.is_dir() {
                let is_left_out = |name: &std::ffi::OsStr| name == "tests" || name == "target";
                let below = Files::read_where(&path, |entry| {
                    !is_left_out(entry.file_name()) && !is_leftover(entry.path())
                })?;
                files.extend(below.inside(name));
            } else {
                let content = std::fs::read(&path).or_input(format!("read {}", path.display()))?;
                files.insert(name.into(), content);
            }
        }
        Ok(files)
    }

    /// What ships of `lab`, with the transcripts of its tests, as a course folder holds it.
    pub(crate) fn place(&self, lab: &Lab, hidden: Hidden) -> Result<Files> {
        let files = if hidden == Hidden::Kept { grading_files(lab) } else { student_files(lab)? };
        let course = Self(lab.course().unwrap_or(&self.0).into());
        let folder = Source::transcripts_path(lab.folder_name());
        let tests = lab.manifest.all_tests().filter(|test| hidden == Hidden::Kept || !test.hidden);
        let graded = tests.filter(|test| lab.transcript(&test.name).is_some());
        let names: Vec<_> = graded.map(|test| format!("{folder}/{}.snap", test.name)).collect();
        let mut transcripts = course.read(names.iter().map(String::as_str))?;
        if !lab.costs.is_empty() {
            let costs = lab.costs.snapshot(lab.folder_name());
            transcripts.insert(format!("snapshots/{}.snap", costs.name), costs.file().into());
        }
        Ok(files.inside(&format!("labs/{}", lab.folder_name())).and(transcripts))
    }
}

/// What becomes of a lab's hidden tests.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hidden {
    Kept,
    Dropped,
}
