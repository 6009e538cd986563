//! Reruns the transcripts in the docs.
//!
//! If a page's `console` blocks use `./course`, their commands run in order, in one copy of the
//! checkout. A line `...` stands for any lines, and `...` in a line for any text.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::harness::{Run, root};

#[derive(Debug, PartialEq)]
struct Example {
    command: String,
    output: Vec<String>,
}

impl Example {
    fn uses_course(&self) -> bool {
        self.command.contains("./course ")
    }
}

fn examples(page: &str) -> Vec<Example> {
    let blocks = page.split("\n```console\n").skip(1).filter_map(|rest| rest.split("\n```").next());
    let mut examples: Vec<Example> = Vec::new();
    for line in blocks.flat_map(str::lines) {
        match (line.strip_prefix("$ "), examples.last_mut()) {
            (Some(command), _) => {
                examples.push(Example { command: command.into(), output: vec![] });
            }
            (None, Some(last)) if last.command.ends_with('\\') => {
                last.command = format!("{}\n{line}", last.command);
            }
            (None, Some(last)) => last.output.push(line.into()),
            (None, None) => panic!("a transcript starts with `$ `, not with {line:?}"),
        }
    }
    examples
}

fn lines_match(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        ([skip, rest @ ..], _) if skip.trim() == "..." => {
            (0..=printed.len()).any(|skipped| lines_match(rest, &printed[skipped..]))
        }
        ([first, shown @ ..], [line, printed @ ..]) => {
            line_matches(first.trim_end(), line.trim_end()) && lines_match(shown, printed)
        }
        _ => shown.iter().chain(printed).all(|line| line.is_empty()),
    }
}

fn line_matches(shown: &str, printed: &str) -> bool {
    let Some((start, shown)) = shown.split_once("...") else { return shown == printed };
    let Some(rest) = printed.strip_prefix(start) else { return false };
    (0..=rest.len()).filter_map(|at| rest.get(at..)).any(|rest| line_matches(shown, rest))
}

fn pages(top: &Path) -> Vec<PathBuf> {
    let labs = fs::read_dir(top.join("labs")).unwrap().map(|lab| lab.unwrap().path());
    let folders = [top.to_owned(), top.join("docs")].into_iter().chain(labs);
    let files = folders.filter_map(|folder| fs::read_dir(folder).ok()).flatten();
    let paths = files.map(|file| file.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

/// Copies the checkout to `to`, with the binary under test as its launcher.
fn copy_checkout(to: &Path) {
    let entries = fs::read_dir(root()).unwrap().map(|entry| entry.unwrap().path());
    let left = [".git", "course", "node_modules", "target", "work"];
    let is_left = |path: &PathBuf| left.iter().any(|n| path.ends_with(n));
    Command::new("cp").arg("-R").args(entries.filter(|path| !is_left(path))).arg(to).run().exits(0);
    symlink(env!("CARGO_BIN_EXE_course"), to.join("course")).unwrap();
}

/// Says what each example that is no longer true prints now.
fn stale_examples(page: &Path, examples: &[Example]) -> Vec<String> {
    let checkout = tempfile::tempdir().unwrap();
    copy_checkout(checkout.path());
    let check = |Example { command, output }: &Example| {
        let mut shell = Command::new("bash");
        shell.args(["-c", &format!("exec 2>&1\n{command}")]).current_dir(&checkout);
        shell.env("COURSE_DIR", checkout.path()).env("COURSE_COMMAND", "./course");
        shell.env("COURSE_STATE", checkout.path().join("state"));
        let printed = shell.env("NO_COLOR", "1").run().stdout;
        let shown: Vec<_> = output.iter().map(String::as_str).collect();
        let is_true = lines_match(&shown, &printed.lines().collect::<Vec<_>>());
        (!is_true).then(|| format!("{} is stale. Now:\n$ {command}\n{printed}", page.display()))
    };
    examples.iter().filter_map(check).collect()
}

#[test]
fn every_transcript_in_the_docs_is_what_course_prints() {
    let read = |page: PathBuf| (examples(&fs::read_to_string(&page).unwrap()), page);
    let pages: Vec<_> = pages(root())
        .into_iter()
        .map(read)
        .filter(|page| page.0.iter().any(Example::uses_course))
        .collect();
    assert!(!pages.is_empty());
    let stale: Vec<_> = pages.iter().flat_map(|(all, page)| stale_examples(page, all)).collect();
    assert!(stale.is_empty(), "{}", stale.join("\n"));
}

#[test]
fn every_link_between_pages_leads_to_a_file() {
    assert_links_hold(root());
}

pub(crate) fn assert_links_hold(top: &Path) {
    let mut broken = Vec::new();
    for page in pages(top) {
        let text = fs::read_to_string(&page).unwrap();
        let prose = text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2));
        let links = prose.flat_map(|part| part.split("](").skip(1));
        for link in links.filter_map(|rest| rest.split([')', '#']).next()) {
            if !link.contains("://") && !page.parent().unwrap().join(link).exists() {
                broken.push(format!("{} links to {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn dots_skip_output_and_nothing_else_does() {
    assert!(lines_match(&["a", "...", "in ... s"], &["a", "b", "c", "in 0.8 s"]));
    assert!(!lines_match(&["a"], &["a", "b"]));
    assert!(!lines_match(&["a", "...", "c"], &["a", "b"]));
    assert!(!lines_match(&["in ... s"], &["in 1 ms"]));
}
