//! Small changes to C++, made without understanding it. Many do not compile, and are then no loss.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

/// Each is a name, a pattern, and what replaces its match.
const RULES: [(&str, &str, &str); 17] = [
    ("negate", r"\bif \(([^;=\n]*(?:[=!]=[^;=\n]*)*)\)( \{)?\n", "if (!($1))$2\n"),
    ("skip", r"\bif \(([^;=\n]*(?:[=!]=[^;=\n]*)*)\)( \{)?\n", "if (false)$2\n"),
    ("force", r"\bif \(([^;=\n]*(?:[=!]=[^;=\n]*)*)\)( \{)?\n", "if (true)$2\n"),
    ("swap arguments", r"([(,] ?)([\w.>*&-]+(?:\(\))?), ([\w.>*&-]+(?:\(\))?)([,)])", "$1$3, $2$4"),
    ("borrow", r"(?m)^( +(?:const )?[A-Za-z][\w:<>]* )(\w+(?:;| = ))", "$1&$2"),
    ("capture by reference", r"\[[^\[\]&\n]+\]\(", "[&]("),
    ("share", r"(?m)^( +)([A-Za-z][\w:<>]* \w+(?: = [^;\n]*)?;)", "${1}static inline $2"),
    ("keep", r"(?m)^( +)([A-Za-z][\w:<>& ]* &?\w+ = )", "${1}static $2"),
    ("leave unset", r"(\w) = (?:0|false|nullptr)([;,])", "$1$2"),
    ("start at one", r" = 0\b", " = 1"),
    ("narrow", r"\b(?:unsigned|int64_t)\b( [A-Za-z]+ = 0| ?\((?:\*\) ?\()?\))", "uint8_t$1"),
    ("stand still", r"\+\+(\w+)|(\w+)\+\+", "$1$2"),
    ("stop early", r"\bcontinue;", "break;"),
    ("flip", r"\btrue\b", "false"),
    ("flip", r"\bfalse\b", "true"),
    ("or", r" && ", " || "),
    ("and", r" \|\| ", " && "),
];

static COMPILED: LazyLock<[Regex; RULES.len()]> =
    LazyLock::new(|| RULES.map(|(_, pattern, _)| Regex::new(pattern).expect("a valid constant")));

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mutation {
    pub kind: &'static str,
    /// From 1.
    pub line: usize,
    /// The first line that it changes, as it was.
    pub original: String,
    /// The whole file.
    pub mutated: String,
}

/// Every mutation of `source`, in the order of its lines.
pub fn mutations(source: &str) -> Vec<Mutation> {
    let mut edits: Vec<(&str, Range<usize>, String)> = Vec::new();
    for ((kind, _, replacement), pattern) in RULES.iter().zip(&*COMPILED) {
        for groups in pattern.captures_iter(source) {
            let mut replaced = String::new();
            groups.expand(replacement, &mut replaced);
            edits.extend(groups.get(0).map(|whole| (*kind, whole.range(), replaced)));
        }
    }
    let statements = statements(source);
    edits.extend(statements.iter().map(|range| ("drop", range.clone(), ";".to_owned())));
    for earlier in &statements {
        // Not one that a lambda in it holds.
        let Some(later) = statements.iter().find(|it| it.start >= earlier.end) else { continue };
        let [first, second] = [earlier, later].map(|range| &source[range.clone()]);
        let between = &source[earlier.end..later.start];
        if between.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with("//")) {
            edits.push(("swap", earlier.start..later.end, format!("{second}{between}{first}")));
        }
    }
    edits.sort_by_key(|(_, range, _)| range.start);

    let mutation = |(kind, range, replacement): (&'static str, Range<usize>, String)| {
        let line = source[..range.start].matches('\n').count() + 1;
        let original = source.lines().nth(line - 1)?.trim().to_owned();
        let mutated = [&source[..range.start], &replacement, &source[range.end..]].concat();
        let is_code = !original.starts_with(['/', '*', '#']) && mutated != source;
        is_code.then_some(Mutation { kind, line, original, mutated })
    };
    edits.into_iter().filter_map(mutation).collect()
}

/// The indented statements and declarations that start a line, and whose brackets close by a `;`.
fn statements(source: &str) -> Vec<Range<usize>> {
    const NOT_ALONE: [&str; 8] = ["if ", "for ", "while ", "else", "case ", "using ", "//", "}"];
    let mut found = Vec::new();
    let (mut start, mut follows_an_end) = (0, true);
    for line in source.split_inclusive('\n') {
        let code = line.trim_start();
        let begins = start + line.len() - code.len();
        if follows_an_end
            && line.starts_with([' ', '\t'])
            && !NOT_ALONE.iter().any(|it| code.starts_with(it))
        {
            found.extend(statement_length(&source[begins..]).map(|length| begins..begins + length));
        }
        let code = code.trim_end();
        follows_an_end =
            code.is_empty() || code.starts_with("//") || code.ends_with([';', '{', '}', ':', ')']);
        start += line.len();
    }
    found
}

fn statement_length(text: &str) -> Option<usize> {
    let mut depth = 0usize;
    for (at, c) in text.char_indices() {
        match c {
            '{' if depth == 0 && text[at + 1..].starts_with('\n') => return None,
            '(' | '{' | '[' => depth += 1,
            ')' | '}' | ']' => depth = depth.checked_sub(1)?,
            ';' if depth == 0 => return Some(at + 1),
            _ => {}
        }
    }
    None
}

#[test]
fn each_kind_of_mutation_changes_what_it_says() {
    let source = "struct A {\n  Options Opts;\n  // Last.\n  int N = 0;\n  void f() {\n    if (a && b)\n      g(x,\n        y);\n    h(p, q);\n  }\n};\n";
    let all = mutations(source);
    for (kind, line, result) in [
        ("borrow", 2, "  Options &Opts;"),
        ("swap", 2, "  int N = 0;\n  // Last.\n  Options Opts;"),
        ("leave unset", 4, "  int N;"),
        ("share", 4, "  static inline int N = 0;"),
        ("negate", 6, "if (!(a && b))\n"),
        ("drop", 7, "if (a && b)\n      ;\n    h("),
        ("swap arguments", 9, "h(q, p);"),
    ] {
        let is_it =
            |it: &Mutation| (it.kind, it.line) == (kind, line) && it.mutated.contains(result);
        assert!(all.iter().any(is_it), "{kind} in {all:#?}");
    }
}
