//! Shows the characters by which two lines differ, where the eye would miss them.

use support::text::{self, printable};

/// `line` as a diff shows it. `others` are the changed lines of the other side.
pub(super) fn shown(line: &str, others: &[&str]) -> String {
    let outline = |line: &str| line.replace(|c: char| !c.is_ascii_graphic(), "");
    let has_twin = others.iter().any(|other| outline(other) == outline(line));
    let body = line.trim_end_matches([' ', '\t']);
    let is_unseen = |c: char| (has_twin && (c == '\t' || !c.is_ascii())) || is_invisible(c);
    let spell = |c: char| if is_unseen(c) { c.escape_default().to_string() } else { c.into() };
    let shown = printable(&String::from_iter(body.chars().map(spell))).into_owned();
    let count = |c, noun| {
        Some(line[body.len()..].matches(c).count()).filter(|n| *n > 0).map(|n| text::count(n, noun))
    };
    match text::list([count(' ', "space"), count('\t', "tab")].into_iter().flatten()) {
        _ if body == line => shown,
        blanks => format!("{shown} (and {blanks} at its end)"),
    }
}

/// A blank that is not ASCII's, or one of the usual characters that take no room.
fn is_invisible(c: char) -> bool {
    (c.is_whitespace() && !c.is_ascii())
        || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{feff}')
}

#[test]
fn lines_that_differ_never_look_alike() {
    let looks = |line: &str| {
        line.replace(|c: char| !c.is_ascii_graphic() && c != ' ', "").trim_end().to_owned()
    };
    for odd in [" ", "\t", "\0", "\r", "\u{a0}", "\u{200b}", "\u{feff}", "\u{301}", "\u{3164}"] {
        for line in [format!("{odd}4 2"), format!("4{odd} 2"), format!("4 2{odd}")] {
            assert_ne!(looks(&shown(&line, &["4 2"])), "4 2", "{line:?}");
        }
    }
    assert_eq!(shown("\tcafé", &["tea"]), "\tcafé");
}
