//! What `clang -E -dD -dI` prints, as far as it shows whether the order of includes matters.

use std::collections::BTreeMap;

use crate::Tree;
use crate::preamble::is_well_behaved;
use crate::sources::join;

#[derive(Debug, Default)]
pub(crate) struct Preprocessed<'a> {
    /// The lines of the student's files.
    own: Vec<&'a str>,
    /// How often each line of code stands in any other file.
    others: BTreeMap<&'a str, usize>,
    /// As they are defined at the end.
    macros: BTreeMap<&'a str, &'a str>,
    /// Each other file that is entered, and how many of `own` come before it.
    entered: Vec<(&'a str, usize)>,
}

/// The student's lines that come before a set of headers.
#[derive(Debug)]
pub(crate) struct Before<'a> {
    lines: &'a [&'a str],
    includes_a_stranger: bool,
}

impl<'a> Preprocessed<'a> {
    pub(crate) fn read(text: &'a str, own: &Tree) -> Self {
        let (mut it, mut is_own) = (Self::default(), false);
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
            let name = || rest.split([' ', '(']).next().unwrap_or_default();
            match first {
                "#" => {
                    let [_, file, flags] = rest.splitn(3, '"').collect::<Vec<_>>()[..] else {
                        continue;
                    };
                    is_own = !file.starts_with('/') && own.contains_key(&join("", file));
                    if !is_own && flags.contains('1') {
                        it.entered.push((file, it.own.len()));
                    }
                    continue;
                }
                "#define" => drop(it.macros.insert(name(), rest)),
                "#undef" => drop(it.macros.remove(name())),
                "#include" | "#include_next" => {}
                _ if is_own => {}
                _ => *it.others.entry(line).or_default() += 1,
            }
            if is_own {
                it.own.push(line);
            }
        }
        it
    }

    /// Whether the two differ in nothing but the order of other files' lines.
    pub(crate) fn means_the_same_as(&self, other: &Self) -> bool {
        // A macro that is defined ahead of time makes its own definition needless.
        let code =
            |it: &Self| Vec::from_iter(it.own.iter().copied().filter(|it| !is_definition(it)));
        code(self) == code(other) && self.others == other.others && self.macros == other.macros
    }

    /// The student's definitions that come before any header of the system's.
    pub(crate) fn opening_macros(&self) -> String {
        let first = self.entered.iter().find(|(file, _)| file.starts_with('/'));
        let lines =
            self.own[..first.map_or(0, |(_, at)| *at)].iter().filter(|it| is_definition(it));
        // An include guard would hide its header.
        let lines = lines.filter(|line| !line.contains("_H") && !line.contains("INCLUDED"));
        lines.map(|line| format!("{line}\n")).collect()
    }

    /// `None` unless all of `headers` are included, and under no pragma that could change them.
    pub(crate) fn lines_before(&self, headers: &[String]) -> Option<Before<'_>> {
        let place = |header: &String| {
            let is_it = |file: &str| file.strip_suffix(header).is_some_and(|it| it.ends_with('/'));
            self.entered.iter().find(|(file, _)| is_it(file)).map(|(_, at)| *at)
        };
        let end = headers.iter().map(place).collect::<Option<Vec<_>>>()?.into_iter().max()?;
        let is_stranger = |&(file, at): &(&str, usize)| {
            let target = self.own[..at].last().and_then(|line| line.split(['"', '<', '>']).nth(1));
            let is_target = |target: &&str| file.starts_with('/') && file.ends_with(target);
            at < end && target.filter(is_target).is_some_and(|target| !is_well_behaved(target))
        };
        let is_harmless = |line: &&str| {
            !line.starts_with("#pragma")
                || (line.contains(" diagnostic ") && !line.contains("error"))
        };
        let lines = &self.own[..end];
        let includes_a_stranger = self.entered.iter().any(is_stranger);
        lines.iter().all(is_harmless).then_some(Before { lines, includes_a_stranger })
    }
}

impl Before<'_> {
    /// The lines, if they might lean on the headers. Once they have compiled without them, they are
    /// known not to.
    pub(crate) fn to_prove(&self) -> Option<Vec<String>> {
        let has_code = self.lines.iter().any(|line| !line.starts_with('#'));
        let lines = || self.lines.iter().map(|&line| line.to_owned()).collect();
        (has_code || self.includes_a_stranger).then(lines)
    }
}

fn is_definition(line: &str) -> bool {
    line.starts_with("#define ")
}
