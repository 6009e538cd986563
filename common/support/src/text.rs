//! Text on its way in from people and on its way out to them.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::style::WARNING;
use crate::{Context, Problem, Result};

/// Prose is wrapped to this many columns.
pub const WIDTH: usize = 80;

const MIB: u64 = 1 << 20;

/// The text in `bytes`, without a byte order mark and with `\n` line ends.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n")
}

/// The same, unless `bytes` are not text at all, as bitcode is not.
pub fn decode_if_text(bytes: &[u8]) -> Option<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let is_binary = |c: char| matches!(c, '\0'..='\x06' | '\x0e'..='\x1a');
    (!is_malformed && !text.contains(is_binary)).then(|| text.replace("\r\n", "\n"))
}

/// The same for a file of names, which must not become other names.
pub fn decode_exactly(bytes: &[u8], name: impl Display) -> Result<String> {
    decode_if_text(bytes).ok_or_else(|| {
        Problem::input(format!("{name} is not text in UTF-8"))
            .help("save it again as UTF-8; Excel calls that \"CSV UTF-8\"")
    })
}

/// Reads and [`decode`]s a file of at most `limit_mib` MiB.
pub fn read(path: &Path, limit_mib: u64) -> Result<String> {
    read_file(path, limit_mib).map(|bytes| decode(&bytes))
}

pub fn read_file(path: &Path, limit_mib: u64) -> Result<Vec<u8>> {
    let file = File::open(path).or_input(format_args!("read {}", path.display()))?;
    read_bytes(file, path.display(), limit_mib)
}

/// The same, or stdin for `-`, after what people know it as.
pub fn read_argument(path: &Path, limit_mib: u64) -> Result<(String, Vec<u8>)> {
    if path == "-" {
        return Ok(("stdin".into(), read_bytes(std::io::stdin(), "stdin", limit_mib)?));
    }
    Ok((path.display().to_string(), read_file(path, limit_mib)?))
}

/// Reads all of `source`, which people know as `name`, unless it is over `limit_mib` MiB.
pub fn read_bytes(source: impl Read, name: impl Display, limit_mib: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut bounded = source.take(limit_mib * MIB + 1);
    bounded.read_to_end(&mut bytes).or_input(format_args!("read {name}"))?;
    if bounded.limit() == 0 {
        return Err(Problem::input(format!("{name} is over the limit of {limit_mib} MiB"))
            .help("check that this is the file you meant"));
    }
    Ok(bytes)
}

/// `text` with an escape for whatever could steer a terminal, reorder a line or spoil XML.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        let bidirectional = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        let barred_from_xml = matches!(c, '\u{fffe}' | '\u{ffff}');
        bidirectional || barred_from_xml || (c.is_control() && c != '\n' && c != '\t')
    };
    if !text.contains(steers) {
        return text.into();
    }
    let shown = |c: char| if steers(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(shown).collect::<String>().into()
}

/// `text` on one line, with nothing in it that a terminal would obey.
pub fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n").replace('\t', "\\t")
}

/// `line`, cut to a length that a report can carry.
pub fn clip(line: &str) -> String {
    match line.char_indices().nth(400) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line.to_owned(),
    }
}

/// The pieces of `prose`, each with whether backticks mark it as code.
pub fn spans(prose: &str) -> impl Iterator<Item = (bool, &str)> {
    let pieces = prose.split('`').count();
    // A backtick that nothing closes opens nothing.
    let is_code = move |index: usize| index % 2 == 1 && index + 1 < pieces;
    prose.split('`').enumerate().map(move |(index, piece)| (is_code(index), piece))
}

/// Wraps prose to [`WIDTH`], starting with `first` and indenting later lines to match it.
pub fn wrap(first: &str, prose: &str) -> String {
    let indent = " ".repeat(console::measure_text_width(first));
    let options = textwrap::Options::new(WIDTH)
        .initial_indent(first)
        .subsequent_indent(&indent)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false);
    textwrap::fill(prose, options)
}

/// A wrapped `warning:` paragraph, styled for a terminal.
pub fn warning(message: &str) -> String {
    wrap(&format!("{WARNING}warning:{WARNING:#} "), &printable(message)) + "\n"
}

/// The candidate that `typed` is most likely a slip for, if any is near.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let likeness =
        |name: &str| strsim::normalized_damerau_levenshtein(&typed, &name.to_lowercase());
    let scored = candidates.into_iter().map(|name| (likeness(name), name));
    let (score, name) = scored.min_by(|a, b| b.0.total_cmp(&a.0))?;
    (score >= 0.5).then_some(name)
}

/// "1 test", "2 tests".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b and c".
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// The same for up to `most` of them: "a, b and 7 more".
pub fn some_of(items: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > most {
        let more = items.split_off(most - 1).len();
        items.push(format!("{more} more"));
    }
    list(items)
}

/// What follows the last `/`.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A command line that a shell reads back as exactly `words`.
pub fn command(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    let quote = |word: &str| quoter.quote(word).expect("only NUL is ever refused").into_owned();
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_saved_on_windows_read_like_clean_ones() {
        assert_eq!(decode(b"\xef\xbb\xbfa\r\nb"), "a\nb");
        assert_eq!(decode(b"\xff\xfea\0\r\0\n\0b\0"), "a\nb");
    }

    #[test]
    fn endless_input_is_refused_at_the_limit() {
        let problem = read_bytes(std::io::repeat(b'x'), "stdin", 1).unwrap_err();
        assert_eq!(problem.cause, "stdin is over the limit of 1 MiB");
    }

    #[test]
    fn escape_codes_are_shown_and_not_obeyed() {
        assert_eq!(printable("a\x1b[2J\r\n\u{202e}é"), "a\\u{1b}[2J\\r\n\\u{202e}é");
    }

    #[test]
    fn only_a_near_name_is_suggested() {
        assert_eq!(closest("Helpr", ["entry", "helper"]), Some("helper"));
        assert_eq!(closest("zebra", ["entry", "helper"]), None);
    }

    #[test]
    fn a_command_keeps_each_word_whole() {
        assert_eq!(command(["course", "test", "my lab; ls"]), "course test 'my lab; ls'");
    }
}
