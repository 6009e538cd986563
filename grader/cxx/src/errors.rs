//! Cuts a compiler's or a linker's output down to what a student should read first.

use support::text::clip;

const MOST_ERRORS: usize = 3;
const MOST_NOTES: usize = 2;
const MOST_LINES: usize = 30;

/// The first errors, each with its source line and the notes that point into the student's files.
pub fn shorten(output: &str) -> String {
    let mut kept = Vec::new();
    let (mut errors, mut notes, mut keeping) = (0, 0, false);
    for line in output.lines() {
        if is_summary(line) {
            keeping = false;
        } else if is_warning(line) {
            // Its notes go with it.
            (notes, keeping) = (MOST_NOTES, false);
        } else if line.contains("error: ") && !is_excerpt(line) {
            (errors, notes) = (errors + 1, 0);
            keeping = errors <= MOST_ERRORS;
        } else if !is_excerpt(line) {
            let is_own = is_own(&tidy(line));
            notes += usize::from(is_own);
            keeping = is_own && errors <= MOST_ERRORS && notes <= MOST_NOTES;
        }
        // The linker follows each place in a source with the same place in an object.
        if keeping && !(line.starts_with(">>>") && line.contains(".o:(")) {
            kept.push(clip(&tidy(line)));
        }
    }
    if errors == 0 {
        kept = output.lines().map(|line| clip(&tidy(line))).collect();
    }
    kept.truncate(MOST_LINES);
    kept.join("\n")
}

/// The warnings about the student's own files, a line each.
pub(crate) fn warnings(output: &str) -> Vec<String> {
    let all = output.lines().filter(|line| is_warning(line)).map(|line| clip(&tidy(line)));
    all.filter(|line| is_own(line)).collect()
}

fn is_warning(line: &str) -> bool {
    has_place(line) && line.split(':').nth(3) == Some(" warning")
}

pub fn is_error_at_a_place(line: &str) -> bool {
    has_place(line) && line.split(':').nth(3).is_some_and(|kind| kind.ends_with(" error"))
}

fn is_own(tidy_line: &str) -> bool {
    ["src/", "include/"].iter().any(|own| tidy_line.starts_with(own))
}

/// Whether `line` starts with a place, as `a.h:5:2: error` does.
pub(crate) fn has_place(line: &str) -> bool {
    let parts: Vec<_> = line.split(':').skip(1).take(2).collect();
    parts.len() == 2 && parts.iter().all(|number| number.parse::<u32>().is_ok())
}

/// Names each library header as it is included, wherever this machine keeps it.
pub fn portable(text: &str) -> String {
    let words = text.split_inclusive(char::is_whitespace);
    let shorten = |word| Some(str::strip_prefix(word, '/')?.rsplit_once("/include/")?.1);
    words.map(|word| shorten(word).unwrap_or(word)).collect()
}

/// A quoted source line, the marks below it, or the linker's list of places.
fn is_excerpt(line: &str) -> bool {
    line.starts_with([' ', '>'])
}

fn is_summary(line: &str) -> bool {
    ["too many errors emitted", "linker command failed", "ld returned"]
        .iter()
        .any(|s| line.contains(s))
}

fn tidy(line: &str) -> String {
    portable(line).replace("/proc/self/cwd/", "").replace("./src/", "src/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_in_a_library_keeps_only_the_note_that_leads_to_the_students_line() {
        let output = "In file included from src/a.cpp:1:\n\
            /opt/x/include/llvm/A.h:5:2: error: no match\n    5 | f(x);\n      | ^\n\
            /opt/x/include/llvm/B.h:9:1: note: candidate\n    9 | g();\n\
            src/a.cpp:7:3: note: requested here\n    7 | h();\n1 error generated.\n";
        let short = "llvm/A.h:5:2: error: no match\n    5 | f(x);\n      | ^\n\
            src/a.cpp:7:3: note: requested here\n    7 | h();";
        assert_eq!(shorten(output), short);
    }

    #[test]
    fn only_the_first_errors_are_kept() {
        let output: String =
            (1..9).map(|line| format!("src/a.cpp:{line}:1: error: no\n")).collect();
        assert_eq!(shorten(&output).lines().last(), Some("src/a.cpp:3:1: error: no"));
    }

    #[test]
    fn output_with_no_error_in_it_is_kept_as_it_is() {
        assert_eq!(shorten("out of memory\n"), "out of memory");
    }
}
