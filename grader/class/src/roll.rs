//! Finds ids again after a spreadsheet has dropped their leading zeros, or a person their capitals.

use std::collections::{BTreeMap, BTreeSet};

use support::text;
use support::typed::id_key;

#[derive(Debug)]
pub(crate) struct Roll<'a>(BTreeMap<String, BTreeSet<&'a str>>);

impl<'a> Roll<'a> {
    pub(crate) fn new(ids: impl IntoIterator<Item = &'a str>) -> Self {
        let mut alike = BTreeMap::<_, BTreeSet<_>>::new();
        for id in ids.into_iter().filter(|id| !id.is_empty()) {
            alike.entry(id_key(id)).or_default().insert(id);
        }
        Self(alike)
    }

    /// `id` itself, or else the only one that is like it.
    pub(crate) fn find(&self, id: &str) -> Option<&'a str> {
        let alike = self.0.get(&id_key(id)).filter(|_| !id.is_empty())?;
        alike.get(id).or(alike.first().filter(|_| alike.len() == 1)).copied()
    }

    /// The same, or else a complaint.
    pub(crate) fn spell(&self, id: &str) -> Result<&'a str, String> {
        self.find(id).ok_or_else(|| match text::closest(id, self.0.values().flatten().copied()) {
            Some(closest) => format!("no student has the id `{id}`; the closest is `{closest}`"),
            None => format!("no student has the id `{id}`"),
        })
    }

    /// The one of `others` that stands for our `id`, and for no other of ours.
    pub(crate) fn partner<'b>(&self, id: &str, others: &Roll<'b>) -> Option<&'b str> {
        others.find(id).filter(|other| self.find(other) == Some(id))
    }
}
