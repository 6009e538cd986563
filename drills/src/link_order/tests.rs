use super::*;
use crate::Difficulty::{self, *};
use crate::render::text::feedback;

fn layouts(level: Difficulty, seeds: u64) -> impl Iterator<Item = Layout> {
    (0..seeds).map(move |seed| v1::generate(DRILL.variant(level, seed)))
}

fn told(part: &Part, typed: &str) -> String {
    feedback(part, &part.mark(part.read(typed).unwrap())).join("\n")
}

#[test]
fn the_model_agrees_with_lljit() {
    for layout in Difficulty::ALL.into_iter().flat_map(|level| layouts(level, 300)) {
        for (&reference, seen) in layout.references.iter().zip(observe(&layout).unwrap()) {
            let predicted = layout.resolve(reference).map(Definition::number);
            assert_eq!(predicted, seen.reached, "{reference:?} in {layout:#?}");
        }
    }
}

#[test]
fn a_seed_gives_the_same_question_in_every_release() {
    let pinned = ["e80ef2676cb1c9a9", "7d348b028127f8ba", "e123eedfa015b917"];
    let digest = |level| {
        let mut hasher = blake3::Hasher::new();
        for layout in layouts(level, 50) {
            for listing in (0..layout.dylibs.len()).map(|dylib| layout.listing(dylib)) {
                hasher.update((listing.note + &listing.lines.concat()).as_bytes());
            }
        }
        hasher.finalize().to_hex()[..16].to_owned()
    };
    assert_eq!(Difficulty::ALL.map(digest), pinned);
}

#[test]
fn only_hard_has_hidden_and_weak_symbols_and_it_always_has_both() {
    use toy::Binding::{Hidden, Weak};
    for level in Difficulty::ALL {
        for layout in layouts(level, 50) {
            let has = |binding| layout.definitions.iter().any(|it| it.function.binding == binding);
            assert_eq!([has(Hidden), has(Weak)], [level == Hard; 2]);
        }
    }
}

#[test]
fn every_wrong_idea_is_refuted_by_a_third_of_hard_variants() {
    let layouts: Vec<Layout> = layouts(Hard, 200).collect();
    for belief in Belief::iter() {
        let refutes = |layout: &&Layout| {
            let truth = |it| layout.resolve(it).map(Definition::number);
            layout.references.iter().any(|&it| layout.resolve_believing(it, belief) != truth(it))
        };
        let refuted = layouts.iter().filter(refutes).count();
        assert!(3 * refuted >= layouts.len(), "{belief:?} is refuted by only {refuted}");
    }
}

/// `util` links against `math`, `main` and `net`. Only `main` hides `plum`.
fn hard_seed_2() -> Exercise {
    DRILL.variant(Hard, 2).pose().unwrap()
}

#[test]
fn a_wrong_answer_is_told_its_idea_its_definition_and_the_search() {
    assert_eq!(
        told(&hard_seed_2().parts[3], "18"),
        "This answer rests on the idea that another dylib can reach a hidden symbol. Other dylibs \
         see only what a dylib exports, and a hidden symbol is not exported.\n\
         Not `18`. That is the `plum` of `main`, but it is hidden, so code in `util` cannot see it.\n\
         The link order of `util` is util, math, main, net. `util` has no `plum`. `math` has no \
         `plum`. `main` hides its `plum` from other dylibs. `net` defines `plum`."
    );
}

#[test]
fn the_search_is_told_only_as_far_as_it_goes() {
    assert!(hard_seed_2().parts[0].explanation.ends_with("ends the search as any other does."));
}

#[test]
fn a_definition_may_be_named_by_its_number_or_its_dylib() {
    let exercise = hard_seed_2();
    let (fails, net) = (&exercise.parts[1], &exercise.parts[3]);
    for typed in ["90", "NET", "net.plum", "net::plum()", "plum in net", "plum() = 90", "90 (net)"]
    {
        assert_eq!(net.read(typed).unwrap().as_ref(), Some(&net.key), "{typed}");
    }
    for typed in ["fails", "Linking fails.", "not found", "error"] {
        assert_eq!(fails.read(typed).unwrap().as_ref(), Some(&fails.key), "{typed}");
    }
    // `net` has a weak `mango` and a strong one.
    assert!(exercise.parts[0].read("net").is_err());
}

#[test]
fn the_real_run_decides_when_the_model_is_wrong() {
    let layout = layouts(Easy, 1).next().unwrap();
    let mut observed = observe(&layout).unwrap();
    let other = |it: &Definition| Some(it.number()) != observed[0].reached;
    let other = layout.definitions_of(layout.references[0].symbol).find(other).unwrap().number();
    observed[0].reached = Some(other);
    let exercise = exercise(layout, observed);
    assert_eq!(exercise.parts[0].key, answer(Some(other)));
    assert!(exercise.disagreement.is_some());
}
