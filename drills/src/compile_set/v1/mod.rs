//! Generator 1. **It is released: no change here may alter the program of any seed.**
//!
//! It first decides what each module's fate will be, then wires functions together so as to bring
//! that about, and only then gives them code. A program that turns out too long, or too dull to
//! tell a right idea from a wrong one, is thrown away and the dice are rolled again.

mod bodies;
mod wiring;

use itertools::Itertools;
use support::dice::Dice;

use super::model::CallTree;
use super::program::{Body, Program};
use crate::{Difficulty, Variant, words};

/// How many modules meet each fate under LLJIT.
#[derive(Debug, Clone, Copy)]
struct Fates {
    /// Compiled, and something in them runs.
    running: usize,
    /// Compiled only because of a reference that is never followed.
    pulled: usize,
    /// Not compiled.
    idle: usize,
}

const fn fates(running: usize, pulled: usize, idle: usize) -> Fates {
    Fates { running, pulled, idle }
}

/// Two modules allow two sets, so each is the key half the time. Where the second module runs,
/// the trace gives its fate away, so that is the rarest case.
fn deck(level: Difficulty) -> Vec<Fates> {
    let cards: &[(usize, Fates)] = match level {
        Difficulty::Easy => &[(3, fates(1, 0, 1)), (2, fates(1, 1, 0)), (1, fates(2, 0, 0))],
        Difficulty::Medium => &[(6, fates(1, 0, 1)), (5, fates(1, 1, 0)), (1, fates(2, 0, 0))],
        Difficulty::Hard => &[
            (1, fates(1, 1, 1)),
            (1, fates(2, 0, 1)),
            (3, fates(2, 1, 1)),
            (1, fates(1, 2, 1)),
            (3, fates(2, 2, 1)),
            (2, fates(2, 1, 2)),
            (1, fates(3, 1, 1)),
        ],
    };
    cards.iter().flat_map(|&(copies, card)| vec![card; copies]).collect()
}

pub(crate) fn generate(variant: Variant) -> (Program, CallTree) {
    let level = variant.difficulty;
    let fates = variant.deal(&deck(level));
    let mut dice = variant.dice();
    loop {
        if let Some(found) = attempt(level, fates, &mut dice) {
            return found;
        }
    }
}

fn attempt(level: Difficulty, fates: Fates, dice: &mut Dice) -> Option<(Program, CallTree)> {
    let wiring = wiring::draw(level, fates, dice)?;
    let mut program = bodies::write(&wiring, level, dice);
    let run = CallTree::of(&program)?;
    if !worth_solving(&program, &run, level, fates) {
        return None;
    }
    if level != Difficulty::Easy {
        wiring.declare_unused(&mut program, dice);
    }
    for (function, name) in program.functions.iter_mut().zip(words::distinct(dice)) {
        function.name = name;
    }
    Some((program, run))
}

fn worth_solving(program: &Program, run: &CallTree, level: Difficulty, fates: Fates) -> bool {
    let order = run.lazy_order();
    let modules_run = run.calls().map(|function| program.home(function)).unique().collect_vec();
    let entry_module = &program.modules[modules_run[0]];
    let in_source_order = program.source_order().filter(|&f| run.ran(f)).eq(order.iter().copied());
    let sound = modules_run.len() == fates.running
        && entry_module.functions.iter().any(|&function| !run.ran(function))
        && run.frames.iter().all(|frame| frame.argument >= 0)
        && !in_source_order;
    let repeats = run.frames.len() - order.len();
    let branches = order.iter().any(|&f| matches!(program.functions[f].body, Body::Branch(..)));
    sound
        && match level {
            Difficulty::Easy => true,
            Difficulty::Medium => {
                order.len() >= 4 && run.frames.len() <= 8 && branches && repeats_early(run)
            }
            Difficulty::Hard => {
                (5..=8).contains(&order.len()) && repeats >= 2 && branches && subtle(program, run)
            }
        }
}

/// A repeat comes before some first call, so the answer is not merely the start of the trace.
fn repeats_early(run: &CallTree) -> bool {
    !run.calls().zip(run.lazy_order()).all(|(called, first)| called == first)
}

fn subtle(program: &Program, run: &CallTree) -> bool {
    let mut addresses =
        run.calls().flat_map(|function| program.functions[function].body.addresses());
    let second_call = run.frames.iter().rposition(|frame| frame.depth == 0).unwrap_or(0);
    let compiled_by_first = run.calls().take(second_call).unique().count();
    let entry_modules = program.host_calls.iter().map(|&(f, _)| program.home(f)).unique().count();
    addresses.any(|function| !run.ran(function))
        && (3..run.lazy_order().len()).contains(&compiled_by_first)
        && super::model::eager_modules(program).len() > entry_modules
}
