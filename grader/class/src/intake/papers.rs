//! The files of an upload that are marked by hand, such as a report.

use std::collections::BTreeSet;

use grader::{Files, Lab};
use support::text::{file_name, list};

use crate::origin::before_canvas;
use crate::tree::folder_of;

/// What one upload may hold of them, and of files that could be them.
pub(super) const MOST_MIB: u64 = 64;

#[derive(Debug, Clone, Default)]
pub struct Papers {
    /// Named as the lab names them.
    pub files: Files,
    pub notes: Vec<String>,
}

/// The names of those that a lab asks for, and that are not among its sources anyway.
#[derive(Debug, Clone, Default)]
pub struct Wanted(BTreeSet<String>);

impl Wanted {
    pub fn of(lab: &Lab) -> Self {
        let is_source = |name: &str| lab.layout().is_students(name) && lab.layout().is_code(name);
        let names = lab.manifest.by_hand.iter().flat_map(|item| &item.files);
        Self(names.filter(|name| !is_source(name)).cloned().collect())
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.iter()
    }

    /// Whether `path` has one of the names, or had before an LMS or a browser changed it.
    pub(super) fn is_named(&self, path: &str) -> bool {
        self.0.iter().any(|name| is_renamed(name, path))
    }

    pub(super) fn could_be(&self, path: &str) -> bool {
        self.0.iter().any(|name| extension(name) == extension(path) || is_document(path))
    }

    /// Those of `paths` that stand for the wanted file `name`, the likeliest first.
    pub fn matches<'a>(
        &self,
        name: &str,
        paths: impl Iterator<Item = &'a String>,
    ) -> Vec<&'a String> {
        let folder = |path: &str| folder_of(path).to_lowercase();
        let has_namesake = self.0.iter().any(|other| other != name && is_renamed(name, other));
        let is_in_place = |path: &str| !has_namesake || folder(path).ends_with(&folder(name));
        let mut found: Vec<_> =
            paths.filter(|path| is_renamed(name, path) && is_in_place(path)).collect();
        found.sort_by_key(|path| (!path.ends_with(name), path.len()));
        found
    }

    /// A person will read them, so where several files could be meant, all are kept.
    pub(super) fn pick(&self, candidates: &Files) -> Papers {
        let (mut papers, mut missing) = (Papers::default(), Vec::new());
        let mut others: BTreeSet<_> = candidates.keys().filter(|it| is_document(it)).collect();
        for name in &self.0 {
            let (mut found, mut contents) =
                (self.matches(name, candidates.keys()), BTreeSet::new());
            others.retain(|path| !found.contains(path));
            found.retain(|path| contents.insert(&candidates[*path]));
            match found.len() {
                0 => missing.push(name),
                1 => {}
                _ => papers.notes.push(format!("each of {} could be {name}", list(&found))),
            }
            for (path, number) in found.into_iter().zip(1..) {
                papers.files.insert(numbered(name, number), candidates[path].clone());
            }
        }
        match (&missing[..], &Vec::from_iter(others)[..]) {
            ([], _) => {}
            ([name], [only]) if extension(name) == extension(only) => {
                papers.notes.push(format!("{only} was taken for {name}"));
                papers.files.insert(name.to_string(), candidates[*only].clone());
            }
            (_, others) => {
                papers.notes.extend(missing.iter().map(|name| format!("{name} is missing")));
                for path in others {
                    papers.files.insert(format!("other/{path}"), candidates[*path].clone());
                }
            }
        }
        papers
    }
}

fn is_document(path: &str) -> bool {
    ["pdf", "doc", "docx", "odt", "rtf", "pages"].contains(&&*extension(path))
}

fn is_renamed(name: &str, path: &str) -> bool {
    let (wanted, own) = (plain(file_name(name)), file_name(path));
    plain(own) == wanted || before_canvas(own).is_some_and(|it| plain(&it) == wanted)
}

/// Without its capitals, the ` (1)` that a browser adds, and whatever stands for a space.
fn plain(name: &str) -> String {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let copy = stem.strip_suffix(')').and_then(|it| it.rsplit_once('('));
    let stem = copy.filter(|(_, number)| number.parse::<u8>().is_ok()).map_or(stem, |(it, _)| it);
    format!("{stem}.{extension}").to_lowercase().replace([' ', '+', '_'], "")
}

fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map_or("", |(_, it)| it).to_lowercase()
}

/// `report.pdf`, and then `report.2.pdf`.
fn numbered(name: &str, number: usize) -> String {
    match name.rsplit_once('.') {
        _ if number == 1 => name.to_owned(),
        Some((stem, extension)) => format!("{stem}.{number}.{extension}"),
        None => format!("{name}.{number}"),
    }
}
