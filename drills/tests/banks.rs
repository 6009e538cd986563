//! The question banks, scored as Moodle and Canvas would score them.

use std::io::{Cursor, read_to_string};

use drills::render::{Format, qti};
use drills::{Answer, DRILLS, Difficulty, Paper};

fn papers() -> impl Iterator<Item = Paper> {
    let levels =
        DRILLS.iter().flat_map(|drill| Difficulty::ALL.map(|level| drill.variant(level, 0)));
    levels.flat_map(|level| (0..12).map(move |seed| level.with_seed(seed).paper().unwrap()))
}

/// Each piece of `text` that lies between `start` and the next `end`.
fn between<'a>(text: &'a str, start: &str, end: &str) -> Vec<&'a str> {
    text.split(start).skip(1).map(|rest| rest.split_once(end).unwrap().0).collect()
}

#[test]
fn in_moodle_the_boxes_do_not_depend_on_the_key_and_ticking_all_does_not_pay() {
    for paper in papers() {
        let bank = Format::Moodle.item(&paper, false).unwrap();
        let sets = paper.exercise.parts.iter().filter(|part| matches!(part.key, Answer::Set(_)));
        for (part, blank) in sets.zip(between(&bank, ":MULTIRESPONSE:", "}")) {
            let right = blank.split('~').filter(|it| it.starts_with('=')).count() as f64;
            let worth =
                |it: &str| it.split('%').nth(1).map_or(100.0 / right, |it| it.parse().unwrap());
            let boxes: Vec<f64> = blank.split('~').map(worth).collect();
            assert!(blank.ends_with("(none)") && boxes.len() == part.options.len() + 1);
            assert!(boxes.iter().sum::<f64>() < 1e-6, "{blank}");
            let is_everything = part.words(&part.key).len() == part.options.len();
            assert!(
                is_everything || boxes[..part.options.len()].iter().sum::<f64>() < 1e-6,
                "{blank}"
            );
        }
        for part in paper.exercise.parts.iter().filter(|part| matches!(part.key, Answer::Order(_)))
        {
            assert_eq!(bank.matches(":MULTICHOICE:").count(), part.options.len());
        }
    }
}

#[test]
fn in_qti_following_the_question_gives_the_first_accepted_answer_and_no_other_is_wrong() {
    for paper in papers() {
        let mut bank = qti::Bank::new(&paper.cover);
        bank.add(&paper, false).unwrap();
        let mut zip = zip::ZipArchive::new(Cursor::new(bank.zip().unwrap())).unwrap();
        let manifest = read_to_string(zip.by_name("imsmanifest.xml").unwrap()).unwrap();
        let xml =
            read_to_string(zip.by_name(between(&manifest, "<file href=\"", "\"")[0]).unwrap())
                .unwrap();
        let items = between(&xml, "<item ident", "</item>");
        assert!(items.len() == paper.exercise.parts.len() && !xml.contains("seed"));
        for (part, item) in paper.exercise.parts.iter().zip(items) {
            let accepted = between(item, "<varequal respident=\"response1\">", "<");
            let named = |label: &str| match (&part.key, label.as_bytes()) {
                (Answer::Choice(_), _) => {
                    part.options[label.parse::<usize>().unwrap() - 1].name.clone()
                }
                (_, [letter @ b'A'..=b'Z']) => {
                    part.options[usize::from(letter - b'A')].name.clone()
                }
                _ => label.into(),
            };
            for typed in &accepted {
                let names =
                    Vec::from_iter(typed.split([',', ' ']).filter(|it| !it.is_empty()).map(named));
                assert_eq!(names.join(", "), part.spell(&part.key));
            }
            assert!(!accepted[0].contains(' '));
        }
    }
}
