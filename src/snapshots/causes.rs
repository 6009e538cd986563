//! Traces each changed snapshot to what was done to the course.

use std::collections::{BTreeMap, BTreeSet};

use grader::lab::shipped::inputs_of;
use snapshots::{Cause, Change, Facts, Group, Snapshot, Store};
use support::{Result, text};

use super::facts::*;
use super::grade::{self, Grade};

/// A change with several causes is decided with the first of these. The narrowest come first, so
/// that each is left a decision of its own.
const PRECEDENCE: [&str; 11] =
    [HINT, ABOUT, TITLE, QUIZ, INPUT, SPECIMEN, TEST, SETTING, FILE, POINTS, LLVM];
const POINTS: &str = "points";

pub(super) fn group(changes: Vec<Change>, areas: &[Area], store: &Store) -> Result<Vec<Group>> {
    let mut tracers = Vec::new();
    for area in areas {
        tracers.push(Tracer::new(area, store.facts(&area.folder)?.as_ref()));
    }
    let gone = Cause::unknown("gone".into(), "These belong to nothing in the course".into());
    Ok(Group::gather(changes, |change| {
        let is_own = |it: &&Tracer<'_>| change.name().starts_with(&format!("{}/", it.area.folder));
        let own = tracers.iter().find(is_own);
        (own.map_or_else(|| [gone.clone()].into(), |it| it.causes(change)), grade::moved(change))
    }))
}

/// A fact that differs from when the snapshots were accepted.
#[derive(Debug)]
struct Edit {
    kind: &'static str,
    name: String,
    old: Option<String>,
    new: Option<String>,
}

struct Tracer<'a> {
    area: &'a Area,
    edits: Vec<Edit>,
    has_ledger: bool,
    /// The inputs of each test.
    inputs: BTreeMap<&'a str, BTreeSet<String>>,
}

impl<'a> Tracer<'a> {
    fn new(area: &'a Area, accepted: Option<&Facts>) -> Self {
        let mut edits = Vec::new();
        for kind in PRECEDENCE {
            let sides = [accepted.unwrap_or(&area.facts), &area.facts].map(|it| it.get(kind));
            let names: BTreeSet<_> = sides.iter().flatten().flat_map(|it| it.keys()).collect();
            for name in names {
                let [old, new] = sides.map(|side| side?.get(name).cloned());
                if old != new {
                    edits.push(Edit { kind, name: name.clone(), old, new });
                }
            }
        }
        let tests =
            area.lab.iter().flat_map(|lab| lab.manifest.tests.iter().map(move |it| (lab, it)));
        let inputs = tests.map(|(lab, test)| (&*test.name, inputs_of(lab, test))).collect();
        Self { area, edits, has_ledger: accepted.is_some(), inputs }
    }

    /// Points and words are taken out of both sides. What then still differs needs another cause.
    fn causes(&self, change: &Change) -> BTreeSet<Cause> {
        let (old, new) = change.bodies();
        let grades = Grade::read(old).zip(Grade::read(new));
        let points = grades.as_ref().and_then(|(old, new)| self.points(old, new));
        let (mut before, after) = match change {
            Change::Changed { old, new } => {
                let whole = |it: &Snapshot| format!("{} {}", it.description, it.body);
                (essence(&whole(old), points.is_some()), essence(&whole(new), points.is_some()))
            }
            _ => (essence(old, false), essence(new, false)),
        };
        let mut causes = BTreeSet::from_iter(points);
        for cause in self.rewordings() {
            let Some((old, new)) = &cause.rewording else { continue };
            let (old, new) = (essence(old, false), essence(new, false));
            let is_found = !old.is_empty() && before.contains(&old) && after.contains(&new);
            let moved = |words: &str| before.matches(words).count() != after.matches(words).count();
            if is_found && (moved(&old) || moved(&new)) {
                before = before.replace(&old, &new);
                causes.insert(cause);
            }
        }
        if before != after || causes.is_empty() {
            let edits = self.edits.iter().filter(|edit| self.may_explain(edit, change));
            let mut found: BTreeSet<_> = edits.map(|edit| self.cause(edit)).collect();
            if found.is_empty() {
                found.insert(self.unknown(change));
            }
            causes.extend(found);
        }
        causes
    }

    fn points(&self, old: &Grade<'_>, new: &Grade<'_>) -> Option<Cause> {
        let ids: BTreeSet<_> = old.requirements.keys().chain(new.requirements.keys()).collect();
        let moves = ids.into_iter().filter_map(|id| {
            let [old, new] = [old, new].map(|it| it.requirements.get(id).map_or(0, |it| it.1));
            (old != new).then(|| format!("{id} from {old} to {new}"))
        });
        let moves = Some(text::list(moves)).filter(|moves| !moves.is_empty())?;
        Some(self.named(POINTS, "", &format!("the points move, {moves}")))
    }

    fn rewordings(&self) -> Vec<Cause> {
        let hints = |is_new: bool| {
            let edits = self.edits.iter().filter(|edit| edit.kind == HINT);
            edits.filter(move |edit| if is_new { edit.old.is_none() } else { edit.new.is_none() })
        };
        let is_only = hints(false).count() == 1 && hints(true).count() == 1;
        let mut found = Vec::new();
        let mut note = |kind, name: &str, what: String, old: &str, new: &str| {
            let cause = self.named(kind, name, &format!("{what} is reworded"));
            found.push(Cause { rewording: Some((old.into(), new.into())), ..cause });
        };
        for Edit { kind, name, old, new } in &self.edits {
            let Some((old, new)) = old.as_deref().zip(new.as_deref()) else { continue };
            match *kind {
                HINT => note(HINT, name, format!("the hint \"{name}\""), old, new),
                ABOUT => note(ABOUT, name, format!("the description of {name}"), old, new),
                TITLE => note(TITLE, name, format!("the title of {name}"), old, new),
                _ => {}
            }
        }
        for (old, new) in hints(false).flat_map(|old| hints(true).map(move |new| (old, new))) {
            if old.old == new.new || is_only {
                let name = format!("label {}", new.name);
                note(HINT, &name, "the label of a hint".into(), &old.name, &new.name);
            }
        }
        found
    }

    fn may_explain(&self, edit: &Edit, change: &Change) -> bool {
        let ((old, new), name) = (change.bodies(), edit.name.as_str());
        let own_name = text::file_name(change.name());
        let concerns = |test: &str| match change.is_transcript() {
            true => own_name == test,
            false => lines_on(old, test) != lines_on(new, test) || fails(new, test),
        };
        let is_edited = edit.old.is_some() && edit.new.is_some();
        let is_kept = matches!(change, Change::Changed { .. });
        // A mutant changes with the reference that it is a patch on.
        let follows_reference = change.is_transcript() || change.name().contains("/mutants/");
        let reference = self.edits.iter().any(|it| it.kind == SPECIMEN && it.name == "reference");
        match edit.kind {
            SPECIMEN if follows_reference && reference && (is_kept || change.is_transcript()) => {
                name == "reference"
            }
            SPECIMEN => own_name == name && !change.is_transcript(),
            QUIZ => own_name.starts_with(&format!("{name}-")),
            // The snapshot of a new specimen has every test in it, and is no news of any.
            _ if !is_kept && !change.is_transcript() && !change.name().contains("/solutions/") => {
                false
            }
            TEST => concerns(name),
            INPUT => {
                is_edited
                    && self.inputs.iter().any(|(test, it)| it.contains(name) && concerns(test))
            }
            HINT => old.contains(&format!("✗ {name} (")) != new.contains(&format!("✗ {name} (")),
            SETTING if name == "hints" => !change.is_transcript() && change.alters().is_empty(),
            FILE if name == "stretch.yaml" => change.name().contains("/stretch/"),
            SETTING | FILE | LLVM => true,
            _ => false,
        }
    }

    fn cause(&self, Edit { kind, name, old, new }: &Edit) -> Cause {
        if let (LLVM, Some(old), Some(new)) = (*kind, old, new) {
            let title = format!("LLVM is now {new}, and was {old}");
            return Cause { precedence: precedence(LLVM), id: LLVM.into(), title, rewording: None };
        }
        let what = match *kind {
            HINT => format!("the hint \"{name}\""),
            INPUT | TEST | QUIZ => format!("the {kind} {name}"),
            SPECIMEN => format!("the submission {name}"),
            SETTING => format!("`{name}` in lab.yaml"),
            _ => name.clone(),
        };
        let fate = old.as_ref().map_or("new", |_| new.as_ref().map_or("removed", |_| "edited"));
        self.named(kind, name, &format!("{what} is {fate}"))
    }

    fn named(&self, kind: &str, name: &str, title: &str) -> Cause {
        let (id, title) = (self.id(kind, name), format!("{}: {title}", self.subject()));
        Cause { precedence: precedence(kind), id, title, rewording: None }
    }

    fn unknown(&self, change: &Change) -> Cause {
        let (kind, why) = match change {
            Change::New(_) => ("new", "there is no accepted snapshot yet"),
            _ if self.has_ledger => ("other", "`course` has changed, or a snapshot was edited"),
            _ => ("other", "something has changed, and no check has recorded what it was before"),
        };
        Cause::unknown(self.id(kind, ""), format!("{}: {why}", self.subject()))
    }

    fn subject(&self) -> String {
        let folder = &self.area.folder;
        let lab = self.area.lab.as_ref().map(|lab| format!("Lab {}", lab.manifest.id));
        lab.unwrap_or_else(|| folder[..1].to_uppercase() + &folder[1..])
    }

    /// Needs no quotes in a shell.
    fn id(&self, kind: &str, name: &str) -> String {
        let id = format!("{} {kind} {name}", self.area.folder.trim_start_matches("labs/"));
        let words = id.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
    }
}

fn precedence(kind: &str) -> u8 {
    PRECEDENCE.iter().take_while(|it| **it != kind).count() as u8
}

/// `text` however it is wrapped, and if `without_scores` whatever points it gives.
fn essence(text: &str, without_scores: bool) -> String {
    text.split_whitespace().filter(|it| !without_scores || grade::score(it).is_none()).collect()
}

/// The test's row in the matrix, and its line in the grade.
fn lines_on<'a>(body: &'a str, test: &str) -> Vec<Vec<&'a str>> {
    let lines = body.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    lines.filter(|words| words.iter().take(2).any(|word| *word == test)).collect()
}

fn fails(body: &str, test: &str) -> bool {
    Grade::read(body).is_some_and(|grade| grade.failed.contains(&test))
}
