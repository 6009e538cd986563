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
    people: &'a [Person],
    /// The numbers that stand beside each name of the download.
    numbers: BTreeMap<String, BTreeSet<String>>,
}

impl<'a> Worksheet<'a> {
    pub(super) fn new<'e>(people: &'a [Person], entries: impl Iterator<Item = &'e str>) -> Self {
        let mut numbers = BTreeMap::<_, BTreeSet<_>>::new();
        for Label { student, .. } in entries.filter_map(label) {
            numbers.entry(group_key(&student.name)).or_default().insert(student.id);
        }
        Self { people, numbers }
    }

    /// A label for each of those whose work `label` stands for.
    pub(super) fn owners(&self, label: Label) -> Vec<Label> {
        let (name, number) = (label.student.name.clone(), label.student.id.clone());
        let (key, folder) = (group_key(&name), format!("{name}_{number}"));
        let is_member = |it: &&Person| it.groups.iter().any(|group| group_key(group) == key);
        let members: Vec<_> = self.people.iter().filter(is_member).collect();
        let spellings = members.iter().flat_map(|it| &it.groups).filter(|it| group_key(it) == key);
        let is_one_group =
            BTreeSet::from_iter(spellings).len() == 1 && self.numbers[&key].len() == 1;
        let has_teams = self.people.iter().any(|it| it.is_in_a_team);
        let fits = |it: &Person| match has_teams {
            true => letters(&it.name) == letters(&name),
            false => may_be_one_person(&it.name, &name),
        };
        let of_member = |member: &&Person| Label {
            origin: Origin { group: Some(folder.clone()), ..label.origin.clone() },
            note: Some(format!("it is the upload of the group {name}")),
            ..Label::new(&member.id, &member.name, &label.file)
        };
        let doubt = match self.people.iter().find(|it| it.id == number) {
            _ if is_one_group => return members.iter().map(of_member).collect(),
            _ if !members.is_empty() => format!("several groups are called {name}"),
            Some(it) if !fits(it) => format!("participant {number} is {}, not {name}", it.name),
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
