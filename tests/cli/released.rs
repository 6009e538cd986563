//! What a released `course` stored, in `tests/released`. Never regenerate it: it must open as it is.

use class::Store;
use grader::Files;

use crate::folder::Folder;
use crate::harness::{Run, root};

fn version_1() -> Folder {
    let v1 = "tests/released/v1";
    let (course, class) = (format!("{v1}/course"), format!("{v1}/class"));
    let folder =
        Folder::with(&[(&course, ""), (&class, "class"), (&format!("{v1}/results"), "out")]);
    folder.write("out/.state", std::fs::read(root().join(v1).join("results/.state")).unwrap());
    folder
}

#[test]
fn every_result_is_read_whole() {
    let folder = version_1();
    let store =
        Store::open(&folder.path("out"), &labs::find(Some(folder.top()), "7").unwrap()).unwrap();
    let results = Files::read(&folder.path("out/results")).unwrap();
    assert_eq!((results.len(), store.seed()), (5, Some(9)));
    for (name, stored) in results {
        let record = store.load(name.trim_end_matches(".json")).unwrap();
        let stored: serde_json::Value = serde_json::from_slice(&stored).unwrap();
        assert_eq!(serde_json::to_value(record).unwrap(), stored);
    }
}

#[test]
fn the_lab_and_its_transcripts_give_the_class_the_same_grades() {
    let folder = version_1();
    let before = folder.read("out/grades.csv");
    let mut grade = folder.course(["grade", "7", "class", "--out", "out", "--unconfined"]);
    let finished = grade.run().exits(0).prints("(seed 9)").prints("4 graded");
    assert!(!finished.stdout.contains("moved") && finished.stderr.is_empty(), "{finished:?}");
    let after = folder.read("out/grades.csv");
    let less_final = after.lines().map(|row| row.rsplit_once(',').unwrap().0);
    assert_eq!(Vec::from_iter(less_final), Vec::from_iter(before.lines()));
}

#[test]
fn the_quiz_and_the_snapshots_are_unchanged() {
    version_1()
        .course(["snapshots", "check", "labs", "ch7-seed-1"])
        .run()
        .exits(0)
        .prints("6 snapshots");
}

/// The digests cover every input and step that seeds 0 to 999 gave in the first release.
#[test]
fn a_seed_gives_the_programs_that_it_gave() {
    let digests =
        [("24", "programs"), ("24", "many-runs"), ("10", "eager-calls")].map(|(lab, name)| {
            let lab = labs::find(None, lab).unwrap();
            let (_, generate) =
                lab.code().unwrap().generators.iter().find(|it| it.0 == name).unwrap();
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
    let themes = lab.code().unwrap().generators.iter().filter(|it| it.0.contains("history"));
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
