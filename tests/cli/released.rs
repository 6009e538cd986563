//! What each released commit stored, in `tests/released`. Never regenerate it: it must open as it is.

use std::process::Command;

use class::Store;
use grader::Files;
use serde_json::Value;

use crate::folder::Folder;
use crate::harness::{Finished, Run, root};

const FIRST: &str = "6157f69";
const SECOND: &str = "d7da839";

/// With its hidden files.
fn stored_by(commit: &str) -> Folder {
    let (folder, stored) = (Folder::with(&[]), root().join("tests/released").join(commit));
    Command::new("cp").arg("-R").arg(stored.join(".")).arg(folder.top()).run().exits(0);
    folder
}

fn run(folder: &Folder, line: &str) -> Finished {
    let mut command = folder.course(line.split(' '));
    command.env("COURSE_DIR", folder.path("course")).env("COURSE_STATE", folder.path("state")).run()
}

/// Whether `whole` has all that `part` has. A later release may add keys.
fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(key, value)| whole.get(key).is_some_and(|it| holds(it, value)))
        }
        (Value::Array(whole), Value::Array(part)) => {
            whole.len() == part.len() && whole.iter().zip(part).all(|(a, b)| holds(a, b))
        }
        _ => whole == part,
    }
}

#[test]
fn every_result_is_read_whole() {
    for (commit, lab) in [(FIRST, "7"), (SECOND, "sum")] {
        let folder = stored_by(commit);
        let lab = labs::find(Some(&folder.path("course")), lab).unwrap();
        let store = Store::open(&folder.path("results"), &lab).unwrap();
        let results = Files::read(&folder.path("results/results")).unwrap();
        assert_eq!((results.len(), store.seed()), (5, Some(9)));
        for (name, stored) in results {
            let record = store.load(name.trim_end_matches(".json")).unwrap();
            let stored = serde_json::from_slice(&stored).unwrap();
            assert!(holds(&serde_json::to_value(record).unwrap(), &stored), "{commit}: {name}");
        }
    }
}

#[test]
fn the_lab_and_its_transcripts_give_the_class_the_same_grades() {
    let folder = stored_by(FIRST);
    let before = folder.read("results/grades.csv");
    let finished = run(&folder, "grade 7 class --out results --unconfined").exits(0);
    let finished = finished.prints("(seed 9)").prints("4 graded");
    assert!(!finished.stdout.contains("moved") && finished.stderr.is_empty(), "{finished:?}");
    let after = folder.read("results/grades.csv");
    let less_final = after.lines().map(|row| row.rsplit_once(',').unwrap().0);
    assert_eq!(Vec::from_iter(less_final), Vec::from_iter(before.lines()));
}

#[test]
fn decisions_a_deadline_a_gradebook_and_a_bonus_give_the_same_final_scores() {
    let folder = stored_by(SECOND);
    let read = || ["grades.csv", "decisions.csv"].map(|it| folder.read(&format!("results/{it}")));
    let before = read();
    let finished = run(&folder, "grade sum class --out results --unconfined").exits(0);
    assert!(!finished.prints("4 graded").prints("Due 2026-03-01").stdout.contains("moved"));
    assert_eq!(read(), before);
    assert!(folder.read("results/gradebook.csv").contains("Bo,1002,14.00"));
}

#[test]
fn the_quiz_and_the_snapshots_are_unchanged() {
    run(&stored_by(FIRST), "snapshots check labs ch7-seed-1").exits(0).prints("6 snapshots");
}

#[test]
fn labs_of_each_kind_and_their_goals_give_the_same_grades_from_the_same_facts() {
    let folder = stored_by(SECOND);
    let without_feedback = || {
        let files = Files::read(&folder.path("course/snapshots")).unwrap();
        let grade = |name: &String| {
            (
                name.clone(),
                files.text(name).unwrap().split("=== feedback").next().unwrap().to_owned(),
            )
        };
        Files::from_iter(files.keys().map(grade))
    };
    let stored = without_feedback();
    run(&folder, "snapshots check labs").exits(1).prints("13 snapshots");
    run(&folder, "snapshots accept --all").exits(0);
    assert_eq!(without_feedback(), stored);
    folder.edit("course/labs/sum/lab.yaml", "Mind the sign.", "Mind the minus.");
    run(&folder, "snapshots check sum").exits(1).prints("is reworded").prints("1 decision");
}

#[test]
fn a_mutant_is_still_known_to_be_equivalent() {
    run(&stored_by(SECOND), "lab verify sum --mutate Unread++").prints("Equivalent: 1.");
}

#[test]
fn practice_goes_on_where_it_was() {
    let folder = stored_by(SECOND);
    let status = run(&folder, "practice --status --format json").exits(0).json();
    assert_eq!((&status["questions"], &status["ideas"][0]["id"]), (&3.into(), &"ambiguous".into()));
    assert_eq!(run(&folder, "practice --format json").exits(0).json()["seed"], 90014);
}

#[test]
fn homework_gets_the_same_marks() {
    let folder = stored_by(SECOND);
    let before = folder.read("homework/grades.csv");
    let flags = "--roster roster.csv --seed secret --out homework --answers homework/replies.csv";
    run(&folder, &format!("drill jit-link-order {flags}")).exits(2).tells("of jit-compile-set");
    run(&folder, &format!("drill jit-compile-set {flags}")).exits(0).prints("10/20");
    assert_eq!(folder.read("homework/grades.csv"), before);
}

#[test]
fn a_working_copy_tells_its_edits_from_what_it_was_given() {
    let folder = stored_by(SECOND);
    folder.write("work/inputs/small.txt", "mine");
    folder.edit("course/labs/sum/inputs/small.txt", "1", "2");
    folder.edit("course/labs/sum/README.md", "Write", "Define");
    run(&folder, "start sum work --update").exits(0);
    let kept = Files::read(&folder.path("work/before-update")).unwrap();
    assert_eq!(kept, Files::from_iter([("inputs/small.txt", "mine")]));
}

/// The digests cover every input and step that seeds 0 to 999 gave in the first release.
#[test]
fn a_seed_gives_the_programs_that_it_gave() {
    let digests =
        [("24", "programs"), ("24", "many-runs"), ("10", "eager-calls")].map(|(lab, name)| {
            let lab = labs::find(None, lab).unwrap();
            let (_, generate) =
                lab.code.unwrap().generators.iter().find(|it| it.0 == name).unwrap();
            let all = (0..1000).map(generate).zip(0..).flat_map(|(generated, seed)| {
                let steps = generated.cases.iter().flat_map(|case| &case.steps);
                let steps: std::collections::BTreeSet<_> = steps.map(ToString::to_string).collect();
                let steps = (seed.to_string(), Vec::from_iter(steps).concat().into_bytes());
                generated.inputs.inside(&seed.to_string()).into_iter().chain([steps])
            });
            Files::from_iter(all).digest()
        });
    assert_eq!(
        digests,
        [
            "366f5a19b5511eca94538b4371d460fe",
            "63684e38631907aa4b5d1fc1e7b18f10",
            "b141070666dabcd74f60ce761f44a477"
        ]
    );
}

#[test]
fn a_seed_gives_the_histories_that_it_gave() {
    let lab = labs::find(None, "24").unwrap();
    let themes = lab.code.unwrap().generators.iter().filter(|it| it.0.contains("history"));
    let all = themes.flat_map(|(name, generate)| {
        (0..200).flat_map(move |seed| {
            let generated = generate(seed);
            let steps = generated.cases.iter().flat_map(|case| &case.steps);
            let steps =
                Files::from_iter([("steps", steps.map(ToString::to_string).collect::<String>())]);
            generated.inputs.and(steps).inside(&format!("{name}/{seed}"))
        })
    });
    assert_eq!(Files::from_iter(all).digest(), "828f0b25293cc2c97c380d7f3bd9dec6");
}

#[test]
fn a_goal_takes_the_short_forms_and_a_transcript() {
    let folder = stored_by(SECOND);
    let lab = folder.read("course/labs/emit/lab.yaml");
    folder.write(
        "course/labs/emit/stretch.yaml",
        format!("version: 1\n{}", &lab[lab.find("tests:").unwrap()..]),
    );
    let reference = Files::read(&folder.path("course/labs/emit/solutions/reference")).unwrap();
    reference.write(&folder.path("course/labs/emit/solutions/stretch")).unwrap();
    run(&folder, "test emit --solution --label stretch").exits(0).prints("is met: +");

    let goal = "{ name: same, points: 3, cases: [{ run: emit, stdin: cases/one.in }] }";
    folder.write("course/labs/emit/stretch.yaml", format!("version: 1\ntests: [{goal}]"));
    run(&folder, "snapshots check emit/transcripts").exits(1);
    run(&folder, "snapshots accept --all").exits(0);
    run(&folder, "test emit --solution --label stretch").exits(0).prints("same is met: +3");
}

#[test]
fn an_edited_input_regrades_whatever_its_name_and_an_edited_handout_does_not() {
    let folder = stored_by(SECOND);
    let grade = || run(&folder, "grade sum class --out results --unconfined").exits(0);
    folder.write("course/labs/sum/inputs/notes.md", "1");
    grade();
    folder.edit("course/labs/sum/README.md", "Write", "Define");
    grade().prints("0 graded");
    folder.write("course/labs/sum/inputs/notes.md", "2");
    grade().prints("4 graded");
}
