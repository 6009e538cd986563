//! From text to a syntax tree. The parser stops at the first error.

pub mod ast;
mod cursor;
mod expression;
pub mod lexer;
mod literal;
mod parser;

pub use parser::{parse_items, parse_line};
