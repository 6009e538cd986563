use std::fs;
use std::path::PathBuf;

use snapshots::{Change, Selection, Snapshot, Store, render, section};
use support::style::plain;
use tempfile::TempDir;

fn snapshot(name: &str, body: &str) -> Snapshot {
    Snapshot::new(name.into(), "About: it", "course x".into(), body)
}

fn drill(name: &str, key: &str, hint: &str) -> Snapshot {
    snapshot(name, &(section("question", "?") + &section("key", key) + &section("hints", hint)))
}

struct Folder(TempDir, Store);

impl Folder {
    fn holding(accepted: Vec<Snapshot>) -> Self {
        let root = tempfile::tempdir().unwrap();
        let store = Store::new(root.path().into());
        let changes = store.propose(accepted, &Selection::default()).unwrap();
        changes.iter().for_each(|change| store.accept(change.name()).unwrap());
        Self(root, store)
    }

    fn propose(&self, fresh: Vec<Snapshot>) -> Vec<String> {
        let line =
            |change: &Change| format!("{} {}: {}", change.kind(), change.name(), change.verdict());
        self.1.propose(fresh, &Selection::default()).unwrap().iter().map(line).collect()
    }

    fn pending(&self) -> Vec<Change> {
        self.1.pending(&Selection::default()).unwrap()
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }
}

#[test]
fn what_alters_a_grade_or_a_key_comes_before_wording() {
    let all = |key, hint| vec![drill("a", "1", hint), drill("b", key, hint), drill("c", "1", "h")];
    let folder = Folder::holding([all("1", "h"), vec![snapshot("y/old", "status: 0")]].concat());
    let listed = folder.propose([all("2", "H"), vec![snapshot("z/t.pbl", "status: 0")]].concat());
    let expected = [
        "orphaned y/old: alters a grade",
        "new z/t.pbl: alters a grade",
        "changed b: alters a key",
        "changed a: only wording",
    ];
    assert_eq!(listed, expected);
    assert_eq!(folder.pending().len(), 4);
}

#[test]
fn only_an_accept_touches_an_accepted_file() {
    let folder = Folder::holding(vec![snapshot("a", "1"), snapshot("b", "1"), snapshot("c", "1")]);
    let accepted = || folder.1.accepted(&Selection::default()).unwrap();
    let before = accepted();
    folder.propose(vec![snapshot("a", "2"), snapshot("b", "2")]);
    folder.1.reject("b").unwrap();
    folder.1.accept("b").unwrap();
    assert_eq!(accepted(), before);
    ["a", "c"].iter().for_each(|name| folder.1.accept(name).unwrap());
    assert_eq!(accepted(), [snapshot("a", "2"), snapshot("b", "1")]);
    assert_eq!(folder.pending(), []);
}

#[test]
fn a_proposal_that_no_longer_holds_is_withdrawn() {
    let folder = Folder::holding(vec![snapshot("a", "1")]);
    folder.propose(vec![snapshot("a", "2"), snapshot("b", "1")]);
    assert!(folder.propose(vec![snapshot("a", "1")]).is_empty());
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 1);
}

#[test]
fn a_partial_check_orphans_nothing_outside_its_selection() {
    let folder = Folder::holding(vec![snapshot("x/a", "1"), snapshot("xy/a", "1")]);
    for typed in ["x", "x/a", "course/snapshots/x/a.snap.new", "snapshots/x/"] {
        let changes = folder.1.propose(Vec::new(), &Selection::new(&[typed.into()])).unwrap();
        assert_eq!(changes.iter().map(Change::name).collect::<Vec<_>>(), ["x/a"], "{typed}");
    }
}

#[test]
fn a_file_saved_on_windows_compares_equal() {
    let folder = Folder::holding(vec![drill("a", "1", "h")]);
    let text = fs::read_to_string(folder.file("a.snap")).unwrap();
    fs::write(folder.file("a.snap"), format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")))
        .unwrap();
    fs::write(folder.file("._a.snap"), [0, 5, 22]).unwrap();
    assert!(folder.propose(vec![drill("a", "1", "h")]).is_empty());
}

#[test]
fn a_damaged_file_is_named_and_is_never_accepted() {
    let folder = Folder::holding(vec![snapshot("a", "1")]);
    for (text, why) in [
        ("", "does not start with a header"),
        ("---\ndescription: [\n---\n1", "in its header"),
        ("---\ninfo: {version: 2}\n---\n1", "version 2"),
        ("---\n---\n", "nothing follows"),
        ("---\n---\n<<<<<<< HEAD\n1", "line 3 marks a merge conflict"),
    ] {
        fs::write(folder.file("a.snap.new"), text).unwrap();
        let cause = folder.1.accept("a").unwrap_err().cause;
        assert!(cause.contains("a.snap.new is damaged") && cause.contains(why), "{cause}");
    }
    assert_eq!(folder.1.accepted(&Selection::default()).unwrap(), [snapshot("a", "1")]);
}

#[test]
fn a_diff_names_its_section_and_shows_text_as_text() {
    let change = Change::Changed { old: drill("a", "1", "h"), new: drill("a", "<b>\x1b[2J", "h") };
    let shown = plain(&render::diff(&change));
    assert!(shown.contains("in key:\n") && shown.contains("- 1\n+ <b>\\u{1b}[2J\n"), "{shown}");
    let cause = || snapshots::Cause::unknown("any".into(), "Any".into());
    let page = render::page(&snapshots::Group::gather(vec![change], |_| ([cause()].into(), None)));
    assert!(page.contains("&#60;b&#62;") && !page.contains("<b>"));
}
