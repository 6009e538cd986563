//! Tells a file's part in a build from its name, and finds its includes.

use std::collections::BTreeSet;

use support::text;

use crate::Tree;

const SOURCES: [&str; 4] = ["cpp", "cc", "cxx", "c++"];
const HEADERS: [&str; 10] = ["h", "hh", "hpp", "hxx", "h++", "inc", "inl", "def", "ipp", "tpp"];
const OUTPUTS: [&str; 6] = ["o", "a", "so", "dylib", "pch", "gch"];

pub fn is_source(name: &str) -> bool {
    ends_in(name, &SOURCES) || name.ends_with(".C")
}

pub fn is_header(name: &str) -> bool {
    ends_in(name, &HEADERS)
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

/// What compiling `source` may read: all but the other sources, unless an include names them.
pub(crate) fn read_by(source: &str, files: &Tree) -> Tree {
    let included = included(files);
    let mut files = files.clone();
    files.retain(|name, _| {
        let base = name.rsplit('/').next().unwrap_or(name);
        name == source || !is_source(name) || included.iter().any(|path| path.ends_with(base))
    });
    files
}
