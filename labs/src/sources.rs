//! Where labs' files come from.

use std::path::Path;

use grader::Files;
use grader::lab::{PRIVATE_FOLDERS, Source, is_leftover};
use support::{Context, Result};

/// By their paths in the course folder that this program was built from.
const BUILT_IN: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

pub(crate) fn built_in() -> Vec<Source> {
    let course: Files = BUILT_IN.iter().copied().collect();
    let names =
        course.keys().filter_map(|path| path.strip_prefix("labs/")?.strip_suffix("/lab.yaml"));
    let source = |name: &str| Source {
        name: name.to_owned(),
        course: None,
        files: course.below(&format!("labs/{name}")),
        transcripts: course.below(&Source::transcripts_path(name)),
    };
    names.map(source).collect()
}

pub(crate) fn in_course(course: &Path) -> Result<Vec<Source>> {
    let labs = course.join("labs");
    if !labs.is_dir() {
        return Ok(Vec::new());
    }
    let folders = labs.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let mut folders = folders.or_input(format_args!("read {}", labs.display()))?;
    folders.retain(|folder| folder.path().join("lab.yaml").exists());
    folders.sort_by_key(std::fs::DirEntry::file_name);
    folders.iter().map(|folder| read(course, &folder.file_name().to_string_lossy())).collect()
}

fn read(course: &Path, name: &str) -> Result<Source> {
    let files = Files::read_where(&course.join("labs").join(name), |entry| {
        let mut left_out = PRIVATE_FOLDERS.iter().chain(&["code"]);
        let is_input = entry.path().starts_with(course.join("labs").join(name).join("inputs"));
        (is_input || !is_leftover(entry.path()))
            && (entry.depth() > 1 || left_out.all(|folder| entry.file_name() != *folder))
    })?;
    let folder = course.join(Source::transcripts_path(name));
    let transcripts = if folder.is_dir() { Files::read(&folder)? } else { Files::default() };
    Ok(Source { name: name.to_owned(), course: Some(course.to_owned()), files, transcripts })
}
