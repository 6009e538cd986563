//! Sorts a project's files by whose they are. Only their places decide.

use std::path::Path;

use support::{Context, Problem, Result, text};
use walkdir::{DirEntry, WalkDir};

use crate::Files;
use crate::lab::{is_leftover, paths_in_command};
use crate::layout::{is_build_file, lies_in};

/// A shorter file may equal another by chance.
const SHORTEST_COPY: usize = 32;

#[derive(Debug)]
pub(super) struct Sorted {
    /// The files, and the folders ending in `/`, that students write.
    pub student: Vec<String>,
    /// The same for what only grading has.
    secret: Vec<String>,
    pub project: Files,
    pub hidden: Files,
    pub reference: Files,
    /// What a build or a test had left.
    pub left_out: Vec<String>,
}

impl Sorted {
    pub(super) fn read(folder: &Path, student: &[String], hidden: &[String]) -> Result<Self> {
        if folder.join("CMakeCache.txt").exists() {
            let folder = folder.display();
            let cause = format!("CMake has built in {folder}, so it holds the solution's products");
            return Err(Problem::input(cause).help("import a clean copy"));
        }
        let named = |paths: &[String], flag| {
            paths.iter().map(|it| inside(folder, it, flag)).collect::<Result<Vec<_>>>()
        };
        let (student, secret) = (named(student, "--student")?, named(hidden, "--hidden")?);
        let mut project = Files::read_where(folder, |entry| !is_leftover(entry.path()))?;
        let hidden = project.extract_if(.., |name, _| lies_in(name, &secret)).collect();
        let is_students =
            |name: &String, _: &mut Vec<u8>| lies_in(name, &student) && !is_build_file(name);
        let mut reference: Files = project.extract_if(.., is_students).collect();
        let left_out =
            reference.extract_if(.., |name, it| is_compiled(name, it)).map(|it| it.0).collect();
        let sorted = Self { student, secret, project, hidden, reference, left_out };
        sorted.require_work()?;
        Ok(sorted)
    }

    /// Any of them could show the solution, or stand in for a student's.
    pub(super) fn leave_out(&mut self, is_product: impl Fn(&String, &[u8]) -> bool) {
        for files in [&mut self.project, &mut self.hidden, &mut self.reference] {
            self.left_out
                .extend(files.extract_if(.., |name, it| is_product(name, it)).map(|it| it.0));
        }
    }

    /// Makes those of `tests` the lab's that lie among the student's files, and returns their names.
    pub(super) fn keep_tests(&mut self, tests: &[&String]) -> Result<Vec<String>> {
        let kept: Files = self.reference.extract_if(.., |name, _| tests.contains(&name)).collect();
        self.project.extend(kept.clone());
        self.require_work()?;
        Ok(kept.keys().cloned().collect())
    }

    /// The student's files in `folder`, or else empty ones.
    pub(super) fn starter(&self, folder: Option<&Path>) -> Result<Files> {
        let Some(folder) = folder else {
            return Ok(self.reference.keys().map(|name| (name.clone(), "\n")).collect());
        };
        let mut starter = Files::read_where(folder, |entry| !is_leftover(entry.path()))?;
        starter.retain(|name, content| {
            let is_the_labs = self.project.contains_key(name) || self.hidden.contains_key(name);
            lies_in(name, &self.student)
                && !is_build_file(name)
                && !is_the_labs
                && !is_compiled(name, content)
        });
        let flaw = match starter.is_empty() {
            true => format!("has no {}", text::list(&self.student)),
            false if self.reference.iter().all(|(name, it)| starter.get(name) == Some(it)) => {
                "holds the solution".into()
            }
            false => return Ok(starter),
        };
        Err(Problem::input(format!("{} {flaw}", folder.display()))
            .help("--starter names a copy of the project in which the students' files are as they get them"))
    }

    /// The folders of `top` in which no file is kept, and to which a build or a test may well write.
    pub(super) fn empty_folders(&self, top: &Path) -> Vec<String> {
        let is_kept = |it: &DirEntry| {
            let is_dotted = it.file_name().as_encoded_bytes().starts_with(b".");
            it.file_type().is_dir() && !is_dotted && !is_leftover(it.path())
        };
        let walk = WalkDir::new(top).min_depth(1).sort_by_file_name().into_iter();
        let paths = walk.filter_entry(is_kept).flatten().map(DirEntry::into_path);
        let names =
            paths.filter_map(|it| Some(format!("{}/", it.strip_prefix(top).ok()?.display())));
        let kept = [&self.project, &self.hidden, &self.reference];
        let has_files =
            |name: &str| kept.iter().flat_map(|it| it.keys()).any(|it| it.starts_with(name));
        names.filter(|it| !has_files(it) && !lies_in(it, &self.secret)).collect()
    }

    /// Whether the shell command `line` names a hidden file, or a folder that has only such.
    pub(super) fn is_hidden_command(&self, line: &str) -> bool {
        let has =
            |files: &Files, path: &str| files.keys().any(|it| Path::new(it).starts_with(path));
        paths_in_command(line).iter().any(|it| has(&self.hidden, it) && !has(&self.project, it))
    }

    /// A link is read as a copy too.
    pub(super) fn require_no_copies(&self, starter: &Files) -> Result<()> {
        for (original, content) in
            self.reference.iter().filter(|(name, it)| starter.get(*name) != Some(it))
        {
            if let Some((copy, _)) =
                self.project.iter().find(|(_, it)| it.len() >= SHORTEST_COPY && *it == content)
            {
                let cause = format!("students would get {copy}, which is a copy of {original}");
                return Err(
                    Problem::input(cause).help("remove it, or name it with --student or --hidden")
                );
            }
        }
        Ok(())
    }

    fn require_work(&self) -> Result<()> {
        let has_work = |path: &&String| {
            self.reference.keys().any(|it| lies_in(it, std::slice::from_ref(path)))
        };
        match self.student.iter().find(|path| !has_work(path)) {
            Some(path) => {
                Err(Problem::input(format!("{path} holds nothing that a student could write"))
                    .help("build files, and the tests that lit and gtest list, stay the lab's"))
            }
            None => Ok(()),
        }
    }
}

pub(super) fn is_compiled(name: &str, content: &[u8]) -> bool {
    cxx::sources::is_output(name) || content.starts_with(b"\x7fELF")
}

/// `path` as it is named from `folder`, with `/` after a folder.
fn inside(folder: &Path, path: &str, flag: &str) -> Result<String> {
    let top = folder.canonicalize().or_input(format_args!("read {}", folder.display()))?;
    let real = [top.join(path), path.into()].into_iter().filter_map(|it| it.canonicalize().ok());
    let name = real
        .into_iter()
        .find_map(|it| Some(it.strip_prefix(&top).ok()?.to_string_lossy().into_owned()));
    let name = name.filter(|name| !name.is_empty()).ok_or_else(|| {
        Problem::input(format!("{path} is not a file or a folder inside {}", folder.display()))
            .help(format!("{flag} takes paths from the project's top folder"))
    })?;
    Ok(if top.join(&name).is_dir() { name + "/" } else { name })
}
