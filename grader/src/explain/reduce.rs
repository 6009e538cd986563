//! Finds the function on which a pass fails, and makes it smaller for as long as it still does.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use passes::Module;

use crate::case::{Attempt, Case};
use crate::report::{Difference, Rewrite};

/// A report is not kept waiting for more runs than this, of which a hang counts as several.
const MOST_RUNS: usize = 60;
const RUNS_IN_A_HANG: usize = 5;

/// What a pass that has hung once gets for each further try.
const PATIENCE: Duration = Duration::from_millis(500);
const PATIENCE_PER_FUNCTION: Duration = Duration::from_millis(3);

/// Puts the smallest failure that it finds in the place of `attempt`, and gives the way to it for
/// [`Case::shrunk`]. `still_fails` gives what a case did, if that is the same failure.
pub(super) fn reduce<'a>(
    attempt: &mut Attempt<'a>,
    still_fails: impl Fn(Arc<Case<'a>>) -> Option<Attempt<'a>>,
) -> Option<Vec<usize>> {
    let whole = attempt.case.clone();
    let transformation = whole.transformation.as_ref().filter(|it| it.is_rewrite)?;
    // It costs too much, or else only a whole program shows it.
    if attempt.rewrite().is_some_and(|it| it.name.is_empty() && !it.expected.is_empty()) {
        return None;
    }
    let is_hang = attempt.seen.end.is_timeout();
    let mut runs = 0;
    let mut try_part = |module: &Module, part: Range<usize>| {
        let patience = PATIENCE + PATIENCE_PER_FUNCTION * part.len() as u32;
        let mut case = whole.on(module.only(part)).filter(|_| runs < MOST_RUNS)?;
        if is_hang {
            (case.limits.cpu, case.limits.wall) = (patience, 2 * patience);
        }
        let failure = still_fails(case.into());
        runs += if is_hang && failure.is_some() { RUNS_IN_A_HANG } else { 1 };
        failure
    };

    let (mut module, mut way) = (Module::new(&transformation.before), Vec::new());
    let (mut count, mut failure) = (module.names().len(), Some(attempt.clone()));
    while let Some(found) = failure {
        let name = found.rewrite().map(|it| &*it.name);
        let named = module.names().take(count).position(|it| Some(it) == name);
        let alone = match named {
            Some(place) => Some((place, found)),
            None => first_failing(count, |part| try_part(&module, part)),
        };
        let Some((place, found)) = alone else { break };
        *attempt = showing(found, module.text_of(place));
        way.push(place);
        (module, count) = module.narrowed(place);
        failure = try_part(&module, 0..count);
    }
    Some(way).filter(|way| !way.is_empty())
}

/// The first of `count` functions that fails alone. Parts double until one fails, and then halve.
fn first_failing<T>(
    count: usize,
    mut fails: impl FnMut(Range<usize>) -> Option<T>,
) -> Option<(usize, T)> {
    let (mut left, mut is_cornered) = (0..count, false);
    while !left.is_empty() {
        let size =
            if is_cornered { left.len().div_ceil(2) } else { left.len().min(left.start + 1) };
        let part = left.start..left.start + size;
        match fails(part.clone()) {
            Some(failure) if size == 1 => return Some((part.start, failure)),
            Some(_) => (left, is_cornered) = (part, true),
            None => left.start = part.end,
        }
    }
    None
}

/// A crash has no function of its own to show.
fn showing(mut failure: Attempt<'_>, function: String) -> Attempt<'_> {
    match &mut failure.judgement.differences[..] {
        [Difference::Rewrite(rewrite), ..] => rewrite.before = function,
        _ => {
            let given = Rewrite { before: function, ..Rewrite::default() };
            failure.judgement.differences.insert(0, Difference::Rewrite(given));
        }
    }
    failure
}

#[test]
fn the_first_failing_function_is_found_in_few_runs() {
    for culprit in 0..1000 {
        let mut runs = 0;
        let found = first_failing(1000, |part| {
            runs += 1;
            part.contains(&culprit).then_some(())
        });
        assert_eq!(found, Some((culprit, ())));
        assert!(runs <= 20, "{runs} runs for {culprit}");
    }
}
