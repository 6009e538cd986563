//! Numbers as people write them: `200000`, `200,000`, `2e5`, `2 × 10^5`, `about 200k`.

use support::{Problem, Result};

pub(crate) fn read(folded: &str, unit: &str) -> Result<f64> {
    let bare = folded.strip_prefix("about").unwrap_or(folded);
    let bare = bare.trim_start_matches(['~', '≈', '=', '[', ' ']).trim_end_matches([']', '.', ' ']);
    let bare = bare.strip_suffix(unit).unwrap_or(bare).trim_end().replace('−', "-");
    value(&bare).filter(|number| number.is_finite()).ok_or_else(|| {
        let shown: String = folded.chars().take(40).collect();
        Problem::input(format!("`{shown}` is not one number"))
            .help("write it like 200000, 0.5 or 2e5, with a point before any decimals")
    })
}

fn value(text: &str) -> Option<f64> {
    if let Some((mantissa, exponent)) = text.replace("**", "^").split_once("10^") {
        let mantissa = match mantissa.trim_end() {
            "" => "1",
            factor => factor.strip_suffix(['x', '×', '*', '·'])?,
        };
        return decimal(&format!("{}e{}", mantissa.trim_end(), exponent.trim()));
    }
    let scales = [("k", 3), ("thousand", 3), ("million", 6)];
    let scaled = scales.into_iter().find_map(|(word, power)| {
        text.strip_suffix(word).map(|digits| format!("{}e{power}", digits.trim_end()))
    });
    decimal(scaled.as_deref().unwrap_or(text))
}

/// A separator must group thousands. Anywhere else it could be a decimal comma, or a second number.
fn decimal(text: &str) -> Option<f64> {
    let (whole, fraction) = text.split_at(text.find(['.', 'e']).unwrap_or(text.len()));
    let groups: Vec<&str> = whole.split([',', ' ', '_', '\'']).collect();
    let leading = groups[0].trim_start_matches(['-', '+']);
    let grouped = (1..=3).contains(&leading.len())
        && !leading.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    (groups.len() == 1 || grouped).then(|| (groups.concat() + fraction).parse().ok())?
}
