//! Variants of a module's functions.
//!
//! Most are one edit away from an example, at its own width or another. Each kind of edit takes its
//! turn, so that a near miss does not depend on luck. The others have several edits at once.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use support::dice::Dice;

use crate::edit::{self, DECLARATIONS, EDITS, Edit};
use crate::line::{self, Operand};
use crate::meter;
use crate::module::{Function, Module};

/// How many variants there are by default: this many of each example, within these bounds.
const EACH: usize = 500;
const FEWEST: usize = 1200;
const MOST: usize = 3000;
/// A longer function is tried only as it is.
const MOST_LINES: usize = 300;

/// The first are so narrow that every input can be tried.
const WIDTHS: [u32; 10] = [3, 4, 4, 5, 8, 16, 32, 64, 64, 128];
/// Each constant takes its edges at these too.
const EDGE_WIDTHS: [u32; 3] = [4, 64, 128];

/// `examples` and `count` variants of its functions. By default a whole program gets none.
pub fn with_variants(examples: &str, count: Option<usize>, seed: u64) -> String {
    let mut module = Module::new(examples);
    let is_example = |it: &&Function| !meter::is_entry(&it.name) && it.lines.len() <= MOST_LINES;
    let originals: Vec<_> = module.functions.iter().filter(is_example).cloned().collect();
    let is_program = module.names().any(meter::is_entry);
    let count =
        count.unwrap_or(if is_program { 0 } else { (EACH * originals.len()).clamp(FEWEST, MOST) });
    if count == 0 || originals.is_empty() {
        return examples.to_owned();
    }
    module.prelude += DECLARATIONS;
    let mut maker =
        Maker { module, dice: Dice::new("passes/variants", seed), declared: BTreeMap::new() };
    let (mut seen, mut variants) = (BTreeSet::from_iter(originals.clone()), Vec::new());
    let mut neighbours = maker.neighbours(&originals).into_iter();
    for attempt in 0..10 * count {
        let neighbour = if variants.len() < count / 3 * 2 { neighbours.next() } else { None };
        let variant = match neighbour {
            Some((example, edit, at, option)) => edit(&example, at, option),
            None => Some(maker.distant(&originals[attempt % originals.len()])),
        };
        let Some(variant) = variant.filter(|it| seen.insert(it.clone())) else { continue };
        let variant = variant.copy(variants.len() + 1);
        if maker.is_valid(&variant) {
            variants.push(variant);
        }
        if variants.len() == count {
            break;
        }
    }
    let Maker { mut module, declared, .. } = maker;
    module.prelude.extend(declared.into_values());
    module.functions.extend(variants);
    module.to_string()
}

fn options(edit: Edit, function: &Function, at: usize) -> usize {
    (0..).take_while(|&option| edit(function, at, option).is_some()).count()
}

struct Maker {
    /// The examples.
    module: Module,
    dice: Dice,
    /// Declarations at other widths, by name.
    declared: BTreeMap<String, String>,
}

impl Maker {
    fn is_valid(&self, variant: &Function) -> bool {
        let needed = self.declared.iter().filter(|(name, _)| variant.uses(name));
        let around = self.module.around(std::slice::from_ref(variant));
        refine::is_valid(&needed.fold(around, |text, (_, declaration)| text + declaration))
    }

    /// Every single edit, as its function, kind, line and option.
    fn neighbours(&mut self, examples: &[Function]) -> Vec<(Rc<Function>, Edit, usize, usize)> {
        let as_written: Vec<_> = examples.iter().cloned().map(Rc::new).collect();
        let mut kinds = Vec::from(EDITS.map(|edit| (edit, as_written.clone())));
        for width in EDGE_WIDTHS {
            let resized = examples.iter().filter_map(|it| self.at_width(it, width));
            kinds.push((edit::constant, resized.map(Rc::new).collect()));
        }
        let mut turns = Vec::new();
        for (edit, functions) in kinds {
            let mut all = Vec::new();
            for function in functions {
                for at in 0..function.lines.len() {
                    for option in 0..options(edit, &function, at) {
                        all.push((function.clone(), edit, at, option));
                    }
                }
            }
            self.dice.shuffle(&mut all);
            turns.extend(all.into_iter().enumerate());
        }
        turns.sort_by_key(|(turn, _)| *turn);
        turns.into_iter().map(|(_, edit)| edit).collect()
    }

    fn distant(&mut self, example: &Function) -> Function {
        let mut function = example.clone();
        // Most mistakes need two things at one instruction.
        let mut focus = self.dice.below(function.lines.len());
        for _ in 0..self.dice.pick(&[0, 1, 1, 2, 2, 3]) {
            for _ in 0..10 {
                let edit = self.dice.pick(&EDITS);
                let option = self.dice.below(options(edit, &function, focus));
                if let Some(edited) = edit(&function, focus, option) {
                    function = edited;
                    break;
                }
                focus = self.dice.below(function.lines.len());
            }
            if self.dice.chance(40) {
                focus = self.dice.below(function.lines.len());
            }
        }
        if self.dice.chance(55) {
            let width = self.dice.pick(&WIDTHS);
            function = self.at_width(&function, width).unwrap_or(function);
        }
        if self.dice.chance(60) {
            self.redraw_constants(&mut function);
        }
        if self.dice.chance(45) {
            self.redraw_flags(&mut function);
        }
        function
    }

    /// Constants that were equal stay so.
    fn redraw_constants(&mut self, function: &mut Function) {
        let (mut drawn, share) = (BTreeMap::new(), self.dice.pick(&[30, 60, 100]));
        change_literals(function, |line, Operand { text, ty, .. }| {
            let new = drawn.entry((ty.to_string(), text.to_string())).or_insert_with(|| {
                edit::any_constant(ty, &mut self.dice).filter(|_| self.dice.chance(share))
            });
            new.clone().filter(|_| line::opcode(line) != "getelementptr")
        });
    }

    fn redraw_flags(&mut self, function: &mut Function) {
        for line in &mut function.lines {
            let mut flags = line::flags_of(line::opcode(line)).to_vec();
            if !flags.is_empty() && flags != ["volatile"] {
                flags.retain(|_| self.dice.chance(45));
                *line = line::restyled(line, line::opcode(line), &flags);
            }
        }
    }

    /// With `width` in the place of one of its own. Memory is kept to whole bytes.
    fn at_width(&mut self, function: &Function, width: u32) -> Option<Function> {
        let values = function.values(function.lines.len());
        let widths = values.iter().filter_map(|it| line::width(it.1)).filter(|width| *width > 1);
        let old = format!("i{}", self.dice.choose(widths)?);
        let has_memory = values.iter().any(|it| it.1 == "ptr")
            || function.lines.iter().any(|it| it.contains("ptr @"));
        let width = if has_memory { width.next_multiple_of(8) } else { width };
        let new = format!("i{width}");
        let retype = |text: &str| {
            line::reworded(text, |word| match word.starts_with("@llvm.") {
                true => Some(word.replace(&old, &new)),
                false => Some(new.clone()).filter(|_| word == old),
            })
        };
        let mut changed = function.clone();
        changed.result = retype(&function.result);
        changed.parameters = function.parameters.iter().map(|it| retype(it)).collect();
        for line in changed.lines.iter_mut().filter(|it| retype(it) != **it) {
            // With none given, the alignment is the new type's own.
            *line = retype(line.split(", align ").next().unwrap_or(line));
            let callee = line::words(line).map(|it| it.1).find(|it| it.starts_with('@'));
            let is_generic = |it: &&str| it.starts_with("@llvm.") || it.starts_with("@unknown.");
            if let Some(callee) =
                callee.filter(|it| line::opcode(line) == "call" && !is_generic(it))
            {
                let [was, name] = [format!("{callee}("), format!("{callee}.{old}.{new}")];
                let mut declarations =
                    self.module.prelude.lines().filter(|it| it.starts_with("declare"));
                let declaration = retype(declarations.find(|it| it.contains(&was))?);
                self.declared
                    .insert(name.clone(), declaration.replace(&was, &format!("{name}(")) + "\n");
                *line = line.replace(&was, &format!("{name}("));
            }
        }
        change_literals(&mut changed, |line, Operand { text, ty, .. }| {
            let number: i128 = text.parse().ok().filter(|_| *ty == new)?;
            let is_shift = ["shl", "lshr", "ashr"].contains(&line::opcode(line));
            let number = if is_shift { number.min(i128::from(width) - 1) } else { number };
            Some(edit::spell(number, width))
        });
        Some(changed)
    }
}

fn change_literals(
    function: &mut Function,
    mut change: impl FnMut(&str, &Operand<'_>) -> Option<String>,
) {
    for line in &mut function.lines {
        let old = line.clone();
        for literal in line::operands(&old).iter().rev().filter(|it| it.is_literal()) {
            if let Some(new) = change(&old, literal) {
                line.replace_range(literal.place.clone(), &new);
            }
        }
    }
}
