//! Where a number or a string ends, and what it means.

use std::str::Chars;

use super::lexer::{Kind, word_length};
use crate::diagnostic::{Error, Result};
use crate::source::Span;

/// Takes any letters that follow too, so that `12ab` is one bad number.
pub(crate) fn number_length(rest: &str) -> usize {
    let digit_at = |index| rest.as_bytes().get(index).is_some_and(u8::is_ascii_digit);
    let mut length = word_length(rest);
    if radix(rest).is_some() {
        return length;
    }
    if let Some(fraction) = rest[length..].strip_prefix('.') {
        let is_range_or_field = fraction.starts_with('.') || word_length(fraction) > 0;
        if digit_at(length + 1) || !is_range_or_field {
            length += 1 + word_length(fraction);
        }
    }
    let signed = rest[..length].ends_with(['e', 'E']) && rest[length..].starts_with(['+', '-']);
    if signed && digit_at(length + 1) {
        length += 1 + word_length(&rest[length + 1..]);
    }
    length
}

pub(crate) fn number(text: &str, span: Span) -> Result<Kind> {
    let text = text.replace('_', "");
    let malformed = || Error::new(span, "this is not a number");
    let (digits, radix) = radix(&text).map_or((&text[..], 10), |radix| (&text[2..], radix));
    if !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix)) {
        return u64::from_str_radix(digits, radix).map(Kind::Int).map_err(|_| int_too_large(span));
    }
    match text.parse::<f64>().map_err(|_| malformed())? {
        value if value.is_finite() => Ok(Kind::Float(value)),
        _ => Err(Error::new(span, "this number is too large for a `float`")),
    }
}

pub(crate) fn int_too_large(span: Span) -> Error {
    let range = format!("an `int` is from {} to {}", i64::MIN, i64::MAX);
    Error::new(span, "this number does not fit in an `int`").help(range)
}

fn radix(text: &str) -> Option<u32> {
    match text.get(..2)? {
        "0x" => Some(16),
        "0o" => Some(8),
        "0b" => Some(2),
        _ => None,
    }
}

/// The length with both quotes, if the string ends on its line.
pub(crate) fn string_length(rest: &str) -> Option<usize> {
    let mut escaped = false;
    for (index, byte) in rest.bytes().enumerate().skip(1) {
        match byte {
            b'\n' => break,
            b'"' if !escaped => return Some(index + 1),
            _ => escaped = !escaped && byte == b'\\',
        }
    }
    None
}

pub(crate) fn string(quoted: &str, span: Span) -> Result<Kind> {
    let mut characters = quoted[1..quoted.len() - 1].chars();
    let mut value = String::new();
    while let Some(character) = characters.next() {
        let start = span.end - characters.as_str().len() - 2;
        value.push(match character {
            '\\' => escape(&mut characters).ok_or_else(|| {
                Error::new(Span { start, end: start + 1 }, "this escape is not valid")
                    .help(r#"the escapes are \n, \r, \t, \0, \\, \", \', \x41 and \u{e9}"#)
            })?,
            _ => character,
        });
    }
    Ok(Kind::Str(value))
}

/// Reads what follows a backslash.
fn escape(characters: &mut Chars<'_>) -> Option<char> {
    let letter = characters.next()?;
    let (digits, rest) = match letter {
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        '0' => return Some('\0'),
        '\\' | '"' | '\'' => return Some(letter),
        'x' => characters.as_str().split_at_checked(2)?,
        'u' => characters.as_str().strip_prefix('{')?.split_once('}')?,
        _ => return None,
    };
    *characters = rest.chars();
    let character = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
    (letter == 'u' || character.is_ascii()).then_some(character)
}
