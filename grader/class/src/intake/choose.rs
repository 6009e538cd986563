//! Decides which of an upload's files are the submission, or that nobody can tell.

use std::collections::{BTreeMap, BTreeSet};

use grader::{Files, Lab, Layout, Submission};
use itertools::Itertools;
use support::text::file_name;

use super::flag::{Fault, Flag, some_of, versions};
use super::gather::{Gathered, in_lfs, is_lfs_pointer};
use crate::tree::{archive_stem, folder_of};

pub(super) fn submission(gathered: &mut Gathered, lab: &Lab) -> Result<Submission, Flag> {
    drop_build_trees(gathered);
    if gathered.sources().next().is_none() {
        return Err(empty(gathered));
    }
    let roots = gathered.roots();
    let Some(root) = roots.first() else {
        gathered.doubt = gathered.doubt.take().or_else(|| possible_versions(gathered));
        return buildable(loose(&gathered.files, lab.layout()), lab);
    };
    check_are_alike(&gathered.files, &roots, lab, |root| format!("{root}src"))?;
    check_for_far_code(&gathered.files, &roots, lab)?;
    let is_built = |path: &str| roots.iter().any(|root| in_src(path, root));
    let unbuilt = some_of(gathered.sources().filter(|it| it.starts_with(root) && !is_built(it)));
    if !unbuilt.is_empty() {
        gathered.notes.push(format!("only src/ is built, which leaves out {unbuilt}"));
    }
    buildable(below(&gathered.files, root), lab)
}

fn in_src(path: &str, root: &str) -> bool {
    path.strip_prefix(root).is_some_and(|rest| rest.starts_with("src/"))
}

/// `root` is empty or ends in `/`.
pub(super) fn below(files: &Files, root: &str) -> Files {
    root.strip_suffix('/').map_or_else(|| files.clone(), |folder| files.below(folder))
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
    let (noun, leaves) = (layout.source_noun(), some_of(leaves));
    Fault::Empty.because(format_args!("it holds no {noun}, only {leaves}"))
}

/// Refuses to choose between `roots` that differ. `name` gives what the student knows one as.
pub(super) fn check_are_alike(
    files: &Files,
    roots: &BTreeSet<String>,
    lab: &Lab,
    name: fn(&String) -> String,
) -> Result<(), Flag> {
    let mut candidates = roots.iter().map(|root| buildable(below(files, root), lab));
    if roots.len() > 1 && !candidates.all_equal() {
        let names = some_of(roots.iter().map(name));
        return Err(Fault::Ambiguous.because(format_args!("{names} hold different code")));
    }
    Ok(())
}

/// Refuses to choose between a `src/` and sources far from it.
fn check_for_far_code(files: &Files, roots: &BTreeSet<String>, lab: &Lab) -> Result<(), Flag> {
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

/// Loose sources may be rivals if they have one name, or came in different archives.
fn possible_versions(gathered: &Gathered) -> Option<Flag> {
    let mut by_name = BTreeMap::new();
    for path in gathered.sources() {
        if let Some(namesake) = by_name.insert(file_name(path), path) {
            return Some(versions(namesake, path));
        }
    }
    let first = gathered.sources().next()?;
    let apart = gathered.sources().find(|it| archives_around(it) != archives_around(first))?;
    Some(versions(first, apart))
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
    let mut code = submission.files().iter().filter(|(path, _)| lab.layout().is_code(path));
    if let Some((path, _)) = code.find(|(_, content)| is_lfs_pointer(content)) {
        return Err(in_lfs(path));
    }
    if submission.sources().all(|path| submission.files()[path].trim_ascii().is_empty()) {
        return Err(Fault::Empty
            .because(format_args!("there is no code in {}", some_of(submission.sources()))));
    }
    Ok(submission)
}
