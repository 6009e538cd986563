//! Puts a counterexample into words, from the logs of the two runs.

use super::trial::Trial;
use crate::input::{ROOMY, Source};
use crate::narrate::{self, Moment};
use crate::run::{Difference, Stop, Trace};
use crate::value::{Scalar, State};
use crate::verdict::{Argument, Counterexample};
use crate::{listing, show};

pub(super) fn counterexample(trial: &Trial<'_>, stop: Stop) -> Counterexample {
    let (first, second) = (&trial.first, &trial.second);
    let last = Moment::last(second);
    let ([before, after], (at, rule)) = match stop {
        Stop::Differs(difference) => {
            (difference.deeds.clone(), parting(first, second, &difference))
        }
        Stop::Undefined(because, culprit) => {
            let rule = narrate::undefined(second, because, culprit.as_deref());
            ([ending(trial), "has undefined behaviour".into()], (last, rule))
        }
        _ => {
            let rule = "the loop comes back to the very same state".into();
            ([ending(trial), "never ends".into()], (last, rule))
        }
    };
    let mut lanes = &trial.world.input.arguments[..];
    let arguments = trial.bodies[0].parameters.iter().map(|parameter| {
        let ty = &parameter.operand.ty;
        let value =
            show::value(first.program, ty, lanes.split_off(..ty.lanes.len()).unwrap_or_default());
        Argument { name: parameter.operand.name.clone().unwrap_or_default(), value }
    });
    let (arguments, instruction) = (arguments.collect(), at.map(|it| it.text().to_owned()));
    Counterexample { arguments, setting: setting(trial), before, after, instruction, rule }
}

/// How the first function ends.
fn ending(trial: &Trial<'_>) -> String {
    let (first, result) = (&trial.first, &trial.bodies[0].result);
    match first.last_event {
        Some(last) => format!("{}, which need not return", first.events[last].deed(first.program)),
        None if result.lanes.is_empty() => "returns".into(),
        None => first.deed(result),
    }
}

fn setting(trial: &Trial<'_>) -> Vec<String> {
    const MOST_LINES: usize = 12;
    let (input, first) = (&trial.world.input, &trial.first);
    let mut lines = Vec::new();
    for (object, &size) in (1..).zip(&input.sizes).filter(|(_, size)| **size != ROOMY) {
        let name = show::object(first.program, object);
        lines.push(format!("{name} has {}", support::text::count(size as usize, "byte")));
    }
    if let Some(object) = input.constant {
        lines.push(format!("{} is constant", show::object(first.program, object)));
    }
    let call = |number: u32| {
        let callee = first.events.get(number as usize).map_or("", |it| it.callee);
        format!("call {}, of {callee},", number + 1)
    };
    for (spot, cell) in input.cells.iter().filter(|(_, cell)| cell.was_read) {
        let value = show::typed(first.program, cell.lane, cell.value);
        let place = |object| show::address(first.program, object, spot.offset);
        lines.push(match spot.source {
            Source::Memory { after_call: None, object } => {
                format!("{} holds {value}", place(object))
            }
            Source::Memory { after_call: Some(number), object } => {
                format!("{} leaves {value} at {}", call(number), place(object))
            }
            Source::Result { call: number } => format!("{} returns {value}", call(number)),
        });
    }
    if lines.len() > MOST_LINES {
        let more = lines.split_off(MOST_LINES - 1).len();
        lines.push(format!("and {more} more values"));
    }
    lines
}

/// The instruction at which the two runs part, and why.
fn parting<'t>(
    first: &'t Trace<'t>,
    second: &'t Trace<'t>,
    difference: &Difference,
) -> (Option<Moment<'t>>, String) {
    let [theirs, ours] =
        [(first, 0), (second, 1)].map(|(trace, side)| Moment::at(trace, difference.steps[side]?));
    let value = difference.values.map(|[_, ours]| ours);
    if let Some((cause, rule)) = value.and_then(|it| narrate::poison(second, it)) {
        return (Some(cause), rule);
    }
    if let Some(value) = value.filter(|it| it.state >= State::Undef) {
        let source = ours.and_then(|it| it.spreader(value)).or(ours);
        let what = if value.is_poison() { "poison" } else { "`undef`" };
        let subject = source.map_or_else(|| "it".into(), |it| format!("`{it}`"));
        let rule = format!("{subject} lets {what} through, where the first function has none");
        return (source, rule);
    }
    let [theirs, ours] =
        first_other_branch(first, second).map_or([theirs, ours], |pair| pair.map(Some));
    match (theirs, ours) {
        (Some(theirs), Some(ours)) => descend([theirs, ours]),
        (Some(it), None) => (theirs, format!("nothing takes the place of `{it}`")),
        (None, Some(it)) => (ours, format!("the first function has nothing like `{it}` here")),
        (None, None) => (None, "the two leave other bytes in memory".into()),
    }
}

/// The first branch that both runs come to, and that they take different ways.
fn first_other_branch<'t>(first: &'t Trace<'t>, second: &'t Trace<'t>) -> Option<[Moment<'t>; 2]> {
    let branches = |trace| Moment::all(trace).filter(|it| it.text().starts_with("br i1 "));
    let labels = |it: Moment<'t>| it.text().split_once(", label").map(|(_, labels)| labels);
    let mut pairs =
        branches(first).zip(branches(second)).take_while(|(a, b)| labels(*a) == labels(*b));
    pairs.find(|(a, b)| a.operand(0)[0].bits != b.operand(0)[0].bits).map(<[_; 2]>::from)
}

/// Follows the operands that differ back, for as long as the two sides do the same to them.
fn descend<'t>(mut pair: [Moment<'t>; 2]) -> (Option<Moment<'t>>, String) {
    let mut gives = None;
    let bare = |lanes: &[Scalar]| lanes.iter().map(|it| (it.bits, it.state)).collect::<Vec<_>>();
    let form =
        |it: Moment<'_>| listing::substitute(listing::operation(it.text()), |_| Some("%".into()));
    loop {
        let [theirs, ours] = pair;
        let is_use = |it: Moment<'_>| listing::result(it.text()).is_none();
        let is_alike = form(theirs) == form(ours) || (is_use(theirs) && is_use(ours));
        let count = theirs.operand_count().min(ours.operand_count());
        let differing = (0..count).find(|&at| bare(theirs.operand(at)) != bare(ours.operand(at)));
        let Some(index) = differing.filter(|_| is_alike) else { break };
        let [was, is] = pair.map(|it| it.shown_operand(index));
        match pair.map(|it| it.producer(index)) {
            [Some(theirs), Some(ours)] => (pair, gives) = ([theirs, ours], Some([was, is])),
            [Some(theirs), None] => {
                return (Some(ours), format!("`{ours}` uses {is}, where `{theirs}` gave {was}"));
            }
            [None, Some(ours)] => {
                let rule = format!("`{ours}` gives {is}, where the first function has {was}");
                return (Some(ours), rule);
            }
            [None, None] => break,
        }
    }
    let [theirs, ours] = pair.map(|it| it.to_string());
    let rule = match gives {
        Some([was, is]) if theirs == ours => {
            format!("`{ours}` gives {is} where it now stands, and gave {was}")
        }
        Some([was, is]) => format!("`{ours}` gives {is}, where `{theirs}` gave {was}"),
        None => format!("`{ours}` runs in the place of `{theirs}`"),
    };
    (Some(pair[1]), rule)
}
