//! Picks apart IR as LLVM prints it. Printing instructions one by one would take quadratic time.

/// The instructions on two integers, each with the flags that it may have, in the order printed.
/// Seeds draw from this, so it never changes.
pub const ARITHMETIC: [(&str, &[&str]); 13] = [
    ("add", &["nuw", "nsw"]),
    ("sub", &["nuw", "nsw"]),
    ("mul", &["nuw", "nsw"]),
    ("shl", &["nuw", "nsw"]),
    ("lshr", &["exact"]),
    ("ashr", &["exact"]),
    ("udiv", &["exact"]),
    ("sdiv", &["exact"]),
    ("urem", &[]),
    ("srem", &[]),
    ("and", &[]),
    ("or", &["disjoint"]),
    ("xor", &[]),
];

/// The definitions in a module, in order, each from `define` to its closing brace.
pub fn definitions(module: &str) -> impl Iterator<Item = &str> {
    module.match_indices("\ndefine ").map(|(start, _)| {
        let rest = &module[start + 1..];
        rest.find("\n}").map_or(rest, |end| &rest[..end + 2])
    })
}

/// The first line of each instruction of a function.
pub fn instructions(function: &str) -> impl Iterator<Item = &str> {
    let lines = function.lines().filter_map(|line| line.strip_prefix("  "));
    lines.filter(|line| !line.starts_with([' ', ']']))
}

/// The `%name` that `text` starts with, which for an instruction is the one that it defines.
pub fn result(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('%')?;
    let is_other = |c: char| !c.is_ascii_alphanumeric() && !"-$._".contains(c);
    let length = match rest.strip_prefix('"') {
        Some(quoted) => quoted.find('"')? + 2,
        None => rest.find(is_other).unwrap_or(rest.len()),
    };
    Some(&text[..=length])
}

/// An instruction without the name that it defines.
pub fn operation(instruction: &str) -> &str {
    result(instruction).map_or(instruction, |name| &instruction[name.len() + " = ".len()..])
}

pub fn opcode(instruction: &str) -> &str {
    let mut words = operation(instruction).split(' ');
    words.find(|word| !word.ends_with("tail")).unwrap_or_default()
}

/// `text` with each `%name` replaced by what `rename` gives for it, if it gives anything.
pub fn substitute(text: &str, mut rename: impl FnMut(&str) -> Option<String>) -> String {
    let (mut done, mut rest) = (String::new(), text);
    while let Some(start) = rest.find('%') {
        let name = result(&rest[start..]).unwrap_or("%");
        done += &rest[..start];
        done += &rename(name).unwrap_or_else(|| name.to_owned());
        rest = &rest[start + name.len()..];
    }
    done + rest
}
