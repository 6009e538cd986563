//! The student edition: a checkout with no solution, mutant, hidden test or history.

use std::path::Path;

use grader::delivery::{Delivered, Delivery, Record};
use grader::{Files, Lab};
use support::{Problem, Result};

use crate::Checkout;
use crate::checkout::Hidden;

/// The pages for instructors are left out, because they may quote a solution or a mutant.
const STUDENT_PAGES: [&str; 11] = [
    "containment.md",
    "crossover.md",
    "drills.md",
    "installing.md",
    "jit.md",
    "llvm-differences.md",
    "pebble.md",
    "practice.md",
    "quiz.md",
    "refine.md",
    "student-guide.md",
];

/// What a student may use, or those pages mention, though no build needs it.
const EXTRAS: [&str; 4] =
    [".devcontainer", "docs/examples/refine", "scripts/bench/crossover", "scripts/deb"];

/// The folders that only an edition writes to.
const OWN_FOLDERS: [&str; 9] =
    ["common", "docs", "drills", "grader", "labs", "packaging", "runtime", "snapshots", "src"];

/// What every edition has.
const LANDMARKS: [&str; 3] = ["course", "labs/build.rs", "docs/student-guide.md"];

/// An edition that is about to be written.
#[derive(Debug)]
pub struct Edition<'a> {
    checkout: &'a Checkout,
    folder: &'a Path,
    pub labs: Vec<Lab>,
    /// By their names in `quizzes/`.
    quizzes: Files,
    earlier: Record,
}

impl<'a> Edition<'a> {
    /// With no `names` it has the labs of both `checkout` and `course`, and with no `chapters` their
    /// quizzes. An update keeps instead those that `folder` has.
    pub fn plan(
        checkout: &'a Checkout,
        course: Option<&Path>,
        folder: &'a Path,
        names: &[String],
        chapters: &[String],
        is_update: bool,
    ) -> Result<Self> {
        let earlier = if is_update { record_of_edition(folder)? } else { record_of_new(folder)? };
        let labs = choose(checkout, course, if names.is_empty() { &earlier.labs } else { names })?;
        let mut quizzes = choose_quizzes(checkout, course, chapters)?;
        if is_update && chapters.is_empty() {
            quizzes.retain(|name, _| folder.join("quizzes").join(name).exists());
        }
        Ok(Self { checkout, folder, labs, quizzes, earlier })
    }

    /// Their chapters.
    pub fn quizzes(&self) -> impl Iterator<Item = &str> {
        self.quizzes.keys().filter_map(|name| chapter(name))
    }

    pub fn write(&self) -> Result<Delivered> {
        let first = self.labs.first().map_or("LAB", |lab| &lab.manifest.id);
        let readme = include_str!("../student/README.md").replace("LAB", first);
        let gitignore = include_str!("../student/gitignore").to_owned();
        let mut files = buildable(self.checkout, &self.labs)?;
        files.retain(|name, _| !name.starts_with("quizzes/"));
        let mut files = files
            .and(self.checkout.read(EXTRAS)?)
            .and(self.quizzes.clone().inside("quizzes"))
            .and(Files::from_iter([("README.md", readme), (".gitignore", gitignore)]));
        let pages = student_pages(&self.checkout.read(["docs"])?.below("docs"), &files);
        files.extend(pages.inside("docs"));
        let labs = self.labs.iter().map(|lab| lab.folder_name().to_owned()).collect();
        Delivery::new(self.folder, labs, &files).make(|| Ok(self.earlier.clone()))
    }
}

/// The quizzes of `course` join those of `checkout`, and replace any of the same chapter.
fn choose_quizzes(
    checkout: &Checkout,
    course: Option<&Path>,
    chapters: &[String],
) -> Result<Files> {
    let mut quizzes = checkout.read(["quizzes"])?.below("quizzes");
    if let Some(folder) = course.map(|course| course.join("quizzes")).filter(|it| it.is_dir()) {
        quizzes.extend(Files::read_where(&folder, |it| {
            chapter(&it.file_name().to_string_lossy()).is_some()
        })?);
    }
    let known: Vec<_> = quizzes.keys().filter_map(|name| chapter(name)).collect();
    if let Some(unknown) = chapters.iter().find(|it| !known.contains(&it.as_str())) {
        let known = support::text::list(known);
        return Err(Problem::input(format!("there is no quiz {unknown}"))
            .help(format!("name the quizzes to hand out with --quiz; they are {known}")));
    }
    let is_chosen = |own: &str| chapters.is_empty() || chapters.iter().any(|it| it == own);
    quizzes.retain(|name, _| chapter(name).is_some_and(is_chosen));
    Ok(quizzes)
}

/// `10`, from `ch10.yaml`.
fn chapter(name: &str) -> Option<&str> {
    name.strip_prefix("ch")?.strip_suffix(".yaml").filter(|it| it.parse::<u32>().is_ok())
}

/// The labs of `course` join those of `checkout`, and replace any of the same name.
fn choose(checkout: &Checkout, course: Option<&Path>, names: &[String]) -> Result<Vec<Lab>> {
    let own = course.map(|course| labs::all(Some(course))).transpose()?.unwrap_or_default();
    let mut labs = checkout.labs()?;
    labs.retain(|lab| own.iter().all(|own| own.folder_name() != lab.folder_name()));
    labs.extend(own);
    let is_called = |lab: &Lab, name: &String| {
        lab.folder_name().eq_ignore_ascii_case(name) || lab.manifest.is_called(name)
    };
    if let Some(name) = names.iter().find(|name| !labs.iter().any(|lab| is_called(lab, name))) {
        let ids = support::text::list(labs.iter().map(|lab| &lab.manifest.id));
        return Err(Problem::input(format!("there is no lab `{name}`"))
            .help(format!("name the labs to hand out with --lab; they are {ids}")));
    }
    labs.retain(|lab| names.is_empty() || names.iter().any(|name| is_called(lab, name)));
    Ok(labs)
}

/// Whether the first edition in `folder` was cut short.
fn is_unfinished(folder: &Path) -> Result<bool> {
    Ok(Record::read(folder)?.is_some_and(|record| record.is_unfinished()))
}

/// Refuses a folder that holds anything else.
fn record_of_new(folder: &Path) -> Result<Record> {
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    if entries.any(|entry| entry.file_name() != ".git") && !is_unfinished(folder)? {
        return Err(Problem::input(format!("{} is not empty", folder.display())).help(
            "name a new folder, so that nothing else is handed out, or refresh an edition \
             with --update",
        ));
    }
    Ok(Record::default())
}

/// Refuses a folder that holds no edition.
fn record_of_edition(folder: &Path) -> Result<Record> {
    let has = |name: &str| folder.join(name).exists();
    let is_edition = LANDMARKS.into_iter().all(has) || is_unfinished(folder)?;
    if !is_edition || has("docs/instructor-guide.md") {
        return Err(Problem::input(format!("{} is not a student edition", folder.display()))
            .help("name one that `course edition` wrote, or leave out --update"));
    }
    if let Some(record) = Record::read(folder)? {
        return Ok(record);
    }
    // The first release kept no record.
    let labs = labs::all(Some(folder))?.iter().map(|lab| lab.folder_name().to_owned()).collect();
    let mut files = Files::default();
    for name in OWN_FOLDERS.into_iter().filter(|name| folder.join(name).is_dir()) {
        files.extend(Files::read(&folder.join(name))?.inside(name));
    }
    Ok(Record::presumed(labs, files.into_iter().map(|(name, _)| name)))
}

/// The part of the edition that `course` is built from.
pub(crate) fn buildable(checkout: &Checkout, labs: &[Lab]) -> Result<Files> {
    labs.iter().try_fold(checkout.sources(labs)?, |files, lab| {
        Ok(files.and(checkout.place(lab, Hidden::Dropped)?))
    })
}

/// The students' share of `docs`. A link to what is neither among them nor in `others` becomes text.
fn student_pages(docs: &Files, others: &Files) -> Files {
    let leads_nowhere = |target: &str| {
        let path = target.split('#').next().unwrap_or_default();
        match path.strip_prefix("../") {
            Some(path) => path.starts_with("labs/") && !others.contains_key(path),
            None => docs.contains_key(path) && !STUDENT_PAGES.contains(&path),
        }
    };
    let page = |name| Some((name, unlink(&docs.text(name)?, &leads_nowhere)));
    STUDENT_PAGES.into_iter().filter_map(page).collect()
}

fn unlink(page: &str, leads_nowhere: &dyn Fn(&str) -> bool) -> String {
    let link = page
        .split_once("](")
        .and_then(|(before, after)| Some((before.rsplit_once('[')?, after.split_once(')')?)));
    let Some(((before, label), (target, after))) = link else { return page.to_owned() };
    let link = if leads_nowhere(target) { label.into() } else { format!("[{label}]({target})") };
    format!("{before}{link}{}", unlink(after, leads_nowhere))
}

#[test]
fn only_links_to_what_is_left_out_become_text() {
    let page = "[a](snapshots.md#x), [b](pebble.md), [c](../labs/c) and [d](../labs/d).";
    let docs = Files::from_iter([("drills.md", page), ("snapshots.md", "")]);
    let pages = student_pages(&docs, &Files::from_iter([("labs/d", "")]));
    assert_eq!(
        pages,
        Files::from_iter([("drills.md", "a, [b](pebble.md), c and [d](../labs/d).")])
    );
}
