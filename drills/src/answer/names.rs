//! Finds a part's names in free text, such as `[@Otter, fern()] -> m2`.

use std::cmp::Reverse;

use itertools::Itertools;
use support::{Problem, Result, text};

use super::{fold, unknown};
use crate::{Answer, Group, Part};

/// Words that join names and mean nothing themselves.
const FILLERS: [&str; 6] = ["and", "then", "first", "finally", "none", "nothing"];

/// Signs that would change what a list means, so that skipping them would be a guess.
const NEGATIONS: [char; 6] = ['\\', '!', '~', '¬', '∖', '∩'];
const BACKWARD_ARROWS: [&str; 5] = ["<-", "<=", "←", "⟵", "⇐"];

#[derive(Clone, Copy)]
enum Meaning<'a> {
    Option(&'a str),
    Group(&'a Group),
    Everything,
}

/// The options that `folded` names, in the order typed, or all that is wrong with it.
pub(crate) fn read<'a>(part: &'a Part, folded: &str) -> Result<Vec<&'a str>> {
    let reader = Reader::new(part);
    let mut names = Vec::new();
    let mut strangers = Vec::new();
    let mut rest = folded;
    while let Some(first) = rest.chars().next() {
        if let Some((meaning, after)) = reader.name_at(rest) {
            rest = reader.take(meaning, after, &mut names)?;
        } else if is_word(first) {
            let (word, after) = rest.split_at(rest.find(|c| !is_word(c)).unwrap_or(rest.len()));
            if !FILLERS.contains(&word) && !is_list_number(word, after) {
                strangers.push(word);
            }
            rest = after;
        } else {
            reader.check_sign(rest)?;
            rest = &rest[first.len_utf8()..];
        }
    }
    reader.refuse(&strangers)?;
    if names.is_empty() && !says_none(folded) {
        return Err(Problem::input(format!("the answer names no {}", part.noun))
            .help(format!("give {}", part.expects())));
    }
    Ok(names)
}

struct Reader<'a> {
    part: &'a Part,
    /// The longest first, so that `llvm.abs` is found before `llvm`.
    spellings: Vec<(String, Meaning<'a>)>,
}

impl<'a> Reader<'a> {
    fn new(part: &'a Part) -> Self {
        let mut spellings = Vec::new();
        for option in &part.options {
            let all = [&option.name, &option.text].into_iter().chain(&option.aliases);
            spellings.extend(all.map(|spelling| (fold(spelling), Meaning::Option(&option.name))));
        }
        for group in &part.groups {
            let all = [group.name.clone(), format!("{}.ll", group.name)];
            spellings.extend(all.map(|spelling| (fold(&spelling), Meaning::Group(group))));
        }
        if matches!(part.key, Answer::Set(_)) {
            spellings.extend(["all", "everything"].map(|word| (word.into(), Meaning::Everything)));
        }
        spellings.retain(|(spelling, _)| !spelling.is_empty());
        spellings.sort_by_key(|(spelling, _)| Reverse(spelling.len()));
        Self { part, spellings }
    }

    fn name_at<'t>(&self, text: &'t str) -> Option<(Meaning<'a>, &'t str)> {
        self.spellings.iter().find_map(|(spelling, meaning)| {
            let after = text.strip_prefix(spelling)?;
            let mid_word = spelling.ends_with(is_word) && after.starts_with(is_word);
            (!mid_word).then_some((*meaning, after))
        })
    }

    /// Adds what `meaning` stands for to `names`, and returns the text still to be read.
    fn take<'t>(
        &self,
        meaning: Meaning<'a>,
        after: &'t str,
        names: &mut Vec<&'a str>,
    ) -> Result<&'t str> {
        match meaning {
            Meaning::Option(name) if starts_range(name, after) => {
                let cause = format!("the answer seems to have a range from {name}");
                let help = format!("list each {}, with commas between", self.part.noun);
                return Err(Problem::input(cause).help(help));
            }
            Meaning::Option(name) => {
                names.push(name);
                return Ok(self.skip_remark(name, after));
            }
            Meaning::Everything if after.trim_start().starts_with(is_minus) => {
                return Err(subtraction("all"));
            }
            Meaning::Everything => names.extend(self.part.option_names()),
            Meaning::Group(group) => names.extend(self.members(group, after)?),
        }
        Ok(after)
    }

    /// A group stands for its members, unless it only labels those that follow: `m1: otter`.
    fn members(&self, group: &'a Group, after: &str) -> Result<Vec<&'a str>> {
        let (signs, next) = after.split_at(after.find(is_word).unwrap_or(after.len()));
        let member_follows = matches!(self.name_at(next),
            Some((Meaning::Option(name), _)) if group.members.iter().any(|member| member == name));
        let signs = signs.trim_start_matches(' ');
        if member_follows && (signs.starts_with([':', '(', '[', '{', '/']) || signs == ".") {
            return Ok(Vec::new());
        }
        if member_follows && signs.starts_with(is_minus) && !signs.contains('>') {
            return Err(subtraction(&group.name));
        }
        if !matches!(self.part.key, Answer::Set(_)) {
            let (name, noun) = (&group.name, self.part.noun);
            return Err(Problem::input(format!("`{name}` stands for its {noun}s only in a set"))
                .help(format!("`{}` takes {}", self.part.id, self.part.expects())));
        }
        Ok(group.members.iter().map(String::as_str).collect())
    }

    /// Skips the `()`, `(x - 1)` or `(m2)` after `name`, but not the `(fern)` of `otter(fern)`.
    fn skip_remark<'t>(&self, name: &str, after: &'t str) -> &'t str {
        let brackets = after.trim_start_matches(' ').strip_prefix('(');
        let Some((inside, rest)) = brackets.and_then(|open| open.split_once(')')) else {
            return after;
        };
        let is_remark = |word: &str| match self.name_at(word) {
            Some((Meaning::Group(group), _)) => group.members.iter().any(|member| member == name),
            Some(_) => false,
            None => ["x", "i64", "in"].contains(&word) || word.chars().all(|c| c.is_ascii_digit()),
        };
        if inside.split(|c| !is_word(c)).all(is_remark) { rest } else { after }
    }

    fn check_sign(&self, text: &str) -> Result<()> {
        if let Some(sign) = text.chars().next().filter(|sign| NEGATIONS.contains(sign)) {
            return Err(subtraction(&sign.to_string()));
        }
        if let Answer::Order(_) = self.part.key
            && let Some(arrow) = BACKWARD_ARROWS.iter().find(|arrow| text.starts_with(**arrow))
        {
            return Err(Problem::input(format!("`{arrow}` could mean either order"))
                .help("list the first one first, with commas or `->` between"));
        }
        Ok(())
    }

    /// Reports every unknown word at once.
    fn refuse(&self, strangers: &[&str]) -> Result<()> {
        let groups = self.part.groups.iter().map(|group| group.name.as_str());
        let known: Vec<&str> = self.part.option_names().chain(groups).collect();
        let problem = |word: &&str| unknown(self.part.noun, word, &known);
        let problems: Vec<Problem> = strangers.iter().take(4).map(problem).dedup().collect();
        if problems.is_empty() {
            return Ok(());
        }
        let help = problems.iter().filter_map(|p| p.help.as_deref()).dedup().join(" ");
        Err(Problem::input(text::list(problems.iter().map(|p| &p.cause))).help(help))
    }
}

fn subtraction(near: &str) -> Problem {
    Problem::input(format!("the answer seems to leave something out at `{near}`"))
        .help("list only what belongs, with commas between")
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_minus(c: char) -> bool {
    matches!(c, '-' | '−' | '–' | '—')
}

/// The `3` of `3-5` or `3..5`.
fn starts_range(name: &str, after: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let after = after.trim_start_matches(' ');
    let end = after.strip_prefix(is_minus).or(after.strip_prefix(".."));
    name.chars().all(is_digit) && end.is_some_and(|end| end.trim_start().starts_with(is_digit))
}

/// The `1` of `1. otter` or `1) otter`.
fn is_list_number(word: &str, after: &str) -> bool {
    word.chars().all(|c| c.is_ascii_digit()) && after.starts_with(['.', ')', ':'])
}

fn says_none(folded: &str) -> bool {
    let compact: String = folded.chars().filter(|c| !c.is_whitespace() && *c != '.').collect();
    ["none", "nothing", "[]", "{}", "()", "∅", "-"].contains(&compact.as_str())
}
