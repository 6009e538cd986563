//! Tells which lab a piece of work is for.

use std::collections::BTreeSet;

use grader::{Files, Lab};

use super::flag::{Fault, Flag};
use super::gather::Gathered;
use crate::tree::folder_of;

/// What a folder's name starts with when a number follows, as in `lab-24`.
const KINDS: [&str; 7] = ["lab", "chapter", "ch", "homework", "hw", "assignment", "project"];

/// What work for a lab looks like.
#[derive(Debug)]
pub(crate) struct Likeness {
    id: String,
    names: BTreeSet<String>,
    headers: Vec<String>,
    layout: grader::Layout,
}

impl Likeness {
    pub(crate) fn of(lab: &Lab) -> Self {
        let id = lab.manifest.id.clone();
        let names = lab.manifest.aliases.iter().map(String::as_str).chain([&id, lab.folder_name()]);
        let names = names.map(|name| number_in(name).unwrap_or(name.to_lowercase())).collect();
        let headers = lab.headers().keys().cloned().collect();
        Self { id, names, headers, layout: lab.layout().clone() }
    }

    fn is_named_in(&self, path: &str) -> bool {
        folders(path).any(|it| self.names.contains(&number_in(it).unwrap_or(it.to_lowercase())))
    }

    /// How many of the lab's headers `files` include.
    fn in_files(&self, files: &Files) -> usize {
        let included = self.layout.references(files);
        self.headers.iter().filter(|it| included.iter().any(|path| path.ends_with(*it))).count()
    }

    fn likelier<'a>(&self, files: &Files, others: &'a [Self]) -> Option<&'a Self> {
        others.iter().find(|other| other.in_files(files) > self.in_files(files))
    }

    /// Why `files` may be work for one of `others`.
    pub(crate) fn doubt(&self, files: &Files, others: &[Self]) -> Option<Flag> {
        let (other, own) = (&self.likelier(files, others)?.id, &self.id);
        Some(Fault::Refused.because(format_args!("it is work for lab {other}, not for lab {own}")))
    }

    /// Leaves out the other labs of a repository that holds several.
    pub(super) fn narrow(&self, gathered: &mut Gathered, others: &[Self]) {
        let roots = gathered.roots();
        let mut own = roots.iter().filter(|root| self.is_named_in(root));
        let has_own = own.clone().next().is_some();
        // A student edition holds the starter, and much other code, beside its `work/`.
        let in_edition = |root: &&String| {
            let top = root.rsplit_once("work/").map(|(top, _)| format!("{top}labs/"));
            top.is_some_and(|labs| gathered.seen.iter().any(|path| path.starts_with(&labs)))
        };
        if let Some(root) = own.find(in_edition) {
            gathered.files.retain(|path, _| path.starts_with(root));
            return;
        }
        let is_foreign = |source: &&str| {
            let root = roots.iter().rfind(|root| source.starts_with(*root));
            let folder = root.map_or(folder_of(source), |it| it);
            let files = gathered.files.iter().filter(|(path, _)| path.starts_with(folder));
            let files: Files = files.map(|(path, it)| (path.clone(), it.clone())).collect();
            let is_named = folders(folder).any(|it| number_in(it).is_some())
                || others.iter().any(|other| other.is_named_in(folder));
            let is_likely = self.likelier(&files, others).is_some()
                || (is_named && (has_own || self.in_files(&files) < self.headers.len().min(1)));
            !folder.is_empty() && !self.is_named_in(folder) && is_likely
        };
        let code = gathered.files.keys().map(String::as_str).filter(|it| self.layout.is_code(it));
        let foreign: BTreeSet<_> = code.filter(is_foreign).map(str::to_owned).collect();
        // With one `src/` or none, a folder's name is the student's own affair.
        let is_apart =
            |path: &String| roots.len() > 1 || !roots.iter().all(|it| path.starts_with(it));
        let is_left = |path: &str| !foreign.contains(path);
        if (has_own || !roots.is_empty()) && gathered.sources().any(is_left) {
            gathered.files.retain(|path, _| is_left(path) || !is_apart(path));
        }
    }
}

fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.split_terminator('/')
}

/// The `24.2` of `Lab_24.2`.
fn number_in(folder: &str) -> Option<String> {
    let folder = folder.to_lowercase();
    let rest = KINDS.iter().find_map(|kind| folder.strip_prefix(kind))?;
    let number = rest.trim_start_matches(['-', '_', ' ', '0']).replace(['-', '_'], ".");
    let is_number = number.split('.').all(|part| part.parse::<u32>().is_ok());
    is_number.then_some(number)
}
