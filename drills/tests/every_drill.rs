//! What holds for every drill, and so for a new one as soon as it is in the list.

use drills::render::{Format, text};
use drills::session::{self, Sitting, Terminal};
use drills::{DRILLS, Difficulty, Paper, Variant};
use support::Result;
use support::style::plain;

fn variants(seeds: u64) -> impl Iterator<Item = Variant> {
    let levels =
        DRILLS.iter().flat_map(|drill| Difficulty::ALL.map(|level| drill.variant(level, 0)));
    levels.flat_map(move |level| (0..seeds).map(move |seed| level.with_seed(seed)))
}

#[test]
fn a_question_fits_one_screen_and_only_its_key_gets_full_marks() {
    for variant in variants(40) {
        let (paper, which) = (variant.paper().unwrap(), variant.arguments());
        assert_eq!(paper.exercise.disagreement, None, "{which}");
        let screen = plain(&text::worksheet(&paper));
        let widest = screen.lines().map(|line| line.chars().count()).max().unwrap();
        // Five of the 50 rows go to the prompt, or to the command that answers.
        assert!(screen.lines().count() <= 45 && widest <= 100, "{which}\n{screen}");
        for part in &paper.exercise.parts {
            let score = |answer| part.mark(part.read(&part.spell(answer)).unwrap()).score;
            assert_eq!(score(&part.key), part.points, "{which}");
            for wrong in part.misconceptions.iter().filter(|idea| idea.answer != part.key) {
                assert!(score(&wrong.answer) < part.points, "{which}: {}", wrong.id);
            }
        }
    }
}

#[test]
fn a_variant_is_exported_the_same_on_every_run() {
    for variant in variants(3) {
        for format in [Format::Text, Format::Json, Format::Html, Format::Moodle] {
            let export = || format.document(&variant.paper().unwrap(), true).unwrap();
            assert_eq!(export(), export(), "{}", variant.arguments());
        }
    }
}

#[test]
fn text_from_an_author_stays_text_in_a_page_and_in_a_question_bank() {
    let hostile = "<script>]]>{1:SA:=x}~#";
    let mut paper = DRILLS[0].variant(Difficulty::Easy, 0).paper().unwrap();
    paper.cover.copy = hostile.into();
    paper.exercise.question.push(drills::Block::code(hostile));
    paper.exercise.parts[0].prompt = hostile.into();
    paper.exercise.parts[0].options[0].text = hostile.into();
    paper.exercise.parts[0].options[0].reason = hostile.into();
    assert_eq!(Format::Html.document(&paper, true).unwrap().matches("<script").count(), 1);
    let bank = Format::Moodle.document(&paper, false).unwrap();
    let (_, question) = bank.split_once("<questiontext").unwrap();
    assert!(!question.contains("<script") && !question.contains("{1:SA"), "{bank}");
    assert_eq!(bank.matches("]]>").count(), 2);
}

/// A student who types `lines` and then leaves.
struct Script {
    lines: std::vec::IntoIter<String>,
    screen: String,
}

impl Terminal for Script {
    fn ask(&mut self, prompt: &str, _: &[&str]) -> Result<Option<String>> {
        self.screen += prompt;
        Ok(self.lines.next())
    }

    fn show(&mut self, styled: &str) -> Result<()> {
        self.screen += &plain(styled);
        Ok(())
    }
}

/// In `lines`, the id of a part stands for its key.
fn sit(lines: &[&str]) -> (Sitting, String) {
    let paper: Paper = DRILLS[0].variant(Difficulty::Medium, 2).paper().unwrap();
    let typed = |line: &&str| match paper.exercise.parts.iter().find(|part| part.id == *line) {
        Some(part) => part.spell(&part.key),
        None => line.to_string(),
    };
    let lines = lines.iter().map(typed).collect::<Vec<_>>().into_iter();
    let mut script = Script { lines, screen: String::new() };
    (session::sit(&paper, &mut script, &mut |_, _| ()).unwrap(), script.screen)
}

#[test]
fn a_retry_asks_only_for_what_was_wrong() {
    let (outcome, screen) = sit(&["m1", "lazy", "retry", "hint", "eager", "next"]);
    assert!(outcome.marks.unwrap().all_right() && outcome.wants_next);
    assert_eq!(screen.matches("lazy> ").count(), 1);
    assert!(screen.contains("Hint 1 of 3"));
}

#[test]
fn a_slip_of_the_finger_is_not_counted_and_giving_up_earns_nothing() {
    let (outcome, screen) = sit(&["mangoo", "eager", "give up", "solution"]);
    assert_eq!(outcome.marks.unwrap().score(), 10);
    assert!(screen.contains("did you mean `mango`?") && screen.contains("MCJIT"), "{screen}");
}

#[test]
fn a_retry_after_the_key_was_shown_earns_nothing() {
    for seen in [&["give up", "lazy"][..], &["otter", "lazy", "solution"]] {
        let (before, _) = sit(seen);
        let (after, screen) = sit(&[seen, &["retry", "eager"]].concat());
        assert_eq!(after.marks, before.marks);
        assert!(screen.contains("You have seen the key"), "{screen}");
    }
}
