use std::collections::BTreeMap;

use support::dice::Dice;

use super::*;

const NAMES: [&str; 4] = ["a", "b", "in/c", "in/d"];

fn deliver(folder: &Path, files: &Files) -> Result<Delivered> {
    Delivery::new(folder, Vec::new(), files).make(|| Ok(Record::default()))
}

#[test]
fn whatever_is_edited_delivered_or_cut_short_no_edit_is_lost_and_nothing_stale_stays() {
    for seed in 0..60 {
        let (mut dice, folder) = (Dice::new("delivery", seed), tempfile::tempdir().unwrap());
        let (folder, mut edits, mut last) = (folder.path(), BTreeMap::new(), Files::default());
        for week in 0..4 {
            if dice.chance(40) {
                // The last cannot be written, since the one before it is no folder.
                let names = [dice.pick(&NAMES), "secret", "z", "z/z"];
                deliver(folder, &names.into_iter().map(|name| (name, "secret")).collect())
                    .unwrap_err();
            }
            let mut files: Files =
                NAMES.iter().map(|&name| (name, format!("ours {}", dice.below(2)))).collect();
            files.remove(dice.pick(&NAMES));
            deliver(folder, &files).unwrap();

            let now = Files::read(folder).unwrap();
            assert!(edits.values().all(|edit| now.values().any(|it| it == edit)), "{seed}");
            assert!(now.values().all(|it| it != b"secret"), "{seed}");
            for name in NAMES {
                let is_edit = now.text(name).is_some_and(|it| it.starts_with("mine"));
                let may_stay = files.get(name).is_none_or(|it| last.get(name) == Some(it));
                assert!(now.get(name) == files.get(name) || (is_edit && may_stay), "{seed}");
            }
            let (name, edit) = (dice.pick(&NAMES), format!("mine {week}").into_bytes());
            edits.retain(|_, old| now.get(name) != Some(old));
            file::write(&folder.join(name), &edit).unwrap();
            edits.insert(week, edit);
            last = files;
        }
    }
}

#[test]
fn deliveries_at_the_same_time_lose_no_edit() {
    let all =
        |text: &str| Files::from_iter((0..200).map(|it| (it.to_string(), format!("{text} {it}"))));
    let folder = tempfile::tempdir().unwrap();
    deliver(folder.path(), &all("old")).unwrap();
    all("mine").write(folder.path()).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| deliver(folder.path(), &all("new")).unwrap());
        }
    });
    assert_eq!(Files::read(folder.path()).unwrap(), all("new").and(all("mine").inside(SET_ASIDE)));
}
