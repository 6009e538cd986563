//! What Canvas and Moodle put in the names of a download's files.

use std::collections::{BTreeMap, BTreeSet};

use super::Student;

/// Whose an entry of the download is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Label {
    pub student: Student,
    /// What the student called it. Empty for a folder that stands for the whole upload.
    pub file: String,
    pub from_canvas: bool,
    pub note: Option<String>,
}

impl Label {
    pub fn new(id: &str, name: &str, file: &str) -> Self {
        let student = Student { id: id.to_owned(), name: name.to_owned(), late: false };
        Self { student, file: file.to_owned(), from_canvas: false, note: None }
    }
}

/// `<Full Name>_<participant id>_assignsubmission_file`, and with folders off, `_<file name>`.
pub fn moodle(entry: &str) -> Option<Label> {
    let (owner, rest) = entry.split_once("_assignsubmission_")?;
    let (name, id) = owner.rsplit_once('_').filter(|(_, id)| is_number(id))?;
    let file = match rest.split_once('_').unwrap_or((rest, "")) {
        ("file", file) => file,
        // Online text and comments.
        _ => rest,
    };
    Some(Label::new(id, name, file))
}

/// Reads `<name>[_LATE]_<user id>_<attachment id>_<file name>`.
///
/// A name may end in a number and a file's name may start with one, so there can be several
/// readings. A class's ids are alike in length, which tells them apart.
#[derive(Debug, Default)]
pub struct Canvas {
    usual_lengths: Option<[usize; 2]>,
}

struct Reading {
    label: Label,
    /// Of the user's id and the attachment's.
    lengths: [usize; 2],
}

impl Canvas {
    pub fn of_class<'a>(entries: impl Iterator<Item = &'a str>) -> Self {
        let certain = entries.map(readings).filter(|readings| readings.len() == 1);
        let mut lengths: Vec<_> = certain.map(|readings| readings[0].lengths).collect();
        lengths.sort_unstable();
        Self { usual_lengths: lengths.get(lengths.len() / 2).copied() }
    }

    pub fn label(&self, entry: &str) -> Option<Label> {
        let mut readings = readings(entry);
        readings.sort_by_key(|reading| self.oddness(reading.lengths));
        let mut labels = readings.into_iter().map(|reading| reading.label);
        let Some(likeliest) = labels.next() else { return typed_in(entry) };
        let note = labels
            .next()
            .map(|other| format!("the name {entry} could also mean the user {}", other.student.id));
        Some(Label { note, ..likeliest })
    }

    /// Numbers that stand beside several names, and so are nobody's id: the 24 of `ana_24_2_v1.zip`
    /// and `bo_24_2_v1.zip`.
    pub fn false_ids<'a>(&self, entries: impl Iterator<Item = &'a str>) -> BTreeSet<String> {
        let mut names = BTreeMap::<_, BTreeSet<_>>::new();
        for Label { student, .. } in entries.filter_map(|entry| self.label(entry)) {
            names.entry(student.id).or_default().insert(student.name);
        }
        names.into_iter().filter(|(_, names)| names.len() > 1).map(|(id, _)| id).collect()
    }

    fn oddness(&self, [user, attachment]: [usize; 2]) -> usize {
        const SHORTEST_LIKELY: usize = 3;
        match self.usual_lengths {
            Some(usual) => user.abs_diff(usual[0]) + attachment.abs_diff(usual[1]),
            None => SHORTEST_LIKELY.saturating_sub(user.min(attachment)),
        }
    }
}

fn readings(entry: &str) -> Vec<Reading> {
    let parts: Vec<&str> = entry.split('_').collect();
    let mut readings = Vec::new();
    for at in 1..parts.len().saturating_sub(2) {
        let (name, user, attachment) = (&parts[..at], parts[at], parts[at + 1]);
        let anonymous = matches!(name, ["anon"] | ["LATE", "anon"]) && !user.is_empty();
        if is_number(attachment) && (is_number(user) || anonymous) {
            let label = canvas_label(name, user, &parts[at + 2..].join("_"));
            let certain = label.student.late;
            readings.push(Reading { label, lengths: [user.len(), attachment.len()] });
            if certain {
                return readings.split_off(readings.len() - 1);
            }
        }
    }
    readings
}

/// Text or a link in place of a file has no attachment id.
fn typed_in(entry: &str) -> Option<Label> {
    match &entry.split('_').collect::<Vec<_>>()[..] {
        [name @ .., user, file @ ("text.html" | "link.html")] if is_number(user) => {
            Some(canvas_label(name, user, file))
        }
        _ => None,
    }
}

fn canvas_label(name: &[&str], user: &str, file: &str) -> Label {
    let (late, name): (Vec<&str>, Vec<&str>) = name.iter().partition(|part| **part == "LATE");
    let student = Student { id: user.to_owned(), name: name.join("_"), late: !late.is_empty() };
    Label { student, file: file.to_owned(), from_canvas: true, note: None }
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 1000,
            rng_seed: RngSeed::Fixed(6),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_name_panics_or_gives_an_empty_id(
            entry in r"(_|_|[0-9]{1,3}|LATE|anon|assignsubmission|file|text\.html|\PC){0,16}",
        ) {
            for label in [moodle(&entry), Canvas::default().label(&entry)].into_iter().flatten() {
                prop_assert!(!label.student.id.is_empty() && entry.ends_with(&label.file));
            }
        }

        #[test]
        fn a_canvas_name_reads_back_whatever_numbers_its_parts_hold(
            name in "[a-zé]{1,8}[0-9]{0,2}(_[a-z]{1,3})?(_[0-9]{1,2})?",
            late in any::<bool>(),
            (user, attachment) in (1000..10_000u32, 100_000..1_000_000u32),
            file in r"([0-9]{1,8}_){0,2}[A-Za-z é_]{1,8}(-1)?\.cpp",
        ) {
            let entry = format!("{name}{}_{user}_{attachment}_{file}", if late { "_LATE" } else { "" });
            let class = Canvas::of_class(["doe_4021_991730_a.cpp", &entry].into_iter());
            let label = class.label(&entry).unwrap();
            prop_assert_eq!((label.student, label.file), (Student { id: user.to_string(), name, late }, file));
        }

        #[test]
        fn a_moodle_name_reads_back(
            name in "[A-Za-zñ' _0-9-]{0,20}",
            id in 1..1_000_000u32,
            file in r"([A-Za-z0-9_ ]{1,12}\.zip)?",
        ) {
            let label = moodle(&format!("{name}_{id}_assignsubmission_file_{file}"));
            prop_assert_eq!(label, Some(Label::new(&id.to_string(), &name, &file)));
        }
    }
}
