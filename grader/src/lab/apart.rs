//! Makes sure that a project's hidden tests lie apart from what students get.

use std::collections::{BTreeMap, BTreeSet};

use aho_corasick::AhoCorasick;
use cxx::sources::{is_code, join};
use support::{Context, Problem, Result, text};

use super::shipped::{hides_tests_in_project, reading_files};
use crate::format::{HIDDEN, PROJECT, owners, script};
use crate::layout::is_build_file;
use crate::{Files, Grader, Lab, Part, Settings};

/// Refuses a lab that cannot be handed out without a hidden test, and says how to mend it.
pub fn require_hidden_apart(lab: &Lab, settings: Settings) -> Result<()> {
    if lab.format.runners().is_empty() {
        return Ok(());
    }
    let (project, open) = (lab.files().below(PROJECT), lab.format.surroundings());
    let mut exposed: BTreeSet<_> = project.keys().filter(|it| !open.contains_key(*it)).collect();
    let (forgotten, has_moved_none) = (forgotten(lab)?, hides_tests_in_project(lab));
    exposed.extend(&forgotten);
    let mut registered = Vec::new();
    for test in lab.manifest.all_tests().filter(|test| test.hidden) {
        for command in test.cases.iter().map(|it| it.run.words(&[])) {
            if command[0] == "sh" {
                // Nothing lists such a test, so only its files can be apart.
                if has_moved_none {
                    exposed.insert(&test.name);
                }
            } else if script(&command).is_none_or(|file| file.starts_with("build/")) {
                registered.push((&test.name, command));
            }
        }
    }
    if !registered.is_empty() {
        let grader = Grader::start(lab, settings)?;
        let code = if lab.has_solutions() { lab.reference(Part::Score)? } else { lab.starter()? };
        let listed = lab.format.open_tests(&grader.workshop.builder, code.files())?;
        let overlaps = |command: &Vec<String>| {
            listed.range::<Vec<_>, _>(command..).next().is_some_and(|it| it.starts_with(command))
        };
        exposed.extend(registered.iter().filter(|(_, it)| overlaps(it)).map(|(name, _)| *name));
    }
    if exposed.is_empty() {
        return Ok(());
    }
    let (folder, exposed) = (lab.folder_name(), text::some_of(exposed, 12));
    Err(Problem::input(format!(
        "nothing was written, since students would get what lab {} hides: {exposed}",
        lab.manifest.id
    ))
    .help(format!(
        "move each hidden test, and every file that only it reads, from labs/{folder}/{PROJECT}/ to the \
         same path in labs/{folder}/{HIDDEN}/. Where it is part of a file, such as CMakeLists.txt, copy \
         that file there, and take the test out of the one in {PROJECT}/"
    )))
}

/// The data files and folders in the project that a hidden test names, and nothing that students get.
fn forgotten(lab: &Lab) -> Result<BTreeSet<String>> {
    let (mut named, mut visible) = (BTreeSet::new(), BTreeSet::new());
    for test in lab.manifest.all_tests() {
        for command in test.cases.iter().map(|it| it.run.words(&[])) {
            if !test.hidden {
                visible.extend(command);
            } else if command[0] == "sh" {
                named.extend(command[1..].iter().flat_map(|line| paths_in_command(line)));
            }
        }
    }
    let (project, hidden) = (lab.files().below(PROJECT), lab.files().below(HIDDEN));
    for name in hidden.keys() {
        let folder = name.rsplit_once('/').map_or("", |(folder, _)| folder);
        let content = hidden.text(name).unwrap_or_default();
        // As in `%S/in.ll` and `${CMAKE_SOURCE_DIR}/in.ll`.
        let paths = words(&content).filter(|it| it.starts_with(['%', '$']));
        let paths = paths.filter_map(|it| Some(it.split_once('/')?.1));
        let paths = paths.flat_map(|it| [join(folder, it), join("", it)]);
        named.extend(paths.filter(|it| project.contains_key(it)));
    }
    named.retain(|path| is_data(&project, path) && !owners(path).any(|it| visible.contains(it)));

    let paths = Vec::from_iter(named.clone());
    let finder = AhoCorasick::new(&paths).or_machine("search the tests")?;
    for found in visible.iter().flat_map(|word| finder.find_overlapping_iter(word)) {
        named.remove(&paths[found.pattern()]);
    }
    let open = reading_files(lab).decoded();
    let mentions =
        mentions(&open, named.iter().map(|path| text::file_name(path).into()).collect())?;
    let is_public = |path: &str| mentions[text::file_name(path)].iter().any(|file| *file != path);
    named.retain(|path| !is_public(path));
    Ok(named)
}

/// Whether `path` is a file or a folder of `project`, with no code in it and no build file.
fn is_data(project: &Files, path: &str) -> bool {
    let folder = format!("{path}/");
    let below = project.range(folder.clone()..).take_while(|it| it.0.starts_with(&folder));
    let mut files = below.chain(project.get_key_value(path)).peekable();
    files.peek().is_some() && !files.any(|(name, _)| is_code(name) || is_build_file(name))
}

/// For each of `names`, those of `files` that have it.
fn mentions(files: &Files, names: BTreeSet<String>) -> Result<BTreeMap<String, Vec<&str>>> {
    let finder = AhoCorasick::new(&names).or_machine("search the project")?;
    let mut mentions = vec![Vec::new(); names.len()];
    for (file, content) in files.iter() {
        for found in finder.find_overlapping_iter(content) {
            mentions[found.pattern()].push(file.as_str());
        }
    }
    Ok(names.into_iter().zip(mentions).collect())
}

/// All that may be a path in the shell command `line`. A pattern stands for its folder.
pub(crate) fn paths_in_command(line: &str) -> Vec<String> {
    let quoted = shlex::split(line).unwrap_or_default();
    let words = words(line).chain(quoted.iter().map(String::as_str));
    let path = |word: &str| {
        let parts = word.split('/').take_while(|it| !it.contains(['*', '?', '$']));
        join("", Vec::from_iter(parts).join("/").trim_end_matches('/'))
    };
    words.map(path).filter(|it| !it.is_empty()).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "\"'<>|&;()=".contains(c))
}
