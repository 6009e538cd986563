//! A random Pebble program, and what running it does, worked out with no JIT.

use std::fmt::{self, Display};

use support::dice::LabDiceV1;

const NAMES: [&str; 24] = [
    "agate", "basalt", "chalk", "chert", "dolomite", "flint", "gabbro", "garnet", "gneiss",
    "granite", "gypsum", "jasper", "marble", "mica", "obsidian", "onyx", "opal", "pumice",
    "quartz", "schist", "shale", "slate", "talc", "topaz",
];

/// Keeps every value far from overflow, which would trap.
const MODULUS: i64 = 1_000_003;

#[derive(Debug)]
pub(super) struct Program {
    /// `main` calls the first. Each calls only later ones, so every run ends.
    functions: Vec<Function>,
    source_order: Vec<usize>,
    argument: i64,
}

/// Takes one of two branches by its argument, and passes a value through that branch's calls.
#[derive(Debug)]
struct Function {
    name: &'static str,
    divisor: i64,
    if_divisible: Vec<usize>,
    otherwise: Vec<usize>,
    factor: i64,
    offset: i64,
}

#[derive(Debug, Default)]
pub(super) struct Evaluation {
    pub result: i64,
    calls: Vec<usize>,
}

impl Program {
    /// One on which reading the code, without running it, gives the wrong count and order.
    pub(super) fn generate(dice: &mut LabDiceV1) -> Self {
        let mut drafts = std::iter::repeat_with(|| Self::draft(dice));
        drafts.find(Self::is_telling).expect("the drafts never end")
    }

    fn draft(dice: &mut LabDiceV1) -> Self {
        let mut names = NAMES;
        dice.shuffle(&mut names);
        let size = dice.between32(6..=9);
        let mut function = |index: u32| {
            let callees = |dice: &mut LabDiceV1| {
                let calls = if index + 1 < size { dice.between32(0..=2) } else { 0 };
                (0..calls).map(|_| dice.between32(index + 1..=size - 1) as usize).collect()
            };
            Function {
                name: names[index as usize],
                divisor: dice.between64(2..=3),
                if_divisible: callees(dice),
                otherwise: callees(dice),
                factor: dice.between64(2..=999),
                offset: dice.between64(1..=999),
            }
        };
        let functions: Vec<_> = (0..size).map(&mut function).collect();
        let mut source_order: Vec<_> = (0..functions.len()).collect();
        dice.shuffle(&mut source_order);
        Self { functions, source_order, argument: dice.between64(1..=999) }
    }

    fn is_telling(&self) -> bool {
        let run = self.run();
        let called = run.first_calls();
        let in_source_order = self.source_order.iter().filter(|index| called.contains(index));
        let mentions = |&index: &usize| {
            let Function { if_divisible, otherwise, .. } = &self.functions[index];
            if_divisible.iter().chain(otherwise)
        };
        called.len() >= 3
            && run.calls.len() > called.len()
            && called.iter().flat_map(mentions).any(|callee| !called.contains(callee))
            && !in_source_order.eq(&called)
    }

    pub(super) fn run(&self) -> Evaluation {
        let mut calls = Vec::new();
        Evaluation { result: self.call(0, self.argument, &mut calls), calls }
    }

    fn call(&self, index: usize, x: i64, calls: &mut Vec<usize>) -> i64 {
        calls.push(index);
        let function = &self.functions[index];
        let branch =
            if x % function.divisor == 0 { &function.if_divisible } else { &function.otherwise };
        let start = (x * function.factor + function.offset) % MODULUS;
        branch.iter().fold(start, |value, &callee| self.call(callee, value, calls))
    }

    /// What a JIT compiles at -O0, in order.
    pub(super) fn compiled(&self, lazy: bool) -> Vec<String> {
        let order = if lazy { self.run().first_calls() } else { self.source_order.clone() };
        let names = order.into_iter().map(|index| self.functions[index].name);
        [pebble::ENTRY].into_iter().chain(names).map(str::to_owned).collect()
    }
}

impl Evaluation {
    fn first_calls(&self) -> Vec<usize> {
        let is_first = |&(at, index): &(usize, &usize)| !self.calls[..at].contains(index);
        self.calls.iter().enumerate().filter(is_first).map(|(_, index)| *index).collect()
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |index: usize| self.functions[index].name;
        let through = |callees: &[usize]| {
            callees
                .iter()
                .fold("y".to_owned(), |value, &callee| format!("{}({value})", name(callee)))
        };
        writeln!(f, "fn main() -> int {{")?;
        writeln!(f, "    let result = {}({});", name(0), self.argument)?;
        writeln!(f, "    print(result);\n    return result;\n}}")?;
        for &index in &self.source_order {
            let Function { name, divisor, if_divisible, otherwise, factor, offset } =
                &self.functions[index];
            writeln!(f, "fn {name}(x: int) -> int {{")?;
            writeln!(f, "    let y = (x * {factor} + {offset}) % {MODULUS};")?;
            writeln!(f, "    if x % {divisor} == 0 {{ return {}; }}", through(if_divisible))?;
            writeln!(f, "    return {};\n}}", through(otherwise))?;
        }
        Ok(())
    }
}
