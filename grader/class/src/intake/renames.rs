//! Undoes what Canvas does to a file that is handed in again: `Helper.h` becomes `Helper-1.h`.

use std::collections::{BTreeMap, BTreeSet};

use support::text::file_name;

use super::flag::{Flag, versions};
use super::gather::Gathered;
use crate::origin::before_canvas;

pub(super) fn undo(gathered: &mut Gathered) -> Result<(), Flag> {
    let Gathered { files, notes, doubt, layout, .. } = gathered;
    let included: BTreeSet<_> =
        layout.references(files).iter().map(|path| file_name(path).to_owned()).collect();
    let mut by_original = BTreeMap::<String, Vec<String>>::new();
    for name in files.keys().filter(|path| !path.contains('/')) {
        // A name that the student includes is the student's own.
        let original = before_canvas(name).filter(|_| !included.contains(name));
        by_original.entry(original.unwrap_or_else(|| name.clone())).or_default().push(name.clone());
    }
    for (original, names) in by_original {
        let (first, matters) = (&names[0], included.contains(&original));
        match names.iter().find(|other| files[*other] != files[first]) {
            Some(other) if matters => return Err(versions(first, other)),
            Some(other) if layout.is_source(&original) => *doubt = Some(versions(first, other)),
            None if *first != original && (matters || layout.is_source(&original)) => {
                notes.push(format!(
                    "{first} was read as {original}, its name before Canvas changed it"
                ));
                let content = names.iter().filter_map(|name| files.remove(name)).last();
                files.insert(original, content.unwrap_or_default());
            }
            _ => {}
        }
    }
    Ok(())
}
