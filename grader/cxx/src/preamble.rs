//! Recognizes, with no preprocessor, a file that starts by including some headers.
//!
//! Reading those first, precompiled, then changes nothing. Whatever this scan does not understand
//! is left to the preprocessor.

use std::collections::BTreeSet;
use std::ops::ControlFlow::{self, Break, Continue};

use support::text;

use crate::Tree;
use crate::sources::join;

/// These work in any order with LLVM's. Others may not: `<termios.h>` defines `B0`.
const C_HEADERS: [&str; 12] = [
    "assert.h",
    "dlfcn.h",
    "errno.h",
    "inttypes.h",
    "math.h",
    "stdbool.h",
    "stddef.h",
    "stdint.h",
    "stdio.h",
    "stdlib.h",
    "string.h",
    "unistd.h",
];

/// A precompiled header's own includes would find such a file in a plain compile only.
pub(crate) fn shadows_llvm(own: &Tree) -> bool {
    own.keys().any(|name| name.split('/').any(is_llvm_folder))
}

/// Whether `source` includes all of `headers` after nothing but comments and well-behaved headers.
///
/// `own` is the submission and `contract` the lab's headers, both named from the job's folder.
/// `search` are the folders of any `-I`.
pub(crate) fn plainly_includes(
    own: &Tree,
    contract: &Tree,
    search: &[&str],
    source: &str,
    headers: &[String],
) -> bool {
    let awaited = headers.iter().map(String::as_str).collect();
    let (files, guards) = Default::default();
    Scan { own, contract, search, awaited, files, guards }.own_file(source, false) == Break(true)
}

/// Each step breaks with the answer, once that is known.
struct Scan<'a> {
    own: &'a Tree,
    contract: &'a Tree,
    search: &'a [&'a str],
    /// The precompiled headers that the source has not included yet.
    awaited: BTreeSet<&'a str>,
    files: BTreeSet<String>,
    guards: BTreeSet<String>,
}

impl Scan<'_> {
    fn own_file(&mut self, name: &str, is_header: bool) -> ControlFlow<bool> {
        let text = text::decode(&self.own[name]);
        let mut lines = lines(&text);
        let mut may_open_guard = is_header;
        while let Some(line) = lines.next() {
            match line {
                Line::Directive("pragma", "once") => continue,
                Line::Directive("include", target) => self.include(name, target)?,
                Line::Directive("ifndef", guard)
                    if may_open_guard
                        && lines.next() == Some(Line::Directive("define", guard))
                        && is_own_guard(guard)
                        && self.guards.insert(guard.to_owned()) => {}
                // No other conditional gets this far.
                Line::Directive("endif", _) => {}
                Line::Directive(..) | Line::Other => return Break(false),
            }
            may_open_guard = false;
        }
        Continue(())
    }

    /// The lab's headers are well-behaved, so only the includes at their top matter.
    fn contract_file(&mut self, name: &str) -> ControlFlow<bool> {
        let text = text::decode(&self.contract[name]);
        for line in lines(&text) {
            match line {
                Line::Directive("pragma", "once") => {}
                Line::Directive("include", target) => self.include(name, target)?,
                _ => break,
            }
        }
        Continue(())
    }

    fn include(&mut self, from: &str, target: &str) -> ControlFlow<bool> {
        let between = |open, close| target.strip_prefix(open)?.strip_suffix(close);
        let quoted = between('"', '"');
        let Some(name) = quoted.or(between('<', '>')) else { return Break(false) };
        let beside = quoted.and(from.rsplit_once('/')).map(|(folder, _)| folder);
        let mut places =
            beside.iter().chain(self.search).chain(&["src", "include"]).map(|at| join(at, name));
        match places.find(|path| self.own.contains_key(path) || self.contract.contains_key(path)) {
            Some(path) if !self.files.insert(path.clone()) => Continue(()),
            Some(path) if self.contract.contains_key(&path) => {
                self.contract_file(&path)?;
                self.arrive_at(path.trim_start_matches("include/"))
            }
            Some(path)
                if quoted.is_some() || self.search.iter().any(|at| join(at, name) == path) =>
            {
                self.own_file(&path, true)
            }
            // The system may have a header of this name too, which would win.
            Some(_) => Break(false),
            None if is_well_behaved(name) || self.awaited.contains(name) => self.arrive_at(name),
            None => Break(false),
        }
    }

    fn arrive_at(&mut self, header: &str) -> ControlFlow<bool> {
        self.awaited.remove(header);
        if self.awaited.is_empty() { Break(true) } else { Continue(()) }
    }
}

fn is_llvm_folder(name: &str) -> bool {
    name == "llvm" || name == "llvm-c"
}

/// Those of the system and of LLVM start so.
fn is_own_guard(name: &str) -> bool {
    (name.contains("_H") || name.contains("INCLUDED"))
        && !name.starts_with('_')
        && !name.starts_with("LLVM")
}

pub(crate) fn is_well_behaved(header: &str) -> bool {
    match header.split_once('/') {
        Some((folder, _)) => is_llvm_folder(folder) && header.ends_with(".h"),
        None => !header.contains('.') || C_HEADERS.contains(&header),
    }
}

#[derive(Debug, PartialEq, Eq)]
enum Line<'a> {
    Directive(&'a str, &'a str),
    /// Code, or a line of which only a real lexer could tell where its comments end.
    Other,
}

/// The lines that hold more than comments.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut in_comment = false;
    text.lines().filter_map(move |line| {
        let Some(pieces) = uncomment(line.trim_end(), &mut in_comment) else {
            return Some(Line::Other);
        };
        Some(match (pieces.first()?.strip_prefix('#').map(str::trim_start), pieces.len()) {
            (None, _) => Line::Other,
            // A directive goes on to wherever its comment ends.
            (Some(directive), 1) if !in_comment => {
                let end = directive.find(|c: char| !c.is_alphabetic()).unwrap_or(directive.len());
                Line::Directive(&directive[..end], directive[end..].trim())
            }
            (Some(_), _) => Line::Other,
        })
    })
}

/// What stands between the comments of `line`, unless that is unclear.
fn uncomment<'a>(mut line: &'a str, in_comment: &mut bool) -> Option<Vec<&'a str>> {
    if line.ends_with('\\') || line.contains('\r') {
        return None;
    }
    let mut pieces = Vec::new();
    while !line.is_empty() {
        if *in_comment {
            let Some((_, rest)) = line.split_once("*/") else { break };
            (line, *in_comment) = (rest, false);
            continue;
        }
        let opener = ["//", "/*"].iter().filter_map(|opener| line.find(opener)).min();
        let (code, comment) = line.split_at(opener.unwrap_or(line.len()));
        let maybe_in_string = code.contains(['\'', '\\']) || code.matches('"').count() % 2 == 1;
        if code.contains("R\"") || (opener.is_some() && maybe_in_string) {
            return None;
        }
        pieces.extend(Some(code.trim()).filter(|code| !code.is_empty()));
        let Some(rest) = comment.strip_prefix("/*") else { break };
        (line, *in_comment) = (rest, true);
    }
    Some(pieces)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BIG: &str = "#include \"llvm/Big.h\"\n";

    /// `BIG` in a text stands for the include of the precompiled header.
    fn tree(files: &[(&str, &str)]) -> Tree {
        files.iter().map(|&(name, text)| (name.into(), text.replace("BIG", BIG).into())).collect()
    }

    fn is_plain(source: &str, own_header: &str) -> bool {
        let own = tree(&[("src/a.cpp", source), ("src/sub/Own.h", own_header)]);
        let contract =
            [("include/lab/A.h", "#pragma once\n#if X\n#endif"), ("include/lab/B.h", BIG)];
        plainly_includes(&own, &tree(&contract), &[], "src/a.cpp", &["llvm/Big.h".into()])
    }

    #[test]
    fn comments_and_well_behaved_headers_may_come_first() {
        for source in [
            "BIG#define LATER",
            "/* it's\n #define A */ // b\n#include <vector> // c\n#include <lab/A.h>\nBIG",
            "# include<llvm/Big.h>",
            "#include \"../include/lab/B.h\"",
        ] {
            assert!(is_plain(source, ""), "{source}");
        }
    }

    #[test]
    fn the_include_may_be_in_a_header_of_the_students() {
        for header in ["#pragma once\nBIGint a;", "#ifndef OWN_H\n#define OWN_H\nBIG#endif"] {
            assert!(is_plain("#include \"sub/Own.h\"", header), "{header}");
        }
        for guard in ["NDEBUG", "LLVM_BIG_H", "_STDIO_H"] {
            let header = format!("#ifndef {guard}\n#define {guard}\nBIG#endif");
            assert!(!is_plain("#include \"sub/Own.h\"", &header), "{guard}");
        }
    }

    #[test]
    fn anything_else_is_left_to_the_preprocessor() {
        for source in [
            "int a;\nBIG",
            "#define NDEBUG\nBIG",
            "#include <termios.h>\nBIG",
            "// BIG",
            "/*\nBIG*/",
            "// a \\\nBIG",
            "#if 0\nBIG#endif",
            "auto a = R\"(\nBIG)\";",
            "#include <sub/Own.h>",
        ] {
            assert!(!is_plain(source, "BIG"), "{source}");
        }
    }

    #[test]
    fn every_header_must_be_included() {
        let contract = tree(&[("include/lab/A.h", "#pragma once")]);
        let is_plain = |source| {
            let (own, headers) = (tree(&[("src/a.cpp", source)]), ["llvm/Big.h", "lab/A.h"]);
            plainly_includes(&own, &contract, &[], "src/a.cpp", &headers.map(String::from))
        };
        assert!(is_plain("BIG#include <lab/A.h>"));
        assert!(!is_plain("BIGint a;"));
    }
}
