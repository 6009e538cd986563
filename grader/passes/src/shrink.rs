//! Functions that are a little smaller than one on which a pass fails.

use std::collections::BTreeSet;

use crate::line;
use crate::module::{Function, Module};

/// No more than this many are worth a run of the pass.
const MOST: usize = 120;

impl Module {
    /// Valid functions that are smaller than the one at `index`, the smallest first, and how many
    /// there are. What they may call comes after them.
    pub fn narrowed(&self, index: usize) -> (Self, usize) {
        let function = &self.functions[index];
        let mut all: Vec<_> = (0..function.lines.len()).flat_map(|at| cuts(function, at)).collect();
        all.push(function.clone());
        all.extend(all.clone().into_iter().map(without_dead_code));
        for smaller in &mut all {
            let whole = smaller.clone();
            smaller.parameters.retain(|it| whole.uses(it.rsplit(' ').next().unwrap_or(it)));
        }
        all.retain(|it| size(it) < size(function));
        all.sort_by_cached_key(|it| (size(it), it.clone()));
        all.dedup();
        // Numbered past every name that the callees have.
        let first = self.functions.len() + 1;
        let copies = (first..).zip(&all).map(|(number, it)| it.copy(number));
        let is_valid = |it: &Function| refine::is_valid(&self.around(std::slice::from_ref(it)));
        let smaller: Vec<_> = copies.filter(is_valid).take(MOST).collect();
        (Self::new(&self.around(&smaller)), smaller.len())
    }
}

fn size(function: &Function) -> (usize, usize) {
    let words = function.lines.iter().chain(&function.parameters).flat_map(|it| line::words(it));
    (function.lines.len(), words.count())
}

fn cuts(function: &Function, at: usize) -> Vec<Function> {
    let (line, mut all) = (function.lines[at].as_str(), Vec::new());
    let without = || function.with(at..at + 1, Vec::new());
    let with = |line| function.with(at..at + 1, vec![line]);
    if let Some((name, ty)) = line::definition(line) {
        let same_typed = line::operands(line).into_iter().filter(|it| it.ty == ty);
        for stand_in in same_typed.map(|it| Some(it.text)).chain([None]) {
            let mut changed = without();
            let stand_in = stand_in.map_or_else(|| changed.add_parameter(ty), str::to_owned);
            changed.rename(name, &stand_in);
            all.push(changed);
        }
        all.push(returning(function, &format!("{ty} {name}")));
    } else if line::opcode(line) == "ret" {
        all.push(returning(function, "void"));
    } else if line::is_terminator(line) {
        all.extend(targets(line).map(|it| tidied(with(format!("br label %{it}")))));
    } else if line::label(line).is_none() {
        all.push(without());
    }
    if !line::flags_of(line::opcode(line)).is_empty() {
        all.push(with(line::restyled(line, line::opcode(line), &[])));
    }
    all
}

/// `value` is a type and a name, or `void`.
fn returning(function: &Function, value: &str) -> Function {
    let result = value.split(' ').next().unwrap_or(value).to_owned();
    let mut changed = Function { result, ..function.clone() };
    for line in changed.lines.iter_mut().filter(|it| line::opcode(it) == "ret") {
        *line = format!("ret {value}");
    }
    changed
}

fn without_dead_code(mut function: Function) -> Function {
    let is_dead = |function: &Function, line: &String| {
        let has_effect = line::opcode(line) == "call" || line.contains(" volatile ");
        !has_effect && line::result(line).is_some_and(|name| !function.uses(name))
    };
    while let Some(at) = function.lines.iter().rposition(|line| is_dead(&function, line)) {
        function.lines.remove(at);
    }
    function
}

fn targets(line: &str) -> impl Iterator<Item = &str> {
    line.split("label %").skip(1).filter_map(|rest| Some(line::words(rest).next()?.1))
}

/// Without the blocks that nothing reaches, and with a block joined to the one before if it can be.
fn tidied(mut function: Function) -> Function {
    let blocks: Vec<String> =
        (0..function.lines.len()).map(|at| function.block_of(at).into()).collect();
    let (mut edges, mut pending) = (BTreeSet::new(), vec![blocks[0].clone()]);
    while let Some(block) = pending.pop() {
        let own = function.lines.iter().zip(&blocks).filter(|it| *it.1 == block);
        for target in own.flat_map(|it| targets(it.0)) {
            if edges.insert((block.clone(), target.to_owned())) {
                pending.push(target.into());
            }
        }
    }
    let sources = |block: &str| edges.iter().filter(|it| it.1 == block).count();
    for (line, block) in std::mem::take(&mut function.lines).into_iter().zip(&blocks) {
        if *block != blocks[0] && sources(block) == 0 {
            continue;
        }
        function.lines.push(match line.split_once("[ ").filter(|_| line::opcode(&line) == "phi") {
            Some((start, entries)) => {
                let sources = edges.iter().filter(|(_, to)| to == block);
                let ends: Vec<_> = sources.map(|(from, _)| format!(" %{from}")).collect();
                let is_taken = |entry: &&str| ends.iter().any(|end| entry.ends_with(end));
                let kept: Vec<_> =
                    entries.trim_end_matches(" ]").split(" ], [ ").filter(is_taken).collect();
                format!("{start}[ {} ]", kept.join(" ], [ "))
            }
            None => line,
        });
    }
    for at in (1..function.lines.len() - 1).rev() {
        let Some(label) = line::label(&function.lines[at]).map(str::to_owned) else { continue };
        let follows =
            function.lines[at - 1] == format!("br label %{label}") && sources(&label) == 1;
        if follows && line::opcode(&function.lines[at + 1]) != "phi" {
            let before = function.block_of(at - 1).to_owned();
            function.redirect_phis(&label, &before);
            function.lines.drain(at - 1..=at);
            break;
        }
    }
    function
}
