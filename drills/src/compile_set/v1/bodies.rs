//! Gives each wired function code, with bounds close to the arguments that it will get.

use support::dice::Dice;

use super::wiring::{Node, SecondCall, Wiring};
use crate::Difficulty;
use crate::compile_set::program::{Body, Call, Function, FunctionId, Module, Program, Sum, Test};

pub(crate) fn write(wiring: &Wiring, level: Difficulty, dice: &mut Dice) -> Program {
    let first_argument = dice.between(10..=24);
    let mut writer = Writer { arguments: vec![None; wiring.nodes.len()], dice };
    writer.arguments[0] = Some(first_argument);
    let mut functions = Vec::new();
    for (id, node) in wiring.nodes.iter().enumerate() {
        let must_branch = id == 0 && matches!(wiring.second_call, Some(SecondCall::OtherBranch));
        let body = writer.body(id, node, level == Difficulty::Hard && !must_branch);
        functions.push(Function { name: "", module: node.module, body });
    }
    let second_call = wiring.second_call.map(|second| match second {
        SecondCall::OtherFunction(function) => (function, writer.argument(function)),
        SecondCall::OtherBranch => (0, writer.across(&functions[0].body, first_argument)),
    });
    let mut modules = vec![Module::default(); wiring.modules.len()];
    for (id, function) in functions.iter().enumerate() {
        modules[function.module].functions.push(id);
    }
    for module in &mut modules {
        dice.shuffle(&mut module.functions);
    }
    let host_calls = [(0, first_argument)].into_iter().chain(second_call).collect();
    Program { functions, modules, host_calls }
}

struct Writer<'a> {
    /// The argument that each function is expected to get first. Only the run shows if it does.
    arguments: Vec<Option<i64>>,
    dice: &'a mut Dice,
}

impl Writer<'_> {
    fn argument(&mut self, function: FunctionId) -> i64 {
        *self.arguments[function].get_or_insert_with(|| self.dice.between(8..=24))
    }

    fn body(&mut self, function: FunctionId, node: &Node, may_take_addresses: bool) -> Body {
        let x = self.argument(function);
        if let Some(target) = node.recurs_to {
            return self.recursion(x, target, target == function, &node.calls);
        }
        let Some(aside) = node.aside else { return Body::Plain(self.sum(x, &node.calls)) };
        let (test, holds) = self.test(x);
        match node.calls[..] {
            [callee] if may_take_addresses && self.dice.chance(70) => {
                let (then, otherwise) = if holds { (callee, aside) } else { (aside, callee) };
                Body::Pointer(test, then, otherwise, self.call(x, callee).offset)
            }
            _ if may_take_addresses && self.dice.chance(30) => {
                Body::Store(aside, self.sum(x, &node.calls))
            }
            _ => {
                let (taken, other) = (self.sum(x, &node.calls), self.sum(x, &[aside]));
                let (then, otherwise) = if holds { (taken, other) } else { (other, taken) };
                Body::Branch(test, then, otherwise)
            }
        }
    }

    /// A call that follows the recursive one is first made after those of the base case, although
    /// it is written before them.
    fn recursion(
        &mut self,
        x: i64,
        target: FunctionId,
        direct: bool,
        calls: &[FunctionId],
    ) -> Body {
        // Through a caller, the step must outweigh whatever that caller adds to the argument.
        let step = if direct { self.dice.between(2..=5) } else { self.dice.between(5..=7) };
        let twice = direct && self.dice.chance(35);
        let bound = x - self.dice.between(1..=2) - if twice { step } else { 0 };
        let split = if calls.len() == 1 { self.dice.below(2) } else { 1 };
        let mut deeper = self.sum(x, &calls[..split]);
        deeper.calls.insert(0, Call { callee: target, offset: -step });
        deeper.constant = 0;
        Body::Branch(Test::Above(bound.max(0)), deeper, self.sum(x - step, &calls[split..]))
    }

    /// A test with its bound near `x`, so that another call may well go the other way, and whether
    /// it holds for `x`.
    fn test(&mut self, x: i64) -> (Test, bool) {
        let bound = (x + self.dice.pick(&[-4, -3, -2, -1, 1, 2, 3, 4])).max(1);
        let test = if self.dice.chance(50) { Test::Above(bound) } else { Test::Below(bound) };
        (test, test.holds(x))
    }

    /// An argument on the other side of `body`'s bound from `x`.
    fn across(&mut self, body: &Body, x: i64) -> i64 {
        let Body::Branch(Test::Above(bound) | Test::Below(bound), ..) = *body else { return x };
        bound + (bound - x).signum() * self.dice.between(1..=3)
    }

    fn sum(&mut self, x: i64, callees: &[FunctionId]) -> Sum {
        let calls: Vec<Call> = callees.iter().map(|&callee| self.call(x, callee)).collect();
        let constant = if calls.is_empty() { self.dice.between(1..=9) } else { 0 };
        Sum { calls, constant }
    }

    fn call(&mut self, x: i64, callee: FunctionId) -> Call {
        let offset = self.dice.pick(&[-5, -3, -2, -1, 0, 0, 0, 1, 2, 3]);
        self.arguments[callee].get_or_insert(x + offset);
        Call { callee, offset }
    }
}
