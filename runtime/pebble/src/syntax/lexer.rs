//! Splits text into tokens. A bad token is a token too, so the REPL can count braces past it.

use super::literal;
use crate::diagnostic::Error;
use crate::limits;
use crate::source::{Position, Span};

const KEYWORDS: [&str; 16] = [
    "as", "break", "continue", "else", "extern", "false", "fn", "for", "if", "in", "let", "return",
    "struct", "true", "var", "while",
];

/// Longest first, so that the first match is the right one.
const PUNCTUATION: [&str; 43] = [
    "..=", "<<=", ">>=", "->", "..", "==", "!=", "<=", ">=", "&&", "||", "<<", ">>", "+=", "-=",
    "*=", "/=", "%=", "&=", "|=", "^=", "+", "-", "*", "/", "%", "&", "|", "^", "!", "<", ">", "=",
    "(", ")", "[", "]", "{", "}", ",", ";", ":", ".",
];

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Kind {
    /// A keyword or punctuation.
    Fixed(&'static str),
    Name,
    Int(u64),
    Float(f64),
    Str(String),
    Invalid(Box<Error>),
    End,
}

#[derive(Debug, Clone)]
pub(crate) struct Token {
    pub kind: Kind,
    pub span: Span,
    pub position: Position,
}

impl Token {
    pub(crate) fn is(&self, fixed: &str) -> bool {
        matches!(self.kind, Kind::Fixed(text) if text == fixed)
    }
}

/// The tokens of `text`, of which the last is always [`Kind::End`].
pub(crate) fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let (mut start, mut position) = (0, Position::START);
    while start < text.len() {
        let (kind, length) = scan(&text[start..], start);
        let span = Span { start, end: start + length };
        tokens.extend(kind.map(|kind| Token { kind, span, position }));
        (start, position) = (span.end, position.after(&text[span.range()]));
    }
    let span = Span::at(tokens.last().map_or(0, |last| last.span.end));
    tokens.push(Token { kind: Kind::End, span, position });
    tokens
}

/// What `rest` starts with, which is `None` for space or a comment, and its length.
fn scan(rest: &str, start: usize) -> (Option<Kind>, usize) {
    let span = |length| Span { start, end: start + length };
    let first = rest.chars().next().expect("there is text left");
    let (kind, length) = match first {
        _ if first.is_whitespace() => return (None, first.len_utf8()),
        '/' if rest.starts_with("//") => return (None, rest.find('\n').unwrap_or(rest.len())),
        '/' if rest.starts_with("/*") => match block_comment_length(rest) {
            Some(length) => return (None, length),
            None => (Err(Error::new(span(2), "this comment is never closed")), rest.len()),
        },
        '"' => match literal::string_length(rest) {
            Some(length) => (literal::string(&rest[..length], span(length)), length),
            None => (Err(Error::new(span(1), "this string is not closed on its line")), 1),
        },
        '0'..='9' => {
            let length = literal::number_length(rest);
            (literal::number(&rest[..length], span(length)), length)
        }
        'a'..='z' | 'A'..='Z' | '_' => {
            let length = word_length(rest);
            (word(&rest[..length], span(length)), length)
        }
        _ => match PUNCTUATION.iter().find(|mark| rest.starts_with(**mark)) {
            Some(mark) => (Ok(Kind::Fixed(mark)), mark.len()),
            None => {
                let message = format!("unexpected character {first:?}");
                (Err(Error::new(span(first.len_utf8()), message)), first.len_utf8())
            }
        },
    };
    (Some(kind.unwrap_or_else(|error| Kind::Invalid(error.into()))), length)
}

pub(super) fn word_length(rest: &str) -> usize {
    rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

fn word(text: &str, span: Span) -> Result<Kind, Error> {
    if text.len() > limits::NAME_LENGTH {
        let message = format!("this name is over {} characters long", limits::NAME_LENGTH);
        return Err(Error::new(span, message));
    }
    Ok(KEYWORDS.iter().find(|word| **word == text).map_or(Kind::Name, |word| Kind::Fixed(word)))
}

/// Block comments nest.
fn block_comment_length(rest: &str) -> Option<usize> {
    let (mut depth, mut length) = (1, 2);
    while depth > 0 {
        (depth, length) = match rest.as_bytes().get(length..length + 2)? {
            b"/*" => (depth + 1, length + 2),
            b"*/" => (depth - 1, length + 2),
            _ => (depth, length + 1),
        };
    }
    Some(length)
}
