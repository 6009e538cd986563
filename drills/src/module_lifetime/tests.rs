use std::collections::BTreeMap;

use super::history::{EXPRESSION, ModuleId};
use super::rules::Jit;
use super::*;
use crate::Difficulty::{self, *};
use crate::render::text::feedback;
use crate::toy::{Name, Toy};

fn histories(level: Difficulty, seeds: u64) -> impl Iterator<Item = History> {
    (0..seeds).map(move |seed| v1::generate(DRILL.variant(level, seed)))
}

fn posed(history: &History) -> Exercise {
    exercise(history, &observe(history).unwrap())
}

/// Follows the addresses that LLJIT really bound, with no help from the model.
fn assert_no_stale_call(history: &History, observed: &[Observed]) {
    let mut owners: BTreeMap<Name, ModuleId> = BTreeMap::new();
    let mut bound: BTreeMap<String, BTreeMap<Name, ModuleId>> = BTreeMap::new();
    for (&action, Observed { outcome, compiled }) in history.actions.iter().zip(observed) {
        bound.extend(compiled.iter().map(|module| (module.clone(), owners.clone())));
        match (action, outcome) {
            (Action::Add(id), Response::Done) => {
                owners.extend(history.modules[id].iter().map(|function| (function.name, id)));
            }
            (Action::Remove(id), _) => owners.retain(|_, owner| *owner != id),
            (Action::Call(name), Response::Returned(_)) => {
                let mut next = Some((name, owners[name]));
                while let Some((name, module)) = next {
                    assert_eq!(owners.get(name), Some(&module), "{:#?}", history.listing());
                    let function = history.modules[module].iter().find(|it| it.name == name);
                    let addresses = &bound[&module_name(module)];
                    next = function.unwrap().callee.map(|callee| (callee, addresses[callee]));
                }
            }
            _ => {}
        }
    }
}

#[test]
fn the_model_agrees_with_lljit_and_no_call_goes_through_a_stale_address() {
    for history in Difficulty::ALL.into_iter().flat_map(|level| histories(level, 300)) {
        let observed = observe(&history).unwrap();
        let outcomes: Vec<Response> = observed.iter().map(|step| step.outcome).collect();
        assert_eq!(history.outcomes(None), outcomes, "{:#?}", history.listing());
        assert_no_stale_call(&history, &observed);
    }
}

#[test]
fn a_caller_may_outlive_its_callee_only_until_it_is_linked() {
    let modules = [vec![Toy::returning("f", 1)], vec![Toy::calling("g", "f", 1)]];
    let may_call_after = |middle| {
        let mut jit = Jit::default();
        for action in [Action::Add(0), Action::Add(1), middle, Action::Remove(0)] {
            jit.perform(action, &modules);
        }
        jit.may_call("g")
    };
    assert!(may_call_after(Action::Call("f")));
    assert!(!may_call_after(Action::Call("g")));
}

#[test]
fn a_seed_gives_the_same_question_in_every_release() {
    let pinned = ["ede6daf31edc5c15", "6d9824fae99b1f9c", "952925a801ac6f86"];
    let digest = |level| {
        let mut hasher = blake3::Hasher::new();
        for history in histories(level, 50) {
            hasher.update(history.listing().lines.concat().as_bytes());
        }
        hasher.finalize().to_hex()[..16].to_owned()
    };
    assert_eq!(Difficulty::ALL.map(digest), pinned);
}

#[test]
fn every_wrong_idea_is_refuted_by_a_third_of_the_variants_of_some_level() {
    let levels = Difficulty::ALL.map(|level| histories(level, 150).collect::<Vec<_>>());
    for belief in Belief::iter() {
        let refutes = |it: &&History| it.outcomes(Some(belief)) != it.outcomes(None);
        let refuted = levels.each_ref().map(|level| level.iter().filter(refutes).count());
        assert!(refuted.iter().any(|&count| count >= 50), "{belief:?} is refuted by {refuted:?}");
    }
}

/// The Kaleidoscope tutorial's own bug: a definition shares a module with an expression.
fn kaleidoscope() -> History {
    let expression = |constant| Toy::calling(EXPRESSION, "testfunc", constant);
    let testfunc = |constant| Toy::returning("testfunc", constant);
    History {
        modules: vec![
            vec![testfunc(20), expression(4)],
            vec![expression(5)],
            vec![testfunc(30)],
            vec![testfunc(40)],
        ],
        actions: vec![
            Action::Add(0),
            Action::Call(EXPRESSION),
            Action::Remove(0),
            Action::Add(1),
            Action::Call(EXPRESSION),
            Action::Remove(1),
            Action::Add(2),
            Action::Add(3),
            Action::Call("testfunc"),
        ],
    }
}

#[test]
fn the_tutorials_bug_is_reproduced_and_its_misconception_is_named() {
    let exercise = posed(&kaleidoscope());
    let keys: Vec<String> = exercise.parts.iter().map(|part| part.spell(&part.key)).collect();
    assert_eq!(keys, ["8", "5", "30"]);

    let part = &exercise.parts[1];
    let told = feedback(part, &part.mark(part.read("none").unwrap()));
    assert!(told.join("\n").contains("removing an expression's module keeps the named functions"));
    assert_eq!(
        told.last().unwrap(),
        "You missed `5`. The lookup links all of `m2`, where `__anon_expr` refers to `testfunc`, \
         but `testfunc` was removed with `m1` at step 3."
    );
}

#[test]
fn steps_may_be_listed_in_many_ways_but_not_as_a_range() {
    let part = &posed(&kaleidoscope()).parts[0];
    for typed in ["3 5", "[5,3]", "Steps 3 and 5.", "#3; #5", "step 3, step 5", "- 3\n- 5"] {
        assert_eq!(part.read(typed).unwrap(), Some(Answer::set(["3", "5"])), "{typed}");
    }
    for typed in ["3-5", "3 – 5", "3..5"] {
        assert!(part.read(typed).unwrap_err().cause.contains("range"), "{typed}");
    }
}

#[test]
fn the_real_run_decides_when_the_model_is_wrong() {
    let history = histories(Easy, 1).next().unwrap();
    let mut observed = observe(&history).unwrap();
    observed.last_mut().unwrap().outcome = Response::Returned(-1);
    let exercise = exercise(&history, &observed);
    assert_eq!(exercise.parts[2].key, Answer::Number(-1.0));
    assert!(exercise.disagreement.is_some());
}
