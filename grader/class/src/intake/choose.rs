//! Decides which of an upload's files are the submission, or that nobody can tell.

use std::collections::{BTreeMap, BTreeSet};

use grader::{Files, Lab, Layout, Submission};

use super::flag::{Fault, Flag, Intake, Refusal, some_of, versions};
use super::gather::{Gathered, in_lfs, is_lfs_pointer};
use crate::tree::{archive_stem, file_name};

pub(super) fn submission(mut gathered: Gathered, lab: &Lab) -> Result<Intake, Refusal> {
    drop_build_trees(&mut gathered);
    let (mut notes, mut doubt) = (gathered.notes.clone(), gathered.doubt.clone());
    let (files, roots) = (&gathered.files, gathered.roots());
    if gathered.sources().next().is_none() {
        return Err(empty(&gathered).into());
    }
    let chosen = match roots.first() {
        Some(root) => {
            check_for_rivals(files, &roots, lab)?;
            let unbuilt = |path: &&str| {
                path.starts_with(root) && !roots.iter().any(|root| in_src(path, root))
            };
            let unbuilt: Vec<_> = gathered.sources().filter(unbuilt).collect();
            if !unbuilt.is_empty() {
                notes.push(format!("only src/ is built, which leaves out {}", some_of(unbuilt)));
            }
            below(files, root)
        }
        None => {
            doubt = doubt.or_else(|| possible_versions(&gathered));
            loose(files, lab.layout())
        }
    };
    Ok(Intake { submission: buildable(chosen, lab)?, notes, doubt })
}

fn in_src(path: &str, root: &str) -> bool {
    path.strip_prefix(root).is_some_and(|rest| rest.starts_with("src/"))
}

pub(super) fn below(files: &Files, folder: &str) -> Files {
    let inside = |(path, content): (&String, &Vec<u8>)| {
        Some((path.strip_prefix(folder)?.to_owned(), content.clone()))
    };
    files.iter().filter_map(inside).collect()
}

/// Build folders hold generated and fetched sources. One that is also the project's folder stays.
fn drop_build_trees(gathered: &mut Gathered) {
    let (roots, mut trees) = (gathered.roots(), gathered.build_trees());
    trees.retain(|tree| !roots.first().is_some_and(|root| root.starts_with(tree)));
    trees.extend(roots.iter().map(|root| format!("{root}build/")));
    gathered.files.retain(|path, _| !trees.iter().any(|tree| path.starts_with(tree)));
}

pub(super) fn empty(Gathered { seen, layout, doubt, .. }: &Gathered) -> Flag {
    if let Some(doubt) = doubt {
        return doubt.clone();
    }
    if seen.is_empty() {
        return Fault::Empty.because("it holds no files");
    }
    // An archive that was opened is spoken for by what is in it.
    let leaves = seen.iter().filter(|path| {
        let inside = format!("{path}/");
        !seen.range(inside.clone()..).next().is_some_and(|next| next.starts_with(&inside))
    });
    Fault::Empty.because(format_args!(
        "it holds no {}, only {}",
        layout.source_noun(),
        some_of(leaves)
    ))
}

/// Refuses to choose between two `src/` folders, or between one and sources far from it.
fn check_for_rivals(files: &Files, roots: &BTreeSet<String>, lab: &Lab) -> Result<(), Flag> {
    let mut candidates = roots.iter().map(|root| buildable(below(files, root), lab));
    let first = candidates.next();
    if candidates.any(|other| Some(other) != first) {
        let names = some_of(roots.iter().map(|root| format!("{root}src")));
        return Err(Fault::Ambiguous.because(format_args!("{names} hold different code")));
    }
    let (near, far): (Vec<_>, Vec<_>) = files
        .iter()
        .filter(|(path, _)| lab.layout().is_code(path))
        .partition(|(path, _)| roots.iter().any(|root| path.starts_with(root)));
    let is_copy = |content| near.iter().any(|(_, own)| *own == content);
    match (far.iter().find(|(_, content)| !is_copy(*content)), roots.first()) {
        (Some((path, _)), Some(root)) => Err(Fault::Ambiguous
            .because(format_args!("{path} was handed in beside {root}src, and is not in it"))),
        _ => Ok(()),
    }
}

/// With no `src/`, the folder that holds all the code takes its place.
fn loose(files: &Files, layout: &Layout) -> Files {
    let code = files.keys().filter(|path| layout.is_code(path));
    let folder = code.map(|path| folder_of(path)).reduce(|mut shared, other| {
        while !other.starts_with(shared) {
            shared = folder_of(shared.trim_end_matches('/'));
        }
        shared
    });
    let files = below(files, folder.unwrap_or_default());
    files.below("include").inside("include").and(files.inside("src"))
}

fn folder_of(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

/// Loose sources may be rivals if they have one name, or came in different archives.
fn possible_versions(gathered: &Gathered) -> Option<Flag> {
    let mut by_name = BTreeMap::new();
    let same_name =
        gathered.sources().find_map(|path| Some((by_name.insert(file_name(path), path)?, path)));
    let packed_apart = || {
        let first = gathered.sources().next()?;
        Some((
            first,
            gathered.sources().find(|path| archives_around(path) != archives_around(first))?,
        ))
    };
    same_name.or_else(packed_apart).map(|(one, other)| versions(one, other))
}

fn archives_around(path: &str) -> Vec<&str> {
    path.split('/').filter(|part| archive_stem(part).is_some()).collect()
}

pub(super) fn buildable(files: Files, lab: &Lab) -> Result<Submission, Flag> {
    let folders =
        files.keys().flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end]));
    if let Some(path) = folders.into_iter().find(|folder| files.contains_key(*folder)) {
        return Err(Fault::Damaged.because(format_args!("{path} is both a file and a folder")));
    }
    let submission = Submission::new(files, lab.layout())
        .map_err(|problem| Fault::Refused.because(problem.cause))?;
    if let Some((path, _)) = submission
        .files()
        .iter()
        .find(|(path, it)| lab.layout().is_code(path) && is_lfs_pointer(it))
    {
        return Err(in_lfs(path));
    }
    if submission.sources().all(|path| submission.files()[path].trim_ascii().is_empty()) {
        return Err(Fault::Empty
            .because(format_args!("there is no code in {}", some_of(submission.sources()))));
    }
    Ok(submission)
}
