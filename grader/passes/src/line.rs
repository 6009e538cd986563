//! Picks apart one instruction as LLVM prints it. A wrong guess only makes IR that fails to verify.

use std::ops::Range;

pub(crate) use refine::listing::{ARITHMETIC, opcode, operation, result};

/// Instructions that stand in for one another, each with the flags that it may have.
pub(crate) const FAMILIES: [&[(&str, &[&str])]; 6] = [
    &ARITHMETIC,
    &[("fadd", FAST), ("fsub", FAST), ("fmul", FAST), ("fdiv", FAST)],
    &[("zext", &["nneg"]), ("sext", &[])],
    &[("trunc", &["nuw", "nsw"])],
    &[("icmp", &["samesign"])],
    &[("getelementptr", &["inbounds"])],
];
const FAST: &[&str] = &["nnan", "ninf", "nsz"];

pub(crate) fn flags_of(opcode: &str) -> &'static [&'static str] {
    match FAMILIES.iter().copied().flatten().find(|it| it.0 == opcode) {
        Some((_, flags)) => flags,
        None if opcode == "load" || opcode == "store" => &["volatile"],
        None => &[],
    }
}

/// A value that an instruction uses.
#[derive(Debug, Clone)]
pub(crate) struct Operand<'a> {
    pub place: Range<usize>,
    pub text: &'a str,
    pub ty: &'a str,
}

impl Operand<'_> {
    pub(crate) fn is_literal(&self) -> bool {
        !self.text.starts_with(['%', '@'])
    }
}

/// The names, numbers, types and keywords of `line`, each with where it starts.
pub(crate) fn words(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_gap = |c: char| !c.is_ascii_alphanumeric() && !"%@#!._-+".contains(c);
    let words = line.split(is_gap).filter(|word| !word.is_empty());
    words.map(|word| (word.as_ptr().addr() - line.as_ptr().addr(), word))
}

/// `line` with each word replaced by what `change` gives for it, if it gives anything.
pub(crate) fn reworded(line: &str, change: impl Fn(&str) -> Option<String>) -> String {
    let (mut done, mut end) = (String::new(), 0);
    for (start, word) in words(line) {
        done += &line[end..start];
        done += &change(word).unwrap_or_else(|| word.into());
        end = start + word.len();
    }
    done + &line[end..]
}

pub(crate) fn width(ty: &str) -> Option<u32> {
    ty.strip_prefix('i')?.parse().ok()
}

fn is_type(word: &str) -> bool {
    width(word).is_some() || ["ptr", "float", "double"].contains(&word)
}

/// Those of scalar type.
pub(crate) fn operands(line: &str) -> Vec<Operand<'_>> {
    let (mut operands, mut ty) = (Vec::new(), None);
    for (start, text) in words(line) {
        let (before, place) = (&line[..start], start..start + text.len());
        let is_label = before.ends_with("label ") || line[place.end..].starts_with(" ]");
        let is_size = before.ends_with("align ") || line[place.end..].starts_with(" x ");
        let is_value = text.starts_with(|c: char| c.is_ascii_digit() || "%@-".contains(c))
            || ["true", "false", "null"].contains(&text);
        if is_type(text) {
            ty = Some(text).filter(|_| !before.ends_with(" x "));
        } else if let Some(ty) = ty
            && is_value
            && !(is_label || is_size || before.ends_with('(') || line[place.end..].starts_with('('))
        {
            operands.push(Operand { place, text, ty });
        }
    }
    operands
}

/// The name and the type of the scalar that `line` defines.
pub(crate) fn definition(line: &str) -> Option<(&str, &str)> {
    let mut types = words(line).map(|it| it.1).filter(|word| is_type(word));
    let ty = match opcode(line) {
        "alloca" | "getelementptr" => "ptr",
        _ if line.contains(" x ") || line.contains('{') => return None,
        "icmp" | "fcmp" => "i1",
        "select" => types.nth(1)?,
        _ if line.contains(" to ") => types.last()?,
        _ => types.next()?,
    };
    Some((result(line)?, ty))
}

pub(crate) fn label(line: &str) -> Option<&str> {
    line.strip_suffix(':')
}

/// Whether another instruction may go just before it.
pub(crate) fn has_room_before(line: &str) -> bool {
    label(line).is_none() && !["phi", "alloca"].contains(&opcode(line))
}

pub(crate) fn is_terminator(line: &str) -> bool {
    ["br", "switch", "ret", "unreachable"].contains(&opcode(line))
}

pub(crate) fn replaced(line: &str, place: Range<usize>, text: &str) -> String {
    [&line[..place.start], text, &line[place.end..]].concat()
}

/// `line` as an `opcode` that has exactly `flags`.
pub(crate) fn restyled(line: &str, new_opcode: &str, flags: &[&str]) -> String {
    let (old, whole) = (opcode(line), operation(line));
    let rest = whole.split(' ').skip(1).filter(|word| !flags_of(old).contains(word));
    let words: Vec<_> = [new_opcode].into_iter().chain(flags.iter().copied()).chain(rest).collect();
    line[..line.len() - whole.len()].to_owned() + &words.join(" ")
}

pub(crate) fn zero(ty: &str) -> &'static str {
    match ty {
        "ptr" => "null",
        "float" | "double" => "0.0",
        _ => "0",
    }
}
