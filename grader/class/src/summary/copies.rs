//! Uploads that are the same apart from comments, spacing and the names of their files.

use std::collections::{BTreeMap, BTreeSet};

use grader::{Files, Layout};
use support::cache::Key;
use support::{Result, text};

use super::row::Row;
use crate::Store;

/// The students of each set of such uploads. Those who share one upload are no set.
pub(super) fn find(
    rows: &[Row],
    starter: &Files,
    layout: &Layout,
    store: &Store,
) -> Result<Vec<Vec<usize>>> {
    let essences = |files: &Files| -> BTreeSet<String> {
        let code = files.iter().filter(|(name, _)| layout.is_code(name));
        code.map(|(_, content)| layout.essence(&text::decode(content))).collect()
    };
    let mut given = essences(starter);
    given.insert(String::new());
    let mut by_code = BTreeMap::<_, Vec<_>>::new();
    for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.is_uploader()) {
        let own = &essences(&store.sources(&row.source)?) - &given;
        if !own.is_empty() && row.standing.is_some() {
            by_code.entry(Key::default().all(own).to_string()).or_default().push(index);
        }
    }
    let upload = |index: &usize| rows[*index].origin.group.as_ref().unwrap_or(&rows[*index].source);
    let is_a_set = |set: &Vec<usize>| set.iter().any(|it| upload(it) != upload(&set[0]));
    let mut sets: Vec<_> = by_code.into_values().filter(is_a_set).collect();
    sets.sort();
    Ok(sets)
}
