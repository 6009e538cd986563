//! Finds the student's own files of a CMake project in an upload.

use std::collections::BTreeSet;

use grader::{Files, Lab};

use super::choose::{below, buildable, empty};
use super::flag::{Fault, Flag, Intake, some_of, versions};
use super::gather::Gathered;
use crate::tree::file_name;

pub(super) fn submission(mut gathered: Gathered, lab: &Lab) -> Result<Intake, Flag> {
    let builds = gathered.build_trees();
    gathered.files.retain(|path, _| !builds.iter().any(|build| path.starts_with(build)));
    let root_of = |path: &str| {
        let starts = [0].into_iter().chain(path.match_indices('/').map(|(at, _)| at + 1));
        starts
            .into_iter()
            .find(|at| lab.layout().is_students(&path[*at..]))
            .map(|at| path[..at].to_owned())
    };
    let mut roots: BTreeSet<_> = gathered.sources().filter_map(root_of).collect();
    // A student edition holds the starter beside its `work/`.
    let in_work =
        roots.iter().find(|it| it.ends_with(&format!("work/{}/", lab.folder_name()))).cloned();
    roots.retain(|root| in_work.as_ref().is_none_or(|it| it == root));
    let mut candidates = roots.iter().map(|root| buildable(below(&gathered.files, root), lab));
    let submission = match candidates.next() {
        Some(first) if candidates.all(|other| other == first) => first?,
        Some(_) => {
            let names = some_of(roots.iter().map(|root| format!("./{root}")));
            return Err(Fault::Ambiguous.because(format_args!("{names} hold different code")));
        }
        None => buildable(loose(&gathered, lab)?, lab)?,
    };
    Ok(Intake { submission, notes: gathered.notes, doubt: gathered.doubt })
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
