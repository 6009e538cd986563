//! The first generator. It deals each seed some wrong ideas, and draws layouts until one has a
//! reference to refute each.

use support::dice::Dice;

use super::layout::{Definition, Dylib, DylibId, Layout, Reference};
use super::rules::Belief::{self, *};
use crate::toy::{Binding, Name, Toy};
use crate::{Difficulty, Variant, words};

const LIBRARIES: [Name; 8] = ["audio", "core", "gfx", "json", "math", "net", "text", "util"];
const CALLERS: [Name; 5] = ["ref1", "ref2", "ref3", "ref4", "ref5"];

struct Level {
    dylibs: usize,
    symbols: usize,
    /// The bindings of one name in one dylib, in the order in which they are added.
    entries: &'static [&'static [Binding]],
    /// A deck for each reference. No wrong idea is in two of them.
    decks: &'static [&'static [Belief]],
}

impl Level {
    fn of(difficulty: Difficulty) -> Self {
        use Binding::{Hidden, Strong, Weak};
        match difficulty {
            Difficulty::Easy => Self {
                dylibs: 3,
                symbols: 2,
                entries: &[&[], &[Strong], &[Strong]],
                decks: &[&[CreationOrder], &[LastWins, OwnLast, Ambiguous]],
            },
            Difficulty::Medium => Self {
                dylibs: 4,
                symbols: 3,
                entries: &[&[], &[Strong]],
                decks: &[
                    &[CreationOrder],
                    &[LastWins, OwnLast, Ambiguous],
                    &[Transitive],
                    &[MainVisible, MainsOrder],
                ],
            },
            Difficulty::Hard => Self {
                dylibs: 5,
                symbols: 3,
                entries: &[
                    &[],
                    &[],
                    &[],
                    &[Strong],
                    &[Strong],
                    &[Weak],
                    &[Hidden],
                    &[Weak, Strong],
                ],
                decks: &[
                    &[HiddenExported],
                    &[HiddenInModule, HiddenBlocks],
                    &[StrongAnywhere],
                    &[FirstAdded, LastWins],
                    &[Transitive, MainVisible, MainsOrder],
                ],
            },
        }
    }
}

pub(crate) fn generate(variant: Variant) -> Layout {
    let (level, mut dice) = (Level::of(variant.difficulty), variant.dice());
    let mut lessons: Vec<Belief> = level.decks.iter().map(|deck| dice.pick(deck)).collect();
    dice.shuffle(&mut lessons);
    let symbols: Vec<Name> = words::distinct(&mut dice).take(level.symbols).collect();
    loop {
        let mut layout = Layout {
            dylibs: dylibs(level.dylibs, &mut dice),
            definitions: definitions(&level, &symbols, &mut dice),
            references: Vec::new(),
        };
        let Some(references) = refute(&layout, &lessons, &symbols, &mut dice) else { continue };
        layout.references = references;
        if is_worth_solving(&layout, &symbols) {
            return layout;
        }
    }
}

fn dylibs(count: usize, dice: &mut Dice) -> Vec<Dylib> {
    let mut libraries = LIBRARIES;
    dice.shuffle(&mut libraries);
    let dylib = |(id, name): (DylibId, Name)| {
        let mut others: Vec<DylibId> = (0..count).filter(|&other| other != id).collect();
        dice.shuffle(&mut others);
        others.truncate(dice.pick(&[0, 1, 1, 2, 2, 2, 3, 3]));
        Dylib { name, link_order: [vec![id], others].concat() }
    };
    ["main"].into_iter().chain(libraries).take(count).enumerate().map(dylib).collect()
}

fn definitions(level: &Level, symbols: &[Name], dice: &mut Dice) -> Vec<Definition> {
    let mut numbers: Vec<i64> = (11..100).collect();
    dice.shuffle(&mut numbers);
    let mut definitions = Vec::new();
    for dylib in 0..level.dylibs {
        for &symbol in symbols {
            for &binding in dice.pick(level.entries) {
                let function =
                    Toy { binding, ..Toy::returning(symbol, numbers[definitions.len()]) };
                definitions.push(Definition { dylib, function });
            }
        }
    }
    definitions
}

/// A different reference for each lesson, on which its wrong idea gives a wrong answer.
fn refute(
    layout: &Layout,
    lessons: &[Belief],
    symbols: &[Name],
    dice: &mut Dice,
) -> Option<Vec<Reference>> {
    let mut chosen: Vec<Reference> = Vec::new();
    for (&belief, caller) in lessons.iter().zip(CALLERS) {
        let from = |dylib| symbols.iter().map(move |&symbol| Reference { dylib, caller, symbol });
        let is_new = |new: &Reference| {
            chosen.iter().all(|old| (old.dylib, old.symbol) != (new.dylib, new.symbol))
        };
        let refutes = |it: &Reference| {
            layout.resolve_believing(*it, belief) != layout.resolve(*it).map(Definition::number)
        };
        let candidates = (0..layout.dylibs.len()).flat_map(from).filter(is_new).filter(refutes);
        chosen.push(dice.choose(candidates)?);
    }
    Some(chosen)
}

/// Every name has rivals, and neither "it fails" nor "its own dylib" is right more than half the
/// time.
fn is_worth_solving(layout: &Layout, symbols: &[Name]) -> bool {
    let at_most_half = |fits: &dyn Fn(Reference) -> bool| {
        2 * layout.references.iter().filter(|&&it| fits(it)).count() <= layout.references.len()
    };
    symbols.iter().all(|symbol| layout.definitions_of(symbol).count() >= 2)
        && (0..layout.dylibs.len()).all(|dylib| layout.functions(dylib).next().is_some())
        && at_most_half(&|it| layout.resolve(it).is_none())
        && at_most_half(&|it| layout.resolve(it).is_some_and(|found| found.dylib == it.dylib))
}
