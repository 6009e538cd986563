//! Canvas's names: `<name>[_LATE]_<user id>_<attachment id>_<file name>`.
//!
//! The ids are the first two numbers, so nothing in a student's own file name can change them. Only
//! a name that ends in a number, as the group `team_2` does, puts them one place later.

use std::collections::{BTreeMap, BTreeSet};

use super::label::{Label, is_number, letters};
use crate::origin::{ANONYMOUS, Origin, Platform};
use crate::student::Person;

#[derive(Debug, Default)]
pub(super) struct Canvas<'a> {
    /// Of the users' ids and the attachments', in names that have only one reading.
    lengths: [BTreeSet<usize>; 2],
    people: &'a [Person],
}

struct Reading {
    label: Label,
    lengths: [usize; 2],
}

impl<'a> Canvas<'a> {
    pub(super) fn of_class<'e>(
        entries: impl Iterator<Item = &'e str>,
        people: &'a [Person],
    ) -> Self {
        let mut lengths = [BTreeSet::new(), BTreeSet::new()];
        for (certain, _) in entries.filter_map(readings).filter(|(_, later)| later.is_none()) {
            for (all, one) in lengths.iter_mut().zip(certain.lengths) {
                all.insert(one);
            }
        }
        Self { lengths, people }
    }

    pub(super) fn label(&self, entry: &str) -> Option<Label> {
        match readings(entry) {
            Some((first, Some(later))) => Some(self.choose(first, later)),
            Some((only, None)) => Some(only.label),
            None => typed_in(entry),
        }
    }

    fn choose(&self, first: Reading, later: Reading) -> Label {
        let person = |it: &Reading| self.people.iter().find(|one| one.id == it.label.student.id);
        let is_named = |it: &Reading| {
            person(it).is_some_and(|one| letters(&one.name) == letters(&it.label.student.name))
        };
        let is_usual = |it: &Reading, id: usize| self.lengths[id].contains(&it.lengths[id]);
        let could_end_a_name = first.lengths[0] <= 2 && later.lengths[1] > 2;
        let is_odd = !is_usual(&first, 1) && (could_end_a_name || is_usual(&later, 1));
        match (person(&first).is_some(), person(&later).is_some()) {
            _ if is_named(&first) => first.label,
            (true, false) => first.label,
            (false, true) if is_odd || could_end_a_name => later.label,
            (false, _) if !is_odd => first.label,
            (false, _) if could_end_a_name && is_usual(&later, 0) && is_usual(&later, 1) => {
                later.label
            }
            _ => {
                let (one, other) = (&first.label.student, &later.label.student);
                let doubt = format!("its name could mean the user {} or {}", one.id, other.id);
                let stand_in = format!("{}_{}", other.name, other.id);
                later.label.unowned(stand_in, doubt)
            }
        }
    }

    /// Numbers that stand beside several names, and so are nobody's id: the 24 of `ana_24_2_v1.zip`
    /// and `bo_24_2_v1.zip`.
    pub(super) fn false_ids<'e>(&self, entries: impl Iterator<Item = &'e str>) -> BTreeSet<String> {
        let mut names = BTreeMap::<_, BTreeSet<_>>::new();
        for Label { student, .. } in entries.filter_map(|entry| self.label(entry)) {
            names.entry(student.id).or_default().insert(student.name);
        }
        names.into_iter().filter(|(_, names)| names.len() > 1).map(|(id, _)| id).collect()
    }
}

/// Canvas's own reading, and the one that takes its user for the end of the name.
fn readings(entry: &str) -> Option<(Reading, Option<Reading>)> {
    let parts: Vec<&str> = entry.split('_').collect();
    let read = |at: usize| {
        let (name, [user, attachment, file @ ..]) = parts.split_at_checked(at)? else {
            return None;
        };
        let is_anonymous = matches!(name, [ANONYMOUS] | ["LATE", ANONYMOUS]) && !user.is_empty();
        let fits = !file.is_empty() && is_number(attachment) && (is_number(user) || is_anonymous);
        let file = file.join("_");
        let label = labelled(name, user, &file, vec![(attachment.to_string(), file.clone())]);
        fits.then_some(Reading { label, lengths: [user.len(), attachment.len()] })
    };
    let (at, first) = (1..parts.len()).find_map(|at| Some((at, read(at)?)))?;
    let is_certain = first.label.student.late || first.label.student.name == ANONYMOUS;
    Some((first, read(at + 1).filter(|_| !is_certain)))
}

/// Text or a link in place of a file has no attachment id.
fn typed_in(entry: &str) -> Option<Label> {
    match &entry.split('_').collect::<Vec<_>>()[..] {
        [name @ .., user, file @ ("text.html" | "link.html")] if is_number(user) => {
            Some(labelled(name, user, file, Vec::new()))
        }
        _ => None,
    }
}

fn labelled(name: &[&str], user: &str, file: &str, attachments: Vec<(String, String)>) -> Label {
    let (late, name): (Vec<&str>, Vec<&str>) = name.iter().partition(|part| **part == "LATE");
    let mut label = Label::new(user, &name.join("_"), file);
    label.student.late = !late.is_empty();
    Label { origin: Origin::of(Platform::Canvas { attachments }), ..label }
}
