//! Moodle's names: `<name>_<number>_assignsubmission_file`, and with folders off, `_<file name>`.
//!
//! The number is a participant's or a group's, and only the grading worksheet can tell which.

use std::collections::{BTreeMap, BTreeSet};

use super::label::{Label, is_number, letters, may_be_one_person};
use crate::origin::{Origin, Platform};
use crate::student::Person;

const MARK: &str = "_assignsubmission_";

/// Reads the number as a participant's.
pub(super) fn label(entry: &str) -> Option<Label> {
    let (owner, rest) = entry.split_once(MARK)?;
    let (name, id) = owner.rsplit_once('_').filter(|(_, id)| is_number(id))?;
    let file = match rest.split_once('_').unwrap_or((rest, "")) {
        ("file", file) => file,
        // Online text and comments.
        _ => rest,
    };
    Some(Label { origin: Origin::of(Platform::Moodle), ..Label::new(id, name, file) })
}

/// The part of a name that Moodle would have written.
pub(super) fn owner_part(entry: &str) -> &str {
    entry.find(MARK).map_or(entry, |at| &entry[..at + MARK.len()])
}

#[derive(Debug)]
pub(super) struct Worksheet<'a> {
    by_id: BTreeMap<&'a str, &'a Person>,
    has_teams: bool,
    /// For each `group_key`, the members under each of its spellings.
    groups: BTreeMap<String, BTreeMap<&'a String, Vec<&'a Person>>>,
    /// The numbers that stand beside each name of the download.
    numbers: BTreeMap<String, BTreeSet<String>>,
}

impl<'a> Worksheet<'a> {
    pub(super) fn new<'e>(people: &'a [Person], entries: impl Iterator<Item = &'e str>) -> Self {
        let mut numbers = BTreeMap::<_, BTreeSet<_>>::new();
        for Label { student, .. } in entries.filter_map(label) {
            numbers.entry(group_key(&student.name)).or_default().insert(student.id);
        }
        let (mut by_id, mut groups) = (BTreeMap::new(), BTreeMap::<_, BTreeMap<_, Vec<_>>>::new());
        for person in people {
            by_id.entry(&*person.id).or_insert(person);
            for group in BTreeSet::from_iter(&person.groups) {
                groups.entry(group_key(group)).or_default().entry(group).or_default().push(person);
            }
        }
        Self { by_id, has_teams: people.iter().any(|it| it.is_in_a_team), groups, numbers }
    }

    /// A label for each of those whose work `label` stands for.
    pub(super) fn owners(&self, label: Label) -> Vec<Label> {
        let (name, number) = (label.student.name.clone(), label.student.id.clone());
        let (key, folder) = (group_key(&name), format!("{name}_{number}"));
        let fits = |it: &Person| match self.has_teams {
            true => letters(&it.name) == letters(&name),
            false => may_be_one_person(&it.name, &name),
        };
        let of_member = |member: &&Person| Label {
            origin: Origin { group: Some(folder.clone()), ..label.origin.clone() },
            note: Some(format!("it is the upload of the group {name}")),
            ..Label::new(&member.id, &member.name, &label.file)
        };
        let doubt = match (self.groups.get(&key), self.by_id.get(&*number)) {
            (Some(spellings), _) if spellings.len() == 1 && self.numbers[&key].len() == 1 => {
                return spellings.values().flatten().map(of_member).collect();
            }
            (Some(_), _) => format!("several groups are called {name}"),
            (_, Some(it)) if !fits(it) => {
                format!("participant {number} is {}, not {name}", it.name)
            }
            _ => return vec![label],
        };
        vec![label.unowned(folder, doubt)]
    }
}

/// Moodle writes a group's `&` as `amp;`.
fn group_key(name: &str) -> String {
    letters(&name.replace("amp;", ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_students_own_file_name_plays_no_part() {
        let found =
            label("Li Wei_12_assignsubmission_file_Bo_7_assignsubmission_file.zip").unwrap();
        assert_eq!((&*found.student.id, &*found.file), ("12", "Bo_7_assignsubmission_file.zip"));
    }
}
