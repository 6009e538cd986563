//! `jit-link-order`: which definition a reference reaches, among several JITDylibs.

mod explain;
mod layout;
mod observe;
mod rules;
#[cfg(test)]
mod tests;
mod v1;
mod walkthrough;

use engines::Call;
use strum::IntoEnumIterator;

use self::layout::{Definition, Layout, Reached, Reference};
use self::observe::{Observed, observe};
use self::rules::Belief;
use crate::{Answer, Block, Choice, Drill, Exercise, IrModule, Part, Variant, toy};

pub(crate) static DRILL: Drill = Drill {
    name: "jit-link-order",
    summary: "Which JITDylib's definition does each reference reach?",
    generators: &[|variant| {
        let layout = v1::generate(variant);
        observe(&layout).map(|observed| exercise(layout, observed))
    }],
    foresee,
};

const FAILS: &str = "fails";
const WAYS_TO_FAIL: [&str; 14] = [
    "fail",
    "failed",
    "failure",
    "it fails",
    "link fails",
    "linking fails",
    "error",
    "link error",
    "none",
    "not found",
    "not-found",
    "symbol not found",
    "undefined",
    "unresolved",
];

fn foresee(variant: Variant) -> Vec<Part> {
    let layout = v1::generate(variant);
    let foreseen = |&it| part(&layout, it, layout.resolve(it).map(Definition::number));
    layout.references.iter().map(foreseen).collect()
}

fn exercise(layout: Layout, observed: Vec<Observed>) -> Exercise {
    let runs = || layout.references.iter().zip(&observed);
    let mut exercise = Exercise {
        question: question(&layout),
        modules: modules(&layout),
        calls: layout.references.iter().map(|it| Call::new(it.caller, [])).collect(),
        parts: runs().map(|(&reference, seen)| part(&layout, reference, seen.reached)).collect(),
        ..Exercise::default()
    };
    if runs().any(|(&it, seen)| layout.resolve(it).map(Definition::number) != seen.reached) {
        exercise.overrule("LLJIT");
    }
    let solve = move || Ok(vec![Block::Trace(walkthrough::trace(&layout, &observed))]);
    Exercise { solution: Some(Box::new(solve)), ..exercise }
}

fn question(layout: &Layout) -> Vec<Block> {
    vec![
        Block::Listings((0..layout.dylibs.len()).map(|dylib| layout.listing(dylib)).collect()),
        Block::prose(format!(
            "These are the JITDylibs of one LLJIT. Each line is a module, and all are added, from \
             the top down, before the host calls each `ref`. Answer with the number that it \
             returns, or with `{FAILS}` if it cannot be linked."
        )),
    ]
}

fn modules(layout: &Layout) -> Vec<IrModule> {
    let of_dylib = |dylib| {
        let (name, order) = (layout.name(dylib), layout.spell_link_order(dylib));
        let remark = format!("Added to the JITDylib {name}, whose link order is {order}.");
        let module = move |it| toy::readable(layout.module_name(dylib, it), &remark, &[it]);
        layout.functions(dylib).map(module)
    };
    (0..layout.dylibs.len()).flat_map(of_dylib).collect()
}

fn part(layout: &Layout, reference: Reference, reached: Reached) -> Part {
    let Reference { dylib, caller, symbol } = reference;
    let prompt = format!("Which `{symbol}` does `{caller}`, in `{}`, reach?", layout.name(dylib));
    let option = |definition: Definition| Choice {
        aliases: aliases(layout, definition),
        ..Choice::new(definition.number().to_string(), layout.rule_out(reference, definition))
    };
    let fails = Choice { aliases: WAYS_TO_FAIL.map(Into::into).into(), ..Choice::new(FAILS, "") };
    let misconception =
        |belief: Belief| belief.misconception(answer(layout.resolve_believing(reference, belief)));
    Part {
        noun: "outcome",
        options: layout.definitions_of(symbol).map(option).chain([fails]).collect(),
        hints: layout.hints(reference),
        misconceptions: Belief::iter().map(misconception).collect(),
        explanation: layout.narrate(reference),
        ..Part::new(caller, prompt, answer(reached))
    }
}

/// A definition may go by its dylib, unless the dylib has two.
fn aliases(layout: &Layout, definition: Definition) -> Vec<String> {
    let (dylib, symbol) = (layout.name(definition.dylib), definition.function.name);
    let number = definition.number();
    let mut aliases = vec![definition.function.to_string(), format!("{symbol} = {number}")];
    if layout.definitions_of(symbol).filter(|it| it.dylib == definition.dylib).count() == 1 {
        aliases.push(dylib.into());
        aliases.extend([".", "/", ":", "::", " ", "'s "].map(|by| format!("{dylib}{by}{symbol}")));
        aliases.extend(["@", " in ", " of ", " from "].map(|by| format!("{symbol}{by}{dylib}")));
    }
    aliases
}

fn answer(reached: Reached) -> Answer {
    Answer::Choice(reached.map_or(FAILS.into(), |number| number.to_string()))
}
