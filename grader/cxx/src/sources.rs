//! Tells a file's part in a build from its name, and finds its includes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;
use support::text;

use crate::Tree;

const SOURCES: [&str; 4] = ["cpp", "cc", "cxx", "c++"];
const HEADERS: [&str; 10] = ["h", "hh", "hpp", "hxx", "h++", "inc", "inl", "def", "ipp", "tpp"];
const OUTPUTS: [&str; 6] = ["o", "a", "so", "dylib", "pch", "gch"];

pub fn is_source(name: &str) -> bool {
    ends_in(name, &SOURCES) || name.ends_with(".C")
}

pub fn is_c_source(name: &str) -> bool {
    name.ends_with(".c")
}

pub fn is_header(name: &str) -> bool {
    ends_in(name, &HEADERS)
}

pub fn is_code(name: &str) -> bool {
    is_source(name) || is_c_source(name) || is_header(name)
}

pub fn is_output(name: &str) -> bool {
    ends_in(name, &OUTPUTS)
}

fn ends_in(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, end)| extensions.contains(&&*end.to_lowercase()))
}

/// The paths in every `#include` of `files`, as they are written.
pub fn included(files: &Tree) -> BTreeSet<String> {
    let target = |line: &str| {
        let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
        Some(rest.split(['"', '<', '>']).nth(1)?.to_owned())
    };
    let texts: Vec<_> = files.values().map(|content| text::decode(content)).collect();
    texts.iter().flat_map(|text| text.lines()).filter_map(target).collect()
}

/// `source` without its comments, and with no spacing outside its literals.
pub fn essence(source: &str) -> String {
    static PIECES: LazyLock<Regex> = LazyLock::new(|| {
        let literal = r#""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"#;
        Regex::new(&format!(r"({literal})|//.*|(?s:/\*.*?\*/)|\\\n|\s+")).expect("it is valid")
    });
    PIECES.replace_all(source, "$1").into_owned()
}

/// What compiling `source` may read: all but the other sources, unless an include names them.
pub(crate) fn read_by(source: &str, files: &Tree) -> Tree {
    let included = included(files);
    let mut files = files.clone();
    files.retain(|name, _| {
        name == source
            || !(is_source(name) || is_c_source(name))
            || included.iter().any(|path| path.ends_with(text::file_name(name)))
    });
    files
}

/// The path that `relative` leads to from `folder`.
pub fn join(folder: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = folder.split_terminator('/').collect();
    for part in relative.split('/').filter(|part| *part != ".") {
        if part != ".." || parts.pop().is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}

/// An include of `files` that would name one of `others`, or a file below `system`, but for its
/// letter case. Returns both spellings.
pub(crate) fn miscased(files: &Tree, others: &Tree, system: &Path) -> Option<(String, String)> {
    let in_trees = |path: &str| {
        let tail = format!("/{}", path.trim_start_matches(['.', '/']));
        let ends = files.keys().chain(others.keys()).filter_map(|name| {
            let end = name.get(name.len().checked_sub(tail.len())?..)?;
            end.eq_ignore_ascii_case(&tail).then(|| end[1..].to_owned())
        });
        ends.min_by_key(|spelling| !path.ends_with(spelling))
    };
    let on_disk = |path: &str| {
        let found = path.split('/').try_fold(PathBuf::new(), |folder, part| {
            let names = system.join(&folder).read_dir().ok()?.flatten().map(|it| it.file_name());
            let name =
                names.filter(|name| name.eq_ignore_ascii_case(part)).min_by_key(|it| it != part);
            Some(folder.join(name?))
        });
        Some(found?.to_string_lossy().into_owned())
    };
    included(files).into_iter().find_map(|path| {
        let spelling = in_trees(&path).or_else(|| on_disk(&path))?;
        (!path.ends_with(&spelling)).then_some((path, spelling))
    })
}
