//! From text to a syntax tree. The parser stops at the first error.

pub(crate) mod ast;
mod cursor;
mod expression;
pub(crate) mod lexer;
mod literal;
mod parser;

pub(crate) use parser::{parse_items, parse_line};
