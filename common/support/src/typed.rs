//! What people type or paste, reduced so that two spellings of it compare equal.

use unicode_normalization::UnicodeNormalization;

/// `text` in lower case and plain letters, without the invisible characters that pasting brings.
pub fn fold(text: &str) -> String {
    let invisible = |c: &char| {
        matches!(c, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{feff}')
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
            || matches!(c, '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}')
    };
    let visible = text.chars().filter(|c| !invisible(c));
    // Folding would turn 10⁵ into 105.
    let mut spelled = String::new();
    let mut raised = false;
    for c in visible {
        let was_raised = std::mem::replace(&mut raised, "⁰¹²³⁴⁵⁶⁷⁸⁹⁻".contains(c));
        if raised && !was_raised {
            spelled.push('^');
        }
        spelled.push(c);
    }
    spelled.nfkc().collect::<String>().trim().to_lowercase()
}

/// What stays of an id through retyping, or through a spreadsheet that takes it for a number.
/// Homework is dealt from it, so it never changes.
pub fn id_key(id: &str) -> String {
    let id = fold(id).trim_start_matches('\'').split_whitespace().collect::<Vec<_>>().join(" ");
    id.strip_suffix(".0")
        .unwrap_or(&id)
        .parse::<u128>()
        .map_or(id.clone(), |number| number.to_string())
}
