use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::*;
use crate::{Choice, Exercise, Group};

const NAMES: [&str; 4] = ["otter", "fern", "elm", "wren"];

fn part(id: &str, key: Answer) -> Part {
    let group = |name: &str, members: &[&str]| Group {
        name: name.into(),
        members: members.iter().map(|&member| member.into()).collect(),
    };
    Part {
        noun: "function",
        options: NAMES.map(|name| Choice::new(name, "")).into(),
        groups: vec![group("m1", &NAMES[..2]), group("m2", &NAMES[2..])],
        ..Part::new(id, "?", key)
    }
}

fn set() -> Part {
    part("eager", Answer::set(["otter", "fern"]))
}

fn order() -> Part {
    part("lazy", Answer::order(["fern", "otter"]))
}

fn number() -> Part {
    Part { unit: "ms".into(), ..Part::new("time", "?", Answer::Number(200_000.0)) }
}

#[track_caller]
fn assert_means_the_key(part: &Part, spellings: &[&str]) {
    for typed in spellings {
        assert_eq!(part.read(typed), Ok(Some(part.key.clone())), "{typed:?}");
    }
}

fn complaint(part: &Part, typed: &str) -> String {
    part.read(typed).unwrap_err().to_string()
}

#[test]
fn a_list_may_be_typed_in_any_of_the_usual_ways() {
    let spellings = [
        "fern,otter",
        " fern  otter ",
        "fern; otter;",
        "fern->otter",
        "fern → otter",
        "fern => otter.",
        "[@fern, @otter]",
        "{Fern, OTTER}",
        "⟨fern(), otter()⟩",
        "fern(12), otter(x - 1)",
        "`fern` and then “otter”",
        "1. fern\r\n2. otter",
        "\u{feff}fe\u{200b}rn,\u{a0}otter\u{200e}",
        "ｆｅｒｎ，ｏｔｔｅｒ",
        "m1: fern, otter",
        "fern (m1), otter (m1)",
    ];
    assert_means_the_key(&set(), &spellings);
    assert_means_the_key(&order(), &spellings);
}

#[test]
fn a_module_stands_for_its_functions_in_a_set_and_not_in_an_order() {
    assert_means_the_key(&set(), &["m1", "M1.ll", "{m1, otter}"]);
    assert!(complaint(&order(), "m1").contains("only in a set"));
}

#[test]
fn an_unknown_name_is_not_marked_and_gets_a_suggestion() {
    assert_eq!(
        complaint(&set(), "fern, oter"),
        "there is no function `oter`; did you mean `otter`?"
    );
    assert!(complaint(&set(), "zzz").contains("choose among otter, fern, elm, wren"));
}

#[test]
fn text_with_two_meanings_is_refused() {
    for typed in ["m1 - fern", "m1 \\ fern", "all - elm", "!elm", "m1 except fern", "???"] {
        assert!(set().read(typed).is_err(), "{typed}");
    }
    assert!(complaint(&order(), "otter <- fern").contains("either order"));
}

#[test]
fn a_blank_is_no_answer_and_none_is_the_empty_one() {
    assert_eq!(set().read(" \u{200b}"), Ok(None));
    assert_eq!(set().read("None"), Ok(Some(Answer::Set([].into()))));
}

#[test]
fn an_answer_past_the_limit_is_refused() {
    assert!(complaint(&set(), &"fern ".repeat(1000)).contains("limit of 4096 bytes"));
}

#[test]
fn a_number_may_be_written_in_any_of_the_usual_ways() {
    let spellings =
        ["200000", "200,000 ms", "2e5", "2 × 10^5", "2·10⁵", "about 200k", "0.2 million"];
    assert_means_the_key(&number(), &spellings);
    for unclear in ["1,5", "2 3", "inf", "1e999"] {
        assert!(number().read(unclear).is_err(), "{unclear}");
    }
}

fn score_of_file(text: &str) -> Result<u32> {
    let exercise = Exercise { parts: vec![set(), order()], ..Exercise::default() };
    let mut sheet = Sheet::new(&exercise);
    sheet.write_file(text)?;
    Ok(sheet.mark().score())
}

#[test]
fn a_file_is_read_whether_or_not_it_is_valid_yaml() {
    for text in [
        "eager: [otter, fern]\nlazy: fern otter\n",
        "eager: [@otter, @fern]\nlazy: @fern -> @otter # I think\n",
        "---\neager:\n  - @otter\n  - @fern\nlazy:\n- fern()\n- otter()\n",
        "Eager: {otter, fern}\nLAZY: |\n  fern\n  otter\n",
        r#"{"eager": ["m1"], "lazy": ["fern", "otter"]}"#,
        "{eager: [@otter, @fern], lazy: [@fern, @otter]}",
        "eager=m1\nlazy = fern => otter",
        "eager: &otter fern\nlazy:\tfern, otter",
        "eager:m1\rlazy:fern,otter\r",
        "eager:\n  m1: [otter, fern]\nlazy: [fern,\n  otter]\n",
    ] {
        assert_eq!(score_of_file(text), Ok(20), "{text:?}");
    }
}

#[test]
fn a_file_that_cannot_be_marked_says_why() {
    let complaint = |text| score_of_file(text).unwrap_err().to_string();
    assert!(complaint("").contains("`eager: …`, `lazy: …`"));
    assert!(complaint("egaer: m1").contains("did you mean `eager`?"));
    assert!(complaint("eager: m1\neager: m2").contains("two different answers"));
    assert!(complaint("lazy: [@fren]").contains("in the answer to `lazy`"));
    assert!(complaint(&format!("eager: {}", "[".repeat(100_000))).contains("limit"));
}

const PIECES: &str =
    r#"(otter|fern|m1|all|none|eager|lazy|10\^|[0-9e.,:=#&*@\[\](){}<>!'" \n\r\t-]|\PC){0,24}"#;

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_text_panics(text in PIECES) {
        for part in [set(), order(), number(), part("one", Answer::choice("elm"))] {
            let _ = part.read(&text).map(|answer| part.mark(answer));
        }
        let _ = score_of_file(&text);
    }

    #[test]
    fn decoration_never_changes_an_order(
        names in subsequence(&NAMES[..], 1..=4).prop_shuffle(),
        between in select(&[",", " ", " ; ", "->", " → ", "\r\n", ",\u{200b} ", " then "][..]),
        (before, after) in select(&[("", ""), ("@", ""), ("", "()"), ("'", "'")][..]),
        (open, close) in select(&[("", ""), ("[", "]"), ("{ ", " }"), ("(", ")")][..]),
        shout: bool,
    ) {
        let words: Vec<String> = names.iter().map(|name| format!("{before}{name}{after}")).collect();
        let typed = format!("{open}{}{close}", words.join(between));
        let typed = if shout { typed.to_uppercase() } else { typed };
        prop_assert_eq!(order().read(&typed), Ok(Some(Answer::order(names))));
    }
}
