//! Writes out the short forms: `each`, `run`, `transform` and `points`.

use support::text;

use super::model::Requirement;
use super::syntax::Command;
use super::test::{Expect, Recipe, Refines, Test};
use crate::Files;

/// Stands for an input's path without its extension, in a test that has `each`.
const EACH: &str = "{}";

/// A test whose `each` matches none of `inputs` keeps it, for validation to find.
pub(crate) fn expand(
    tests: &mut Vec<Test>,
    requirements: &mut Vec<Requirement>,
    inputs: &Files,
    pipeline: Option<&str>,
) {
    for (place, written) in std::mem::take(tests).into_iter().enumerate() {
        for mut test in one_for_each(Test { place, ..written }, inputs) {
            if let Some(run) = test.run.take() {
                let expect = Some(Expect::default());
                test.cases.insert(0, Recipe { run, expect, ..Recipe::default() });
                if test.requirements.is_empty() {
                    test.points.get_or_insert(1);
                }
            }
            for case in test.cases.iter_mut().filter(|it| it.transform.is_some()) {
                if let (Some(pipeline), "") = (pipeline, &*case.run.program) {
                    let arguments = vec![format!("-passes={pipeline}"), "-S".into()];
                    case.run = Command { program: "opt".into(), arguments };
                }
            }
            declare_own_points(&mut test, requirements);
            tests.push(test);
        }
    }
}

fn one_for_each(test: Test, inputs: &Files) -> Vec<Test> {
    let Some(each) = &test.each else { return vec![test] };
    let tests = Vec::from_iter(each_match(each, inputs).into_iter().map(|it| for_input(&test, it)));
    if tests.is_empty() { vec![test] } else { tests }
}

/// The paths of the `files` that match `pattern`, without their extensions.
pub(crate) fn each_match<'a>(pattern: &str, files: &'a Files) -> Vec<&'a str> {
    let (start, end) = pattern.split_once('*').unwrap_or((pattern, ""));
    let names = files.keys().filter(|name| name.starts_with(start) && name.ends_with(end));
    names.map(|name| name.rsplit_once('.').map_or(&**name, |(stem, _)| stem)).collect()
}

pub(crate) fn with_stem(text: &str, stem: &str) -> String {
    text.replace(EACH, stem)
}

fn for_input(family: &Test, stem: &str) -> Test {
    let mut test = Test {
        name: format!("{}.{}", family.name, text::file_name(stem)),
        each: None,
        family: Some(family.name.clone()),
        ..family.clone()
    };
    for Recipe { run, stdin, transform, expect, .. } in &mut test.cases {
        let expected = expect.iter_mut().flat_map(|it| {
            let refined = if let Refines::File(name) = &mut it.refines { Some(name) } else { None };
            it.file.iter_mut().chain(&mut it.check).chain(refined)
        });
        for word in run.arguments.iter_mut().chain(stdin).chain(transform).chain(expected) {
            *word = with_stem(word, stem);
        }
    }
    test
}

fn declare_own_points(test: &mut Test, requirements: &mut Vec<Requirement>) {
    let mut declare = |id: String, points| {
        let title = if test.about.is_empty() { id.clone() } else { test.about.clone() };
        requirements.push(Requirement { id: id.clone(), title, points });
        id
    };
    if let Some(points) = test.points {
        test.requirements = vec![declare(test.name.clone(), points)];
    }
    if test.cases.iter().all(|case| case.points.is_none()) {
        return;
    }
    let shared = test.requirements.clone();
    for (case, number) in test.cases.iter_mut().zip(1..) {
        if let Some(points) = case.points {
            let own = declare(format!("{}/{number}", test.name), points);
            test.requirements.push(own.clone());
            case.requirements = vec![own];
        } else if case.requirements.is_empty() {
            case.requirements.clone_from(&shared);
        }
    }
}
