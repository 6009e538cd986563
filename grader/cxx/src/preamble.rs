//! Decides whether reading some headers first, precompiled, can change what a source file means.
//!
//! It cannot if the file includes them all anyway and nothing that could tell the difference
//! comes before. Whatever this scan does not understand is compiled the slow way.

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

/// Each macro costs a run of the preprocessor to check.
const MOST_MACROS: usize = 4;

/// What must hold for a file to use the headers. By default nothing needs to.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Terms {
    /// These are defined first, so the headers must take no notice of them.
    pub macros: BTreeSet<String>,
    /// These lines come first, and might lean on the headers. Once they have compiled without
    /// them, they are known not to.
    pub to_prove: Option<Vec<String>>,
}

/// `own` is the submission and `contract` the lab's headers, both named from the job's folder.
/// `search` are the folders of any `-I`. `None` if `source` must not use the headers.
pub fn terms(
    own: &Tree,
    contract: &Tree,
    search: &[&str],
    source: &str,
    headers: &[String],
) -> Option<Terms> {
    // The header's own includes would find such a file in a plain compile only.
    let shadows_llvm = |name: &String| name.split('/').any(is_llvm_folder);
    if own.keys().any(shadows_llvm) {
        return None;
    }
    let awaited = headers.iter().map(String::as_str).collect();
    let mut scan = Scan { own, contract, search, awaited, seen: Seen::default() };
    scan.own_file(source, false).break_value().flatten()
}

struct Scan<'a> {
    own: &'a Tree,
    contract: &'a Tree,
    search: &'a [&'a str],
    /// The precompiled headers that the source has not included yet.
    awaited: BTreeSet<&'a str>,
    seen: Seen,
}

#[derive(Default)]
struct Seen {
    files: BTreeSet<String>,
    guards: BTreeSet<String>,
    macros: BTreeSet<String>,
    lines: Vec<String>,
    needs_proof: bool,
}

impl Scan<'_> {
    fn own_file(&mut self, name: &str, is_header: bool) -> ControlFlow<Option<Terms>> {
        let text = text::decode(&self.own[name]);
        let mut lines = lines(&text);
        let mut may_open_guard = is_header;
        while let Some(line) = lines.next() {
            self.seen.lines.push(line.to_string());
            match &line {
                Line::Directive("pragma", "once") => continue,
                Line::Directive("include", target) => self.include(name, target)?,
                Line::Directive("ifndef", guard) if may_open_guard => {
                    let is_guard = lines.next() == Some(Line::Directive("define", guard))
                        && (guard.contains("_H") || guard.contains("INCLUDED"))
                        && !self.seen.macros.contains(*guard)
                        && self.seen.guards.insert((*guard).to_owned());
                    if !is_guard {
                        return Break(None);
                    }
                    // One that LLVM's headers have too would hide them.
                    self.seen.macros.extend(guard.starts_with("LLVM").then(|| (*guard).to_owned()));
                    // The system's guards start so too.
                    self.seen.needs_proof |= guard.starts_with('_');
                }
                Line::Directive("define", definition) if self.seen.macros.len() < MOST_MACROS => {
                    let name = definition.split([' ', '\t', '(']).next().unwrap_or_default();
                    self.seen.macros.insert(name.to_owned());
                }
                // No other conditional gets this far.
                Line::Directive("endif", _) => {}
                Line::Code(_) => self.seen.needs_proof = true,
                Line::Directive(..) | Line::Unclear => return Break(None),
            }
            may_open_guard = false;
        }
        Continue(())
    }

    /// The lab's headers are well-behaved, so only the includes at their top matter.
    fn contract_file(&mut self, name: &str) -> ControlFlow<Option<Terms>> {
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

    fn include(&mut self, from: &str, target: &str) -> ControlFlow<Option<Terms>> {
        let between = |open, close| target.strip_prefix(open)?.strip_suffix(close);
        let quoted = between('"', '"');
        let Some(name) = quoted.or(between('<', '>')) else { return Break(None) };
        let beside = quoted.and(from.rsplit_once('/')).map(|(folder, _)| folder);
        let mut places =
            beside.iter().chain(self.search).chain(&["src", "include"]).map(|at| join(at, name));
        match places.find(|path| self.own.contains_key(path) || self.contract.contains_key(path)) {
            Some(path) if !self.seen.files.insert(path.clone()) => Continue(()),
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
            Some(_) => Break(None),
            None => {
                self.seen.needs_proof |= !is_well_behaved(name);
                self.arrive_at(name)
            }
        }
    }

    fn arrive_at(&mut self, header: &str) -> ControlFlow<Option<Terms>> {
        self.awaited.remove(header);
        if !self.awaited.is_empty() {
            return Continue(());
        }
        let Seen { macros, lines, needs_proof, .. } = std::mem::take(&mut self.seen);
        Break(Some(Terms { macros, to_prove: needs_proof.then_some(lines) }))
    }
}

fn is_llvm_folder(name: &str) -> bool {
    name == "llvm" || name == "llvm-c"
}

fn is_well_behaved(header: &str) -> bool {
    match header.split_once('/') {
        Some((folder, _)) => is_llvm_folder(folder) && header.ends_with(".h"),
        None => !header.contains('.') || C_HEADERS.contains(&header),
    }
}

#[derive(Debug, PartialEq, Eq)]
enum Line<'a> {
    Directive(&'a str, &'a str),
    Code(&'a str),
    /// Only a real lexer could tell where its comments or strings end.
    Unclear,
}

impl std::fmt::Display for Line<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Directive(name, rest) => write!(f, "#{name} {rest}"),
            Self::Code(code) => f.write_str(code),
            Self::Unclear => Ok(()),
        }
    }
}

/// The lines that hold more than comments.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut in_comment = false;
    text.lines().filter_map(move |line| {
        let Some(pieces) = uncomment(line.trim_end(), &mut in_comment) else {
            return Some(Line::Unclear);
        };
        Some(match (pieces.first()?.strip_prefix('#').map(str::trim_start), pieces.len()) {
            (None, _) => Line::Code(if pieces.len() == 1 { pieces[0] } else { line }),
            // A directive goes on to wherever its comment ends.
            (Some(directive), 1) if !in_comment => {
                let end = directive.find(|c: char| !c.is_alphabetic()).unwrap_or(directive.len());
                Line::Directive(&directive[..end], directive[end..].trim())
            }
            (Some(_), _) => Line::Unclear,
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

    fn terms_of(source: &str, own_header: &str) -> Option<Terms> {
        let files = [("src/a.cpp", source), ("src/sub/Own.h", own_header)];
        let own = tree(&files);
        let contract =
            [("include/lab/A.h", "#pragma once\n#if X\n#endif"), ("include/lab/B.h", BIG)];
        terms(&own, &tree(&contract), &[], "src/a.cpp", &["llvm/Big.h".into()])
    }

    #[test]
    fn comments_and_well_behaved_headers_may_come_first() {
        for source in [
            "BIG#define LATER",
            "/* it's\n #define A */ // b\n#include <vector> // c\n#include <lab/A.h>\nBIG",
            "# include<llvm/Big.h>",
            "#include \"../include/lab/B.h\"",
        ] {
            assert_eq!(terms_of(source, ""), Some(Terms::default()), "{source}");
        }
    }

    #[test]
    fn the_include_may_be_in_a_header_of_the_students() {
        for header in ["#pragma once\nBIGint a;", "#ifndef OWN_H\n#define OWN_H\nBIG#endif"] {
            assert_eq!(
                terms_of("#include \"sub/Own.h\"", header),
                Some(Terms::default()),
                "{header}"
            );
        }
    }

    #[test]
    fn a_file_that_may_not_include_the_header_is_refused() {
        for source in [
            "int a;",
            "// BIG",
            "/*\nBIG*/",
            "// a \\\nBIG",
            "#if 0\nBIG#endif",
            "auto a = R\"(\nBIG)\";",
            "int a = 1'0; /* it's\nBIG*/",
            "#include <sub/Own.h>",
        ] {
            assert_eq!(terms_of(source, "BIG"), None, "{source}");
        }
    }

    #[test]
    fn every_header_must_be_included() {
        let contract = tree(&[("include/lab/A.h", "#pragma once")]);
        let terms_of = |source: String| {
            let own = tree(&[("src/a.cpp", &source)]);
            terms(&own, &contract, &[], "src/a.cpp", &["llvm/Big.h", "lab/A.h"].map(String::from))
        };
        assert_eq!(terms_of(format!("{BIG}#include <lab/A.h>")), Some(Terms::default()));
        assert_eq!(terms_of(format!("{BIG}int a;")), None);
    }

    #[test]
    fn a_macro_that_comes_first_is_named_or_refused() {
        let macros = terms_of("#define NDEBUG\n#define F(x) x\nBIG", "").unwrap().macros;
        assert_eq!(Vec::from_iter(macros), ["F", "NDEBUG"]);
        let guarded = "#ifndef OWN_H\n#define OWN_H\nBIG#endif";
        assert_eq!(terms_of("#define OWN_H\n#include \"sub/Own.h\"", guarded), None);
        let header = "#ifndef NDEBUG\n#define NDEBUG\n#endif";
        assert_eq!(terms_of("#include \"sub/Own.h\"\nBIG", header), None);
    }

    #[test]
    fn code_that_comes_first_needs_a_proof_that_only_that_code_affects() {
        let with = |header, rest| terms_of(&format!("#include \"sub/Own.h\"\nBIG{rest}"), header);
        assert!(with("int a;", "").unwrap().to_prove.is_some());
        assert_eq!(with("int a;", ""), with("int a; // note", "int b;"));
        assert_ne!(with("int a;", ""), with("Big a;", ""));
        assert!(terms_of("#include <termios.h>\nBIG", "").unwrap().to_prove.is_some());
    }
}
