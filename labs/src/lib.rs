//! Finds labs, in a course folder or built into the program, and hosts their programs.

// An edition may hold only some of the labs.
#![cfg_attr(not(all(lab = "ch10", lab = "ch24")), allow(dead_code))]

#[cfg(lab = "ch10")]
#[path = "../ch10/code/mod.rs"]
mod ch10;
#[cfg(lab = "ch24")]
#[path = "../ch24/code/mod.rs"]
mod ch24;
mod host;
mod sources;

use std::collections::BTreeSet;
use std::path::Path;

use grader::lab::Source;
use grader::working_copy::is_working_copy;
use grader::{Code, Lab};
use support::{Context, Problem, Result, text};

/// The labs that have code of their own. One that is only data needs no line here.
const CODES: &[&Code] = &[
    #[cfg(lab = "ch10")]
    &ch10::CODE,
    #[cfg(lab = "ch24")]
    &ch24::CODE,
];

/// The lab that `name` names: the course folder's, or else a built-in one.
pub fn find(course: Option<&Path>, name: &str) -> Result<Lab> {
    if let Some(course) = course.filter(|course| !course.join("labs").is_dir()) {
        return Err(Problem::input(format!("{} has no labs/ folder", course.display()))
            .help("--course names the folder that holds labs/ and snapshots/"));
    }
    let mut sources = course.map(sources::in_course).transpose()?.unwrap_or_default();
    let own: Vec<String> = sources.iter().map(|source| source.name.clone()).collect();
    sources.extend(sources::built_in().into_iter().filter(|source| !own.contains(&source.name)));

    let (mut ids, mut unreadable) = (Vec::new(), None);
    for source in sources {
        // A mistake in one lab does not stand in the way of another.
        match source.manifest() {
            Ok(manifest) if source.name.eq_ignore_ascii_case(name) || manifest.is_called(name) => {
                return Lab::new(source, manifest, CODES);
            }
            Ok(manifest) => ids.push(manifest.id),
            Err(problem) => unreadable = unreadable.or(Some(problem)),
        }
    }
    let unknown = Problem::input(format!("there is no lab `{name}`"));
    Err(unreadable.unwrap_or_else(|| unknown.help(format!("the labs are {}", text::list(ids)))))
}

/// That lab, or with no name the one whose working copy this process is in.
pub fn find_here(course: Option<&Path>, name: Option<&str>) -> Result<Lab> {
    if let Some(name) = name {
        return find(course, name);
    }
    let here = std::env::current_dir().or_machine("find the current directory")?;
    let known = readable(course);
    let lab_in = |folder| known.iter().find(|lab| is_working_copy(lab, folder));
    here.ancestors().find_map(lab_in).cloned().ok_or_else(|| {
        let ids: BTreeSet<_> = known.iter().map(|lab| &lab.manifest.id).collect();
        Problem::input("this is not inside a working copy, so the lab must be named")
            .help(format!("the labs are {}", text::list(ids)))
    })
}

/// Every lab of the course folder, or with none every built-in lab.
pub fn all(course: Option<&Path>) -> Result<Vec<Lab>> {
    let sources = course.map_or_else(|| Ok(sources::built_in()), sources::in_course)?;
    sources.into_iter().map(load).collect()
}

/// Every lab that can be read, of the course folder and then built in.
pub fn readable(course: Option<&Path>) -> Vec<Lab> {
    let own = course.and_then(|it| sources::in_course(it).ok()).unwrap_or_default();
    own.into_iter().chain(sources::built_in()).filter_map(|source| load(source).ok()).collect()
}

fn load(source: Source) -> Result<Lab> {
    let manifest = source.manifest()?;
    Lab::new(source, manifest, CODES)
}

/// Runs `command` on a built submission, in this process, and returns its exit status.
pub fn host(code: Option<&str>, library: &Path, command: &[String]) -> Result<u8> {
    let find = |name| {
        let unknown = || Problem::input(format!("this `course` has no built-in code `{name}`"));
        CODES.iter().copied().find(|code| code.name == name).ok_or_else(unknown)
    };
    host::run(code.map(find).transpose()?, library, command)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_lab_is_whole_and_has_nothing_private() {
        let labs = all(None).unwrap();
        assert!(labs.iter().any(|lab| lab.manifest.id == "24"));
        for lab in labs {
            for test in lab.manifest.all_tests().filter(|test| test.needs_transcript()) {
                assert!(lab.transcript(&test.name).is_some(), "{}", test.name);
            }
            for folder in grader::lab::PRIVATE_FOLDERS {
                assert!(lab.files().below(folder).is_empty());
            }
        }
    }

    #[test]
    fn a_lab_has_several_names() {
        for name in ["24", "24.2", "ch24", "CH24"] {
            assert_eq!(find(None, name).unwrap().folder_name(), "ch24");
        }
    }
}
