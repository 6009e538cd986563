//! The part of a student's folder that is built.

use std::path::Path;

use support::{Problem, Result};
use walkdir::DirEntry;

use crate::{Files, Lab};

const SOURCE_EXTENSIONS: [&str; 4] = ["cpp", "cc", "cxx", "c++"];
const OUTPUT_EXTENSIONS: [&str; 6] = ["o", "a", "so", "dylib", "pch", "gch"];
const MAX_SOURCES: usize = 50;
const MAX_FILES: usize = 500;

/// C++ sources below `src/`, and the student's own headers there or below `include/`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Submission {
    files: Files,
}

impl Submission {
    /// Reads the submission in `folder`, which holds its `src/`.
    pub fn read(folder: &Path, lab: &Lab) -> Result<Self> {
        if !folder.join("src").is_dir() {
            let what = if folder.is_dir() { "has no src/ folder" } else { "is not a folder" };
            return Err(Problem::input(format!("{} {what}", folder.display())).help(format!(
                "name the folder that holds src/, or make one with `course start {}`",
                lab.manifest.id
            )));
        }
        let mut files = Files::default();
        for part in ["src", "include"].into_iter().filter(|part| folder.join(part).is_dir()) {
            let found = Files::read_where(&folder.join(part), |entry| !is_build_output(entry))?;
            files.extend(found.inside(part));
        }
        Self::new(files, lab)
    }

    /// Picks the submission out of `files`, which are named from the folder that holds `src/`.
    pub fn new(mut files: Files, lab: &Lab) -> Result<Self> {
        let ours = lab.headers();
        let cmake_folders: Vec<String> = files
            .keys()
            .filter_map(|name| name.strip_suffix("CMakeCache.txt").map(str::to_owned))
            .filter(|folder| folder.matches('/').count() > 1)
            .collect();
        files.retain(|name, _| {
            let own = name.starts_with("src/") || name.starts_with("include/");
            let copy_of_ours = ours.keys().any(|header| name.ends_with(&format!("/{header}")));
            let generated = cmake_folders.iter().any(|folder| name.starts_with(folder));
            own && !copy_of_ours && !generated && !name.split('/').any(is_litter)
        });
        let mut files = files.decoded();
        files.retain(|name, content| is_source(name) || !content.contains(&0));

        let submission = Self { files };
        let sources = submission.sources().count();
        if sources == 0 {
            return Err(Problem::input("src/ holds no C++ source")
                .help("a source file's name ends in .cpp, .cc or .cxx"));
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

    /// The names of the files that are compiled.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str).filter(|n| n.starts_with("src/") && is_source(n))
    }

    /// What compiling `source` may read: all but the other sources, unless an include names them.
    pub(crate) fn read_by(&self, source: &str) -> Files {
        let texts: Vec<_> = self.files.values().map(|text| String::from_utf8_lossy(text)).collect();
        let lines = texts.iter().flat_map(|text| text.lines());
        let includes: Vec<_> = lines.filter(|line| line.contains("include")).collect();
        let mut files = self.files.clone();
        files.retain(|name, _| {
            let base = name.rsplit('/').next().unwrap_or(name);
            name == source || !is_source(name) || includes.iter().any(|line| line.contains(base))
        });
        files
    }

    pub fn digest(&self) -> String {
        self.files.digest()
    }
}

pub fn is_source(name: &str) -> bool {
    let known = |extension: &str| SOURCE_EXTENSIONS.contains(&&*extension.to_lowercase());
    name.rsplit_once('.').is_some_and(|(_, extension)| known(extension) || extension == "C")
}

fn is_litter(part: &str) -> bool {
    part.starts_with('.') || part.ends_with('~') || ["__MACOSX", "CMakeFiles"].contains(&part)
}

/// Build output can be far over the size limit, so it is not even read.
fn is_build_output(entry: &DirEntry) -> bool {
    let extension = entry.path().extension().unwrap_or_default();
    OUTPUT_EXTENSIONS.iter().any(|output| extension == *output)
        || entry.path().join("CMakeCache.txt").exists()
}
