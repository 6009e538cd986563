//! Finds the student's own files of a CMake project in an upload.

use std::collections::BTreeSet;

use grader::{Files, Lab, Submission};
use support::text::file_name;

use super::choose::{below, buildable, check_are_alike, empty};
use super::flag::{Fault, Flag, some_of, versions};
use super::gather::Gathered;

pub(super) fn submission(gathered: &mut Gathered, lab: &Lab) -> Result<Submission, Flag> {
    let builds = gathered.build_trees();
    gathered.files.retain(|path, _| !builds.iter().any(|build| path.starts_with(build)));
    let root_of = |path: &str| {
        let mut starts = [0].into_iter().chain(path.match_indices('/').map(|(at, _)| at + 1));
        let start = starts.find(|at| lab.layout().is_students(&path[*at..]))?;
        Some(path[..start].to_owned())
    };
    let mut roots: BTreeSet<_> = gathered.sources().filter_map(root_of).collect();
    // A student edition holds the starter beside its `work/`.
    let in_work =
        roots.iter().find(|it| it.ends_with(&format!("work/{}/", lab.folder_name()))).cloned();
    roots.retain(|root| in_work.as_ref().is_none_or(|it| it == root));
    check_are_alike(&gathered.files, &roots, lab, |root| format!("./{root}"))?;
    match roots.first() {
        Some(root) => buildable(below(&gathered.files, root), lab),
        None => buildable(loose(gathered, lab)?, lab),
    }
}

/// Files that were handed in without their folders go where the starter has their names.
fn loose(gathered: &Gathered, lab: &Lab) -> Result<Files, Flag> {
    let (starter, paths) = (lab.files().below("starter"), lab.layout().paths());
    let mut files = Files::default();
    for (path, content) in gathered.files.iter() {
        let namesakes =
            Vec::from_iter(starter.keys().filter(|it| file_name(it) == file_name(path)));
        let place = match (&namesakes[..], paths) {
            ([own], _) => own.to_string(),
            ([], [folder]) if folder.ends_with('/') => format!("{folder}{}", file_name(path)),
            _ => continue,
        };
        if lab.layout().is_students(&place)
            && files.insert(place.clone(), content.clone()).is_some_and(|it| it != *content)
        {
            return Err(versions(path, &place));
        }
    }
    match files.is_empty() {
        _ if gathered.sources().next().is_none() => Err(empty(gathered)),
        true => Err(Fault::Empty.because(format_args!("it holds no {}", some_of(paths)))),
        false => Ok(files),
    }
}
