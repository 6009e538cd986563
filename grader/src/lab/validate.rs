//! Checks that every name in a lab's document refers to something.

use std::collections::BTreeSet;

use crate::format::Format;
use crate::manifest::{
    Item, Manifest, Mistakes, Names, Part, Recipe, Refines, Rubric, Test, possible_owners,
};
use crate::{Code, Files};

/// The titles that `marks.csv` and `grades.csv` have for every lab.
const COLUMNS: [&str; 13] = [
    "id",
    "name",
    "comment",
    "score",
    "max_score",
    "status",
    "late",
    "reason",
    "notes",
    "feedback",
    "goals",
    "bonus",
    "final",
];

const MOST_VARIANTS: usize = 10_000;

pub(super) fn validate<'a>(
    manifest: &'a Manifest,
    part: Part,
    files: &'a Files,
    format: &'a dyn Format,
    code: Option<&'a Code>,
) -> Mistakes<'a> {
    let rubric = manifest.rubric(part);
    let requirements = rubric.requirements.iter().map(|it| &*it.id).collect();
    let mistakes = Mistakes::new(files);
    let mut validator = Validator { manifest, format, code, requirements, mistakes };
    match part {
        Part::Score => validator.settings(files),
        Part::Bonus => validator.transcripts_apart(rubric),
    }
    validator.rubric(rubric);
    validator.mistakes
}

struct Validator<'a> {
    manifest: &'a Manifest,
    format: &'a dyn Format,
    code: Option<&'a Code>,
    requirements: Names<'a>,
    mistakes: Mistakes<'a>,
}

impl Validator<'_> {
    fn settings(&mut self, files: &Files) {
        let Manifest { modes, build, code, .. } = self.manifest;
        if let (Some(name), None) = (code, self.code) {
            self.mistakes.note("code", format!("this `course` has no built-in code `{name}`"));
        }
        if modes.is_empty() {
            self.mistakes.note("modes", "a lab needs at least one mode");
        }
        self.distinct("modes", modes.iter().map(|mode| &mode.name).enumerate());
        for (index, mode) in modes.iter().enumerate() {
            self.milestone(&format!("modes/{index}"), mode.milestone);
        }
        self.by_hand();
        let files = files.keys().map(String::as_str).collect();
        for (index, entry) in build.precompile.iter().enumerate() {
            for file in &entry.warm_up {
                self.mistakes.require(&format!("build/precompile/{index}"), "file", file, &files);
            }
        }
    }

    fn by_hand(&mut self) {
        let mut taken = BTreeSet::from(COLUMNS.map(str::to_owned));
        taken.extend(self.requirements.iter().map(|id| id.to_lowercase()));
        for (index, Item { id, files, .. }) in self.manifest.by_hand.iter().enumerate() {
            let at = format!("by_hand/{index}");
            if !is_plain_name(id) {
                self.mistakes.note(&at, "an item's id has only letters, digits, `.`, `_` and `-`");
            }
            if !taken.insert(id.to_lowercase()) {
                self.mistakes
                    .note(&at, format!("marks.csv or grades.csv has another column `{id}`"));
            }
            for (n, file) in files.iter().enumerate() {
                let is_odd = |part: &str| {
                    part.is_empty() || part.starts_with('.') || part.contains(['*', '\\'])
                };
                if file.split('/').any(is_odd) {
                    let mistake = "name one file from the working copy, as `docs/report.pdf` does";
                    self.mistakes.note(&format!("{at}/files/{n}"), mistake);
                }
            }
        }
    }

    /// A transcript's file is named after its test, whichever part that is of.
    fn transcripts_apart(&mut self, bonus: Rubric<'_>) {
        let taken: Names<'_> = self.manifest.tests.iter().map(|test| &*test.name).collect();
        for test in bonus.tests.iter().filter(|it| it.needs_transcript()) {
            if taken.contains(&*test.name) {
                let mistake = format!("lab.yaml has a test `{}` too", test.name);
                self.mistakes.note(&format!("tests/{}", test.place), mistake);
            }
        }
    }

    fn rubric(&mut self, Rubric { requirements, tests, hints, .. }: Rubric<'_>) {
        self.distinct("requirements", requirements.iter().map(|it| &it.id).enumerate());
        self.distinct("tests", tests.iter().map(|test| (test.place, &test.name)));

        let names: Names<'_> = tests.iter().map(|test| &*test.name).collect();
        let visible = tests.iter().filter(|test| !test.hidden);
        let checked: Names<'_> = visible.flat_map(|it| &it.requirements).map(|it| &**it).collect();
        for (index, id) in requirements.iter().map(|it| &*it.id).enumerate() {
            if !checked.contains(id) && !possible_owners(id).any(|test| names.contains(test)) {
                let at = format!("requirements/{index}");
                self.mistakes.note(&at, format!("no visible test checks {id}"));
            }
        }
        for test in tests {
            self.test(&format!("tests/{}", test.place), test);
        }
        let causes = hints.iter().map(|hint| &*hint.cause).collect();
        for (index, hint) in hints.iter().enumerate() {
            for (n, cause) in hint.explains.iter().enumerate() {
                let at = format!("hints/{index}/explains/{n}");
                self.mistakes.require(&at, "cause", cause, &causes);
            }
        }
    }

    fn test(&mut self, at: &str, test: &Test) {
        if test.each.is_some() {
            return self.mistakes.note(&format!("{at}/each"), "no file in inputs/ matches it");
        }
        if test.name.is_empty() || !(is_plain_name(&test.name) || self.format.allows_any_name(test))
        {
            self.mistakes.note(at, "a test's name has only letters, digits, `.`, `_` and `-`");
        }
        self.requirements_of(&format!("{at}/requirements"), test);
        self.milestone(at, test.milestone);
        if let Some(name) = &test.generate {
            let generators = self.code.into_iter().flat_map(|code| code.generators);
            let names = generators.map(|(name, _)| *name).collect();
            self.mistakes.require(&format!("{at}/generate"), "generator", name, &names);
        } else if test.cases.is_empty() {
            self.mistakes.note(at, "a test needs `cases` or `generate`");
        }
        let own = test.requirements.iter().map(String::as_str).collect();
        for (index, recipe) in test.cases.iter().enumerate() {
            self.recipe(&format!("{at}/cases/{index}"), recipe, &own);
        }
    }

    fn requirements_of(&mut self, at: &str, Test { requirements, cases, .. }: &Test) {
        if requirements.is_empty() {
            self.mistakes.note(at, "a test needs a requirement, or `points`, to earn points");
        }
        for (n, id) in requirements.iter().enumerate() {
            self.mistakes.require(&format!("{at}/{n}"), "requirement", id, &self.requirements);
        }
        if cases.is_empty() || cases.iter().any(|case| case.requirements.is_empty()) {
            return;
        }
        let earned: Names<'_> =
            cases.iter().flat_map(|it| &it.requirements).map(|it| &**it).collect();
        if let Some(id) = requirements.iter().find(|id| !earned.contains(id.as_str())) {
            self.mistakes.note(at, format!("none of the cases checks {id}"));
        }
    }

    fn recipe(&mut self, at: &str, recipe: &Recipe, requirements: &Names<'_>) {
        let (Manifest { modes, stderr, .. }, mistakes) = (self.manifest, &mut self.mistakes);
        for name in recipe.expected_files() {
            mistakes.require_input(&format!("{at}/expect"), name);
        }
        for id in &recipe.requirements {
            let kind = "requirement of this test named";
            mistakes.require(&format!("{at}/requirements"), kind, id, requirements);
        }
        transformation(at, recipe, mistakes);
        if recipe.run.program.is_empty() {
            mistakes.note(at, "a case needs `run`, or `transform` in a lab with `build.plugin`");
        } else {
            self.format.validate(recipe, at, mistakes);
        }
        for (n, selector) in recipe.modes.iter().enumerate() {
            if !modes.iter().any(|mode| mode.is_selected_by(selector)) {
                let names = modes.iter().map(|mode| &*mode.name).collect();
                mistakes.require(&format!("{at}/modes/{n}"), "mode", selector, &names);
            }
        }
        for (n, step) in recipe.steps.iter().enumerate() {
            mistakes.require_inputs(&format!("{at}/steps/{n}"), step.action.split_whitespace());
        }
        if let Some(name) = &recipe.stdin {
            if !recipe.steps.is_empty() {
                mistakes.note(at, "a case reads either `stdin` or `steps`");
            }
            mistakes.require_input(&format!("{at}/stdin"), name);
        }
        let channels = stderr.iter().map(|channel| &*channel.name).collect();
        for name in recipe.expect.iter().flat_map(|it| it.stderr.keys().chain(&it.any_order)) {
            mistakes.require(&format!("{at}/expect/stderr/{name}"), "channel", name, &channels);
        }
        self.milestone(at, recipe.milestone);
    }

    fn milestone(&mut self, at: &str, number: usize) {
        if number > self.manifest.milestones.len() {
            self.mistakes
                .note(&format!("{at}/milestone"), format!("there is no milestone {number}"));
        }
    }

    fn distinct<'n>(&mut self, at: &str, names: impl Iterator<Item = (usize, &'n String)>) {
        let mut seen = Names::new();
        for (index, name) in names {
            if !seen.insert(name) {
                self.mistakes.note(&format!("{at}/{index}"), format!("`{name}` is declared twice"));
            }
        }
    }
}

pub(crate) fn is_plain_name(name: &str) -> bool {
    let fits_a_file_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
    name.starts_with(char::is_alphanumeric) && name.chars().all(fits_a_file_name)
}

fn transformation(at: &str, recipe: &Recipe, mistakes: &mut Mistakes<'_>) {
    let expect = recipe.expect.clone().unwrap_or_default();
    let names_a_file = matches!(expect.refines, Refines::File(_));
    let mistake = match recipe.transform {
        Some(_) if names_a_file || !expect.judges_ir() => {
            "a case with `transform` needs `expect: { refines: true }`"
        }
        None if expect.judges_ir() && !names_a_file => {
            "there is no IR to refine; give `transform: FILE` or `refines: FILE`"
        }
        None if recipe.variants.is_some() => "`variants` needs `transform`",
        _ if recipe.prepare.is_some() && !expect.judges_ir() => {
            "`prepare` needs `transform` or `refines`"
        }
        _ if expect.judges_ir()
            && (expect.status.is_some_and(|it| it != 0) || !recipe.steps.is_empty()) =>
        {
            "a case whose IR is judged must succeed, and takes no `steps`"
        }
        _ => "",
    };
    if !mistake.is_empty() {
        mistakes.note(at, mistake);
    }
    if recipe.variants.is_some_and(|count| count > MOST_VARIANTS) {
        mistakes.note(&format!("{at}/variants"), format!("the limit is {MOST_VARIANTS} variants"));
    }
    let Some(passes::Weights(weights)) = expect.cost else { return };
    let (at, opcodes) = (&format!("{at}/expect/cost"), passes::Weights::keys_allowed().collect());
    for opcode in weights.keys() {
        mistakes.require(at, "opcode", opcode, &opcodes);
    }
    if weights.values().all(|weight| *weight == 0) {
        mistakes.note(at, "nothing has a weight; try `cost: { all: 1 }`");
    }
}
