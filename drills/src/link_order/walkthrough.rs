//! The worked solution: what LLJIT did for each reference.

use super::layout::{DylibId, Layout, Reference};
use super::observe::Observed;
use crate::toy::{Binding, Toy};
use crate::{Edge, EdgeKind, Group, Moment, Picture, Trace};

pub(crate) fn trace(layout: &Layout, observed: &[Observed]) -> Trace {
    let runs = || layout.references.iter().copied().zip(observed);
    let group = |dylib| Group {
        name: layout.name(dylib).into(),
        members: layout.functions(dylib).map(node).collect(),
    };
    let edge = |(reference, seen)| {
        arrow(layout, reference, seen).map(|(from, to)| Edge { from, to, kind: EdgeKind::Call })
    };
    Trace {
        title: "LLJIT".into(),
        manner: "eager",
        steps: runs().flat_map(|(reference, seen)| steps(layout, reference, seen)).collect(),
        remarks: vec![
            "The host's own `lookup` searches only the dylib that it names, whatever Algorithm \
             10.8.5 says. The link order is for references from code."
                .into(),
        ],
        picture: Some(Picture {
            boxes: (0..layout.dylibs.len()).map(group).collect(),
            edges: runs().filter_map(edge).collect(),
        }),
    }
}

fn steps(layout: &Layout, reference: Reference, observed: &Observed) -> Vec<Moment> {
    let Reference { dylib, caller, symbol } = reference;
    let compile = |(dylib, function): (DylibId, Toy)| {
        let why = match function.callee {
            Some(_) => format!("Linking it starts the search for `{symbol}`."),
            None => format!("The search ended in `{}`.", layout.name(dylib)),
        };
        let event = format!("compile {}", function.name);
        Moment { lights: vec![node(function)], ..Moment::new(event, why) }
    };
    let lookup = Moment::new(format!("lookup {caller}"), format!("In `{}`.", layout.name(dylib)));
    let mut steps = vec![lookup];
    steps.extend(observed.compiled.iter().filter_map(|it| contents(layout, it)).map(compile));
    let event = observed.reached.map_or("error".into(), |number| format!("{caller}() = {number}"));
    let why = match (observed.reached, observed.compiled.len()) {
        (None, _) => format!("`Symbols not found: [ {symbol} ]`"),
        (_, 1) => format!("This `{symbol}` was compiled above, and nothing is compiled twice."),
        _ => String::new(),
    };
    steps.push(Moment { along: arrow(layout, reference, observed), ..Moment::new(event, why) });
    steps
}

fn arrow(layout: &Layout, reference: Reference, observed: &Observed) -> Option<(String, String)> {
    let reached = layout.definitions.iter().find(|it| Some(it.number()) == observed.reached)?;
    Some((node(reference.function()), node(reached.function)))
}

fn contents(layout: &Layout, module: &str) -> Option<(DylibId, Toy)> {
    let in_dylib = |dylib| layout.functions(dylib).map(move |function| (dylib, function));
    let mut all = (0..layout.dylibs.len()).flat_map(in_dylib);
    all.find(|&(dylib, function)| layout.module_name(dylib, function) == module)
}

fn node(function: Toy) -> String {
    let Toy { name, constant, .. } = function;
    match (function.callee, function.binding) {
        (Some(_), _) => name.into(),
        (None, Binding::Strong) => format!("{name} {constant}"),
        (None, Binding::Weak) => format!("weak {name} {constant}"),
        (None, Binding::Hidden) => format!("hidden {name} {constant}"),
    }
}
