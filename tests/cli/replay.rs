//! `build/replay` does what `course test` saw, for every solution and mutant of the built-in labs.

use std::path::Path;
use std::process::Command;

use grader::lab::{Role, specimens};
use grader::manifest::Step;
use grader::report::{CaseResult, Difference, Status};
use grader::working_copy::leave_programs;
use grader::{Grader, Lab, Part, Selection, Settings};
use support::dice::Dice;
use support::parallel;

use crate::harness::{Finished, Run, root};

/// Replayed of each specimen, besides the example of its first cause.
const SAMPLED: usize = 1;

#[test]
fn a_replay_of_lab_24_gives_the_verdict_of_the_test() {
    replay_every_specimen("24");
}

#[test]
fn a_replay_of_lab_10_gives_the_verdict_of_the_test() {
    replay_every_specimen("10");
}

#[test]
fn a_replay_with_whole_stacks_ends_though_its_module_could_unwind() {
    for (id, case) in [
        ("24", "ch24.JIT.ModulesWithData/1/eager-O0"),
        ("24", "ch24.JIT.ModulesWithData/2/lazy-O0"),
        ("10", "ch10.LLJIT.RunsTheInputs/1/lljit"),
    ] {
        let (lab, folder) = (labs::find(Some(root()), id).unwrap(), tempfile::tempdir().unwrap());
        let grader = grader_of(&lab);
        let built = grader.build(&lab.reference(Part::Score).unwrap(), &drop).unwrap().unwrap();
        leave_programs(&grader, &built, None, folder.path()).unwrap();
        let replay = Replay::of(folder.path(), &["--sanitize", case]);
        assert!(replay.does_all_that_it_should(&lab), "{replay:#?}");
    }
}

fn grader_of(lab: &Lab) -> Grader<'_> {
    let defaults = Settings::new(lab, |warning| panic!("{warning}")).unwrap();
    let settings = Settings { exe: env!("CARGO_BIN_EXE_course").into(), ..defaults };
    Grader::start(lab, settings).unwrap()
}

fn replay_every_specimen(id: &str) {
    let lab = labs::find(Some(root()), id).unwrap();
    let grader = grader_of(&lab);
    parallel::map(2, &specimens(&lab, Part::Score).unwrap(), |specimen| {
        let mut dice = Dice::new(&specimen.name, 1);
        // All tests of all specimens would take minutes. A mutant's snapshot names those that it fails.
        let snapshot =
            format!("snapshots/labs/{}/feedback/mutants/{}.snap", lab.folder_name(), specimen.name);
        let snapshot = std::fs::read_to_string(root().join(snapshot)).unwrap_or_default();
        let failed = dice.choose(snapshot.lines().filter_map(|line| line.strip_prefix("fails ")));
        assert_eq!(
            failed.is_some(),
            matches!(specimen.role, Role::Mutant { .. }),
            "{}",
            specimen.name
        );
        let any =
            dice.choose(lab.manifest.tests.iter().filter(|it| !it.name.contains("Long"))).unwrap();
        let filters = failed.into_iter().chain([&*any.name]).map(str::to_owned).collect();
        let selection = Selection { filters, ..Selection::default() };
        let built = grader.build(&specimen.submission, &drop).unwrap();
        let report = grader.examine(&built, &selection, &drop).unwrap();
        assert!(
            failed.is_none_or(|name| report.failed_tests().any(|it| it.name == name)),
            "{}",
            specimen.name
        );
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(id).join(&specimen.name);
        leave_programs(&grader, &built.unwrap(), None, &folder).unwrap();

        let example = report.causes.first().map(|it| it.example.as_ref().unwrap_or(&it.cases[0]));
        let mut cases: Vec<_> = report.tests.iter().flat_map(|test| &test.cases).collect();
        cases.retain(|case| case.status != Status::Skipped && !has_met_a_limit(case));
        dice.shuffle(&mut cases);
        cases.sort_by_key(|case| Some(&case.id) != example);
        for case in cases.into_iter().take(SAMPLED + 1) {
            let replay = Replay::of(&folder, &[&case.id]);
            let passes = replay.does_all_that_it_should(&lab);
            assert_eq!(
                passes,
                case.status == Status::Passed,
                "{}: {case:#?}\n{replay:#?}",
                specimen.name
            );
        }
    });
}

/// A replay has none.
fn has_met_a_limit(case: &CaseResult) -> bool {
    case.differences.iter().any(|it| {
        matches!(it, Difference::Ending { actual, .. } if actual.starts_with("ran out") || actual.starts_with("went over"))
    })
}

#[derive(Debug)]
struct Replay {
    finished: Finished,
    answers: String,
}

impl Replay {
    fn of(folder: &Path, arguments: &[&str]) -> Self {
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"exec timeout 120 ./replay "$@" 3>answers"#, "sh"]).args(arguments);
        shell.env("NO_COLOR", "1");
        let finished = shell.current_dir(folder).run();
        Self { finished, answers: std::fs::read_to_string(folder.join("answers")).unwrap() }
    }

    /// Judges as a student would, by what the replay says that it expects.
    fn does_all_that_it_should(&self, lab: &Lab) -> bool {
        let Finished { code, stdout, stderr } = &self.finished;
        let (description, stderr) = stderr.split_once("\n\n").unwrap();
        let mut answers = self.answers.lines().map(Step::gist);
        let expectations = description.lines().skip(1).map(|it| it.split_once(':').unwrap());
        let mut holds = |what: &str, expected: &str| match what {
            "step" => answers.next() == expected.rsplit(" => ").next(),
            "status" => *code == expected.parse().ok(),
            "stdout" => Vec::from_iter(stdout.lines()).join(" | ") == expected,
            _ => {
                let name = what.trim_end_matches(", in any order");
                let channel = lab.manifest.stderr.iter().find(|it| it.name == name).unwrap();
                let mut lines: Vec<_> =
                    stderr.lines().filter_map(|it| channel.line.payload(it)).collect();
                lines.retain(|line| channel.except.iter().all(|it| it.payload(line).is_none()));
                if name != what {
                    lines.sort_unstable();
                }
                lines.join(" | ") == expected
            }
        };
        expectations.into_iter().all(|(what, it)| holds(&what["expected ".len()..], &it[1..]))
    }
}
