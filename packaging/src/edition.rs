//! The student edition: a checkout with no solution, mutant, hidden test or history.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use grader::{Files, Lab};
use support::{Context, Problem, Result};

use crate::checkout::Hidden;
use crate::{Checkout, mode_of};

/// The pages for instructors are left out, because they may quote a solution or a mutant.
const STUDENT_PAGES: [&str; 9] = [
    "containment.md",
    "crossover.md",
    "drills.md",
    "installing.md",
    "jit.md",
    "llvm-differences.md",
    "pebble.md",
    "quiz.md",
    "student-guide.md",
];

/// What a student may use, or those pages mention, though no build needs it.
const EXTRAS: [&str; 3] = [".devcontainer", "scripts/bench/crossover", "scripts/deb"];

/// Writes the edition into `folder`, which must be new or empty, and returns its labs' ids.
///
/// The labs of `course` join those of `checkout`, and replace any of the same name.
pub fn write(checkout: &Checkout, course: Option<&Path>, folder: &Path) -> Result<Vec<String>> {
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Problem::input(format!("{} is not empty", folder.display()))
            .help("name a new folder, so that nothing else is handed out with the edition"));
    }
    let own = course.map(|course| labs::all(Some(course))).transpose()?.unwrap_or_default();
    let mut labs = checkout.labs()?;
    labs.retain(|lab| own.iter().all(|own| own.folder_name() != lab.folder_name()));
    labs.extend(own);

    let mut files = buildable(checkout, &labs)?
        .and(checkout.read(EXTRAS)?)
        .and(student_pages(&checkout.read(["docs"])?.below("docs")).inside("docs"));
    files.insert("README.md".into(), include_bytes!("../student/README.md").into());
    files.write(folder)?;
    for (name, content) in files.iter() {
        fs::set_permissions(folder.join(name), Permissions::from_mode(mode_of(content)))
            .or_input(format_args!("write to {}", folder.display()))?;
    }
    Ok(labs.into_iter().map(|lab| lab.manifest.id).collect())
}

/// The part of the edition that `course` is built from.
pub(crate) fn buildable(checkout: &Checkout, labs: &[Lab]) -> Result<Files> {
    labs.iter().try_fold(checkout.sources()?, |files, lab| {
        Ok(files.and(checkout.place(lab, lab.student_files()?, Hidden::Dropped)?))
    })
}

/// The students' share of `docs`, in which a link to any other page becomes plain text.
fn student_pages(docs: &Files) -> Files {
    let is_kept = |name: &&String| STUDENT_PAGES.contains(&name.as_str());
    let left_out: Vec<_> = docs.keys().filter(|name| !is_kept(name)).collect();
    let unlinked = |page| left_out.iter().fold(page, |page: String, other| unlink(&page, other));
    docs.keys()
        .filter(is_kept)
        .filter_map(|name| Some((name, unlinked(docs.text(name)?))))
        .collect()
}

fn unlink(page: &str, target: &str) -> String {
    let split = page
        .split_once(&format!("]({target}"))
        .and_then(|(before, after)| Some((before.rsplit_once('[')?, after.split_once(')')?.1)));
    match split {
        Some(((before, label), after)) => format!("{before}{label}{}", unlink(after, target)),
        None => page.to_owned(),
    }
}

#[test]
fn only_links_to_pages_that_are_left_out_become_text() {
    let page = "[a](snapshots.md#x), [b](pebble.md) and [c](snapshots.md).";
    let pages = student_pages(&Files::from_iter([("drills.md", page), ("snapshots.md", "")]));
    assert_eq!(pages, Files::from_iter([("drills.md", "a, [b](pebble.md) and c.")]));
}
